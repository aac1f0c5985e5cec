"""Judge a relation between two expressions that have no variables."""

import operator
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq

from exactweights.claims.finding import Outcome
from exactweights.errors import listing
from exactweights.exact.display import decimal, is_small
from exactweights.notation import readings
from exactweights.notation.arrays import Array
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import arithmetic, ranges
from exactweights.notation.scalars import Range, overlap
from exactweights.notation.spelling import spelled
from exactweights.notation.tree import (
    Brackets,
    Fraction,
    Layout,
    Marked,
    Negate,
    Number,
    Power,
    Times,
    Transpose,
    Tree,
    children,
    walk,
)
from exactweights.reasoning import identities

MAX_DRIFT_WORK = 200_000  # decimals, times the size of the expressions

GROSS = fmpq(1, 8)  # of the value; no rounding of inputs is blamed for a wider gap

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ORDERS |= {"=": operator.eq, "!=": operator.ne}


@dataclass(frozen=True)
class Printed:
    """A side, or an entry of one, that is a single number, and so may be a rounded result."""

    value: fmpq
    unit: fmpq
    number: Number
    may_round_up: bool = False  # as a sample size does

    def rounding(self) -> Range:
        return self.value - self.unit / 2, self.value + self.unit / 2

    def truncation(self) -> Range:
        """What rounds to this, or is cut off to this. The far end is just left out."""
        reach, (low, high) = self.unit * fmpq(10**30 - 1, 10**30), self.rounding()
        if self.may_round_up:
            low = self.value - reach
        return (
            self.value - reach if self.value <= 0 else low,
            self.value + reach if self.value >= 0 else high,
        )


def printed(tree: Tree, reading: str = "") -> list[Printed | None]:
    """For each entry of a matrix or tuple, or for a scalar: its printed form, if it has one."""
    match tree:
        case Number(value, unit):
            return [Printed(value, unit, tree) if unit else None]
        case Layout():
            return [entry for part in children(tree) for entry in printed(part, reading)]
        case Marked(_, "degree") if reading == "radians":
            return [None]
        case (
            Brackets("(" | "[", inner)
            | Marked(inner, "degree")
            | Transpose(Layout(_, True) as inner)
        ):
            return printed(inner, reading)
        case Negate(inner):
            scale = fmpq(-1)
        case Marked(inner):
            scale = fmpq(1, 1 if reading == "percent" else 100)
        case Times(inner, "x" | "." | "*", Power(Number(text="10"), exponent) as power) if (
            _is_whole(exponent)
        ):
            scale = ranges(power).rows[0][0][0]
        case _:
            return [None]
    return [
        p and Printed(p.value * scale, p.unit * abs(scale), p.number)
        for p in printed(inner, reading)
    ]


def _is_whole(tree: Tree) -> bool:
    return all(isinstance(x, Negate) or (isinstance(x, Number) and x.unit == 1) for x in walk(tree))


def judge(left: Tree, relation: str, right: Tree, exact: Collection[fmpq] = ()) -> Outcome:
    """The verdict under the usual reading. It is wrong only if it is wrong under every reading.

    `exact` holds the sizes of decimals that are known not to be rounded.
    """
    outcome = _Link(left, relation, right, exact, "").outcome()
    if outcome.verdict == "wrong":
        for reading in readings.others([left, right]):
            try:
                if _Link(left, relation, right, exact, reading).outcome().verdict == "wrong":
                    continue
            except UnreadableError:
                continue
            return Outcome("unchecked", readings.DOUBTS[reading])
    return outcome


class _Link:
    def __init__(
        self, left: Tree, relation: str, right: Tree, exact: Collection[fmpq], reading: str
    ) -> None:
        self.trees = (left, right)
        self.relation = relation
        self.exact = exact
        self.reading = reading
        self.arrays = a, b = ranges(left, reading), ranges(right, reading)
        flat = (a.is_tuple or b.is_tuple) and sorted(a.shape) == sorted(b.shape)
        if a.shape != b.shape and not flat:
            raise UnreadableError("the two sides have different shapes")
        self.pairs: list[tuple[Range, Range]] = list(zip(a.entries(), b.entries(), strict=True))

    def outcome(self) -> Outcome:
        for tree in self.trees:
            endless = any(isinstance(x, Number) and "…" in x.text for x in walk(tree))
            if endless and not (self.relation in ("=", "~") and all(printed(tree))):
                raise UnreadableError("it computes with a decimal that is not written out")
        if self.relation not in ("=", "~"):
            return self._order()
        if all(a[0] == a[1] == b[0] == b[1] for a, b in self.pairs):
            return Outcome("exact")
        if all(overlap(a, b) for a, b in self.pairs):
            if self._provably_equal():
                return Outcome("exact")
            return Outcome("unchecked", "the sides agree to 100 digits, but that is no proof")
        targets = [self._targets(k) for k in range(len(self.pairs))]
        missed = [k for k, pair in enumerate(self.pairs) if not _rounds(pair, targets[k])]
        if not missed and not any(map(self._is_crude, self.pairs, targets)):
            return Outcome("rounded", self._values())
        if all(self._drifts(k, targets[k]) for k in missed):
            excuse = "Rounded inputs or truncation could explain that."
            return Outcome("drift", f"{self._gap(missed, targets)} {excuse}".lstrip())
        if self.relation == "~" and any(targets[k][1] is None for k in missed):
            return Outcome("unchecked", "an approximation has no printed digits to hold it to")
        return Outcome("wrong", self._gap(missed, targets))

    def _is_crude(self, pair: tuple[Range, Range], targets: tuple[Printed | None, ...]) -> bool:
        """Whether = sets a value equal to a whole number that is not the nearest, or is 5% off."""
        wholes = [x for x in targets if x and not x.number.is_decimal and self.relation == "="]
        gap = abs(pair[0][0] - pair[1][0])
        is_coarse = any(
            x.number.value == x.value and 2 * gap > 1 for x in wholes
        )  # 1,102.5 = 1,100
        return bool(wholes) and (20 * gap > abs(pair[0][0]) or is_coarse)

    def _provably_equal(self) -> bool:
        return identities.equal(*(arithmetic(tree, self.reading) for tree in self.trees))

    def _order(self) -> Outcome:
        if len(self.pairs) > 1:
            raise UnreadableError("it orders matrices or tuples")
        ((a, b),) = self.pairs
        if overlap(a, b) and not a[0] == a[1] == b[0] == b[1]:
            if not self._provably_equal():
                raise UnreadableError("the sides are too close to order")
            a = b
        if ORDERS[self.relation](a[0], b[0]):
            return Outcome("exact")
        if self.relation != "!=" and self._decimals and self._drifts(0, (None, None)):
            return Outcome(
                "drift", f"{self._misorder(a[0], b[0])} Rounded inputs could explain that."
            )
        return Outcome("wrong", self._misorder(a[0], b[0]))

    def _targets(self, k: int) -> tuple[Printed | None, Printed | None]:
        """Entry k's printed number, if it may be the other side's value to fewer digits."""
        a, b = (form[k] if len(form) == len(self.pairs) else None for form in self._forms)
        if a and b:
            a, b = (a, None) if a.unit > b.unit and a.number.is_decimal else (None, b)
        return a and self._allowing(a, k, 1), b and self._allowing(b, k, 0)

    def _allowing(self, target: Printed, k: int, other: int) -> Printed | None:
        """A whole number stands for a rounded one only where that is plainly what is meant."""
        number, (low, high) = target.number, self.pairs[k][other]
        if number.is_decimal:
            return target
        digits = number.text.replace(",", "")
        zeros = len(digits) - len(digits.rstrip("0")) if number.value else 0
        coarse = Printed(target.value, target.unit * 10**zeros, number)
        if self.relation == "~":
            return replace(coarse, may_round_up=coarse.unit == 1 and coarse.value > 1)
        whole = low == high and (low / target.unit).q == 1
        inexact = low != high or any(
            getattr(x, "is_decimal", False) for x in walk(self.trees[other])
        )
        if target.unit > 1 or (not whole and len(digits) - zeros >= 2):
            return coarse
        quotient = _is_quotient(self.trees[other]) and target.value == low.floor() != 0
        return (
            target
            if inexact or (not whole and (len(digits) > 1 or target.unit < 1 or quotient))
            else None
        )

    @cached_property
    def _forms(self) -> list[list[Printed | None]]:
        return [printed(tree, self.reading) for tree in self.trees]

    @cached_property
    def _decimals(self) -> list[Number]:
        parts = (part for tree in self.trees for part in walk(tree))
        found = {x.text: x for x in parts if isinstance(x, Number) and x.is_decimal}
        return [x for x in found.values() if x.value not in self.exact and _looks_rounded(x)]

    def _drifts(self, k: int, targets: tuple[Printed | None, Printed | None]) -> bool:
        """Whether moving each decimal input by up to half a unit can close the gap in entry k."""
        decimals = self._decimals
        # A determinant or a product takes about as many steps for each entry as there are rows.
        parts = [part for tree in self.trees for part in walk(tree)]
        size = len(parts) + sum(len(p.rows) ** 3 for p in parts if isinstance(p, Layout))
        if len(decimals) * size * len(self.pairs) > MAX_DRIFT_WORK:
            raise UnreadableError("it is too long to tell whether rounding explains the difference")

        def gap(moved: dict[str, fmpq]) -> Range:
            a, b = (
                target.truncation()
                if target
                else ranges(readings.moved(tree, moved), self.reading).entries()[k]
                for tree, target in zip(self.trees, targets, strict=True)
            )
            return a[0] - b[1], a[1] - b[0]

        moved: dict[str, fmpq] = {}
        low, high = gap(moved)
        if low <= 0 <= high:
            return True
        if min(abs(low), abs(high)) > GROSS * max(abs(x[0]) for x in self.pairs[k]):
            return False
        sign, best = (1, low) if low > 0 else (-1, -high)
        for number in decimals:  # the same digits are the same quantity, wherever they stand
            for step in (number.unit / 2, -number.unit / 2):
                trial = moved | {number.text: number.value + step}
                try:
                    low, high = gap(trial)
                except UnreadableError:
                    continue
                if (distance := low if sign > 0 else -high) < best:
                    moved, best = trial, distance
                    break
        return best <= 0

    def _values(self) -> str:
        sides = zip(("left", "right"), self.trees, self.arrays, strict=True)
        shown = [
            f"{name} side is {show(value)}" for name, tree, value in sides if not all(printed(tree))
        ]
        return f"The {', and the '.join(shown)}." * bool(shown)

    def _misorder(self, a: fmpq, b: fmpq) -> str:
        left, right = (show(x).partition(" (")[0] for x in self.arrays)
        order = "equal to" if a == b else "less than" if a < b else "greater than"
        return f"{self._values()} {left} is {order} {right}.".lstrip()

    def _gap(self, missed: list[int], targets: list[tuple[Printed | None, Printed | None]]) -> str:
        """The values, and what should have been printed, in the author's own form."""
        words = self._values()
        if len(self.pairs) > 1:
            rows, columns = self.arrays[0].shape
            places = [
                f"entry {k + 1}"
                if 1 in (rows, columns)
                else f"row {k // columns + 1}, column {k % columns + 1}"
                for k in missed
            ]
            more = f", and in {len(places) - 1} more" * bool(places[1:])
            return f"{words} They differ in {places[0]}{more}.".lstrip() if places else words
        side = int(targets[0][0] is None)
        target, value = self._forms[side][0], self.pairs[0][not side][0]
        right = target and _in_the_form_of(value, target, self.trees[side])
        own = show(self.arrays[not side]) if words else spelled(self.trees[not side])
        if right and right != own:
            subject = "that" if words else own
            return f"{words} To the digits printed, {subject} is {right}.".lstrip()
        gap = abs(value - self.pairs[0][side][0])
        return words or f"They differ by {decimal(gap, 10)}."


def _in_the_form_of(value: fmpq, target: Printed, tree: Tree) -> str:
    """Rounded to the digits of a decimal or a percentage. "" for any other form."""
    written = tree.value if isinstance(tree, Negate) else tree
    is_percentage = isinstance(written, Marked) and written.mark == "percent"
    if not (is_percentage or (isinstance(written, Number) and written.is_decimal)):
        return ""
    places = len(str(target.number.unit.q)) - 1
    steps = (abs(value) / target.unit + fmpq(1, 2)).floor()
    if target.number.unit.p != 1 or steps > 10**30 or places > 30:
        return ""
    digits = str(steps).rjust(places + 1, "0")
    number = f"{digits[:-places]}.{digits[-places:]}" if places else digits
    return "-" * (value < 0 and steps > 0) + number + "%" * is_percentage


def _looks_rounded(number: Number) -> bool:
    """0.28 and 0.001 do, but 0.5 is a half."""
    return bool(number.value >= 10 * number.unit or number.unit < fmpq(1, 10))


def _is_quotient(tree: Tree) -> bool:
    divides = isinstance(tree, Fraction) or (isinstance(tree, Times) and tree.sign == "/")
    return divides and len(list(walk(tree))) == 3


def _rounds(pair: tuple[Range, Range], targets: tuple[Printed | None, Printed | None]) -> bool:
    a, b = (
        value
        if not target
        else target.truncation()
        if "…" in target.number.text
        else target.rounding()
        for value, target in zip(pair, targets, strict=True)
    )
    return overlap(a, b)


def show(value: Array) -> str:
    """An exact value beside its decimal, or the decimals of an irrational one."""

    def one(entry: Range, beside: bool) -> str:
        low, high = entry
        text = decimal((low + high) / 2, 10)
        if low != high:
            text = "0" if low < 0 < high else text
            return "~" + text.lstrip("~")
        if not text.startswith("~") or not is_small(low):
            return str(low) if low.q == 1 and is_small(low) else text
        return f"{low} ({text})" if beside else str(low)

    if value.shape == (1, 1):
        return one(value.rows[0][0], True)
    rows = [listing([one(entry, False) for entry in row]) for row in value.rows]
    return f"({', '.join(rows)})" if 1 in value.shape else f"[{'; '.join(rows)}]"
