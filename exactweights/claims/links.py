"""The verdict on each link of a chain, in the light of habits of notation and of its context."""

import re
from collections.abc import Collection

from flint import fmpq

from exactweights.claims import algebra, context, numeric
from exactweights.claims.chains import Chain
from exactweights.claims.finding import Outcome
from exactweights.notation.grammar import Node, Number, Tree, is_op, names, walk
from exactweights.notation.intervals import CONSTANTS, ranges
from exactweights.notation.macros import UnreadableError

_CONVERSIONS = (*(10**k for k in range(2, 13)), 7, 12, 24, 52, 60, 365, 3600, 2**20, 2**30)


def verdict(chain: Chain, k: int, text: str, exact: Collection[fmpq]) -> Outcome:
    """Judge relation k. `text` is the visible document, and `exact` the decimals known to be so."""
    sides, relation = chain.sides[k : k + 2], chain.relations[k].text
    first = next(side.start for side in chain.sides if side.tokens)
    last = next(side.end for side in reversed(chain.sides) if side.tokens)
    try:
        (left, left_unit), (right, right_unit) = (side.read() for side in sides)
        units = {re.sub(r"(?<=\w{3})s?\.?$", "", unit) for unit in (left_unit, right_unit)}
        if reason := sides[0].doubt or sides[1].doubt:
            return Outcome("unchecked", reason)
        if len(units - {""}) > 1:
            return Outcome("unchecked", "the two sides have different units")
        letters = names(left) | names(right)
        if not letters - set(CONSTANTS):
            outcome = numeric.judge(left, "=" if relation == "==" else relation, right, exact)
            if outcome.verdict in ("wrong", "drift"):
                reason = _habit(chain, k, left, right) or _conversion(
                    left, right, len(units) > 1, text, sides[1].end
                )
        elif relation in ("=", "=="):
            stance = "identity" if relation == "==" else context.stance(text, first)
            outcome = algebra.judge(left, right, letters - {"pi"}, stance, exact)
        else:
            return Outcome("unchecked", "it has variables, and is not an equation")
    except UnreadableError as error:
        return Outcome("unchecked", str(error))
    if outcome.verdict in ("wrong", "drift"):
        reason = reason or context.objection(text, first, last, relation == "~")
    return Outcome("unchecked", reason) if reason else outcome


def _habit(chain: Chain, k: int, left: Tree, right: Tree) -> str:
    """Any habit of notation under which a false link is no error."""
    relation = chain.relations[k].text
    nodes = [n for t in (left, right) for n in walk(t) if isinstance(n, Node)]
    a, b = (ranges(tree).entries() for tree in (left, right))
    x, y = a[0][0], b[0][0]
    bare = relation == "=" and all(numeric.printed(left) + numeric.printed(right))
    assigned = relation == "=" and is_op(left, "name") and not (bare or isinstance(right, Number))
    if relation == "==":
        return "it may be a congruence"
    if assigned or (_may_be_a_variable(left, right, nodes) and abs(x - y) >= abs(x) / 50):
        return "e or pi may be a variable here"
    if bare and len(a) > 1 and sorted(a) == sorted(b):
        return "the tuples may be cycles or sets"
    if bare and k == 0 and isinstance(left, Number) and not is_op(right, "percent"):
        return "one bare number set equal to another is a label, a conversion or a contradiction"
    if isinstance(right, Node) and isinstance(right.args[0], Number):
        if right.op == "(" and x == -y:
            return "brackets may mark a negative amount"
        if right.op == "factorial" and x == right.args[0].value:
            return "the last sign may be an exclamation mark"
    if relation == "=" and k + 1 < len(chain.relations) and _goes_on_from(left, right):
        return "it may be a running calculation, which goes on from each result"
    if any(n.op == "term" and n.args[1::2] == ("/",) * 3 for n in nodes):
        return "it may divide one fraction by another"
    if all(map(_is_shapes, (left, right))) and sum(n.op == "(" for n in nodes) >= 2:
        return "the products may be the shapes of matrices"
    if any(map(_adds_a_percentage, nodes)):
        return "adding a percentage may mean an increase"
    return ""


def _may_be_a_variable(left: Tree, right: Tree, nodes: list[Node]) -> bool:
    """Whether e or pi stands as an error or a proportion would: not as in e^{-1} or 2 pi r."""
    alone = [left, right, *(arg for n in nodes if n.op in ("sum", "negate") for arg in n.args)]
    powers = [n for n in nodes if n.op == "power" and n.args[0] == ("name", ("e",))]
    exponentials = sum(not (isinstance(n.args[1], Number) and n.args[1].value == 2) for n in powers)
    in_angle = any(n.op == "call" for n in nodes)
    return nodes.count(Node("name", ("e",))) > exponentials or (
        Node("name", ("pi",)) in alone and not in_angle
    )


def _goes_on_from(left: Tree, right: Tree) -> bool:
    lead = right
    while isinstance(lead, Node) and lead.op in ("sum", "term"):
        lead = lead.args[0]
    if lead is right or not isinstance(lead, Number) or all(numeric.printed(left)):
        return False
    found = numeric.judge(left, "=", lead).verdict
    return found == "exact" or (found == "rounded" and lead.is_decimal)


def _is_shapes(tree: Tree) -> bool:
    """Whether it is like (2 x 3)(3 x 4): only pairs of whole numbers, with a cross between them."""
    if isinstance(tree, Number):
        return False
    is_pair = tree.args[1:2] == ("x",) and len(tree.args) == 3
    if is_pair and all(isinstance(x, Number) and not x.is_decimal for x in tree.args[::2]):
        return True
    parts = [x for x in tree.args if not isinstance(x, str)]
    return tree.op in ("(", "juxtapose", "term") and all(map(_is_shapes, parts))


def _adds_a_percentage(tree: Node) -> bool:
    if tree.op != "sum" or not isinstance(tree.args[0], Number):
        return False
    return tree.args[0].value > 1 and any(is_op(part, "percent") for part in walk(tree.args[-1]))


def _conversion(left: Tree, right: Tree, one_unit: bool, text: str, end: int) -> str:
    """Whether a change of unit could explain the difference."""
    x, y = (ranges(tree).entries()[0][0] for tree in (left, right))
    is_unit, compound = context.unit_after(text, end)  # as in "1 hour 30 minutes"
    if not ((one_unit or is_unit) and x and y) or is_op(right, "percent"):
        return ""
    ratio = max(abs(x / y), abs(y / x))
    near = any(abs(ratio / factor - 1) < fmpq(1, 30) for factor in _CONVERSIONS)
    return (
        "a unit may have been converted" if near or compound or all(numeric.printed(left)) else ""
    )
