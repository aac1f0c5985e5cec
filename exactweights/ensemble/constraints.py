"""Read a linear constraint in the members' names, such as "tree + 2 linear <= 60%"."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from flint import fmpq

from exactweights.errors import InputError, quote, suggestion
from exactweights.exact.matrix import ONE, ZERO, Vector
from exactweights.exact.numbers import looks_numeric, to_rational
from exactweights.qp.statement import Row
from exactweights.tables.table import locate

MEAN = "mean"  # stands for the mean of the weights, where the members' means are known
MAX_DEPTH = 50  # of brackets

Form = Mapping[int | None, fmpq]  # the coefficient of each member, and under None a constant

_SIGNS = {"≤": "<=", "≥": ">=", "==": "=", "=<": "<=", "=>": ">=", "·": "*"}
_SIGNS |= {"\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": "*"}
_RELATIONS = ("<=", ">=", "=")


def read(text: str, names: Sequence[str], means: Vector | None = None) -> list[Row]:
    """One row for each sign of relation, with its numbers moved to the right.

    >>> [row[1:] for row in read("1/4 <= 2(a - b) + 1", ["a", "b"])]
    [({0: 2, 1: -2}, -3/4, None)]
    """
    try:
        parser = _Parser(text, names, means)
        sides, signs = parser.chain()
        if all(side.keys() <= {None} for side, _, _ in sides):
            raise InputError("it names no member")
    except InputError as error:
        raise InputError(f"the constraint {quote(text)} cannot be read: {error}") from None
    rows = []
    for sign, ((left, start, _), (right, _, end)) in zip(signs, pairwise(sides), strict=True):
        if left.keys() <= {None}:  # in 0.1 <= a, the limit is on the left
            left, right, sign = right, left, {"<=": ">=", ">=": "<="}.get(sign, sign)
        gap = _plus(left, right, -ONE)
        terms = {j: x for j, x in gap.items() if j is not None and x}
        limit, name = -gap.get(None, ZERO), " ".join(text[start:end].split())
        rows.append(
            Row(name, terms, None if sign == "<=" else limit, None if sign == ">=" else limit)
        )
    return rows


def _plus(a: Form, b: Form, times: fmpq) -> Form:
    return {**a, **{j: a.get(j, ZERO) + times * x for j, x in b.items()}}


class _Parser:
    def __init__(self, text: str, names: Sequence[str], means: Vector | None) -> None:
        self.text, self.names, self.means = text, names, means
        # A name may hold spaces or signs, so the longest that fits is taken.
        known = sorted((x for x in names if not looks_numeric(x)), key=len, reverse=True)
        pattern = (
            r"""(?P<quoted>`[^`]+`|"[^"]+"|'[^']+')"""
            rf"|(?P<name>(?:{'|'.join(map(re.escape, known)) or '(?!)'})(?!\w))"
            r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?:\s*%)?)|(?P<word>\w+)|[<>=]=|=[<>]|\S"
        )
        self.tokens = list(re.finditer(pattern, text, re.IGNORECASE))[::-1]
        if "\n" in text.strip():
            raise InputError("it has several lines; give each constraint on its own")
        # Whoever quotes one name knows that a bare number is a number.
        if all(x.lastgroup != "quoted" for x in self.tokens):
            for token in (
                x for x in self.tokens[::-1] if x.lastgroup == "number" and x[0] in names
            ):
                raise InputError(
                    f"{token[0]} may be a number or a member; write `{token[0]}` for the member"
                )

    @property
    def _next(self) -> str:
        """The sign that comes next, "" at the end, and "value" for a name or a number."""
        token = self.tokens[-1] if self.tokens else None
        return "" if not token else "value" if token.lastgroup else _SIGNS.get(token[0], token[0])

    def _take(self) -> str:
        sign = self._next
        self.tokens.pop()
        return sign

    def chain(self) -> tuple[list[tuple[Form, int, int]], list[str]]:
        """The sides, each with its start and end; and the signs between them."""
        sides, signs = [self._side()], []
        while self._next in _RELATIONS:
            signs.append(self._take())
            sides.append(self._side())
        if self._next in ("<", ">"):
            raise InputError(f"a strict limit may have no optimum; write {self._next}=")
        if self._next == ",":
            raise InputError("write a decimal point, and give each constraint on its own")
        if self._next or not signs:
            raise InputError("write two sums with <=, >= or = between them, as in a + 2 b <= 0.6")
        return sides, signs

    def _side(self) -> tuple[Form, int, int]:
        start = self.tokens[-1].start() if self.tokens else 0
        return self._sum(0), start, self.tokens[-1].start() if self.tokens else len(self.text)

    def _sum(self, depth: int) -> Form:
        total: Form = {}
        while not total or self._next in ("+", "-"):
            sign = ONE
            while self._next in ("+", "-"):
                sign *= -1 if self._take() == "-" else 1
            total = _plus(total, self._product(depth), sign)
        return total

    def _product(self, depth: int) -> Form:
        form = self._value(depth)
        while self._next in ("*", "/", "(", "value"):
            sign = self._take() if self._next in ("*", "/") else ""
            is_number = bool(self.tokens) and self.tokens[-1].lastgroup == "number"
            if is_number and not sign:
                raise InputError(f"a sign is missing before {self.tokens[-1][0]}")
            other = self._value(depth)
            if form.keys() == {None} and sign != "/":
                form, other = other, form
            if other.keys() != {None}:
                raise InputError("it is not linear; multiply and divide a name only by numbers")
            if sign == "/" and not other[None]:
                raise InputError("it divides by zero")
            form = _plus({}, form, 1 / other[None] if sign == "/" else other[None])
        return form

    def _value(self, depth: int) -> Form:
        if self._next == "(" and depth < MAX_DEPTH:
            self._take()
            inner = self._sum(depth + 1)
            if not self.tokens or self._take() != ")":
                raise InputError("a bracket is not closed")
            return inner
        if self._next != "value":
            place = f"before {quote(self._next)}" if self._next else "at its end"
            raise InputError(f"a name or a number is missing {place}")
        token = self.tokens.pop()
        if token.lastgroup == "number":
            return {None: to_rational(token[0], "a number")}
        if token.lastgroup != "word":
            name = token[0][1:-1] if token.lastgroup == "quoted" else token[0]
            return {locate([name], self.names, "the members")[0]: ONE}
        if token[0].lower() != MEAN:
            raise InputError(
                f"{quote(token[0])} is no member; {suggestion(token[0], list(self.names))}"
            )
        if self.means is None:
            raise InputError(
                "the means are not known; give them in the problem file, or use frontier"
            )
        return dict(enumerate(self.means))
