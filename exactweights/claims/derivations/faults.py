"""Links that can only be meant as identities, so that a counterexample is enough."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import permutations

from exactweights.claims.derivations import confirming
from exactweights.claims.derivations.excuses import is_settled
from exactweights.claims.derivations.link import Link
from exactweights.claims.derivations.memory import Memory, is_head
from exactweights.claims.derivations.suspicion import Accusation, is_stray
from exactweights.claims.derivations.views import View
from exactweights.claims.finding import Outcome
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import CONSTANTS
from exactweights.notation.tree import (
    Apply,
    Call,
    Derivative,
    Fraction,
    Iterated,
    Layout,
    Name,
    Negate,
    Number,
    Power,
    Subscripted,
    Sum,
    Transpose,
    Tree,
    children,
    names,
    unsigned,
    walk,
)
from exactweights.reasoning import identities
from exactweights.reasoning.decision import Decision
from exactweights.reasoning.formal import has_matrices, has_moments, mentions, vocabulary
from exactweights.reasoning.naming import is_capital

_ROOTS_OF_UNITY = set(map(Name, ("i", "j", r"\omega", r"\zeta")))  # i * i may be -1


def false_identity(link: Link, failing: Sequence[View], memory: Memory) -> Accusation | None:
    plain = View(link.left.tree, link.right.tree)
    if link.is_vague or any(isinstance(x, Number) and x.is_decimal for x in plain.parts):
        return None
    expansion = _expansion(plain.left, plain.right) or _expansion(plain.right, plain.left)
    if _is_announced(link, plain, bool(expansion), memory) and (
        failing or has_matrices(plain.parts) or link.stance
    ):
        view: View | None = plain
    else:
        view = next((x for x in failing if _is_worked_out(link, x, memory)), None)
    if not view:
        return None
    decision, conditions = confirming.decided(view, "=", memory)
    if decision.verdict != "wrong" or "left side" not in decision.counterexample:
        return None
    return Accusation(
        Outcome("wrong", expansion or _counterexample(decision)), [*view.facts, *conditions]
    )


def _is_announced(link: Link, view: View, expands: bool, memory: Memory) -> bool:
    """By the words before it, or by a chain in which it is the only way between two equals."""
    about = names(view.left) | names(view.right)
    if link.stance == "announced":
        return not any(x.is_value for name in about for x in memory.about(name))
    if names(view.left) != names(view.right) or about & _ROOTS_OF_UNITY:
        return False
    if not all(map(_is_rational, view.parts)):
        return False
    if not has_matrices(view.parts) and is_stray(link, memory):
        return True
    if memory.related(vocabulary(view.left)):
        return False
    return link.stance == "identity" or (expands and link.stance in ("general", "expanding"))


def _is_rational(part: Tree) -> bool:
    """A root or a logarithm may rest on a sign that goes without saying."""
    if isinstance(part, Power):
        power = unsigned(part.exponent)
        return isinstance(power, Number) and power.value.q == 1
    return not isinstance(part, Apply | Call | Derivative | Iterated | Layout | Subscripted)


def _is_worked_out(link: Link, view: View, memory: Memory) -> bool:
    """As in d/dx x^2 = 3x, or f(g(x)) = x + 1 for given f and g: a result, and no equation."""
    left = link.left.tree
    if link.stance == "hinted":
        return False
    is_composed = isinstance(left, Apply) and not is_head(left) and bool(view.rewrites)
    if not (is_composed or isinstance(left, Derivative)) or view.assumptions or link.is_stipulated:
        return False
    inner = [x for x in view.parts if x is not view.left]
    if any(isinstance(x, Apply | Derivative | Iterated) for x in inner) or has_matrices(inner):
        return False
    if any(isinstance(x, Number) and x.is_decimal for x in inner) or isinstance(view.left, Apply):
        return False
    if has_moments(inner):
        return False  # what is differentiated by is not random, so E(x) is a function
    ours, theirs = (names(x) - {*CONSTANTS} for x in (view.left, view.right))
    variables = names(view.left.variable) if isinstance(view.left, Derivative) else ours
    is_explicit = not isinstance(getattr(view.left, "body", None), Name)
    fits = is_explicit and variables <= theirs <= ours and len(variables) == 1
    is_plain = not (memory.dependent & ours or _may_vary(ours - variables))
    return fits and is_plain and all(is_settled(x, memory) for x in view.rewrites)


def _may_vary(others: frozenset[Name]) -> bool:
    return any(x.letter in tuple("ptuvwxyzr") or is_capital(x) for x in others)


def _counterexample(decision: Decision) -> str:
    *values, left, right = decision.counterexample.items()
    at = ", ".join(f"{name} = {value}" for name, value in values)
    sides = f"left side is {left[1]}, and the right side is {right[1]}."
    return f"With {at}, the {sides}" if at else f"The {sides}"


def _expansion(closed: Tree, flat: Tree) -> str:
    """What `closed` expands to, if it is a polynomial with brackets and `flat` one without."""

    def sums(tree: Tree) -> int:
        return sum(isinstance(x, Sum) for x in walk(tree))

    def is_polynomial(part: Tree) -> bool:
        divides = isinstance(part, Fraction) or isinstance(getattr(part, "exponent", None), Negate)
        return _is_rational(part) and not (
            divides or isinstance(part, Transpose) or is_capital(part)
        )

    if not (isinstance(flat, Sum) and sums(flat) == 1 and sums(closed) > isinstance(closed, Sum)):
        return ""
    if names(closed) == names(flat) and all(map(is_polynomial, walk(Sum((closed, flat))))):
        with suppress(UnreadableError):
            if max(map(len, true := identities.expanded(closed)), default=0) >= 2:
                return f"It expands to {identities.spelled(true)}."
    return ""


def stray_index(link: Link) -> Accusation | None:
    """A sum whose terms do not hold its index, but hold another that nothing accounts for."""
    for side, other in () if link.is_vague else permutations((link.left.tree, link.right.tree)):
        sums = [x for x in walk(side) if isinstance(x, Iterated) and x.kind == "sum"]
        usual = {*"ijk"} | {x.index.letter for x in sums}
        for run in (x for x in sums if x.index.letter not in _letters(x.body)):
            loose = _letters(run) & _letters(side) & usual - _letters(other)
            if len(loose) == 1 and not any(x.index.letter in loose for x in sums if run in walk(x)):
                message = f"A sum runs over {run.index}, but its terms have {min(loose)}."
                return Accusation(Outcome("wrong", message))
    return None


def _letters(tree: Tree) -> set[str]:
    """Those that are free in it, as names or in subscripts."""
    if isinstance(tree, Name):
        return {tree.letter, *mentions(tree)}
    if isinstance(tree, Iterated):
        return _letters(tree.body) - {tree.index.letter}
    return {x for child in children(tree) for x in _letters(child)}
