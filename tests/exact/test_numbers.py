from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactweights import InputError
from exactweights.exact.doubles import read_doubles
from exactweights.exact.numbers import read_number

doubles = st.floats(allow_nan=False, allow_infinity=False)


def value(number, floats="decimal"):
    return Fraction(*read_number(number, floats)[:2])


@pytest.mark.parametrize(
    "fifth",
    [
        *(0.2, np.float64(0.2), np.float32(0.2), np.float16(0.2), np.longdouble("0.2")),
        *("0.2", " .20 ", "+2E-1", "1/5", "-1 / -5", "0.1/0.5", "20%", "20 %"),
        *(Fraction(1, 5), Decimal("0.2"), sympy.Rational(1, 5), mpmath.mpf(0.2)),
        *(sympy.Float(0.2), sympy.Float("0.2", 3), sympy.Float("0.2", 60)),
    ],
    ids=repr,
)
def test_every_spelling_of_a_fifth(fifth):
    assert value(fifth) == Fraction(1, 5)


def test_no_fraction_is_guessed():
    assert value(0.333) == Fraction(333, 1000)


def test_global_settings_do_not_matter():
    with mpmath.workdps(80):
        wide = mpmath.mpf("0.2")
    for digits in (5, 15, 100):
        with mpmath.workdps(digits), np.printoptions(legacy="1.13", precision=2):
            assert value(wide) == Fraction(1, 5)
            assert value(np.float32(1.2345678)) == Fraction("1.2345678")


@given(doubles)
def test_doubles(x):
    assert value(x) == Fraction(repr(x))
    assert value(x, "binary") == value(mpmath.mpf(x), "binary") == Fraction(x)


@given(st.floats(allow_nan=False, allow_infinity=False, allow_subnormal=False))
def test_an_mpf_reads_as_the_same_double_does(x):
    assert value(mpmath.mpf(x)) == Fraction(repr(x))


def test_powers_of_two_have_a_lopsided_rounding_interval():
    for k in range(-1000, 1000, 7):
        assert value(mpmath.mpf(2.0**k)) == Fraction(repr(2.0**k))


@given(st.lists(doubles, min_size=1, max_size=20))
def test_arrays_read_as_single_doubles_do(values):
    for floats, exact in (("decimal", lambda x: Fraction(repr(x))), ("binary", Fraction)):
        matrix, noise = read_doubles(np.array([values]), floats)
        assert [Fraction(x, matrix.denominator) for x in matrix.ints[0]] == list(map(exact, values))
        assert noise == max(read_number(x, floats)[2] for x in values)


def test_arrays_of_many_kinds_of_double():
    draw = np.random.default_rng(0)
    normal, tens = draw.normal(size=20_000), 10.0 ** np.arange(-300, 300)
    for values in (
        normal,
        normal.round(4),
        normal.astype(np.float32).astype(float),
        draw.integers(0, 2**53, 20_000) / 8,
        np.concatenate([tens, np.nextafter(tens, 0), np.nextafter(tens, np.inf)]),
    ):
        matrix, _ = read_doubles(values[None, :], "decimal")
        for top, x in zip(matrix.ints[0], values.tolist()):
            assert Fraction(top, matrix.denominator) == Fraction(repr(x))


def test_text_longer_than_python_converts():
    assert value("1" + "0" * 9000 + "/3") == Fraction(10**9000, 3)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (float("nan"), "not a finite"),
        (np.float32("inf"), "not a finite"),
        (mpmath.inf, "not a finite"),
        (Decimal("NaN"), "not a number"),
        ("1e999999999", "past the limit"),
        ("1e-" + "9" * 5000, "past the limit"),
        (Decimal("1e999999999"), "past the limit"),
        (mpmath.mpf("1e999999999"), "past the limit"),
        ("1" * 300_000, "past the limit"),
        ("1/0", "divides by zero"),
        ("__import__('os')", "not a number"),
        ("1,5", "not a number"),
        ("", "empty"),
        (True, "not a number"),
        (1j, "not a rational"),
        (np.timedelta64(1, "D"), "not a number"),
    ],
    ids=lambda x: str(x)[:20],
)
def test_refusals(bad, message):
    with pytest.raises(InputError, match=message):
        read_number(bad)
