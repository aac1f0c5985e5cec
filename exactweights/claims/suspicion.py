"""When a link that fails is a slip, and not a new definition, a condition or a hidden step."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations
from math import inf

from exactweights.claims import confirming
from exactweights.claims.finding import Outcome
from exactweights.claims.link import Link
from exactweights.claims.memory import Fact, Memory, is_head, key
from exactweights.claims.views import View, rewritings
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import (
    Apply,
    Fraction,
    Iterated,
    Name,
    Negate,
    Number,
    Power,
    Product,
    Subscripted,
    Sum,
    Times,
    Transpose,
    Tree,
    children,
    is_number,
    literal,
    names,
    walk,
)
from exactweights.reasoning import identities, slips
from exactweights.reasoning.decision import Decision
from exactweights.reasoning.formal import has_matrices, mentions, vocabulary
from exactweights.reasoning.naming import is_capital
from exactweights.reasoning.sketch import Sketch
from exactweights.reasoning.slips import Kind, Slip
from exactweights.reasoning.statement import MOMENTS

Accusation = tuple[Outcome, Sequence[Fact]]
NEAR = 1_500  # characters from a value to its use
MAX_ORDERS = 40  # changes that are put to the engine
_USUAL: tuple[Kind, ...] = ("sign", "number", "factor", "power", "inverse", "name")
_RATIONAL = (Number, Name, Sum, Negate, Product, Times, Power, Fraction)
_ROOTS_OF_UNITY = set(map(Name, ("i", "j", r"\omega", r"\zeta")))  # i * i may be -1


def size(*trees: Tree) -> int:
    return sum(isinstance(x, Name | Number) for tree in trees for x in walk(tree))


def excuse_for_values(link: Link, facts: Sequence[Fact], memory: Memory) -> str:
    """Why a link need not be wrong that fails with these values for its letters."""
    if link.sign == "~" and any(isinstance(x, Iterated) for x in walk(link.left.tree)):
        return "it may be the result of a numerical method"
    if link.sign not in ("=", "~"):
        return "it fails with the values so far, but may be a condition"
    left, right = link.left.tree, link.right.tree
    is_equation = is_number(right, 0) or (names(left) and names(right))
    if link.is_stipulated or not (link.is_in_chain or (link.role and not is_equation)):
        return "it fails with the values so far, but may be an equation in its own right"
    for fact in facts:
        if fact.is_value and fact.head in (left, right):
            return f"it differs from {fact.place}, but may be another case"
        if not _is_settled(fact, memory):
            return f"it fails with {fact.place}, which may be about another case"
    return ""


def _is_settled(fact: Fact, memory: Memory) -> bool:
    """Whether it surely still holds. A formula in several letters may do so from afar."""
    is_near = fact.section == memory.section and memory.offset - fact.offset < NEAR
    is_moment = getattr(fact.body, "function", "") in MOMENTS
    is_general = is_moment or (len(fact.words[1]) > 1 and not _is_local(fact))
    is_current = memory.offset <= min(fact.until, fact.firm_until if fact.is_value else inf)
    return (is_near or is_general) and is_current and key(fact.head) not in memory.varying


def _is_local(fact: Fact) -> bool:
    """A curve, or a small letter: these mean something else in the next example."""
    is_small = isinstance(fact.head, Name) and re.fullmatch("[a-z]", str(fact.head))
    return bool(is_small) or not names(fact.relation.difference).isdisjoint(map(Name, "xy"))


def slip(link: Link, failing: Sequence[tuple[View, Sketch]], memory: Memory) -> Accusation | None:
    """A change of one symbol that makes it hold, in the views whose sides are most alike."""
    open_ = [x for x in failing if _is_open_to_doubt(link, x[0], memory)]
    open_.sort(key=lambda x: (x[0].distance, len(x[0].facts)))
    for view, sketch in open_[:3]:
        with suppress(UnreadableError, RecursionError):
            if not sketch.always_fails():
                return None
            for found in slips.repairs(sketch, _kinds(link, view, sketch)):
                if _is_telling(found, link, view, sketch, memory):
                    return _outcome(found, view), view.facts
    return None


def _is_open_to_doubt(link: Link, view: View, memory: Memory) -> bool:
    """Whether so little is left to chance that a repair would mean something."""
    left, right = link.left.tree, link.right.tree
    if view.assumptions:
        return view.assumptions == (link.previous,) and not view.rewrites and _rearranges(link)
    earlier = [x for x in view.rewrites if x is not link.previous]
    if any(x.until < memory.offset or key(x.head) in memory.varying for x in earlier):
        return False
    if any(x.is_value and not _is_settled(x, memory) for x in view.rewrites):
        return False
    if view.rewrites and any(not names(side) for side in (left, right)) and not link.is_continued:
        return False  # such as f(x) = 0
    if view.rewrites and isinstance(left, Apply) and any(left.orders):
        return all(_is_settled(x, memory) for x in view.rewrites) and not link.is_stipulated
    if view.rewrites and is_head(left) and not link.is_continued:  # it may be defined anew
        is_recent = view.rewrites[0].section == memory.section
        return is_recent and size(right) >= {"concluded": 5, "stated": 10}.get(link.role, 20)
    if view.rewrites and size(left, right) < (5 if link.is_in_chain else 7):
        return False
    if view.rewrites and not (link.is_in_chain or link.role in ("concluded", "stated")):
        return False
    return size(view.left, view.right) + link.is_in_chain >= 6


def _rearranges(link: Link) -> bool:
    """Two equations in a row may also be a system, or two exercises."""
    assert link.previous
    before, now = link.previous.relation.difference, Sum((link.left.tree, link.right.tree))
    if vocabulary(before) != vocabulary(now) or size(before) < 3:
        return False
    is_linear = not any(
        isinstance(x, Fraction | Power | Product | Times) and len(vocabulary(x)) > 1
        for x in walk(now)
    )
    return link.is_inferred or (not is_linear and size(now) >= 8)


def _kinds(link: Link, view: View, sketch: Sketch) -> tuple[Kind, ...]:
    parts = [*walk(view.left), *walk(view.right)]
    # Such as X(X'X)^-1 X', which is 1 for numbers, so that unlike things look alike.
    projects = any(
        isinstance(x, Power) and any(isinstance(y, Transpose) for y in walk(x.base))
        for x in parts
        if isinstance(getattr(x, "exponent", None), Negate)
    )
    has_limit = any(getattr(x, "kind", "") == "limit" for x in parts)
    conditions = link.is_vague and any(getattr(x, "function", "") in MOMENTS for x in parts)
    if has_limit and any(getattr(x, "function", "") == "abs" for x in parts):
        return ()  # it may be taken from one side
    if link.vanishes or has_limit or len(view.rewrites) > (not conditions):
        return ("sign",)
    usual = _USUAL[:1] if projects and view.rewrites else _USUAL
    return (*usual, "omission") if link.is_in_chain else usual


def _is_stray(link: Link, view: View, memory: Memory) -> bool:
    """Whether the neighbours of a side agree. Elsewhere, a term may be left out for a reason."""
    for a, b in ((link.before, link.right), (link.left, link.after)):
        if a and b and slips.shape(a.tree) != slips.shape(b.tree):
            found = rewritings(View.of(a.tree, b.tree), memory)
            for x in islice(found, 4 if view.rewrites else 1):
                with suppress(UnreadableError):
                    if x.is_comparable and Sketch(x.left, x.right).holds():
                        return True
    return False


def _is_lost_factor(found: Slip, view: View) -> bool:
    """A factor of a long product that nobody would leave out for being 1, as one might a sum."""
    part, parts = found.place.part, [*walk(view.left), *walk(view.right)]
    is_constant = isinstance(part, Fraction) and is_number(part.top, 1) and len(names(part)) > 1
    is_factor = not isinstance(found.place.parent, Sum) and is_constant and not found.is_trivial
    return is_factor and len(parts) > 30 and not any(isinstance(x, Iterated) for x in parts)


def _is_telling(found: Slip, link: Link, view: View, sketch: Sketch, memory: Memory) -> bool:
    left, right = found.sides
    if is_number(found.place.part, 0) or (
        found.place.is_argument and found.kind not in ("sign", "name")
    ):
        return False
    # A name that only one side has is more likely used up by an assumption, as in Q'Q = I.
    own, other = view.words if found.on_left else view.words[::-1]
    cancels = vocabulary(found.place.part) & own - other and not view.assumptions
    if found.place.is_argument and own - other:
        return False
    if cancels and found.kind in ("inverse", "power", "factor"):
        return False
    if found.kind == "inverse" and Transpose(found.place.part) in map(
        _unprimed, walk(Sum(found.sides))
    ):
        return False  # it may be orthogonal
    if found.kind != "sign" and any(map(_is_coordinates, walk(Sum(found.sides)))):
        return False
    if not (is_number(left, 0) or is_number(right, 0)) and sketch.always_holds(left, literal(0)):
        return False
    if found.kind == "omission":
        return _is_stray(link, view, memory) or _is_lost_factor(found, view)
    if link.previous and view.assumptions:
        same = {*map(slips.shape, (link.previous.head, link.previous.body))}
        is_empty = Sketch(left, right).holds() or same == {*map(slips.shape, found.sides)}
        return not is_empty and found.kind != "name"
    if found.is_trivial:  # it may say that two things are equal which differ in that symbol
        is_step = link.is_in_chain and size(link.left.tree, link.right.tree) >= 8
        return found.kind == "sign" and is_step and not found.place.is_argument
    return True


def _unprimed(part: Tree) -> Tree:
    return Transpose(part.value) if isinstance(part, Transpose) else part


def _is_coordinates(part: Tree) -> bool:
    return isinstance(part, Subscripted) and not set(part.subscript) <= set("ijkl,")


def _outcome(found: Slip, view: View) -> Outcome:
    old, new, message = found.place.part, found.new, found.described(view.restored)
    if isinstance(old, Number) and isinstance(new, Number) and old.is_decimal:
        gap = abs(old.value - new.value)
        if gap <= old.unit / 2:
            return Outcome("rounded", message)
        if gap <= abs(old.value) / 50:
            return Outcome("drift", f"{message} Rounded coefficients could explain that.")
    return Outcome("wrong", message)


def slip_of_order(link: Link, view: View, memory: Memory) -> Accusation | None:
    """For a link that the engine refutes. It may be a transpose, or the order of a product."""
    parts = [*walk(view.left), *walk(view.right)]
    is_wide = has_matrices(parts) or any(getattr(x, "function", "") in MOMENTS for x in parts)
    if view.assumptions or (view.rewrites and not link.is_in_chain) or not is_wide:
        return None
    if size(view.left, view.right) > 40 or link.stance == "commuting":
        return None
    transposed = {
        x.value for side in (view.left, view.right) for x in walk(side) if isinstance(x, Transpose)
    }
    capitals = {x for x in names(view.left) | names(view.right) if is_capital(x)}
    general = {x for part in transposed for x in names(part) if x.letter in "ABX"}
    symmetric = sorted(capitals - transposed - general, key=str)
    if symmetric and not _is_refuted(view, memory, symmetric):
        return None
    for found in islice(slips.changes(view.left, view.right, ("order", "sign")), MAX_ORDERS):
        is_same = slips.shape(found.sides[0], True) == slips.shape(found.sides[1], True)
        changed = replace(view, left=found.sides[0], right=found.sides[1])
        decision, conditions = (
            confirming.decided(changed, "=", memory) if not is_same else (None, [])
        )
        if decision and decision.verdict in ("exact", "tested"):
            return _outcome(found, view), [*view.facts, *conditions]
    return None


def _is_refuted(view: View, memory: Memory, symmetric: Iterable[Name]) -> bool:
    decision = confirming.decided(view, "=", memory, symmetric)[0]
    return decision.verdict == "wrong" or "shape" in decision.reason or "square" in decision.reason


def false_identity(link: Link, memory: Memory) -> Accusation | None:
    """Where the text announces an identity or an expansion, a counterexample is enough."""
    left, right = link.left.tree, link.right.tree
    parts = [*walk(left), *walk(right)]
    is_plain = names(left) == names(right) and not has_matrices(parts) and not link.is_vague
    if link.stance == "announced" or (is_plain and _is_stray(link, View.of(left, right), memory)):
        decision, conditions = confirming.decided(View.of(left, right), "=", memory)
        is_wrong = decision.verdict == "wrong" and not any(
            getattr(x, "is_decimal", False) for x in parts
        )
        return (Outcome("wrong", counterexample(decision)), conditions) if is_wrong else None
    if link.stance not in ("identity", "general", "expanding") or link.is_vague:
        return None
    plain = all(isinstance(x, (*_RATIONAL, Transpose)) for x in parts)
    if not plain or names(left) != names(right) or names(left) & _ROOTS_OF_UNITY:
        return None
    if any(getattr(x, "is_decimal", False) for x in parts) or memory.related(vocabulary(left)):
        return None
    expansion = _expansion(left, right) or _expansion(right, left)
    if link.stance != "identity" and not expansion:
        return None
    decision, conditions = confirming.decided(View.of(left, right), "=", memory)
    if decision.verdict != "wrong":
        return None
    return Outcome("wrong", expansion or counterexample(decision)), conditions


def stray_index(link: Link) -> Accusation | None:
    """A sum whose terms do not hold its index, but hold another that nothing accounts for."""
    for side, other in permutations((link.left.tree, link.right.tree)):
        sums = [x for x in walk(side) if isinstance(x, Iterated) and x.kind == "sum"]
        usual = {*"ijk"} | {x.index.letter for x in sums}
        for run in (
            x for x in sums if not link.is_vague and x.index.letter not in _letters(x.body)
        ):
            loose = _letters(run) & _letters(side) & usual - _letters(other)
            if len(loose) == 1 and not any(x.index.letter in loose for x in sums if run in walk(x)):
                return Outcome(
                    "wrong", f"A sum runs over {run.index}, but its terms have {min(loose)}."
                ), ()
    return None


def _letters(tree: Tree) -> set[str]:
    """Those that are free in it, as names or in subscripts."""
    if isinstance(tree, Name):
        return {tree.letter, *mentions(tree)}
    if isinstance(tree, Iterated):
        return _letters(tree.body) - {tree.index.letter}
    return {x for child in children(tree) for x in _letters(child)}


def broken_promise(promise: Fact, results: Sequence[Fact]) -> str:
    """How a theorem's formula differs from that at which its proof arrives, if by one symbol."""
    with suppress(UnreadableError):
        last = results[-1].body
        sketch = Sketch(last, promise.body)
        kept = any(slips.shape(x.body) == slips.shape(promise.body) for x in results)
        is_alike = vocabulary(last) == vocabulary(promise.body) and size(last) >= 4
        if is_alike and not kept and sketch.always_fails():
            for found in slips.repairs(sketch, ("sign", "number", "factor", "power")):
                if not found.on_left and not found.place.is_argument:
                    return f"The proof arrives at another formula. {found.described()}"
    return ""


def counterexample(decision: Decision) -> str:
    *values, left, right = decision.counterexample.items()
    at = ", ".join(f"{name} = {value}" for name, value in values)
    return f"With {at}, the left side is {left[1]}, and the right side is {right[1]}."


def _expansion(closed: Tree, flat: Tree) -> str:
    """What `closed` expands to, if it is a polynomial with brackets and `flat` one without."""

    def sums(tree: Tree) -> int:
        return sum(isinstance(x, Sum) for x in walk(tree))

    parts = [*walk(closed), *walk(flat)]
    powers = [x.exponent for x in parts if isinstance(x, Power)]
    is_polynomial = all(isinstance(x, Number) and x.value.q == 1 for x in powers)
    if not (isinstance(flat, Sum) and sums(flat) == 1 and sums(closed) > isinstance(closed, Sum)):
        return ""
    if not is_polynomial or any(
        isinstance(x, Fraction | Transpose) or is_capital(x) for x in parts
    ):
        return ""
    with suppress(UnreadableError):
        if max(map(len, true := identities.expanded(closed)), default=0) >= 2:
            return f"It expands to {identities.spelled(true)}."
    return ""
