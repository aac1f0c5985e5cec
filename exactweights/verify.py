"""Check an exactweights certificate, with nothing but Python's standard library.

    python verify.py certificate.json

This file shares no code with the solver, and is all that has to be trusted. It accepts a
certificate only if, for M = matrix + ridge * I, every one of these holds in exact arithmetic:

1. M is symmetric and positive semidefinite.
2. The weights w sum to one, lie within their bounds and have any target mean, and w'Mw is the
   stated risk.
3. No such weights have a lower risk.
4. Either no other weights have that risk, or some do and w has the least Euclidean norm.

Exit status: 0 valid, 1 invalid, 2 not a readable JSON object.
"""

import json
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from operator import mul
from typing import Any, TypeVar

KEYS = "version names matrix ridge lower upper weights risk unique"
KEYS += " multiplier bound_multipliers semidefinite ties"

INTEGER = re.compile("-?[0-9]+")
ZERO = Fraction(0)

T = TypeVar("T")
Vector = Sequence[Fraction]
Matrix = Sequence[Vector]


class InvalidCertificateError(ValueError):
    """The certificate does not prove what it states."""


def require(condition: bool, failure: str) -> None:
    if not condition:
        raise InvalidCertificateError(failure)


def verify(certificate: Any) -> str:
    """Return a sentence saying what is proved, or raise `InvalidCertificateError`."""
    require(isinstance(certificate, dict), "a certificate is a JSON object")
    version = certificate.get("version")
    require(type(version) is int and version in (1, 2), "the version is not 1 or 2")
    c = record(certificate, KEYS + " target" * (version == 2), "the certificate")
    w = items(c["weights"], None, number, "weights")
    n = len(w)
    if c["names"] is not None:
        require(len(set(items(c["names"], n, text, "names"))) == n, "a name is repeated")
    aim = target(c["target"], n) if version == 2 else Target([ZERO] * n, ZERO, ZERO, ZERO)
    box = Box(items(c["lower"], n, bound, "lower"), items(c["upper"], n, bound, "upper"), aim)
    require(isinstance(c["unique"], bool), "unique is neither true nor false")

    # 1. The risk is convex.
    M = items(c["matrix"], n, lambda row, name: items(row, n, number, name), "matrix")
    ridge = number(c["ridge"], "ridge")
    require(ridge >= 0, "the ridge is negative")
    for i in range(n):
        M[i][i] += ridge
        require(all(M[i][j] == M[j][i] for j in range(i)), "the matrix is not symmetric")
    definite = semidefinite(M, c["semidefinite"], "semidefinite")

    # 2. The weights are feasible, and have the stated risk.
    box.require_feasible(w, "the weights")
    Mw = product(M, w)
    require(product([Mw], w) == [number(c["risk"], "risk")], "the risk is not w'Mw")

    # 3. Any feasible w + d changes neither the sum nor the mean, so its risk is higher by
    #    m'd + d'Md. Neither term is negative: m pushes inward, and only at bounds.
    multiplier = number(c["multiplier"], "multiplier")
    m = items(c["bound_multipliers"], n, number, "bound_multipliers")
    rest = [2 * x - multiplier - aim.multiplier * a for x, a in zip(Mw, aim.means, strict=True)]
    require(rest == m, "2Mw is not the sum of the multipliers")
    loose = box.unheld(w, m, range(n), "the weights are not optimal")

    # 4. So w + d is optimal only if Md = 0, and d is zero outside the loose members.
    if definite:
        require(c["unique"], "a definite matrix has only one optimum")
        require(c["ties"] is None, "a definite matrix has no ties")
    else:
        ties(M, w, box, loose, c["unique"], c["ties"])

    claim = "the only optimum" if c["unique"] else "the optimum of least norm, among several"
    bounds = "no bounds" if set(box.lower + box.upper) == {None} else "the stated bounds"
    extras = " and the stated ridge" * bool(ridge) + ", at the stated mean" * (version == 2)
    return f"The weights are {claim}, with {bounds}{extras}."


def ties(M: Matrix, w: Vector, box: "Box", loose: list[int], unique: bool, data: Any) -> None:
    """Settle uniqueness for singular M. If w + d is optimal then Sd = 0, where S is M plus
    multiples of 11' and of aa', for the means a."""
    last = "definite" if unique else "second_optimum"
    data = record(data, f"penalty separator {last}", "ties")
    c = number(data["penalty"], "penalty")
    a, k = box.aim.means, box.aim.penalty
    S = [[x + c + k * a[i] * a[j] for j, x in enumerate(row)] for i, row in enumerate(M)]
    Sy = product(S, items(data["separator"], len(w), number, "separator"))
    if unique:
        # (Sy)'d = 0 is a sum with no negative term, so d is zero wherever Sy is not.
        # On the members that are left S is definite, so d is zero there too.
        left = box.unheld(w, Sy, loose, "the separator does not show uniqueness")
        part = [[S[i][j] for j in left] for i in left]
        require(semidefinite(part, data[last], last), "a flat direction is not ruled out")
    else:
        other = items(data[last], len(w), number, last)
        box.require_feasible(other, "the second optimum's weights")
        require(other != list(w), "the second optimum is the first again")
        require(product(M, other) == product(M, w), "the second optimum is not optimal")
        # w'd = (w - Sy)'d is not negative, so |w + d| > |w| for every other optimum.
        z = [a - b for a, b in zip(w, Sy, strict=True)]
        box.unheld(w, z, loose, "the separator does not show least norm")


@dataclass(frozen=True)
class Target:
    """Without a target, all of this is zero, and so asks for nothing."""

    means: Vector
    mean: Fraction
    multiplier: Fraction
    penalty: Fraction


@dataclass(frozen=True)
class Box:
    lower: list[Fraction | None]
    upper: list[Fraction | None]
    aim: Target

    def require_feasible(self, w: Vector, name: str) -> None:
        require(product([[Fraction(1)] * len(w)], w) == [1], f"{name} do not sum to one")
        require(product([self.aim.means], w) == [self.aim.mean], f"{name} miss the target mean")
        for x, low, high in zip(w, self.lower, self.upper, strict=True):
            require(low is None or low <= x, f"{name} break a lower bound")
            require(high is None or x <= high, f"{name} break an upper bound")

    def unheld(self, w: Vector, z: Vector, members: Sequence[int], failure: str) -> list[int]:
        """Require z[i] * d[i] >= 0 for each feasible w + d. Return the members still loose."""
        for i in members:
            held = z[i] == 0 or w[i] == (self.lower[i] if z[i] > 0 else self.upper[i])
            require(held, f"{failure} at member {i + 1}")
        return [i for i in members if z[i] == 0 and not self.lower[i] == w[i] == self.upper[i]]


def semidefinite(M: Matrix, data: Any, name: str) -> bool:
    """Require symmetric M to be positive semidefinite, and return whether it is shown definite.

    With T invertible and s > 0, let R = s T'MT - GG'. If R is diagonally dominant, it is
    semidefinite by Gershgorin's theorem, and so is M. If strictly dominant, both are definite.
    """
    n, data = len(M), record(data, "basis scale factor", name)
    basis, G = (
        items(data[key], n, lambda row, place: items(row, None, integer, place), key)
        for key in ("basis", "factor")
    )
    scale = number(data["scale"], "scale")
    require(scale > 0, "the scale is not positive")
    # Column j of T ends at the diagonal, so T is triangular. Entries left out of T or G are zero.
    for j, column in enumerate(basis):
        require(0 < len(column) <= j + 1 and column[-1] != 0, "the basis is not triangular")

    def along(row: Sequence[int], j: int) -> int:
        return sum(map(mul, row[j + 1 - len(basis[j]) : j + 1], basis[j]))

    flat, denominator = integers([x for row in M for x in row])
    scale /= denominator
    A = [flat[i * n : (i + 1) * n] for i in range(n)]
    margins = [0] * n
    for j in range(n):
        image = [along(row, j) for row in A[: j + 1]]
        for i in range(j + 1):
            entry = scale.numerator * along(image, i) - scale.denominator * sum(
                map(mul, G[i], G[j])
            )
            if i == j:
                margins[j] += entry
            else:
                margins[i] -= abs(entry)
                margins[j] -= abs(entry)
    require(all(x >= 0 for x in margins), f"the evidence under '{name}' is not diagonally dominant")
    return all(x > 0 for x in margins)


def integers(v: Vector) -> tuple[list[int], int]:
    """Numerators over one denominator. Adding long fractions one by one is far slower."""
    denominator = lcm(*{x.denominator for x in v})
    return [x.numerator * (denominator // x.denominator) for x in v], denominator


def product(M: Matrix, v: Vector) -> list[Fraction]:
    tops, bottom = integers(v)
    return [Fraction(sum(map(mul, row, tops)), d * bottom) for row, d in map(integers, M)]


# Reading. Anything that is not exactly as expected is refused.


def record(data: Any, keys: str, name: str) -> dict[str, Any]:
    require(isinstance(data, dict), f"{name} is not a JSON object")
    wrong = sorted(map(ascii, set(data) ^ set(keys.split())))
    require(not wrong, f"{name} has missing or unknown keys: {', '.join(wrong)[:200]}")
    return dict(data)


def items(data: Any, length: int | None, read: Callable[[Any, str], T], name: str) -> list[T]:
    require(isinstance(data, list), f"{name} is not a list")
    require(length in (None, len(data)), f"{name} has {len(data)} entries, not {length}")
    return [read(item, name) for item in data]


def text(data: Any, name: str) -> str:
    require(isinstance(data, str), f"{name} holds something other than a string")
    return str(data)


def integer(data: Any, name: str) -> int:
    if not INTEGER.fullmatch(text(data, name)):
        raise InvalidCertificateError(f"{name} has a bad number")
    return -whole(data[1:]) if data[0] == "-" else whole(data)


def whole(digits: str) -> int:
    """By halves, because int is slow on a long text, and may refuse it."""
    half = len(digits) // 2
    return int(digits) if half < 300 else whole(digits[:-half]) * 10**half + whole(digits[-half:])


def number(data: Any, name: str) -> Fraction:
    top, slash, bottom = text(data, name).partition("/")
    denominator = integer(bottom, name) if slash else 1
    require(denominator > 0, f"{name} has a denominator that is not positive")
    return Fraction(integer(top, name), denominator)


def bound(data: Any, name: str) -> Fraction | None:
    return None if data is None else number(data, name)


def target(data: Any, n: int) -> Target:
    data = record(data, "means mean multiplier penalty", "target")
    numbers = (number(data[key], key) for key in ("mean", "multiplier", "penalty"))
    return Target(items(data["means"], n, number, "means"), *numbers)


def load(content: str | bytes) -> dict[str, Any]:
    """Parse JSON, raising ValueError unless it is one object with no key given twice."""

    def pairs(members: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(members)) < len(members):
            raise ValueError("a key is given twice")
        return dict(members)

    try:
        data = json.loads(content, object_pairs_hook=pairs)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(data, dict):
        raise ValueError("it is not a JSON object")
    return data


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print("usage: python verify.py CERTIFICATE", file=sys.stderr)
        return 2
    try:
        with open(arguments[0], "rb") as file:
            print(f"Valid. {verify(load(file.read()))}")
    except InvalidCertificateError as error:
        print(f"Invalid: {error}.")
        return 1
    except (OSError, ValueError) as error:
        print(f"Cannot read {arguments[0]}: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
