"""The verdict on each link of a chain, in the light of habits of notation and of its context."""

import re
from collections.abc import Collection, Container

from flint import fmpq

from exactweights.claims import context, numeric
from exactweights.claims.chains import Chain, Side
from exactweights.claims.finding import Outcome
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import CONSTANTS, ranges
from exactweights.notation.tree import (
    Brackets,
    Call,
    Marked,
    Name,
    Negate,
    Number,
    Power,
    Product,
    Sum,
    Times,
    Tree,
    children,
    is_number,
    walk,
)

_E, _PI = Name("e"), Name(r"\pi")
_CONVERSIONS = (*(10**k for k in range(2, 13)), 7, 12, 24, 52, 60, 365, 3600, 2**20, 2**30)


def verdict(
    chain: Chain, k: int, text: str, exact: Collection[fmpq], values: Container[str] = ()
) -> Outcome | None:
    """Judge relation k, unless it has letters.

    `text` is the visible document, `exact` the decimals known to be so, and `values` the letters
    that the text has given a meaning, as it may to e.
    """
    sides, relation = chain.sides[k : k + 2], chain.relations[k].text
    if relation == ":=" or any(_has_letters(side, values) for side in sides):
        return None
    try:
        (left, left_unit), (right, right_unit) = (side.read() for side in sides)
        units = {re.sub(r"(?<=\w{3})s?\.?$", "", unit) for unit in (left_unit, right_unit)}
        if reason := sides[0].doubt or sides[1].doubt:
            return Outcome("unchecked", reason)
        if len(units - {""}) > 1:
            return Outcome("unchecked", "the two sides have different units")
        outcome = numeric.judge(left, "=" if relation == "==" else relation, right, exact)
        if outcome.verdict in ("wrong", "drift"):
            reason = (
                _habit(chain, k, left, right)
                or "a word on the left may be a name, and no unit"
                * bool(left_unit and not right_unit)
                or _conversion(left, right, len(units) > 1, text, sides[1].end)
                or context.objection(text, chain.start, chain.end, relation == "~")
            )
    except UnreadableError as error:
        return Outcome("unchecked", str(error))
    return Outcome("unchecked", reason) if reason else outcome


def _has_letters(side: Side, values: Container[str]) -> bool:
    """A word is a name, unless it follows a number as a unit does."""
    for k, (kind, text, _, _) in enumerate(side.tokens):
        last = side.tokens[k - 1].kind if k else ""
        after = side.tokens[k + 1] if side.tokens[k + 1 :] else None
        is_applied = after and (after.kind == "SUBSCRIPT" or after[:2] == ("OPEN", "("))
        if kind == "NAME" and (Name(text) not in CONSTANTS or text in values or is_applied):
            return True
        if kind in ("BIG", "DOTS") or (kind == "TEXT" and last in ("", "ADD") and " " not in text):
            return True
    return False


def _habit(chain: Chain, k: int, left: Tree, right: Tree) -> str:
    """Any habit of notation under which a false link is no error."""
    relation = chain.relations[k].text
    nodes = [*walk(left), *walk(right)]
    a, b = (ranges(tree).entries() for tree in (left, right))
    x, y = a[0][0], b[0][0]
    bare = relation == "=" and all(numeric.printed(left) + numeric.printed(right))
    assigned = (
        relation == "=" and isinstance(left, Name) and not (bare or isinstance(right, Number))
    )
    if relation == "==":
        return "it may be a congruence"
    if assigned or (_may_be_a_variable(left, right, nodes) and abs(x - y) >= abs(x) / 50):
        return "e or pi may be a variable here"
    if bare and len(a) > 1 and sorted(a) == sorted(b):
        return "the tuples may be cycles or sets"
    if bare and k == 0 and isinstance(left, Number) and not _is_percentage(right):
        return "one bare number set equal to another is a label, a conversion or a contradiction"
    if isinstance(left, Number) and isinstance(right, Number) and not chain.sides[0].tokens:
        return "each number may be a bound of its own, as in a table"
    match right:
        case Brackets("(", Number()) if x == -y:
            return "brackets may mark a negative amount"
        case Brackets("[", Number()) if isinstance(left, Brackets) and len(nodes) == 4:
            return "the brackets may stand for classes"
        case Call("factorial", (Number(value),)) if x == value:
            return "the last sign may be an exclamation mark"
    if relation == "=" and k + 1 < len(chain.relations) and _goes_on_from(left, right):
        return "it may be a running calculation, which goes on from each result"
    if any(map(_has_three_slashes, nodes)):
        return "it may divide one fraction by another"
    if all(map(_is_shapes, (left, right))) and sum(isinstance(n, Brackets) for n in nodes) >= 2:
        return "the products may be the shapes of matrices"
    if any(map(_adds_a_percentage, nodes)):
        return "adding a percentage may mean an increase"
    return ""


def _may_be_a_variable(left: Tree, right: Tree, nodes: list[Tree]) -> bool:
    """Whether e or pi stands as an error or a proportion would: not as in e^{-1} or 2 pi r."""
    alone = [left, right, *(x for n in nodes if isinstance(n, Sum | Negate) for x in children(n))]
    powers = [n for n in nodes if isinstance(n, Power) and n.base == _E]
    exponentials = sum(not is_number(n.exponent, 2) for n in powers)
    alone += [n.base for n in nodes if isinstance(n, Power) and is_number(n.exponent, 1)]
    in_angle = any(isinstance(n, Call) for n in nodes)
    return nodes.count(_E) > exponentials or (_PI in alone and not in_angle)


def _goes_on_from(left: Tree, right: Tree) -> bool:
    lead = right
    while isinstance(lead, Sum | Times):
        lead = children(lead)[0]
    if lead is right or not isinstance(lead, Number) or all(numeric.printed(left)):
        return False
    found = numeric.judge(left, "=", lead).verdict
    return found == "exact" or (found == "rounded" and lead.is_decimal)


def _has_three_slashes(tree: Tree) -> bool:
    match tree:
        case Times(Times(Times(_, "/"), "/"), "/"):
            return True
    return False


def _is_shapes(tree: Tree) -> bool:
    """Whether it is like (2 x 3)(3 x 4): only pairs of whole numbers, with a cross between them."""
    match tree:
        case Times(Number() as rows, "x", Number() as columns):
            return not (rows.is_decimal or columns.is_decimal)
    return isinstance(tree, Brackets | Product | Times) and all(map(_is_shapes, children(tree)))


def _is_percentage(tree: Tree) -> bool:
    return isinstance(tree, Marked) and tree.mark == "percent"


def _adds_a_percentage(tree: Tree) -> bool:
    match tree:
        case Sum((Number(value), *_, last)):
            return value > 1 and any(map(_is_percentage, walk(last)))
    return False


def _conversion(left: Tree, right: Tree, one_unit: bool, text: str, end: int) -> str:
    """Whether a change of unit could explain the difference."""
    x, y = (ranges(tree).entries()[0][0] for tree in (left, right))
    is_unit, compound = context.unit_after(text, end)  # as in "1 hour 30 minutes"
    if not ((one_unit or is_unit) and x and y) or _is_percentage(right):
        return ""
    ratio = max(abs(x / y), abs(y / x))
    near = any(abs(ratio / factor - 1) < fmpq(1, 30) for factor in _CONVERSIONS)
    return (
        "a unit may have been converted" if near or compound or all(numeric.printed(left)) else ""
    )
