"""When a change of one symbol that makes a link hold shows a slip, and when it is chance.

A new definition, an equation to solve, and a step that uses an unread hypothesis are often one
symbol away from an identity too.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from math import inf
from typing import NamedTuple

from exactweights.claims.derivations import confirming
from exactweights.claims.derivations.excuses import is_settled
from exactweights.claims.derivations.link import Link
from exactweights.claims.derivations.memory import Fact, Memory, is_head, key
from exactweights.claims.derivations.views import View, rewritings
from exactweights.claims.finding import Outcome
from exactweights.notation.macros import UnreadableError
from exactweights.notation.spelling import spelled
from exactweights.notation.tree import (
    Apply,
    Call,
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
    is_number,
    literal,
    mapped,
    names,
    size,
    walk,
)
from exactweights.reasoning import slips
from exactweights.reasoning.formal import (
    has_matrices,
    has_moments,
    is_indefinite,
    is_unit,
    vocabulary,
)
from exactweights.reasoning.naming import is_capital
from exactweights.reasoning.sketch import Sketch
from exactweights.reasoning.slips import Kind, Slip

MAX_VIEWS = 3  # in which a repair is looked for
MAX_DECIDED = 40  # changes that are put to the engine, and the names and numbers in each
_USUAL: tuple[Kind, ...] = ("sign", "number", "factor", "power", "inverse", "name")
# The names and numbers that a second formula for a name needs, so as not to be a new definition.
_RESTATED = {"concluded": 5, "stated": 10}


class Accusation(NamedTuple):
    outcome: Outcome
    facts: Sequence[Fact] = ()


def formal_slip(
    link: Link, failing: Sequence[tuple[View, Sketch]], memory: Memory
) -> Accusation | None:
    """For a link that fails in formal models. The views whose sides are most alike come first."""
    doubtful = [x for x in failing if _is_doubtful(link, x[0], memory)]
    doubtful.sort(key=lambda x: (x[0].distance, len(x[0].facts)))
    for view, sketch in doubtful[:MAX_VIEWS]:
        with suppress(UnreadableError, RecursionError):
            if not sketch.always_fails():
                return None
            for found in slips.repairs(sketch, _kinds(link, view)):
                if not _is_chance(found, view, sketch) and _is_telling(found, link, view, memory):
                    return Accusation(_outcome(found, view), view.facts)
    return None


def _is_doubtful(link: Link, view: View, memory: Memory) -> bool:
    """Whether so little is left to chance that a repair would mean something."""
    left, right = link.left.tree, link.right.tree
    if any(map(_may_apply_an_operator, view.parts)) or _may_mean_something_else(view):
        return False
    if view.assumptions:
        is_next = view.assumptions == (link.previous,) and not view.rewrites
        return is_next and _rearranges(link) and not _has_second_premise(link, memory)
    exponents = (x.exponent for x in view.parts if isinstance(x, Power) and x.base == Name("e"))
    if any(Name("i") in names(x) for x in exponents):
        return False  # it is complex
    others = [x for x in view.parts if not (isinstance(x, Name) and is_unit(x))]
    if others != view.parts and not (has_matrices(others) or any(map(is_capital, others))):
        return False  # I may be anything
    is_large = size(view.left, view.right) + link.is_in_chain >= 6
    if all(getattr(x, "kind", "") in ("integral", "limit") for x in (left, right)):
        is_large &= link.is_in_chain  # unlike things may have the same integral
    if not view.rewrites:
        return is_large
    if view.rewrites[0].head == left and not names(right):
        return False  # a second value
    earlier = [x for x in view.rewrites if x is not link.previous]
    if any(x.until < inf or key(x.head) in memory.varying for x in earlier):
        return False
    uncertain = (x for x in view.rewrites if x.is_value or x.section != memory.section)
    if not all(is_settled(x, memory) for x in uncertain):
        return False
    if not (link.is_continued or (names(left) and names(right))):
        return False  # such as f(x) = 0
    if isinstance(left, Apply) and any(left.orders):
        return all(is_settled(x, memory) for x in view.rewrites) and not link.is_stipulated
    if is_head(left) and not link.is_continued:
        first = view.rewrites[0]
        cases = (x for x in (*memory.conditions, *memory.equations) if x.until < memory.offset)
        is_recent = first.section == memory.section and all(x.offset < first.offset for x in cases)
        return is_recent and size(right) >= _RESTATED.get(link.role, 20)
    if link.is_in_chain:
        return is_large and size(left, right) >= 5
    is_defined = all(is_head(x.head) and not isinstance(x.body, Name) for x in view.rewrites)
    return is_large and is_defined and size(left, right) >= 7 and link.role in _RESTATED


def _may_apply_an_operator(part: Tree) -> bool:
    """A difference, a variation and a gradient follow the product rule, which a factor does not."""
    return any(
        getattr(a, "letter", "") in (r"\Delta", r"\nabla", r"\partial")
        or (isinstance(a, Name) and getattr(b, "kind", "") == "row")  # as in span(a_1, ..., a_n)
        for a, b in pairwise(part.factors if isinstance(part, Product) else ())
    )


def _may_mean_something_else(view: View) -> bool:
    """Y^0 is a label, and nobody takes the mean of a number.

    A bar is a conjugate within a modulus, or beside the same matrix's inverse. The determinant of a
    multiple depends on the size. An integral without limits, inside a formula, stands for one that
    the author has in mind.
    """
    letters = {x.letter for x in view.parts if isinstance(x, Name)}
    for part in view.parts:
        match part:
            case Power(Name() as name, Number(value)) if value == 0 and is_capital(name):
                return True
            case Call("abs", (inner,)) if any(
                rf"\bar{{{x}}}" in map(str, names(inner)) for x in letters if x in "zw"
            ):
                return True
            case Power(Name() as name, Negate()) if (
                is_capital(name) and rf"\bar{{{name.letter}}}" in letters
            ):
                return True
            case Call("E", (Number(),)) | Call("det", (Negate() | Product((Number(), *_)),)):
                return True
            case Call("exp", (inner,)) | Power(_, inner) if any(map(is_indefinite, walk(inner))):
                return True
    return False


def _rearranges(link: Link) -> bool:
    """Two equations in a row may also be a system, or two exercises."""
    assert link.previous
    before, now = link.previous.relation.difference, Sum((link.left.tree, link.right.tree))
    if vocabulary(before) != vocabulary(now) or size(before) < 3:
        return False
    products = (x for x in walk(now) if isinstance(x, Fraction | Power | Product | Times))
    is_linear = not any(len(vocabulary(x)) > 1 for x in products)
    return link.is_inferred or (not is_linear and size(now) >= 8)


def _has_second_premise(link: Link, memory: Memory) -> bool:
    """As in "since |a| = 1, ab = |a|^2, so b = 1/a"."""
    assert link.previous
    parts = {*walk(link.previous.relation.difference)}
    values = (x for x in memory.equations if x is not link.previous and not names(x.body))
    return any(x.head in parts and x.section == memory.section for x in values)


def _kinds(link: Link, view: View) -> tuple[Kind, ...]:
    """The more that is uncertain, the less is tried. A sign is the last to fit by chance."""
    has_limit = any(getattr(x, "kind", "") == "limit" for x in view.parts)
    if has_limit and any(getattr(x, "function", "") == "abs" for x in view.parts):
        return ()  # it may be taken from one side
    if has_limit and view.rewrites:
        return ()  # 1/n and -1/n have the same limit
    is_conditional = link.is_vague and has_moments(view.parts)
    if link.vanishes or has_limit or len(view.rewrites) > (not is_conditional):
        return ("sign",)
    usual = _USUAL[:1] if view.rewrites and any(map(_inverts_a_gram_matrix, view.parts)) else _USUAL
    return (*usual, "omission") if link.is_in_chain else usual


def _inverts_a_gram_matrix(part: Tree) -> bool:
    """As in X(X'X)^-1 X', which is 1 for numbers, so that unlike things look alike."""
    is_inverse = isinstance(part, Power) and isinstance(part.exponent, Negate)
    return is_inverse and any(isinstance(x, Transpose) for x in walk(part))


def _is_chance(found: Slip, view: View, sketch: Sketch) -> bool:
    """Whether the change only does what a hypothesis would."""
    part, kind = found.place.part, found.kind
    own, other = view.words if found.on_left else view.words[::-1]
    if found.place.is_argument and (own - other or kind not in ("sign", "name")):
        return True
    ends = (end for x in view.parts if isinstance(x, Iterated) for end in (x.low, x.high))
    is_shift = found.place.is_argument or found.times > 1
    if is_shift and any(r"-\infty" in spelled(x) + getattr(x, "letter", "") for x in ends):
        return True  # a range that is endless both ways may be turned round
    # A name that only one side has is more likely used up by an assumption, as in Q'Q = I.
    cancels = vocabulary(part) & own - other and not view.assumptions
    may_be_orthogonal = any(
        isinstance(x, Transpose) and x.value in (part, getattr(part, "base", None))
        for x in view.parts
    )
    if (cancels and kind in ("power", "factor", *["omission"] * bool(view.rewrites))) or (
        (cancels or may_be_orthogonal) and kind == "inverse"
    ):
        return True
    if has_matrices(view.parts) and _fits_only_numbers(found, view):
        return True
    if kind == "sign" and found.times == 1 and _is_a_squared_deviation(found.place.parent, view):
        return True
    logarithms = (x for x in view.parts if getattr(x, "function", "") == "ln")
    if kind == "number" and view.rewrites and any(part is y for x in logarithms for y in walk(x)):
        return True  # a constant may have been dropped
    labels = (x.subscript for x in view.parts if isinstance(x, Subscripted))
    if kind != "sign" and any(set(x) - set("ijkl,") for x in labels):
        return True  # [x]_B may be x in another basis
    says_zero = any(is_number(x, 0) for x in found.sides)
    return is_number(part, 0) or (not says_zero and sketch.always_holds(found.sides[0], literal(0)))


def _is_a_squared_deviation(part: Tree | None, view: View) -> bool:
    """A sum of (x - m)(x - m) is that of (x + m)(x - m) too, if m is the mean."""
    averages = (x for x in view.parts if isinstance(x, Iterated) or has_moments([x]))
    return isinstance(part, Sum) and any([*walk(x)].count(part) == 2 for x in averages)


def _fits_only_numbers(found: Slip, view: View) -> bool:
    """A matrix may be idempotent, and a vector has no square.

    And a term and its transpose, which cancel, may both be zero.
    """
    part, parent = found.place.part, found.place.parent
    if found.kind == "power":
        is_scalar = isinstance(getattr(part, "base", part), Call | Subscripted | Iterated)
        is_wide = Transpose(part) in view.parts or any(map(is_capital, names(part)))
        return is_wide and not is_scalar
    if found.kind != "sign" or not isinstance(parent, Sum) or isinstance(part, Negate):
        return False
    alike = (x for x in parent.terms if slips.shape(_upright(x)) == slips.shape(_upright(part)))
    return any(slips.shape(x, ordered=True) != slips.shape(part, ordered=True) for x in alike)


def _upright(tree: Tree) -> Tree:
    return _upright(tree.value) if isinstance(tree, Transpose) else mapped(tree, _upright)


def _is_telling(found: Slip, link: Link, view: View, memory: Memory) -> bool:
    if any(isinstance(x, Transpose) and x.prime for x in view.parts) and not view.assumptions:
        # A prime may be a derivative. It is a transpose if the shapes then fit.
        mended = replace(view, left=found.sides[0], right=found.sides[1])
        if confirming.decided(mended, "=", memory).decision.verdict not in ("exact", "tested"):
            return False
    if found.kind == "omission":  # a term may be left out for being zero
        return is_stray(link, memory, bool(view.rewrites)) or _is_lost_factor(found, view)
    if link.previous and view.assumptions:
        before = {*map(slips.shape, (link.previous.head, link.previous.body))}
        is_empty = before == {*map(slips.shape, found.sides)} or Sketch(*found.sides).holds()
        return not is_empty and found.kind != "name"
    if found.is_trivial:  # the link may say that two things are equal which differ in that symbol
        is_step = link.is_in_chain and size(link.left.tree, link.right.tree) >= 8
        return (
            found.kind == "sign" and is_step and not link.vanishes and not found.place.is_argument
        )
    return True


def is_stray(link: Link, memory: Memory, rewriting: bool = False) -> bool:
    """Whether the two neighbours of one of its sides agree with each other."""
    for a, b in ((link.before, link.right), (link.left, link.after)):
        if a and b and slips.shape(a.tree) != slips.shape(b.tree):
            for x in islice(rewritings(View(a.tree, b.tree), memory), 4 if rewriting else 1):
                with suppress(UnreadableError):
                    if x.is_comparable and Sketch(x.left, x.right).holds():
                        return True
    return False


def _is_lost_factor(found: Slip, view: View) -> bool:
    """A constant of a long product, which nobody leaves out for being 1, as one might a sum."""
    part = found.place.part
    is_constant = isinstance(part, Fraction) and is_number(part.top, 1) and len(names(part)) > 1
    is_factor = is_constant and not isinstance(found.place.parent, Sum) and not found.is_trivial
    return is_factor and len(view.parts) > 30 and Iterated not in map(type, view.parts)


def _outcome(found: Slip, view: View) -> Outcome:
    old, new, message = found.place.part, found.new, found.described(view.restored)
    if isinstance(old, Number) and isinstance(new, Number) and old.is_decimal:
        gap = abs(old.value - new.value)
        if gap <= old.unit / 2:
            return Outcome("rounded", message)
        if gap <= abs(old.value) / 50:
            return Outcome("drift", f"{message} Rounded coefficients could explain that.")
    return Outcome("wrong", message)


def decided_slip(link: Link, view: View, memory: Memory) -> Accusation | None:
    """For a link that only the engine refutes: by the order of a product, or by independence."""
    is_random = has_moments(view.parts)
    if view.assumptions or (view.rewrites and not link.is_in_chain) or link.stance == "commuting":
        return None
    is_wide = has_matrices(view.parts)
    if not (is_wide or is_random) or size(view.left, view.right) > MAX_DECIDED:
        return None
    if link.cites_a_reason or (is_wide and Apply in map(type, view.parts)):
        return None  # the reason may be a symmetry, and the value of a function has any shape
    if is_wide and (symmetric := _may_be_symmetric(view)):
        decision = confirming.decided(view, "=", memory, symmetric).decision
        if decision.verdict != "wrong" and not any(
            x in decision.reason for x in ("shape", "square")
        ):
            return None
    kinds: tuple[Kind, ...] = ("order", "sign") if is_wide else ("sign", "number", "power")
    for found in islice(slips.changes(view.left, view.right, kinds), MAX_DECIDED):
        left, right = found.sides
        if slips.shape(left, ordered=True) != slips.shape(right, ordered=True):
            decision, conditions = confirming.decided(
                replace(view, left=left, right=right), "=", memory
            )
            if decision.verdict in ("exact", "tested"):
                if found.place.part == Transpose(found.new) and _is_often_symmetric(found.new):
                    return None  # the change does no more than symmetry would
                return Accusation(_outcome(found, view), [*view.facts, *conditions])
    return None


def _is_often_symmetric(part: Tree) -> bool:
    """By custom, A, B and X are general."""
    return isinstance(part, Name) and is_capital(part) and part.letter not in "ABX"


def _may_be_symmetric(view: View) -> list[Name]:
    """The capitals that are never transposed."""
    transposed = {x.value for x in view.parts if isinstance(x, Transpose)}
    general = {x for part in transposed for x in names(part) if not _is_often_symmetric(x)}
    capitals = {x for x in view.parts if isinstance(x, Name) and is_capital(x)}
    return sorted(capitals - transposed - general, key=str)


def broken_promise(promise: Fact, results: Sequence[Fact]) -> str:
    """How a theorem's formula differs from that at which its proof arrives, if by one symbol."""
    last = results[-1].body
    is_kept = any(slips.shape(x.body) == slips.shape(promise.body) for x in results)
    if is_kept or vocabulary(last) != vocabulary(promise.body) or size(last) < 4:
        return ""
    with suppress(UnreadableError):
        if (sketch := Sketch(last, promise.body)).always_fails():
            for found in slips.repairs(sketch, ("sign", "number", "factor", "power")):
                if not found.on_left and not found.place.is_argument:
                    return f"The proof arrives at another formula. {found.described()}"
    return ""
