"""Judge an equation with variables: prove an identity, and leave an equation to solve alone."""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from itertools import pairwise

from flint import fmpq

from exactweights.claims import numeric
from exactweights.claims.finding import Outcome
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import arithmetic, ranges
from exactweights.notation.scalars import overlap, require
from exactweights.notation.tree import (
    Brackets,
    Call,
    Fraction,
    Layout,
    Name,
    Negate,
    Number,
    Power,
    Product,
    Sum,
    Times,
    Tree,
    children,
    literal,
    names,
    substituted,
    walk,
)
from exactweights.reasoning import identities
from exactweights.reasoning.naming import is_capital

_NOT_AN_IDENTITY = "it is not an identity, so it may be a definition or an equation to solve"
_FLAT = {Number, Name, Sum, Negate, Product, Times, Power}
_ROOTS_OF_UNITY = set(map(Name, ("i", "j", r"\omega", r"\zeta")))  # i * i may be -1
_NO_NUMBER = re.compile(r"\\(infty|partial|nabla|delta|[A-Z]\w+|mathcal.*)|[A-Za-z]{2,}|.*\*")


def judge(
    left: Tree, right: Tree, variables: frozenset[Name], stance: str, exact: Collection[fmpq]
) -> Outcome:
    """`stance` is how the text introduces the equation, as `context.stance` tells."""
    if isinstance(left, Name) and left != right and not names(right) & variables:
        return Outcome("unchecked", "it assigns a value")
    _require_plain_variables([*walk(left), *walk(right)], variables)
    # One point is enough to tell most equations from identities, and is far quicker than a proof.
    ordered = enumerate(sorted(variables, key=str))
    point = {name: fmpq(101 + 37 * k * k, 211 + 53 * k) for k, name in ordered}
    a, b = (ranges(tree, "", point) for tree in (left, right))
    flat = len(a.entries()) == len(b.entries()) and (a.is_tuple or b.is_tuple)
    require(a.shape == b.shape or flat, "the two sides have different shapes")
    if all(map(overlap, a.entries(), b.entries())):
        if identities.equal(*(arithmetic(tree, "", variables) for tree in (left, right))):
            return Outcome("exact")
        return Outcome("unchecked", "it may be an identity, but could not be proved")
    message = _why_an_identity_was_meant(left, right, variables, stance)
    if message is None:
        return Outcome("unchecked", _NOT_AN_IDENTITY)
    for scale in (1, -3, 100, 0):
        values: dict[Name, Tree] = {name: literal(scale * x) for name, x in point.items()}
        with suppress(UnreadableError):  # a pole
            here = substituted(left, values), substituted(right, values)
            if numeric.judge(here[0], "=", here[1], exact).verdict == "wrong":
                return Outcome("wrong", message)
    return Outcome("drift", f"{message} Rounded coefficients could explain that.")


def _why_an_identity_was_meant(
    left: Tree, right: Tree, variables: frozenset[Name], stance: str
) -> str | None:
    """What to say of a false equation, if it is plain that it was not set up to be solved."""
    if stance == "solving" or names(left) != names(right) or variables & _ROOTS_OF_UNITY:
        return None
    for closed, flat in ((left, right), (right, left)):
        if _is_expansion(closed, flat):
            true, wanted = (
                identities.expanded(arithmetic(x, "", variables)) for x in (closed, flat)
            )
            gap = {powers for powers, _ in true.items() ^ wanted.items()}
            # Nobody sets up an equation whose sides cancel down to one term: that is a slip.
            # "Expanding" also precedes a step in solving, but that is mostly a linear one.
            likely = stance == "expanding" or (len(gap) == 1 and len(wanted) >= 3)
            curved = max(map(len, wanted), default=0) >= 2
            if stance in ("identity", "general") or (likely and curved):
                return f"It expands to {identities.spelled(true)}."
    rational = _kinds(left) | _kinds(right) <= _FLAT | {Brackets, Fraction} and not _has_roots(
        left, right
    )
    return "It does not hold for all values." if stance == "identity" and rational else None


def _require_plain_variables(parts: list[Tree], variables: Collection[Name]) -> None:
    """Refuse letters that may be functions, differentials, operators or matrices."""
    for name in sorted(variables, key=str):
        require(not (name.bold or _NO_NUMBER.fullmatch(name.letter)), f"{name} may be no number")
    for call in (x for x in parts if isinstance(x, Call)):
        wide = call.function in ("tr", "det", "norm", "inner")
        if not any(isinstance(x, Layout) for x in walk(call)):
            for name in sorted(names(call) & {*variables}, key=str):
                determinant = call.function == "abs" and is_capital(name)
                require(not (wide or determinant), f"{name} may be a vector or a matrix")
    uses, calls = Counter(part for part in parts if isinstance(part, Name)), Counter[Name]()
    for product in (part for part in parts if isinstance(part, Product)):
        for first, second in pairwise(product.factors):
            if isinstance(first, Name):
                inner = second.base if isinstance(second, Power) else second
                require(
                    first != Name("d") or not isinstance(inner, Name), "it may hold a differential"
                )
                require(not isinstance(inner, Number), "a number stands right after a letter")
                require(
                    not (first.letter.isupper() and isinstance(inner, Name)),
                    f"{first} may be a matrix",
                )
                calls[first] += isinstance(inner, Layout) or getattr(inner, "kind", "") in (
                    "(",
                    "[",
                )
    for name, count in calls.items():
        named_so = name.letter[0].isupper() or str(name) in "fgh"
        if count and (count == uses[name] or named_so) and name in variables:
            raise UnreadableError(f"{name} may be a function")
    capitals = [name for name in variables if name.letter[0].isupper()]
    if len(capitals) > 1 and any(map(_is_nonlinear, parts)):
        raise UnreadableError("capital letters may be matrices, or parts of one name")


def _is_nonlinear(tree: Tree) -> bool:
    if isinstance(tree, Product | Times):
        return sum(bool(names(x)) for x in children(tree)) > 1
    return isinstance(tree, Power | Fraction) and bool(names(tree))


def _kinds(tree: Tree) -> set[type]:
    return set(map(type, walk(tree)))


def _has_roots(*trees: Tree) -> bool:
    return any(isinstance(x, Brackets) and x.kind == "{" for tree in trees for x in walk(tree))


def _is_expansion(closed: Tree, flat: Tree) -> bool:
    """Whether `flat` is a plain sum of terms, and `closed` a polynomial with brackets in it."""
    only_adds_brackets = _kinds(closed) - _FLAT == {Brackets} and not _has_roots(closed)
    divides = any(_divides(part) for tree in (closed, flat) for part in walk(tree))
    return isinstance(flat, Sum) and _kinds(flat) <= _FLAT and only_adds_brackets and not divides


def _divides(tree: Tree) -> bool:
    if isinstance(tree, Power):
        return not isinstance(tree.exponent, Number) or tree.exponent.value.q != 1
    return isinstance(tree, Times) and tree.sign == "/"
