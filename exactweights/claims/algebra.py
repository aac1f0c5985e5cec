"""Judge an equation with variables: prove an identity, and leave an equation to solve alone."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

from flint import fmpq

from exactweights.claims import numeric
from exactweights.claims.finding import Outcome
from exactweights.notation.grammar import (
    Node,
    Number,
    Tree,
    is_op,
    literal,
    names,
    node,
    walk,
)
from exactweights.notation.intervals import overlap, ranges
from exactweights.notation.macros import UnreadableError

_NOT_AN_IDENTITY = "it is not an identity, so it may be a definition or an equation to solve"
_PLAIN = {"sum", "negate", "juxtapose", "term", "power", "name"}
_ROOTS_OF_UNITY = {"i", "j", "omega", "zeta"}  # i * i may be -1


def judge(
    left: Tree, right: Tree, variables: frozenset[str], stance: str, exact: Collection[fmpq]
) -> Outcome:
    """`stance` is how the text introduces the equation, as `context.stance` tells."""
    if is_op(left, "name") and left != right and not names(right) & variables:
        return Outcome("unchecked", "it assigns a value")
    _require_plain_variables([*walk(left), *walk(right)], variables)
    # One point is enough to tell most equations from identities, and is far quicker than a proof.
    point = {name: fmpq(101 + 37 * k * k, 211 + 53 * k) for k, name in enumerate(sorted(variables))}
    a, b = (ranges(tree, "", point) for tree in (left, right))
    if len(a.entries()) != len(b.entries()) or (
        a.shape != b.shape and not (a.is_tuple or b.is_tuple)
    ):
        raise UnreadableError("the two sides have different shapes")
    if all(map(overlap, a.entries(), b.entries())):
        from exactweights.notation.identity import differences

        if any(differences(left, right, "", variables)):
            return Outcome("unchecked", "it may be an identity, but could not be proved")
        return Outcome("exact")
    message = _why_an_identity_was_meant(left, right, variables, stance)
    if message is None:
        return Outcome("unchecked", _NOT_AN_IDENTITY)
    for scale in (1, -3, 100, 0):
        values = {name: literal(scale * value) for name, value in point.items()}
        with suppress(UnreadableError):  # a pole
            if (
                numeric.judge(_put(left, values), "=", _put(right, values), exact).verdict
                == "wrong"
            ):
                return Outcome("wrong", message)
    return Outcome("drift", f"{message} Rounded coefficients could explain that.")


def _why_an_identity_was_meant(
    left: Tree, right: Tree, variables: frozenset[str], stance: str
) -> str | None:
    """What to say of a false equation, if it is plain that it was not set up to be solved."""
    if stance == "solving" or names(left) != names(right) or variables & _ROOTS_OF_UNITY:
        return None
    for closed, flat in ((left, right), (right, left)):
        if _is_expansion(closed, flat):
            from exactweights.notation.identity import differences, expansion

            (gap,), (wanted,) = (
                differences(x, flat, "", variables) for x in (closed, literal(fmpq(0)))
            )
            # Nobody sets up an equation whose sides cancel down to one term: that is a slip.
            # "Expanding" also precedes a step in solving, but that is mostly a linear one.
            likely = stance == "expanding" or (len(gap) == 1 and len(wanted) >= 3)
            if stance in ("identity", "general") or (likely and wanted.total_degree() >= 2):
                return f"It expands to {expansion(closed, variables)}."
    rational = _ops(left) | _ops(right) <= _PLAIN | {"(", "[", "fraction"}
    return "It does not hold for all values." if stance == "identity" and rational else None


def _put(tree: Any, values: Mapping[str, Number]) -> Any:
    if not isinstance(tree, Node):
        return tree
    return (
        values.get(tree.args[0], tree)
        if tree.op == "name"
        else node(tree.op, *(_put(x, values) for x in tree.args))
    )


def _require_plain_variables(parts: list[Tree], variables: Collection[str]) -> None:
    """Refuse letters that may be functions, differentials or matrices."""
    nodes = [part for part in parts if isinstance(part, Node)]
    uses = Counter(n.args[0] for n in nodes if n.op == "name")
    calls: Counter[str] = Counter()
    for product in (n for n in nodes if n.op == "juxtapose"):
        for first, second in pairwise(product.args):
            if is_op(first, "name"):
                if first.args[0] == "d" and is_op(second, "name", "power"):
                    raise UnreadableError("it may hold a differential")
                inner = second.args[0] if is_op(second, "power") else second
                calls[first.args[0]] += is_op(inner, "(", "[", "tuple")
    for name, count in calls.items():
        if (
            count
            and (count == uses[name] or name[0].isupper() or name in "fgh")
            and name in variables
        ):
            raise UnreadableError(f"{name} may be a function")
    if len([name for name in variables if name[0].isupper()]) > 1 and any(
        _is_nonlinear(n) for n in nodes
    ):
        raise UnreadableError("capital letters may be matrices, or parts of one name")


def _is_nonlinear(tree: Node) -> bool:
    if tree.op in ("juxtapose", "term"):
        return sum(bool(names(x)) for x in tree.args if not isinstance(x, str)) > 1
    return tree.op in ("power", "fraction") and bool(names(tree))


def _ops(tree: Tree) -> set[str]:
    return {part.op for part in walk(tree) if isinstance(part, Node)}


def _is_expansion(closed: Tree, flat: Tree) -> bool:
    """Whether `flat` is a plain sum of terms, and `closed` a polynomial with brackets in it."""
    return (
        is_op(flat, "sum")
        and _ops(flat) <= _PLAIN
        and set() < _ops(closed) - _PLAIN <= {"(", "["}
        and not any(_divides(part) for tree in (closed, flat) for part in walk(tree))
    )


def _divides(tree: Tree) -> bool:
    if isinstance(tree, Number):
        return False
    return (tree.op == "term" and "/" in tree.args[1::2]) or (
        tree.op == "power" and not isinstance(tree.args[1], Number)
    )
