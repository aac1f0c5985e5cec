"""Exact numbers, vectors and matrices in LaTeX, as a teacher writes them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from flint import fmpq

from exactweights.exact.display import latex_decimal
from exactweights.exact.matrix import Matrix, Vector

MOST_PLACES = 8


def fixed(value: fmpq, places: int) -> str:
    """Rounded to so many decimal places, with a tie going away from zero.

    >>> fixed(fmpq(-2, 3), 3), fixed(fmpq(-1, 9999), 3)
    ('-0.667', '0.000')
    """
    top, bottom = int(value.p), int(value.q)
    units = (2 * abs(top) * 10**places + bottom) // (2 * bottom)
    digits = str(units).zfill(places + 1)
    return f"{'-' * (top < 0 < units)}{digits[:-places]}.{digits[-places:]}"


def terminates(value: fmpq) -> bool:
    return bool(10**MOST_PLACES % value.q == 0)


def approximately(value: fmpq, digits: int = 4) -> str:
    """A last side for a chain: the decimal of a fraction, or nothing for a whole number."""
    return "" if value.q == 1 else latex_decimal(value, digits)


@dataclass(frozen=True)
class Notation:
    decimals: bool = False  # write 0.25 for 1/4, because the problem is stated so

    @staticmethod
    def suiting(matrix: Matrix) -> "Notation":
        entries = matrix.entries()
        return Notation(all(map(terminates, entries)) and any(x.q > 1 for x in entries))

    def number(self, value: fmpq, command: str = "frac") -> str:
        if value.q == 1:
            return str(value)
        if self.decimals and terminates(value):
            return fixed(value, MOST_PLACES).rstrip("0")
        return rf"{'-' * (value < 0)}\{command}{{{abs(value.p)}}}{{{value.q}}}"

    def factor(self, value: fmpq) -> str:
        """The number as it stands after a sign."""
        text = self.number(value)
        return _bracketed(text) if value < 0 else text

    def square(self, value: fmpq) -> str:
        text = self.number(value)
        return f"{_bracketed(text) if value < 0 or 'frac' in text else text}^2"

    def quotient(self, top: fmpq, bottom: fmpq) -> str:
        above, below = self.number(top), self.number(bottom)
        if "frac" in above + below:
            return rf"{above} \div {self.factor(bottom)}"
        return rf"\frac{{{above}}}{{{below}}}"

    def sum(self, terms: Iterable[tuple[fmpq, str]]) -> str:
        """Each coefficient before what it multiplies, with no term of zero.

        >>> Notation().sum([(fmpq(-1), "t^2"), (fmpq(0), "t"), (fmpq(-3), "")])
        '-t^2 - 3'
        """
        text = ""
        for value, rest in terms:
            if value:
                implied = abs(value) == 1 and rest and not rest.startswith(r" \cdot")
                sign = ("-" if value < 0 else "") if not text else " - " if value < 0 else " + "
                text += f"{sign}{'' if implied else self.number(abs(value))}{rest}"
        return text or "0"

    def total(self, values: Vector) -> str:
        return self.sum((x, "") for x in values)

    def products(self, left: Vector, right: Vector) -> str:
        pairs = zip(left, right, strict=True)
        return self.sum((a, rf" \cdot {self.factor(b)}") for a, b in pairs if b)

    def grid(self, rows: Sequence[Vector]) -> str:
        lines = [" & ".join(self.number(x, "dfrac") for x in row) for row in rows]
        gap = r" \\[2ex] " if any("frac" in line for line in lines) else r" \\ "
        return rf"\begin{{pmatrix}} {gap.join(lines)} \end{{pmatrix}}"

    def matrix(self, matrix: Matrix) -> str:
        return self.grid(matrix.rows())

    def column(self, vector: Vector) -> str:
        return self.grid([[x] for x in vector])

    def row(self, vector: Vector) -> str:
        return self.grid([vector])

    def tuple(self, vector: Vector) -> str:
        return _bracketed(r",\, ".join(map(self.number, vector)))


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)" if "frac" in text else f"({text})"


FRACTIONS = Notation()  # weights are always written so
