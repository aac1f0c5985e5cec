"""The sides of a chain as expressions, with every operator and function given its reach."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from exactweights.claims.chains import Chain
from exactweights.notation import readings, tolerant
from exactweights.notation.grammar import parse_text
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import (
    Call,
    Derivative,
    Iterated,
    Name,
    Power,
    Subscripted,
    Tree,
    mapped,
    names,
    walk,
)
from exactweights.reasoning import ellipses
from exactweights.reasoning.formal import mentions
from exactweights.reasoning.scope import LooseScopes


@dataclass(frozen=True)
class Expression:
    tree: Tree  # under the usual reading
    written: Tree  # with its slashes, marks and digits still open to other readings
    vague: bool = False

    @staticmethod
    def of(tree: Tree) -> "Expression":
        return Expression(tree, tree)


def expressions(
    chain: Chain, functions: Container[str], values: Container[str]
) -> list[Expression | str]:
    """For each side its expression, or the reason why it has none."""
    found = tolerant.read([side.tokens for side in chain.sides], functions, values)
    sides = [x if isinstance(x, str) else _expression(x) for x in found]
    parts = (x for side in sides if not isinstance(side, str) for x in walk(side.tree))
    variables = {x.index for x in parts if isinstance(x, Iterated) and x.kind == "integral"}
    return [x if isinstance(x, str) else _with_ends(x, variables) for x in sides]


def _with_ends(side: Expression, variables: set[Name]) -> Expression:
    """[F]_a^b is F between two ends. Its variable is that of the chain's integral, or else x."""

    def of(tree: Tree) -> Tree:
        match tree := mapped(tree, of):
            case Power(Subscripted(function, below), high) if own := variables or {Name("x")}:
                if len(inside := own & names(function)) == 1 and not isinstance(
                    function, Call | Name
                ):
                    with suppress(UnreadableError):
                        low = from_text(below.rpartition("=")[2])
                        return Iterated("between", next(iter(inside)), low, high, function)
        return tree

    has_ends = any(isinstance(x, Subscripted) for x in walk(side.tree))
    return replace(side, tree=of(side.tree)) if has_ends else side


def _expression(reading: tolerant.Reading) -> Expression | str:
    scopes = LooseScopes(set(filter(tolerant.is_function, names(reading.tree))), set())
    try:
        written = scopes.of(ellipses.expanded(reading.tree))
        tree = readings.read(written, "")
    except UnreadableError as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    # Such as x^{(i)} in a sum over i, which a proof would take for a constant.
    bound = {x.letter for x in bound_names(tree)}
    hides = bound and any(bound & mentions(Name(x.letter)) for x in names(tree))
    return Expression(tree, written, reading.vague or scopes.vague or bool(hides))


@lru_cache(maxsize=2**8)
def from_text(text: str) -> Tree:
    """A formula that stands by itself, such as a limit."""
    return readings.read(parse_text(text), "")


def bound_names(tree: Tree) -> set[Name]:
    """The indices, and the variables of integrals and derivatives."""
    found: set[Name] = set()
    for part in walk(tree):
        match part:
            case Iterated(_, index) | Call("antiderivative", (_, Name() as index)):
                found.add(index)
            case Derivative(variable):
                found |= names(variable)
    return found
