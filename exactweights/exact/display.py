"""Rationals out: as fractions, correctly rounded decimals, LaTeX and SymPy objects."""

import math
import re
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal, Inexact
from typing import TYPE_CHECKING, Any

from flint import fmpq, fmpz

from exactweights.exact.matrix import Matrix, Vector

if TYPE_CHECKING:
    import sympy

SMALL_BITS = 64  # a fraction is shown in full when neither of its parts is longer
LONG_BITS = 400
STR_BITS = 14_000  # Python prints 4,300 digits


def is_small(value: fmpq) -> bool:
    return value.height_bits() <= SMALL_BITS


def decimal(value: fmpq, digits: int | None = None) -> str:
    """The value to `digits` significant digits, after a ~ if that rounds it.

    >>> decimal(fmpq(15, 16)), decimal(fmpq(14, 67)), decimal(fmpq(1, 3 * 10**400), 3)
    ('0.9375', '~0.208955', '~3.33e-401')
    """
    text, inexact = rounded(value, digits or (6 if is_small(value) else 12))
    return f"~{text}" if inexact else text


def latex_decimal(value: fmpq, digits: int | None = None) -> str:
    return re.sub(r"e\+?(-?\d+)", r" \\times 10^{\1}", decimal(value, digits)).replace(
        "~", r"\approx "
    )


def rounded(value: fmpq, digits: int) -> tuple[str, bool]:
    """The value to so many significant digits, and whether that changes it."""
    context = Context(digits, ROUND_HALF_EVEN, MIN_EMIN, MAX_EMAX, flags=[], traps=[])
    number = context.divide(Decimal(str(value.p)), Decimal(str(value.q)))
    inexact = bool(context.flags[Inexact])
    number = number if inexact else context.normalize(number)
    return format(number, "f" if -5 < number.adjusted() < digits else "e"), inexact


def brief(value: fmpq) -> str:
    """The shortest honest form, for use in a sentence.

    >>> brief(fmpq(-12, 5)), brief(fmpq(1, 10**17)), brief(fmpq(10**30 + 1, 10**30))
    ('-12/5', '1e-17', '~1.00000000000')
    """
    text = decimal(value, 20)
    text = decimal(value) if text.startswith("~") else text
    if is_small(value) and (text.startswith("~") or len(str(value)) <= max(len(text), 7)):
        return str(value)
    return text


def latex(value: fmpq, beside: bool = True) -> str:
    r"""A small fraction, by default beside its decimal; a huge one as a decimal alone.

    >>> print(latex(fmpq(-1, 3)))
    -\frac{1}{3} \approx -0.333333
    """
    text = latex_decimal(value)
    if not is_small(value):
        return text
    if value.q == 1:
        return str(value)
    fraction = rf"{'-' if value < 0 else ''}\frac{{{abs(value.p)}}}{{{value.q}}}"
    if not beside:
        return fraction
    return f"{fraction} {text}" if text.startswith("\\") else f"{fraction} = {text}"


def latex_matrix(matrix: Matrix) -> str:
    height, width = matrix.ints.shape
    rows = (" & ".join(latex(matrix[i, j], False) for j in range(width)) for i in range(height))
    return r"\begin{pmatrix}" + r" \\[0.5em] ".join(rows) + r"\end{pmatrix}"


_LATEX_SYMBOLS = {
    "\\": r"\backslash{}",
    "^": r"\hat{}",
    "~": r"\sim{}",
    "<": "{<}",
    ">": "{>}",
    "|": "{|}",
} | {special: "\\" + special for special in "#$%&_{}"}


def latex_text(text: str) -> str:
    r"""Text within maths. Symbols stand outside \text, where TeX, MathJax and KaTeX agree on them.

    >>> print(latex_text("a_1 & b"))
    \text{a}\_\text{1 }\&\text{ b}
    """
    parts = re.split(r"([\\^~<>|#$%&_{}])", printable(text))
    return "".join(_LATEX_SYMBOLS.get(part) or rf"\text{{{part}}}" for part in parts if part)


def printable(text: str) -> str:
    """The text on one line, with nothing that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


# SymPy is imported on use: that takes longer than solving a small problem from the command line.


def latex_formula(formula: "sympy.Basic") -> str:
    """SymPy copies a symbol's name into LaTeX as it is, so any unusual name is set as text."""
    import sympy

    odd = [s for s in formula.free_symbols if not re.fullmatch(r"[^\W_]+(_[^\W_]+)*", s.name)]
    return str(sympy.latex(spelled(formula), symbol_names={s: latex_text(s.name) for s in odd}))


def spelled(formula: "sympy.Basic") -> "sympy.Basic":
    """For printing only: integers too long for Python's `str` become symbols of their digits."""
    import sympy

    def digits(n: int) -> "sympy.Expr":
        if n.bit_length() <= STR_BITS:
            return sympy.Integer(n)
        return sympy.Symbol(str(fmpz(abs(n)))) * sympy.sign(n)

    long = [x for x in formula.atoms(sympy.Rational) if max(abs(x.p), x.q).bit_length() > STR_BITS]
    return formula.xreplace({x: digits(x.p) / digits(x.q) for x in long})


def surd(value: "sympy.Expr") -> str:
    """A fraction, or a number with one square root over one denominator: (3 + 2√5)/7."""
    if value.is_Rational:
        return str(value)
    whole, rest = value.expand().as_coeff_Add()
    part, root = rest.as_coeff_Mul()
    bottom = math.lcm(whole.q, part.q)
    multiple, sign = abs(part) * bottom, "-" if part < 0 else "+"
    top = f"{'' if multiple == 1 else multiple}\N{SQUARE ROOT}{root**2}"
    top = f"{whole * bottom} {sign} {top}" if whole else f"{sign}{top}".lstrip("+")
    return top if bottom == 1 else f"({top})/{bottom}"


def sympy_number(value: fmpq) -> "sympy.Rational":
    import sympy

    return sympy.Rational.from_coprime_ints(int(value.p), int(value.q))


def sympy_column(vector: Vector) -> "sympy.ImmutableMatrix":
    return _sympy_matrix(len(vector), 1, vector)


def sympy_matrix(matrix: Matrix) -> "sympy.ImmutableMatrix":
    return _sympy_matrix(matrix.ints.shape[0], matrix.ints.shape[1], matrix.entries())


def _sympy_matrix(height: int, width: int, entries: Vector) -> "sympy.ImmutableMatrix":
    from sympy.polys.domains import EXRAW, QQ
    from sympy.polys.matrices import DomainMatrix

    # SymPy reduces each number that it takes out of QQ again, which is slow for long ones.
    values: dict[int, Any] = {k: x for k, x in enumerate(entries) if x}
    long = any(x.height_bits() > LONG_BITS for x in values.values())
    rows: dict[int, dict[int, Any]] = {}
    for k, x in values.items():
        own = sympy_number(x) if long else x if QQ.dtype is fmpq else QQ(int(x.p), int(x.q))
        rows.setdefault(k // width, {})[k % width] = own
    return DomainMatrix(rows, (height, width), EXRAW if long else QQ).to_Matrix().as_immutable()
