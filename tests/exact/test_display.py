from fractions import Fraction

from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exactweights.exact.display import decimal, latex_text


@given(st.fractions().filter(bool), st.integers(-500, 500), st.integers(1, 20))
def test_decimals_are_correctly_rounded_and_marked(x, power, digits):
    x *= Fraction(10) ** power
    unit = Fraction(10) ** (len(str(abs(x) * 10**600 // 1)) - 600 - digits)
    expected = round(x / unit) * unit
    text = decimal(fmpq(x.numerator, x.denominator), digits)
    assert Fraction(text.lstrip("~")) == expected
    assert text.startswith("~") == (expected != x)


def test_text_cannot_become_latex():
    assert latex_text("}$\\input\n%") == r"\}\$\backslash{}\text{input }\%"
