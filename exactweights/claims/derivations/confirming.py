"""Put a link that holds formally to the engine of `prove`, with what the text has assumed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from exactweights.claims.derivations.expressions import bound_names
from exactweights.claims.derivations.memory import Fact, Memory
from exactweights.claims.derivations.views import View
from exactweights.notation.limits import degree
from exactweights.notation.macros import UnreadableError
from exactweights.notation.scalars import require
from exactweights.notation.spelling import spelled
from exactweights.notation.tree import (
    Apply,
    Call,
    Derivative,
    Fraction,
    Iterated,
    Name,
    Number,
    Power,
    Product,
    Times,
    Tree,
    children,
    mapped,
    names,
    walk,
)
from exactweights.reasoning import deciding, proving
from exactweights.reasoning.calculus import with_differences
from exactweights.reasoning.decision import Decision
from exactweights.reasoning.dimensions import MisfitError
from exactweights.reasoning.formal import INFINITY, has_matrices
from exactweights.reasoning.naming import is_capital
from exactweights.reasoning.statement import (
    MOMENTS,
    PROPERTIES,
    Relation,
    Statement,
    outside_moments,
)

QUICK = deciding.Effort((2, 3_000), (16, 4_000), shrinking=400, proof=proving.Work(1_500, 2_400))
MAX_NAMES = 12
_SPECIAL = ("independent", "uncorrelated", "idempotent", "orthogonal", "skew symmetric")
_OPERATORS = ("E", "I", r"\Delta")


def has_special_properties(view: View, memory: Memory) -> bool:
    """Whether the text has assumed something of its names that a formal model does not meet."""
    about = names(view.left) | names(view.right)
    special = (x for x in memory.conditions if x.relation.sign in _SPECIAL)
    return any(memory.is_assumed(x) and names(x.head) <= about for x in special)


class Decided(NamedTuple):
    decision: Decision
    conditions: Sequence[Fact] = ()  # that it was given


def decided(view: View, sign: str, memory: Memory, symmetric: Iterable[Name] = ()) -> Decided:
    try:
        return _decided(view, sign, memory, [Relation(x, "symmetric") for x in symmetric])
    except UnreadableError as error:
        return Decided(Decision("unchecked", str(error)))
    except RecursionError:
        return Decided(Decision("unchecked", "it is nested too deeply"))


def _decided(view: View, sign: str, memory: Memory, extra: list[Relation]) -> Decided:
    claim = Relation(view.left, sign, view.right).mapped(with_differences)
    equations = [
        *(view.applied(x.relation).mapped(with_differences) for x in view.assumptions),
        *extra,
    ]
    parts = [part for x in (claim, *equations) for part in walk(x.difference)]
    about = {x for x in parts if isinstance(x, Name)}
    require(len(about) <= MAX_NAMES, "it has too many names")
    require(not any(map(_needs_an_estimate, parts)), "it holds an integral or a series")
    # x = 5 may hold at one time only, which says nothing of dx/dt.
    is_frozen = any(x.is_value and isinstance(x.head, Name) for x in view.rewrites)
    for part in (x for x in parts if isinstance(x, Derivative)):
        _require_independent(part, memory)
        require(bool(names(part.body)) or not is_frozen, "a value may hold only at one point")
    conditions = [x for x in memory.conditions if memory.is_assumed(x)]
    conditions = [x for x in conditions if names(x.relation.difference) <= about]
    try:
        found = deciding.decide(_stated(claim, equations, conditions, memory.sorts), QUICK)
    except MisfitError:
        # A letter may change its sort unannounced, as when w becomes the first weight.
        if has_matrices(parts) or any(map(is_capital, parts)):
            raise
        found = deciding.decide(_stated(claim, equations, conditions, {}), QUICK)
    # A few small models say little of a bound such as 10n.
    has_bound = sign != "=" and any(isinstance(x, Number) and x.value > 2 for x in parts)
    require(found.verdict != "tested" or not has_bound, "no proof was found")
    return Decided(found, conditions)


def _require_independent(derivative: Derivative, memory: Memory) -> None:
    """A proof would take every other letter for a constant."""
    variables = names(derivative.variable)
    for name in sorted(names(derivative.body) - variables, key=str):
        follows = name in memory.dependent or any(
            names(x.body) & variables for x in memory.about(name)
        )
        require(not follows, f"{name} may depend on {spelled(derivative.variable)}")


def _needs_an_estimate(part: Tree) -> bool:
    """Which would take as long as a hundred other links."""
    if not isinstance(part, Iterated):
        return False
    is_endless = INFINITY in names(part.low) | names(part.high)
    return is_endless or (part.kind == "integral" and degree(part.body, part.index) is None)


def _stated(
    claim: Relation,
    equations: list[Relation],
    conditions: list[Fact],
    sorts: Mapping[Name, Sequence[str]],
) -> Statement:
    givens: list[Relation] = []
    independent = []
    traits: dict[Name, set[str]] = {}
    trees = [x.difference for x in (claim, *equations)]
    parts = [part for tree in trees for part in walk(tree)]
    named = sorted({x for x in parts if isinstance(x, Name)}, key=str)
    for name, word in ((x, word) for x in named for word in sorts.get(x, ())):
        traits.setdefault(name, set()).update(PROPERTIES[word][0].split())
    for relation in dict.fromkeys([*equations, *(x.relation for x in conditions)]):
        if relation.sign not in PROPERTIES:
            givens.append(relation)
            continue
        subjects = sorted(names(relation.left), key=str)
        words, relations = PROPERTIES[relation.sign]
        for name in subjects:
            traits.setdefault(name, set()).update(words.split())
            givens += relations(name)
        independent += [subjects] * (relation.sign == "independent")
        if relation.sign == "uncorrelated":
            pairs = ((a, b) for k, a in enumerate(subjects) for b in subjects[:k])
            givens += [Relation(Call("Cov", x), "=") for x in pairs]
    wide = has_matrices(parts) or any(x & {"matrix", "square", "vector"} for x in traits.values())
    if not wide and not any(map(_may_multiply_matrices, parts)):
        for name in (x for x in named if is_capital(x) and x.letter not in _OPERATORS):
            traits.setdefault(name, set()).add("scalar")
    for name in _constants(claim):
        if "random" not in traits.get(name, ()):
            traits.setdefault(name, set()).add("constant")
    bound = {x for tree in trees for x in bound_names(tree)}
    stated = Statement([claim], givens, traits, {}, independent)
    return stated.mapped(lambda x: _with_names_for_calls(x, bound, wide))


def _constants(claim: Relation) -> list[Name]:
    """In E[tX] = tE[X], t can only be a constant. In E[X] = X, nothing would be left to vary."""
    outside = outside_moments(claim.difference)
    moments = [x for x in walk(claim.difference) if getattr(x, "function", "") in MOMENTS]
    if not all(names(x) - outside for x in moments):
        return []
    inside = {name for x in moments for name in names(x)} - bound_names(claim.difference)
    return sorted((x for x in inside & outside if not is_capital(x)), key=str)


def _may_multiply_matrices(part: Tree) -> bool:
    """As in AB, Ax and (A + B)^2, which hold other laws for matrices."""
    if isinstance(part, Power):
        return len(set(_capitals(part.base))) > 1 and not isinstance(part.base, Fraction)
    factors = children(part) if isinstance(part, Product | Times) else []
    factors = [x for x in factors if not isinstance(x, Number)]
    return any(any(_capitals(a)) for a, _ in pairwise(factors))


def _capitals(tree: Tree) -> Iterator[Tree]:
    """Those that could make it a matrix."""
    if is_capital(tree):
        yield from [tree] * (len(getattr(tree, "subscript", "")) < 2 and "math" not in str(tree))
    elif not isinstance(tree, Apply | Call):
        parts = [tree.top] if isinstance(tree, Fraction) else children(tree)
        parts = [tree.body] if isinstance(tree, Iterated) else parts
        yield from (x for part in parts for x in _capitals(part))


def _with_names_for_calls(tree: Tree, bound: set[Name], wide: bool) -> Tree:
    """A proof knows only functions of numbers. Any other value is one more unknown."""
    if isinstance(tree, Apply) and (wide or tree.function.subscript) and not bound & names(tree):
        call = Apply(Name(tree.function.letter), tree.arguments, tree.orders)
        return Name(spelled(call) + " ", tree.function.subscript)
    return mapped(tree, lambda x: _with_names_for_calls(x, bound, wide))
