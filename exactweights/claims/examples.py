"""Find the problem that a worked example fixes: its variances, correlation, biases or matrix."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from flint import fmpq

from exactweights.claims.declared import Declared
from exactweights.claims.sentences import Sentence, Stated
from exactweights.ensemble.problem import Problem
from exactweights.errors import InputError
from exactweights.notation import scalars
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import ranges

Rows = list[list[fmpq]]

_LIST = r"#(?:(?:,? and|,)? #)*"
_FILLER = r"(?: (?:of|is|are|equal to|between them|between the \w+))*"
_GIVEN = re.compile(
    rf"\b(?:(?P<variances>variances?)|(?P<spreads>standard deviations?|volatilit(?:y|ies))"
    rf"|(?P<biases>bias(?:es)?|means?(?! returns?))|(?P<covariance>covariance)"
    rf"|(?P<correlation>correlation(?: coefficient)?|correlated \())\b?{_FILLER} (?P<list>{_LIST})".replace(
        r"\b?", ""
    )
)
_LABELS = {
    r"\\sigma_\w\^2|\\sigma\^2_\w|\\?Var[(\[]\w_\w[)\]]|\\textVar\(\w_\w\)": "variances",
    r"\\sigma_\w": "spreads",
    r"\\sigma_\w,?\w|\\?Cov\(\w_\w,\w_\w\)": "covariance",
    r"\\rho(?:_\w,?\w)?": "correlation",
    r"b_\d|b": "biases",
    r"\\Sigma|C": "C",
    r"M": "M",
    r"normal": "normal",
}
_OF_A_COMBINATION = re.compile(
    r"portfolio|combin|averag|ensemble|minim|optim|weight|squared|\bits\b"
)
_FOR_ALL = re.compile(r"\b(?:each|both|equal|common|same|all)\b")
_COUNTS = {"two": 2, "both": 2, "three": 3, "four": 4, "five": 5}
_BOUNDED = re.compile(r"non-?negative|long[- ]only|short[- ]s|shorting|simplex")


@dataclass
class Example:
    """What the sentences of one section have fixed so far."""

    lists: dict[str, list[fmpq]] = field(default_factory=dict)
    matrices: dict[str, Rows] = field(default_factory=dict)
    places: dict[str, int] = field(default_factory=dict)  # where each was fixed
    count: int = 0
    shared: set[str] = field(default_factory=set)  # what is the same for all members
    independent: bool = False
    may_be_bounded: bool = False
    is_used: bool = False  # a claim was judged, so a further variance begins no list

    def read(self, sentence: Sentence) -> set[Stated]:
        """Take what the sentence fixes, and return the values that do so."""
        words, taken = sentence.words, set[Stated]()
        if found := re.search(r"\b(two|both|three|four|five)\b", words):
            self.count = self.count or _COUNTS[found[1]]
        self.may_be_bounded |= bool(_BOUNDED.search(words))
        for value in sentence.values:
            kinds = (kind for form, kind in _LABELS.items() if re.fullmatch(form, value.label))
            if (kind := next(kinds, None)) and self._take(kind, [value], words):
                taken.add(value)
        for found in _GIVEN.finditer(words):
            kind = next(x for x, text in found.groupdict().items() if text)
            values = [x for x in sentence.within(*found.span("list")) if x not in taken]
            clause = re.split(r"[,;:] ", words[: found.start()])[-1]
            is_result = kind in ("variances", "spreads", "biases") and self._is_result(kind, clause)
            if values and not is_result and self._take(kind, values, words):
                taken.update(values)
        if re.search(r"(?<!not )\b(?:independent|uncorrelated)\b", words) and not self.is_used:
            self.independent = True
        return taken

    def _is_result(self, kind: str, clause: str) -> bool:
        speaks_of_members = re.search(
            r"\b(?:suppose|consider|let|assets|stocks|models|forecasts)\b", clause
        )
        return self.is_used or bool(_OF_A_COMBINATION.search(clause) and not speaks_of_members)

    def _take(self, kind: str, values: list[Stated], words: str) -> bool:
        try:
            arrays = [ranges(x.tree) for x in values]
        except UnreadableError:
            return False
        if any(low != high for array in arrays for low, high in array.entries()):
            return False
        numbers = [low for array in arrays for low, _ in array.entries()]
        if kind in ("C", "M"):
            rows = [[low for low, _ in row] for row in arrays[0].rows]
            # A matrix that follows from what is fixed already is a claim.
            if not 1 < len(rows) == len(rows[0]) or (self.problem() and not _supposes(words)):
                return False
            self.matrices = {kind: rows}
        elif kind == "normal":
            if len(numbers) != 2 or self.is_used:
                return False
            self.lists.setdefault("biases", []).append(numbers[0])
            self.lists.setdefault("variances", []).append(numbers[1])
        elif kind in ("covariance", "correlation"):
            self.lists.pop("correlation" if kind == "covariance" else "covariance", None)
            self.lists[kind] = numbers
        elif self.is_used:
            self.lists, self.matrices = {}, {}  # the example has changed, in a way that is not read
        else:
            self.lists.setdefault(kind, []).extend(numbers)
            self.shared |= {kind} if _FOR_ALL.search(words) else set()
        self.places[kind] = values[0].start
        return True

    def _each(self, kind: str, size: int) -> list[fmpq]:
        found = self.lists.get(kind, [])
        return found * size if len(found) == 1 and kind in self.shared else found

    def _covariance(self) -> Rows | None:
        spreads = self._each("spreads", self.count)
        variances = self._each("variances", self.count) or [x * x for x in spreads]
        size, between = (
            len(variances),
            self.lists.get("covariance") or self.lists.get("correlation"),
        )
        if size < 2 or size != (self.count or size) or not (between or self.independent):
            return None
        if between and (size > 2 or between[1:]):
            return None
        off = between[0] if between else fmpq(0)
        if between and "correlation" in self.lists:
            off *= scalars.power(variances[0] * variances[1], fmpq(1, 2))
        rows = [[x if i == j else off for j in range(size)] for i, x in enumerate(variances)]
        return rows if isinstance(off, fmpq) else None

    def problem(self) -> Declared | None:
        with suppress(InputError, UnreadableError):
            if rows := self.matrices.get("M"):
                return _declared(Problem(rows))
            if rows := self.matrices.get("C") or self._covariance():
                biases = self._each("biases", len(rows))
                if len(biases) in (0, len(rows)):
                    return _declared(Problem.from_covariance(rows, biases or None))
        return None


def _supposes(words: str) -> bool:
    return bool(re.search(r"\b(?:suppose|let|assume|consider|instead|now)\b", words))


def _declared(problem: Problem) -> Declared:
    return Declared(lambda: (problem, problem.members.bounds(False, None, None)))
