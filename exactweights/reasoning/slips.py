"""Look for the one symbol whose change makes a failing link hold."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, count
from typing import Literal

from flint import fmpq

from exactweights.notation.evaluate import ExhaustedError
from exactweights.notation.macros import UnreadableError
from exactweights.notation.spelling import signed, spelled
from exactweights.notation.tree import (
    Apply,
    Call,
    Derivative,
    Fraction,
    Iterated,
    Name,
    Negate,
    Number,
    Power,
    Product,
    Sum,
    Times,
    Transpose,
    Tree,
    children,
    is_number,
    literal,
    mapped,
    names,
    walk,
)
from exactweights.reasoning.sketch import Sketch, is_zero

Kind = Literal["sign", "number", "factor", "power", "inverse", "name", "omission", "order"]
MAX_SHOWN = 70  # characters of a part
TWO, MINUS_ONE = literal(2), Negate(literal(1))


@dataclass(frozen=True, eq=False)
class Place:
    """A part of a side."""

    part: Tree
    parent: Tree | None
    path: tuple[int, ...]  # which child it is, at each level
    is_argument: bool  # of an unknown function, however deep

    @property
    def is_term(self) -> bool:
        """Whether it could have a sign or a coefficient of its own."""
        if isinstance(self.parent, Power):
            return self.part is self.parent.exponent
        return not isinstance(self.parent, Product | Times | Negate | Fraction | Transpose)


@dataclass(frozen=True)
class Slip:
    kind: Kind
    place: Place
    new: Tree
    sides: tuple[Tree, Tree]  # after the change
    on_left: bool
    times: int = 1  # that the change is made

    @property
    def is_trivial(self) -> bool:
        """Whether the sides then say the same, in the same way."""
        return shape(self.sides[0]) == shape(self.sides[1])

    def described(self, restored: Callable[[Tree], Tree] = lambda x: x) -> str:
        """`restored` puts back the names of whatever was written out."""
        old, new, parent = self.place.part, self.new, self.place.parent
        where = f"on the {'left' if self.on_left else 'right'}"
        where += f", in {self.times} places" * (self.times > 1)
        show = signed if isinstance(parent, Sum) else spelled
        if self.kind == "omission":
            return f"It holds without `{_shortened(show(restored(old)))}` {where}."
        is_bare = isinstance(old.value if isinstance(old, Negate) else old, Number | Name)
        if parent and is_bare and (len(spelled(parent)) <= MAX_SHOWN or isinstance(parent, Power)):
            old, new, show = parent, _put(parent, self.place.path[-1:], new), spelled
        was, right = (_shortened(show(restored(x))) for x in (old, new))
        return f"It holds with `{right}` for `{was}` {where}."


def _shortened(text: str) -> str:
    half = MAX_SHOWN // 2
    return text if len(text) <= MAX_SHOWN + 5 else f"{text[:half]} ... {text[-half:]}"


def shape(tree: Tree, ordered: bool = False) -> object:
    """Alike for trees that differ only in the order of terms, or of factors unless `ordered`."""
    if isinstance(tree, Name | Number):
        return str(getattr(tree, "value", tree))
    if isinstance(tree, Sum | Product | Times):
        is_sum = isinstance(tree, Sum)
        parts = tuple(shape(x, ordered) for x in operands(tree) if not is_number(x, not is_sum))
        if len(parts) == 1 or (ordered and not is_sum):
            return parts if parts[1:] else parts[0]
        return is_sum, frozenset(Counter(parts).items())
    return (
        type(tree),
        str(getattr(tree, "function", "")),
        *(shape(x, ordered) for x in children(tree)),
    )


def operands(tree: Tree) -> list[Tree]:
    """Of a sum or a product, without the brackets that make no difference."""
    kinds = (Sum,) if isinstance(tree, Sum) else (Product, Times)
    return [x for y in children(tree) for x in (operands(y) if isinstance(y, kinds) else [y])]


def places(side: Tree, other: Tree) -> list[Place]:
    """Not inside what the other side has too, since that was only copied."""
    own, others = (Counter(filter(children, walk(x))) for x in (side, other))
    copied = {x for x in own if own[x] <= others[x]}
    found = [Place(side, None, (), False)]
    for place in found:  # which grows
        part = place.part
        if part in copied and place.parent and not isinstance(part, Negate):
            continue
        for k, child in enumerate(children(part)):
            is_fixed = isinstance(part, Apply | Derivative) and not k
            if not is_fixed and (not isinstance(part, Iterated) or child is part.body):
                hidden = place.is_argument or isinstance(part, Apply)
                found.append(Place(child, part, (*place.path, k), hidden))
    return found


def _put(tree: Tree, path: tuple[int, ...], new: Tree) -> Tree:
    if not path:
        return new
    position = count()
    return mapped(tree, lambda x: _put(x, path[1:], new) if next(position) == path[0] else x)


def _signs(place: Place) -> Iterator[Tree]:
    if isinstance(place.part, Negate):
        yield place.part.value
    elif place.is_term:
        yield Negate(place.part)


def _factors(place: Place, counts: Collection[Tree]) -> Iterator[Tree]:
    part = place.part
    is_term = place.is_term or isinstance(place.parent, Negate)
    if is_term and not isinstance(part, Negate | Number):
        for factor in (TWO, *counts):
            yield from (Product((factor, part)), Fraction(part, factor))


def _powers(place: Place) -> Iterator[Tree]:
    part = place.part
    if isinstance(part, Call) and getattr(part.arguments[0], "function", "") == part.function:
        yield part.arguments[0]
    if isinstance(part, Power):
        yield from [part.base] * isinstance(part.exponent, Number)
    elif isinstance(part, Name | Sum) or (place.is_term and not isinstance(part, Negate | Number)):
        yield from [Power(part, TWO)] * (getattr(place.parent, "base", None) is not part)


def _inverses(place: Place) -> Iterator[Tree]:
    match place.part:
        case Fraction(top, bottom):
            yield bottom if is_number(top, 1) else Fraction(bottom, top)
        case Power(base, exponent) if exponent == MINUS_ONE:
            yield base
        case Name() | Sum() | Product() if isinstance(place.parent, Product | Times):
            yield Power(place.part, MINUS_ONE)


def _omissions(place: Place) -> Iterator[Tree]:
    if isinstance(place.parent, Sum):
        yield literal(0)
    elif isinstance(place.parent, Product | Times):
        yield literal(1)


def _orders(place: Place) -> Iterator[Tree]:
    """These make no difference between numbers."""
    match part := place.part:
        case Transpose(value):
            yield value
        case Product(factors):
            for k in range(len(factors) - 1):
                yield Product((*factors[:k], factors[k + 1], factors[k], *factors[k + 2 :]))
            if factors[2:]:
                yield Product(factors[::-1])
                yield Product((_transposed(factors[0]), *factors[1:-1], _transposed(factors[-1])))
        case Name() | Sum() if not isinstance(place.parent, Transpose):
            yield Transpose(part)


def _transposed(tree: Tree) -> Tree:
    return tree.value if isinstance(tree, Transpose) else Transpose(tree)


def changes(left: Tree, right: Tree, kinds: tuple[Kind, ...]) -> Iterator[Slip]:
    """By kind, and the right side first, since a slip is mostly in a result."""
    runs = (x for side in (left, right) for x in walk(side) if isinstance(x, Iterated))
    counts = dict.fromkeys(x.high for x in runs if x.kind == "sum" and len(spelled(x.high)) == 1)
    lefts = places(left, right)
    both = [(False, x) for x in places(right, left)] + [(True, x) for x in lefts]
    everywhere = sorted(names(left) | names(right), key=str)

    def siblings(place: Place) -> Iterator[Tree]:
        """Only for one that stands twice, where the other side has two. Others may be equal."""
        side = left if place in lefts else right
        if isinstance(name := place.part, Name) and sum(x == name for x in walk(side)) > 1:
            alike = (x for x in everywhere if _stem(x) == _stem(name) and x not in names(side))
            yield from (x for x in alike if sorted(x.subscript) != sorted(name.subscript))

    def numbers(place: Place) -> Iterator[Tree]:
        if isinstance(place.part, Number) and not place.part.is_decimal:
            n, is_exponent = place.part.value, isinstance(place.parent, Power)
            near = (n + 1, n - 1, 2 * n, *[n / 2] * (n.p % 2 == 0))
            yield from map(literal, dict.fromkeys(x for x in near if x > is_exponent))

    makers: dict[Kind, Callable[[Place], Iterator[Tree]]] = {
        "sign": _signs,
        "factor": partial(_factors, counts=counts),
        "power": _powers,
        "inverse": _inverses,
    }
    makers |= {"name": siblings, "number": numbers, "omission": _omissions, "order": _orders}
    for kind in kinds:
        for on_left, place in both:
            for new in makers[kind](place):
                yield _slip(kind, place, new, left, right, on_left)


def _slip(kind: Kind, place: Place, new: Tree, left: Tree, right: Tree, on_left: bool) -> Slip:
    sides = (
        (_put(left, place.path, new), right) if on_left else (left, _put(right, place.path, new))
    )
    return Slip(kind, place, new, sides, on_left)


def _stem(name: Name) -> str:
    return name.letter.partition("^")[0]


def repairs(sketch: Sketch, kinds: tuple[Kind, ...]) -> Iterator[Slip]:
    """Each change that makes the link hold, until the work that is allowed is used up."""
    with suppress(ExhaustedError):
        for slip in _candidates(sketch, kinds):
            try:
                if sketch.always_holds(*slip.sides):
                    yield slip
            except ExhaustedError:
                raise
            except UnreadableError:
                continue


def _candidates(sketch: Sketch, kinds: tuple[Kind, ...]) -> Iterator[Slip]:
    left, right = sketch.sides
    for kind in kinds:
        tried = []
        for slip in changes(left, right, (kind,)):
            tried.append(slip)
            yield slip
        if kind == "number":
            yield from _coefficients(sketch)
        if kind in ("sign", "power"):
            yield from _repeated([x for x in tried if isinstance(x.place.part, Power | Negate)])


def _coefficients(sketch: Sketch) -> Iterator[Slip]:
    """For each number, the value that closes the gap if the gap is linear in it."""
    left, right = sketch.sides
    model = next(sketch.models())
    gaps = sketch.gaps(left, right, model)
    k = next(k for k, x in enumerate(gaps) if not is_zero(x))
    for on_left, found in ((False, places(right, left)), (True, places(left, right))):
        for place in found:
            if isinstance(old := place.part, Number) and not isinstance(place.parent, Power):
                moved = _slip("number", place, literal(old.value + 1), left, right, on_left)
                with suppress(UnreadableError):
                    slope = sketch.gaps(*moved.sides, model)[k] - gaps[k]
                    step = None if is_zero(slope) else -gaps[k] / slope
                    if isinstance(step, fmpq) and _is_like(old, old.value + step):
                        yield _slip("number", place, _like(old, step), left, right, on_left)


def _is_like(old: Number, new: fmpq) -> bool:
    """Whether one could be written for the other: both whole, or both short decimals."""
    return bool(0 < new < 10**6 and (new * 10 ** (6 * old.is_decimal)).q == 1)


def _like(old: Number, step: fmpq) -> Number:
    """In decimals, if the old number was."""
    new = literal(old.value + step)
    text = f"{float(new.value):.10g}"
    return replace(new, text=text) if old.is_decimal and len(text) < 10 else new


def _repeated(tried: list[Slip]) -> Iterator[Slip]:
    """The same change of the same part in two places, or in all, as when a slip was copied."""
    groups: dict[tuple[bool, Tree, Tree], list[Slip]] = {}
    for slip in tried:
        groups.setdefault((slip.on_left, slip.place.part, slip.new), []).append(slip)
    for group in (x for x in groups.values() if 1 < len(x) < 5):
        for first, *others in [*combinations(group, 2), *[group] * (len(group) > 2)]:
            sides = list(first.sides)
            for other in others:
                k = not first.on_left
                sides[k] = _put(sides[k], other.place.path, other.new)
            yield replace(first, sides=(sides[0], sides[1]), times=1 + len(others))
