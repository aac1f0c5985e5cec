"""Read a program in MPS, or in QPS, which adds a quadratic objective. Decimals are exact."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TypeVar

from flint import fmpq

from exactweights.errors import InputError, quote
from exactweights.exact.matrix import ZERO
from exactweights.exact.numbers import is_endless, to_rational
from exactweights.qp import reading
from exactweights.qp.bounds import Bounds
from exactweights.qp.statement import Row, Statement

SUFFIXES = (".qps", ".mps")
ENDLESS = fmpq(10**20)  # a limit of this size or more is none, by the format's custom

K = TypeVar("K")
V = TypeVar("V")
_FIELDS = [slice(a, b) for a, b in ((1, 3), (4, 12), (14, 22), (24, 36), (39, 47), (49, 61))]
_FIXED = re.compile(r" .{2} .{8}  .{8}  .{12}   .{8}  .{12}\s*")
_INTEGERS = "integer variables are not supported; remove the marks for them to solve the relaxation"
_UNSUPPORTED = {
    **dict.fromkeys(("QCMATRIX", "CSECTION"), "the constraints must be linear"),
    **dict.fromkeys(("SOS", "INDICATORS"), _INTEGERS),
}


def read(text: str) -> Statement:
    """Names may hold spaces if every line keeps to the fixed columns."""
    lines = [(k, x) for k, x in enumerate(text.split("\n"), 1) if x.strip() and x[0] != "*"]
    data = [line for _, line in lines if line[0].isspace()]
    is_fixed = (
        bool(data) and all(_FIXED.fullmatch(x.ljust(61)) for x in data) and _has_spaced_names(lines)
    )
    model, section = _Model(), ""
    if re.match(r"\*SENSE:Max", text):  # PuLP says so only in a comment
        model.sign = -1
    for number, line in lines:
        try:
            if not line[0].isspace() and line.split()[0].upper() in (*model.readers, *_UNSUPPORTED):
                section, *fields = line.split()
                if (section := section.upper()) == "ENDATA":
                    if number != lines[-1][0]:
                        raise InputError("more follows ENDATA; put it all before one ENDATA")
                    return model.statement()
                model.begin(section, fields)
            elif data and not line[0].isspace():
                raise InputError(
                    f"the section {quote(line.split()[0])} is not supported; remove it"
                )
            elif section:
                fixed = [x for field in _FIELDS if (x := line[field].strip())]
                model.readers[section](fixed if is_fixed else line.split())
            else:
                raise InputError(f"{quote(line.strip())} is in no section; begin with NAME or ROWS")
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    raise InputError("it does not end in ENDATA, so it may be cut short")


def _has_spaced_names(lines: list[tuple[int, str]]) -> bool:
    """A line of free format can fit the columns by chance, but then its number is not in one."""
    section = ""
    for _, line in lines:
        section = section if line[0].isspace() else line.split()[0].upper()
        if section == "COLUMNS" and line[0].isspace() and not line[_FIELDS[3]].strip():
            return False
    return True


class _Model:
    def __init__(self) -> None:
        self.objective: str | None = None
        self.sign = 1
        self.kinds: dict[str, str] = {}  # of each row: N, L, G or E
        self.columns: dict[str, int] = {}
        self.terms: dict[str, dict[int, fmpq]] = defaultdict(dict)
        self.sides: dict[str, fmpq] = {}
        self.ranges: dict[str, fmpq] = {}
        self.lower: dict[int, fmpq | None] = {}
        self.upper: dict[int, fmpq | None] = {}
        self.quadratic: dict[tuple[int, int], fmpq] = {}
        self.is_triangle = True
        self.sets: dict[str, str] = {}  # the name of the one set of limits in each section
        self.readers: dict[str, Callable[[list[str]], None]] = {
            "NAME": self._nothing,
            "OBJSENSE": self._sense,
            "OBJNAME": self._objective,
            "ROWS": self._row,
            "COLUMNS": self._column,
            "RHS": lambda fields: self._limits(fields, "RHS", self.sides),
            "RANGES": lambda fields: self._limits(fields, "RANGES", self.ranges),
            "BOUNDS": self._bound,
            **dict.fromkeys(("QUADOBJ", "QMATRIX", "QSECTION"), self._entry),
            "ENDATA": self._nothing,
        }

    def begin(self, section: str, fields: list[str]) -> None:
        if section == "QSECTION" and fields not in ([], [self.objective]):
            section = "QCMATRIX"
        if section in _UNSUPPORTED:
            raise InputError(f"it has a section {section}, but {_UNSUPPORTED[section]}")
        self.is_triangle &= section != "QMATRIX"
        if fields and section in ("OBJSENSE", "OBJNAME"):
            self.readers[section](fields)

    def _nothing(self, fields: list[str]) -> None:
        raise InputError(f"{quote(' '.join(fields))} is not understood; ROWS should come next")

    def _sense(self, fields: list[str]) -> None:
        if fields[0].upper()[:3] not in ("MIN", "MAX"):
            raise InputError(f"the sense is {quote(fields[0])}; use MIN or MAX")
        self.sign = -1 if fields[0].upper().startswith("MAX") else 1

    def _objective(self, fields: list[str]) -> None:
        self.objective = fields[0]

    def _row(self, fields: list[str]) -> None:
        if len(fields) != 2 or fields[0].upper() not in tuple("NLGE"):
            raise _malformed(fields, "N, L, G or E, and then a name")
        _set(self.kinds, fields[1], fields[0].upper(), f"the row {quote(fields[1])}")
        if fields[0].upper() == "N" and self.objective is None:
            self.objective = fields[1]

    def _column(self, fields: list[str]) -> None:
        if "'MARKER'" in map(str.upper, fields):
            raise InputError(_INTEGERS)
        j = self.columns.setdefault(fields[0], len(self.columns))
        reading.require_size(len(self.columns), 0)
        for row, value in self._pairs(fields, fields[1:]):
            _set(self.terms[row], j, value, f"the entry of {quote(fields[0])} in {quote(row)}")

    def _limits(self, fields: list[str], section: str, limits: dict[str, fmpq]) -> None:
        self._in_one_set(section, fields[0] if len(fields) % 2 else "")
        endless = {"inf": "1e30", "+inf": "1e30", "-inf": "-1e30"}
        fields = [endless.get(x.lower().removesuffix("inity"), x) for x in fields]
        for row, value in self._pairs(fields, fields[len(fields) % 2 :]):
            _set(limits, row, value, f"the {section} of {quote(row)}")

    def _in_one_set(self, section: str, name: str) -> None:
        if self.sets.setdefault(section, name) != name:
            raise InputError(f"{section} has a second set, {quote(name)}; keep one")

    def _pairs(self, fields: list[str], pairs: list[str]) -> Iterator[tuple[str, fmpq]]:
        if not pairs or len(pairs) % 2:
            raise _malformed(fields, "a name, and then pairs of a row and a number")
        for row, value in zip(pairs[::2], pairs[1::2], strict=True):
            if row not in self.kinds:
                raise InputError(f"{quote(row)} is not among the ROWS; add it there")
            yield row, _number(value)

    def _index(self, name: str) -> int:
        if name not in self.columns:
            raise InputError(f"{quote(name)} is not among the COLUMNS; add it there")
        return self.columns[name]

    def _bound(self, fields: list[str]) -> None:
        kind, *rest = fields
        if (kind := kind.upper()) in ("BV", "LI", "UI", "SC", "SI"):
            raise InputError(_INTEGERS)
        has_value = kind in ("LO", "UP", "FX") or len(rest) == 3
        if kind not in ("LO", "UP", "FX", "FR", "MI", "PL") or len(rest) - has_value not in (1, 2):
            raise _malformed(fields, "LO, UP, FX, FR, MI or PL, a set, a column, and any number")
        text = rest.pop() if has_value else ""
        is_open = not text or (
            kind in ("LO", "UP") and is_endless(text, "-" if kind == "LO" else "+")
        )
        value = None if is_open else _number(text)
        self._in_one_set("BOUNDS", rest[0] if rest[1:] else "")
        j = self._index(rest[-1])
        if kind in ("LO", "FX", "FR", "MI"):
            self.lower[j] = value if kind in ("LO", "FX") else None
        if kind in ("UP", "FX", "FR", "PL"):
            self.upper[j] = value if kind in ("UP", "FX") else None

    def _entry(self, fields: list[str]) -> None:
        if len(fields) not in (3, 5):
            raise _malformed(fields, "two columns and a number")
        i = self._index(fields[0])
        for name, value in zip(fields[1::2], fields[2::2], strict=True):
            j = self._index(name)
            for place in {(i, j), (j, i)} if self.is_triangle else [(i, j)]:
                entry = f"the entry of {quote(fields[0])} and {quote(name)}"
                _set(
                    self.quadratic,
                    place,
                    _number(value),
                    entry + ", or its mirror," * self.is_triangle,
                )

    def statement(self) -> Statement:
        names, objective = list(self.columns), self.objective or ""
        if objective and self.kinds.get(objective) != "N":
            raise InputError(f"the objective {quote(objective)} is no row of the kind N")
        rows = [self._limited(name, kind) for name, kind in self.kinds.items() if kind != "N"]
        reading.require_size(len(names), len(rows))
        for j, high in self.upper.items():
            if j not in self.lower and high is not None and high < 0:
                raise InputError(
                    f"{quote(names[j])} has a negative upper bound and no lower one, which solvers "
                    "read in two ways; add a bound MI or LO"
                )
        lower = tuple(_limit(self.lower.get(j, ZERO), -1) for j in range(len(names)))
        upper = tuple(_limit(self.upper.get(j), 1) for j in range(len(names)))
        return Statement(
            names,
            reading.from_entries(
                len(names), {k: self.sign * x for k, x in self.quadratic.items()}, names
            ),
            rows,
            Bounds(lower, upper),
            [self.sign * self.terms[objective].get(j, ZERO) for j in range(len(names))],
            -self.sign * self.sides.get(objective, ZERO),
            is_negated=self.sign < 0,
        )

    def _limited(self, name: str, kind: str) -> Row:
        side, reach = self.sides.get(name, ZERO), self.ranges.get(name)
        low: fmpq | None
        high: fmpq | None
        if kind == "E":
            low, high = sorted((side, side + (reach or 0)))
        else:
            other = None if reach is None else side + abs(reach) * (1 if kind == "G" else -1)
            low, high = (side, other) if kind == "G" else (other, side)
        terms = {j: x for j, x in self.terms[name].items() if x}
        return Row(name, terms, _limit(low, -1), _limit(high, 1))


def _limit(value: fmpq | None, side: int) -> fmpq | None:
    return None if value is None or side * value >= ENDLESS else value


def _number(text: str) -> fmpq:
    return to_rational(text.lower().replace("d", "e"), "a value")  # Fortran writes 1D-3


def _set(table: dict[K, V], key: K, value: V, what: str) -> None:
    if key in table:
        raise InputError(f"{what} is given twice; keep one")
    table[key] = value


def _malformed(fields: list[str], wanted: str) -> InputError:
    return InputError(f"{quote(' '.join(fields))} is not understood; write {wanted}")
