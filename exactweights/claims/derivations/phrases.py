"""Claims that a text makes in words: "its derivative is", "the determinant is".

Each is turned into the link that it means, and that is judged as any other.
"""

import re
from collections.abc import Sequence

from exactweights.claims import prose
from exactweights.claims.derivations.memory import Memory, is_head, parameters
from exactweights.claims.derivations.passage import InWords, Passage
from exactweights.claims.derivations.steps import against
from exactweights.notation import tolerant
from exactweights.notation.readings import CONSTANTS
from exactweights.notation.tree import (
    Apply,
    Call,
    Derivative,
    Layout,
    Name,
    Power,
    Tree,
    literal,
    names,
    walk,
)

NEAR = 400  # characters back to what "its" refers to
BY = r" (?:with respect to|in) \$"
_DERIVATIVE = re.compile(
    rf"\b(?:(?P<own>its)|the) (?:(?P<second>second )|first )?(?:derivative|gradient)"
    rf"(?P<of> of \$)?(?:{BY})? (?:is|equals):? \$$"
    rf"|\bdifferentiating(?P<it> this(?: \w+)?| it| \$)?(?:{BY})?,?"
    r" (?:gives|yields|we get|we obtain):? \$$"
)
_OF_A_MATRIX = re.compile(
    r"\b(?:(?P<own>its|whose)|the) (?P<what>determinant|trace|inverse)(?P<of> of \$)?"
    r" (?:is|equals):? \$$"
)


def in_words(passage: Passage, earlier: Sequence[Passage], memory: Memory) -> InWords | None:
    """What the words before the chain say that its first side is, and the verdict on that."""
    if not (stated := passage.side(0)) or stated.vague:
        return None
    near = [x for x in earlier if passage.chain.start - x.chain.end < NEAR][::-1]
    if (words := _DERIVATIVE.search(passage.lead)) and _is_a_formula(passage):
        meant = _derivative(words, near)
        found = [("derivative", meant)] if meant else []
    elif (words := _OF_A_MATRIX.search(passage.lead)) and not names(stated.tree):
        function = {"determinant": "det", "trace": "tr"}.get(words["what"])
        found = [
            (words["what"], Call(function, (x,)) if function else Power(x, literal(-1)))
            for x in _matrices(words, near, memory)
        ]
    else:
        return None
    verdicts = [InWords(what, against(meant, stated, memory)) for what, meant in found]
    if confirmed := [x for x in verdicts if x.outcome.verdict in ("exact", "rounded")]:
        return confirmed[0]
    # Words in between may have changed the thing, as in "swap its rows".
    others = len(prose.plain(passage.gap).split()) - len(words[0].split())
    is_sure = any(words.groupdict().get(x) for x in ("own", "of", "it")) or others <= 2
    return verdicts[0] if is_sure and verdicts else None


def _is_a_formula(passage: Passage) -> bool:
    """And not a value at one point, an equation, or a name for the derivative."""
    side, first = passage.side(0), passage.outcomes.get(0)
    assert side
    is_named = any(isinstance(x, Apply | Derivative) for x in walk(side.tree))
    return bool(names(side.tree)) and not is_named and (not first or first.verdict == "exact")


def _derivative(words: re.Match[str], near: list[Passage]) -> Tree | None:
    by = near.pop(0).last if near and re.search(BY, words[0]) else None
    if not near or not (function := near[0].last) or function.vague:
        return None
    letters, head = names(function.tree) - {*CONSTANTS}, near[0].side(0)
    variables = [by.tree] if by else (head and parameters(head.tree)) or [*letters]
    is_explicit = not isinstance(function.tree, Name) and not any(
        map(tolerant.is_function, letters)
    )
    if len(variables) != 1 or variables[0] not in letters or not is_explicit:
        return None
    once = Derivative(variables[0], function.tree)
    return Derivative(variables[0], once) if words["second"] else once


def _matrices(words: re.Match[str], near: list[Passage], memory: Memory) -> list[Tree]:
    """Those that the words may be about, the latest first."""
    last = [x.last.tree for x in near[:1] if x.last and not x.chain.relations]
    if words["of"]:
        return last
    named = [x.head for x in memory.equations[::-1] if is_head(x.head) and _is_matrix(x.body)]
    return [*filter(_is_matrix, last), *named][:4]


def _is_matrix(tree: Tree) -> bool:
    layouts = (x for x in walk(tree) if isinstance(x, Layout))
    return not names(tree) and any(x.rows[1:] and x.rows[0][1:] for x in layouts)
