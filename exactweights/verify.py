"""Check an exactweights certificate, with nothing but Python's standard library.

    python verify.py certificate.json [--no-limit]

This file shares no code with the solver, and is all that has to be trusted. A certificate states a
program: minimise x'Px/2 + q'x + constant, with each of some rows a'x between its limits. A bound
is such a row. It is accepted only if P is symmetric and positive semidefinite, and its status
holds in exact arithmetic:

- optimal: x is feasible and has the stated value, and no feasible point has a lower one. If
  uniqueness is stated, either no other point has that value, or some do and x has the least norm.
- infeasible: no point meets the limits.
- unbounded: feasible points have values that are as low as one likes.

Versions 1 and 2 state a program for weights, and are translated at the end of this file.

Exit status: 0 valid, 1 invalid, 2 not a readable JSON object or past the limit on work.
"""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import lcm
from operator import mul
from typing import Any, NamedTuple, TypeVar

WORK = 2 * 10**9  # products of two 64-bit words that any file may take
STORED = 40  # so many products count for a word of memory

INTEGER = re.compile("-?[0-9]+")
ZERO, ONE = Fraction(0), Fraction(1)

T = TypeVar("T")
Vector = Sequence[Fraction]
Matrix = Sequence[Vector]
Terms = Mapping[int, Fraction]  # coefficients, by the variable that they multiply


class InvalidCertificateError(ValueError):
    """The certificate does not prove what it states."""


class TooMuchWorkError(InvalidCertificateError):
    """The certificate was not checked to its end."""


def require(condition: bool, failure: str) -> None:
    if not condition:
        raise InvalidCertificateError(failure)


def verify(certificate: Any, limited: bool = True) -> str:
    """Return a sentence saying what is proved, or raise `InvalidCertificateError`."""
    require(isinstance(certificate, dict), "a certificate is a JSON object")
    version = certificate.get("version")
    require(type(version) is int and version in (1, 2, 3), "the version is not 1, 2 or 3")
    # Checking n^2 numbers takes about n^3 steps.
    work = Arithmetic(WORK + length(certificate) ** 1.5 if limited else float("inf"))
    return (general if version == 3 else for_weights)(certificate, work)


class Row(NamedTuple):
    name: str
    terms: Terms
    lower: Fraction | None
    upper: Fraction | None


class Block(NamedTuple):
    """P is the sum of these."""

    variables: Sequence[int]
    matrix: Matrix
    evidence: Any


class Ties(NamedTuple):
    counted: int  # the norm is that of so many variables, from the first
    separator: Vector
    multipliers: Vector  # one for each row that is no bound
    second_optimum: Vector | None = None  # or else these two:
    penalties: Vector = ()
    evidence: Any = None


class Program:
    def __init__(
        self,
        blocks: Sequence[Block],
        q: Vector,
        rows: list[Row],
        bounds: list[Row],
        work: "Arithmetic",
    ) -> None:
        self.blocks, self.q, self.rows, self.work = blocks, q, rows + bounds, work
        self.P: list[dict[int, Fraction]] = [{} for _ in q]
        for variables, M, _ in blocks:
            for i, (v, row) in enumerate(zip(variables, M, strict=True)):
                require(not self.P[v], "a variable stands twice in the blocks of P")
                require(all(row[j] == M[j][i] for j in range(i)), "the matrix is not symmetric")
                self.P[v] = dict(zip(variables, row, strict=True))

    def is_definite(self) -> bool:
        """Require P to be positive semidefinite, so that the objective is convex."""
        strict = [
            semidefinite(x.matrix, x.evidence, "semidefinite", self.work) for x in self.blocks
        ]
        return all(strict) and all(self.P)

    def active(self, x: Vector, name: str) -> list[set[int]]:
        """Require x to be feasible. For each row, the signs that a multiplier may have there.

        With such signs it pushes inward: its product with a'd is not negative if x + d is
        feasible.
        """
        point, signs = self.work.point(x), []
        for row in self.rows:
            above = 1 if row.lower is None else point.sign(row.terms, row.lower)
            below = -1 if row.upper is None else point.sign(row.terms, row.upper)
            require(above >= 0 >= below, f"{name} breaks {row.name}")
            signs.append({0, *[1] * (above == 0), *[-1] * (below == 0)})
        return signs

    def residuals(self, g: Vector, y: Vector, m: Vector) -> Iterator[int]:
        """The signs of g + Py - sum of m[k] a[k], over the first rows."""
        columns = [dict(row) for row in self.P]
        for k, row in enumerate(self.rows[: len(m)], len(y)):
            for j, a in row.terms.items():
                columns[j][k] = -a
        point = self.work.point([*y, *m])
        return (point.sign(terms, -x) for terms, x in zip(columns, g, strict=True))

    def pressed(self, m: Vector, first: int) -> Terms:
        """The limit that each multiplier pushes from, by its index counted from `first`."""
        found = {}
        for k, (row, x) in enumerate(zip(self.rows, m, strict=True), first):
            limit = ZERO if x == 0 else row.lower if x > 0 else row.upper
            require(limit is not None, f"a multiplier pushes from no limit of {row.name}")
            found[k] = limit or ZERO
        return found

    def infeasible(self, m: Vector) -> None:
        """A feasible x would make the sum of m[k] a[k]'x both zero and positive."""
        zeros = [ZERO] * len(self.q)
        require(not any(self.residuals(zeros, zeros, m)), "the rows do not cancel")
        require(self.work.point(m).sign(self.pressed(m, 0)) > 0, "the limits do not contradict")

    def unbounded(self, x: Vector, ray: Vector) -> None:
        self.active(x, "the point")
        d = self.work.point(ray)
        require(not any(map(d.sign, self.P)), "the objective curves along the ray")
        require(d.sign(dict(enumerate(self.q))) < 0, "the objective does not fall along the ray")
        for row in self.rows:
            ahead = {1: row.upper, 0: None, -1: row.lower}[d.sign(row.terms)]
            require(ahead is None, f"the ray meets {row.name}")

    def optimal(
        self, x: Vector, m: Vector, value: Fraction, unique: Any, ties: Ties | None
    ) -> None:
        """At a feasible x + d the value is higher by d'Pd/2 + sum of m[k] a[k]'d, and no term of
        that is negative."""
        signs = self.active(x, "the optimum")
        require(
            not any(self.residuals(self.q, x, m)), "the gradient is not the sum of the multipliers"
        )
        loose = {
            k for k, row in enumerate(self.rows) if row.lower is None or row.lower != row.upper
        }
        loose = self.unheld(m, signs, loose, "it is not optimal")
        # By the above, x'Px + 2q'x = q'x + sum of m[k] * limit[k].
        twice = {**dict(enumerate(self.q)), **self.pressed(m, len(x))}
        require(
            self.work.point([*x, *m]).sign(twice, 2 * value) == 0,
            "the value is not that of the optimum",
        )
        # So x + d is optimal only if Pd = 0, and a'd = 0 for each row that is not loose.
        if self.is_definite() or unique is None:
            require(unique is not False, "a definite matrix has only one optimum")
            require(ties is None, "there are ties, where none are called for")
        elif ties is None:
            raise InvalidCertificateError("the matrix is not shown definite, and there are no ties")
        elif ties.second_optimum is None:
            self.only(ties, signs, loose)
        else:
            self.least(x, ties.second_optimum, ties, signs, loose)

    def unheld(
        self, m: Sequence[Any], signs: list[set[int]], loose: set[int], failure: str
    ) -> set[int]:
        """Require m to push inward on the loose rows. Return those that are still loose."""
        for k in sorted(loose):
            require((m[k] > 0) - (m[k] < 0) in signs[k], f"{failure} at {self.rows[k].name}")
        return {k for k in loose if m[k] == 0}

    def only(self, ties: Ties, signs: list[set[int]], loose: set[int]) -> None:
        """With Py = sum of m[k] a[k], the sum of m[k] a[k]'d is zero and has no negative term. So
        the rows with a multiplier are held too. What is left of d is a null vector of S."""
        m = [
            *ties.multipliers,
            *self.residuals([ZERO] * len(self.q), ties.separator, ties.multipliers),
        ]
        loose = self.unheld(m, signs, loose, "the separator does not show uniqueness")
        left = [j for j in range(len(self.q)) if len(ties.multipliers) + j in loose]
        self.work.spend(len(left) ** 2 * STORED)
        S = [[self.P[i].get(j, ZERO) for j in left] for i in left]
        for k, (row, penalty) in enumerate(zip(self.rows, ties.penalties, strict=False)):
            require(
                not (penalty and k in loose), f"there is a penalty on {row.name}, which is loose"
            )
            a = [(i, row.terms[j]) for i, j in enumerate(left) if penalty and j in row.terms]
            for (i, x), (j, y) in product(a, repeat=2):
                self.work.spend(sum(map(words, (S[i][j], penalty, x, y))) ** 2 + 10 * STORED)
                S[i][j] += penalty * x * y
        require(
            semidefinite(S, ties.evidence, "definite", self.work),
            "a flat direction is not ruled out",
        )

    def least(
        self, x: Vector, other: Vector, ties: Ties, signs: list[set[int]], loose: set[int]
    ) -> None:
        """With x + Py = sum of m[k] a[k], x'd is not negative, so |x + d| is no less than |x|."""
        self.active(other, "the second optimum")
        require(list(other) != list(x), "the second optimum is the first again")
        d = self.work.point([b - a for a, b in zip(x, other, strict=True)])
        slopes = [*self.P, dict(enumerate(self.q))]
        require(not any(map(d.sign, slopes)), "the second optimum is not optimal")
        g = [value if j < ties.counted else ZERO for j, value in enumerate(x)]
        m = [*ties.multipliers, *self.residuals(g, ties.separator, ties.multipliers)]
        self.unheld(m, signs, loose, "the separator does not show least norm")


def semidefinite(M: Matrix, data: Any, name: str, work: "Arithmetic") -> bool:
    """Require symmetric M to be positive semidefinite, and return whether it is shown definite.

    With T invertible and s > 0, let R = s T'MT - GG'. If R is diagonally dominant, it is
    semidefinite by Gershgorin's theorem, and so is M. If strictly dominant, both are definite.
    """
    n, data = len(M), record(data, "basis scale factor", name)
    basis, G = (
        items(data[key], n, lambda row, place: items(row, None, integer, place), key)
        for key in ("basis", "factor")
    )
    scale = work.number(data["scale"], "scale")
    require(scale > 0, "the scale is not positive")
    # Column j of T ends at the diagonal, so T is triangular. Entries left out of T or G are zero.
    for j, column in enumerate(basis):
        require(0 < len(column) <= j + 1 and column[-1] != 0, "the basis is not triangular")

    def along(row: Sequence[int], j: int) -> int:
        return sum(map(mul, row[j + 1 - len(basis[j]) : j + 1], basis[j]))

    whole = work.point([x for row in M for x in row])
    A, scale = [whole.tops[i * n : (i + 1) * n] for i in range(n)], scale / whole.bottom
    in_basis, in_factor = ([sum(map(words, row)) for row in part] for part in (basis, G))
    t, g = (
        max((words(max(map(abs, row), default=0)) for row in part), default=0)
        for part in (basis, G)
    )
    work.spend(n * (sum(in_basis) + n * words(scale.numerator)) * (whole.words + 2 * t))
    work.spend(n * (sum(in_factor) + n * words(scale.denominator)) * 2 * g)
    margins = [0] * n
    for j in range(n):
        image = [along(row, j) for row in A[: j + 1]]
        for i in range(j + 1):
            entry = scale.numerator * along(image, i)
            entry -= scale.denominator * sum(map(mul, G[i], G[j]))
            if i == j:
                margins[j] += entry
            else:
                margins[i] -= abs(entry)
                margins[j] -= abs(entry)
        require(min(margins) >= 0, f"the evidence under '{name}' is not diagonally dominant")
    return all(x > 0 for x in margins)


# Arithmetic. Adding long fractions one by one is slow, so vectors go over one denominator.


@dataclass
class Arithmetic:
    """It counts its work, so that a small file cannot demand a huge computation."""

    allowance: float

    def spend(self, products: int) -> None:
        self.allowance -= products
        if self.allowance < 0:
            raise TooMuchWorkError(
                "it takes far more work than its size suggests; --no-limit goes on"
            )

    def number(self, data: Any, name: str) -> Fraction:
        top, slash, bottom = text(data, name).partition("/")
        self.spend((len(data) // 30) ** 2)
        denominator = integer(bottom, name) if slash else 1
        require(denominator > 0, f"{name} has a denominator that is not positive")
        return Fraction(integer(top, name), denominator)

    def bound(self, data: Any, name: str) -> Fraction | None:
        return None if data is None else self.number(data, name)

    def vector(self, data: Any, length: int | None, name: str) -> list[Fraction]:
        return items(data, length, self.number, name)

    def matrix(self, data: Any, n: int) -> list[list[Fraction]]:
        return items(data, n, lambda row, name: self.vector(row, n, name), "matrix")

    def point(self, v: Vector) -> "Point":
        bottom, factors = 1, dict.fromkeys(x.denominator for x in v)
        for own in factors:
            longer = lcm(bottom, own)
            self.spend(
                words(longer) * words(own)
                + STORED * (len(v) + len(factors)) * (words(longer) - words(bottom))
            )
            bottom = longer
        scales = {own: bottom // own for own in factors}
        tops = [x.numerator * scales[x.denominator] for x in v]
        return Point(tops, bottom, words(max(map(abs, tops), default=0)), self)


class Point(NamedTuple):
    tops: list[int]
    bottom: int
    words: int  # of the longest of the tops
    work: Arithmetic

    def sign(self, terms: Terms, limit: Fraction = ZERO) -> int:
        """That of terms'x - limit."""
        a = self.work.point(list(terms.values()))
        length = max(self.words, words(self.bottom))
        self.work.spend(length * (len(terms) * a.words + words(a.bottom) + words(limit)))
        total = sum(map(mul, a.tops, map(self.tops.__getitem__, terms)))
        gap = total * limit.denominator - limit.numerator * a.bottom * self.bottom
        return (gap > 0) - (gap < 0)


def words(x: int | Fraction) -> int:
    return (x.numerator.bit_length() + x.denominator.bit_length()) // 64 + 1


# Reading. Anything that is not exactly as expected is refused.


def general(data: dict[str, Any], work: Arithmetic) -> str:
    answers = {
        "optimal": "x value multipliers bound_multipliers unique ties",
        "infeasible": "multipliers bound_multipliers",
        "unbounded": "x ray",
    }
    status = text(data.get("status"), "status")
    require(status in answers, "the status is not optimal, infeasible or unbounded")
    keys = "version about names P q constant rows lower upper status"
    c = record(data, f"{keys} {answers[status]}", "the certificate")
    q, constant = work.vector(c["q"], None, "q"), work.number(c["constant"], "constant")
    n, _ = len(q), text(c["about"], "about")

    def variables(listed: Any) -> list[int]:
        found = items(listed, None, lambda j, _: j, "variables")
        require(all(type(j) is int and 0 <= j < n for j in found), "a variable does not exist")
        require(len(set(found)) == len(found), "a variable is repeated")
        return found

    def block(data: Any, name: str) -> Block:
        own = variables(record(data, "variables matrix semidefinite", name)["variables"])
        return Block(own, work.matrix(data["matrix"], len(own)), data["semidefinite"])

    def row(data: Any, name: str) -> Row:
        own = variables(record(data, "name variables coefficients lower upper", name)["variables"])
        terms = dict(
            zip(own, work.vector(data["coefficients"], len(own), "coefficients"), strict=True)
        )
        limits = (work.bound(data[side], side) for side in ("lower", "upper"))
        return Row(f"the row {text(data['name'], 'name')[:60]!a}", terms, *limits)

    rows = items(c["rows"], None, row, "rows")
    program = Program(
        items(c["P"], None, block, "P"), q, rows, bounds(c, n, "variable", work), work
    )
    if status == "unbounded":
        program.unbounded(work.vector(c["x"], n, "x"), work.vector(c["ray"], n, "ray"))
        program.is_definite()
        return "The program is unbounded."
    m = work.vector(c["multipliers"], len(rows), "multipliers")
    m += work.vector(c["bound_multipliers"], n, "bound_multipliers")
    if status == "infeasible":
        program.infeasible(m)
        program.is_definite()
        return "The program is infeasible."
    unique, ties = c["unique"], None
    require(unique is None or isinstance(unique, bool), "unique is not true, false or null")
    if c["ties"] is not None:
        last = "penalties definite" if unique else "counted second_optimum"
        t = record(c["ties"], f"separator multipliers {last}", "ties")
        y, u = (
            work.vector(t["separator"], n, "separator"),
            work.vector(t["multipliers"], len(rows), "multipliers"),
        )
        if unique:
            ties = Ties(
                n, y, u, None, work.vector(t["penalties"], len(rows), "penalties"), t["definite"]
            )
        else:
            require(type(t["counted"]) is int and 0 < t["counted"] <= n, "counted is out of range")
            ties = Ties(t["counted"], y, u, work.vector(t["second_optimum"], n, "second_optimum"))
    program.optimal(
        work.vector(c["x"], n, "x"), m, work.number(c["value"], "value") - constant, unique, ties
    )
    if ties and ties.counted < n:
        return f"The point x is an optimum of least norm in its first {ties.counted} variables."
    return f"The point x is {CLAIMS[unique]}."


CLAIMS = {
    None: "an optimum",
    True: "the only optimum",
    False: "the optimum of least norm, among several",
}


def for_weights(data: dict[str, Any], work: Arithmetic) -> str:
    """Versions 1 and 2. The program minimises half the risk, w'Mw/2, for M = matrix + ridge * I."""
    keys = "version names matrix ridge lower upper weights risk unique multiplier"
    keys += " bound_multipliers semidefinite ties" + " target" * (data["version"] == 2)
    c = record(data, keys, "the certificate")
    w, unique = work.vector(c["weights"], None, "weights"), c["unique"]
    require(isinstance(unique, bool), "unique is neither true nor false")
    M, ridge = work.matrix(c["matrix"], n := len(w)), work.number(c["ridge"], "ridge")
    require(ridge >= 0, "the ridge is negative")
    for i in range(n):
        M[i][i] += ridge
    rows = [Row("the sum of one", dict.fromkeys(range(n), ONE), ONE, ONE)]
    m, penalties = [work.number(c["multiplier"], "multiplier")], []
    if "target" in c:
        aim = record(c["target"], "means mean multiplier penalty", "target")
        mean, multiplier, penalty = (
            work.number(aim[x], x) for x in ("mean", "multiplier", "penalty")
        )
        rows += [
            Row(
                "the target mean",
                dict(enumerate(work.vector(aim["means"], n, "means"))),
                mean,
                mean,
            )
        ]
        m, penalties = [*m, multiplier], [penalty]
    m += work.vector(c["bound_multipliers"], n, "bound_multipliers")
    ties = None
    if c["ties"] is not None:
        t = record(
            c["ties"], f"penalty separator {'definite' if unique else 'second_optimum'}", "ties"
        )
        penalties = [work.number(t["penalty"], "penalty"), *penalties]
        y = [x if unique else -x for x in work.vector(t["separator"], n, "separator")]
        point, u = work.point(y), []
        for row, penalty in zip(rows, penalties, strict=True):
            a = work.point(list(row.terms.values()))
            work.spend((n * a.words + point.words) * (point.words + words(penalty)))
            u += [-penalty * Fraction(sum(map(mul, a.tops, point.tops)), a.bottom * point.bottom)]
        other = None if unique else work.vector(t["second_optimum"], n, "second_optimum")
        ties = Ties(n, y, u, other, penalties, t.get("definite"))
    box = bounds(c, n, "member", work)
    program = Program([Block(range(n), M, c["semidefinite"])], [ZERO] * n, rows, box, work)
    program.optimal(w, [x / 2 for x in m], work.number(c["risk"], "risk") / 2, unique, ties)
    limits = "the stated bounds" if any(x[2:] != (None, None) for x in box) else "no bounds"
    extras = " and the stated ridge" * bool(ridge) + ", at the stated mean" * ("target" in c)
    return f"The weights are {CLAIMS[unique]}, with {limits}{extras}."


def bounds(c: dict[str, Any], n: int, noun: str, work: Arithmetic) -> list[Row]:
    if c["names"] is not None:
        require(len(set(items(c["names"], n, text, "names"))) == n, "a name is repeated")
    sides = zip(*(items(c[side], n, work.bound, side) for side in ("lower", "upper")), strict=True)
    return [Row(f"the bounds of {noun} {j + 1}", {j: ONE}, *pair) for j, pair in enumerate(sides)]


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


def length(data: Any) -> int:
    try:
        return len(json.dumps(data))
    except (TypeError, ValueError, RecursionError):
        raise InvalidCertificateError("a certificate is plain JSON") from None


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
    if not arguments or arguments[1:] not in ([], ["--no-limit"]):
        print("usage: python verify.py CERTIFICATE [--no-limit]", file=sys.stderr)
        return 2
    try:
        with open(arguments[0], "rb") as file:
            print(f"Valid. {verify(load(file.read()), limited=not arguments[1:])}")
    except TooMuchWorkError as error:
        print(f"Not checked: {error}.", file=sys.stderr)
        return 2
    except InvalidCertificateError as error:
        print(f"Invalid: {error}.")
        return 1
    except (OSError, ValueError) as error:
        print(f"Cannot read {arguments[0]}: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
