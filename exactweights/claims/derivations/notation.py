"""A book's notation, in the words of `prove --given`. It holds at the start of every section."""

from collections.abc import Iterator, Mapping, Sequence

from exactweights.claims.chains import chains
from exactweights.claims.derivations.expressions import Expression, expressions
from exactweights.claims.derivations.memory import SORTS, Fact, Memory
from exactweights.claims.documents.manuscript import Document
from exactweights.claims.stream import stream
from exactweights.errors import InputError, quote
from exactweights.notation.macros import Macro, UnreadableError, expanded
from exactweights.notation.scalars import require
from exactweights.notation.tree import Layout, Name
from exactweights.reasoning import statement
from exactweights.reasoning.statement import Relation

PLACE = "the book's notation"


def read(givens: Sequence[str], macros: Mapping[str, Macro]) -> list[Relation]:
    found: list[Relation] = []
    for given in givens:
        try:
            found += _relations(expanded(given.strip("$ "), macros))
        except (UnreadableError, RecursionError) as error:
            raise InputError(
                f"the notation {quote(given)} cannot be read: {error}; write it as for "
                "`prove --given`, such as 'M: positive definite'"
            ) from None
    return found


def _relations(given: str) -> Iterator[Relation]:
    if declaration := statement.declaration(given):
        subjects, words, shape = declaration
        require(all(isinstance(x, Name) for x in subjects), "only a name is declared")
        sort = ["vector" if shape[1] == "1" else "matrix"] if shape else []
        for word in dict.fromkeys([*sort, *words]):
            is_joint = word in ("independent", "uncorrelated")
            yield from (
                Relation(x, word)
                for x in ([Layout((tuple(subjects),), True)] if is_joint else subjects)
            )
        return
    # A relation is read as the text's own formulas are, so that it has the same names.
    (text,) = Document("", "latex", {None: f"${given}$"}).manuscripts()
    found = list(chains(stream(text, {})))
    require(len(found) == 1 and found[0].relations, "it is no single relation, such as a = b")
    sides = expressions(found[0], (), ())
    trees = [x.tree for x in sides if isinstance(x, Expression) and not x.vague]
    require(len(trees) == len(sides), "some of it is not understood")
    signs = [x.text.replace("==", "=").lstrip(":") for x in found[0].relations]
    require("~" not in signs, "an approximation is neither true nor false")
    yield from map(Relation, trees, signs, trees[1:])


def assume(notation: Sequence[Relation], memory: Memory, offset: int) -> None:
    for relation in notation:
        if relation.sign in SORTS and isinstance(relation.left, Name):
            memory.sorts[relation.left] = (relation.sign,)
        else:
            fact = Fact(relation, PLACE, offset - 1, memory.section)
            memory.learn(fact, replaces=True)
            memory.stipulated[relation] = fact
