"""Prove two expressions equal, where numbers alone cannot: with variables, roots or constants."""

from typing import Any

import sympy
from flint import fmpq

from exactweights.errors import InputError
from exactweights.exact.display import sympy_number
from exactweights.exact.formulas import Polynomial, Ring, is_supported
from exactweights.notation.evaluate import MAX_BITS, Array, Rationals, Scalar
from exactweights.notation.grammar import Tree
from exactweights.notation.macros import UnreadableError

MAX_POWER = 40
MAX_PRODUCT = 50_000
MAX_STEPS = 20_000

_FUNCTIONS = {"abs": "Abs", "ceil": "ceiling", "ln": "log"}


class _Formulas(Rationals):
    """Evaluates in SymPy, which knows values such as sin(pi/6) but expands nothing unasked."""

    def __init__(self, reading: str, variables: frozenset[str]) -> None:
        super().__init__(reading)
        self.variables, self.steps = variables, 0

    def lift(self, value: fmpq) -> Scalar:
        return sympy_number(value)

    def variable(self, name: str) -> Scalar:
        return (
            sympy.Symbol(name) if name in self.variables else {"pi": sympy.pi, "e": sympy.E}[name]
        )

    def checked(self, value: Scalar) -> Scalar:
        self.steps += 1 + len(value.args)
        if self.steps > MAX_STEPS or (value.is_Rational and abs(value.p * value.q) >> MAX_BITS):
            raise UnreadableError("it is too large to expand")
        return value

    def whole_power(self, base: Scalar, power: int) -> Scalar:
        if base.is_Rational:
            return self.lift(super().whole_power(fmpq(base.p, base.q), power))
        if power > MAX_POWER:
            raise UnreadableError("it is too large to expand")
        return base**power

    def real_power(self, base: Scalar, power: Scalar) -> Scalar:
        if any(max(abs(x.p), x.q) > 10**20 for x in base.atoms(sympy.Rational)):
            raise UnreadableError("it is too large to expand")  # SymPy would try to factor it
        return (
            sympy.real_root(base, power.q) ** power.p
            if base.is_Rational and power.is_Rational
            else base**power
        )

    def function(self, name: str, value: Scalar) -> Scalar:
        result = getattr(sympy, _FUNCTIONS.get(name, name.replace("arc", "a")))(value)
        if name == "ln" and value.is_Rational and 0 < value.p * value.q < 10**20:
            return sympy.Add(*(k * sympy.log(p) for p, k in sympy.factorrat(value).items()))
        return result


def differences(
    left: Tree, right: Tree, reading: str, variables: frozenset[str]
) -> list[Polynomial]:
    """The numerator of left - right, for each entry. Zero is a proof that they are equal.

    What the polynomial ring cannot hold, such as pi or sin x, is treated as one more unknown.
    """
    evaluate = _Formulas(reading, variables)
    unknowns: dict[Any, sympy.Dummy] = {}

    def plain(part: Any) -> Any:
        if part.has(sympy.zoo, sympy.nan):
            raise UnreadableError("it divides by zero")
        if not is_supported(part):
            return unknowns.setdefault(part, sympy.Dummy())
        return part.func(*map(plain, part.args)) if part.args else part

    sides = [evaluate(tree) for tree in (left, right)]
    pairs = zip(*(x.entries() if isinstance(x, Array) else [x] for x in sides), strict=True)
    formulas = [plain(a) - plain(b) for a, b in pairs]
    try:
        ring = Ring(formulas, MAX_PRODUCT)
        return [ring.read(formula)[0] for formula in formulas]
    except InputError:
        raise UnreadableError("it is too large to expand") from None


def expansion(tree: Tree, variables: frozenset[str]) -> str:
    """A polynomial multiplied out, as text."""
    formula = _Formulas("", variables).scalar(tree)
    ring = Ring([formula], MAX_PRODUCT)
    top, _ = ring.read(formula)
    return str(ring.expanded(top)).replace("**", "^") if len(top) <= 40 else f"{len(top)} terms"
