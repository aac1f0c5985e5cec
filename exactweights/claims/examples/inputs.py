"""Find the problem that a worked example fixes: its variances, correlation, biases or matrix."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from flint import fmpq

from exactweights.claims import prose
from exactweights.claims.declared import Declared
from exactweights.claims.examples.sentences import LIST, Sentence, Stated
from exactweights.ensemble.problem import Problem
from exactweights.errors import InputError
from exactweights.notation import scalars
from exactweights.notation.macros import UnreadableError

Rows = list[list[fmpq]]
MAX_MEMBERS = 12

KINDS = {
    "variances": r"variances?",
    "spreads": r"standard deviations?|volatilit(?:y|ies)|sds?",
    "biases": r"bias(?:es)?|means?(?! returns?)",
    "covariance": r"covariance",
    "correlation": r"correlation(?: coefficient)?|correlated \(",
}
_FILLER = r"(?: (?:of|is|are|equal to|between (?:them|the \w+(?: \w+)?)|(?:fall|rise|drop)s? to))*"
_NAMED = "|".join(f"(?P<{kind}>{words})" for kind, words in KINDS.items())
_GIVEN = re.compile(rf"(?P<negative>negative(?:ly)? )?\b(?:{_NAMED}){_FILLER} (?P<list>{LIST})")
_LABELS = {
    r"\\sigma_\w\^2|\\sigma\^2_\w|\\?(?:text)?Var[(\[]\w_\w[)\]]": "variances",
    r"\\sigma_\w": "spreads",
    r"\\sigma_\w,?\w|\\?(?:text)?Cov\(\w_\w,\w_\w\)": "covariance",
    r"\\rho(?:_\w,?\w)?": "correlation",
    r"b_\d|b": "biases",
    r"\\Sigma|C": "C",
    r"M": "M",
    r"normal": "normal",
}
_BETWEEN = ("covariance", "correlation")
_COUNTS = {"two": 2, "both": 2, "three": 3, "four": 4, "five": 5}
_OF_A_COMBINATION = re.compile(
    r"portfolio|combin|averag|ensemble|minim|optim|weight|squared|\bits\b"
)
_OF_MEMBERS = re.compile(r"\b(?:suppose|consider|let|assets|stocks|models|forecasts)\b")
_FOR_ALL = re.compile(r"\b(?:each|both|equal|common|same|all|every|pairwise)\b")
_AFRESH = re.compile(r"\b(?:suppose|let|assume|consider|instead|now)\b")
_CHANGE = re.compile(r"\b(?:now|instead|if|when|become|rise|fall|drop|increase|decrease)")
_NEW_MEMBER = re.compile(r"\b(?:add|remov|drop|exclud)\w* (?:a third|a fourth|another|one of)")
_PERIOD = re.compile(r"\b(?:(dai|day)|(week)|(month)|(quarter)|(annu|year))")


@dataclass
class Inputs:
    """What the sentences of one section have fixed so far."""

    lists: dict[str, list[fmpq]] = field(default_factory=dict)
    matrices: dict[str, Rows] = field(default_factory=dict)
    places: dict[str, int] = field(default_factory=dict)  # where each was fixed
    names: list[str] = field(default_factory=list)  # of the members, if a table gives them
    count: int = 0
    shared: set[str] = field(default_factory=set)  # what is the same for all members, or pairs
    periods: set[int | None] = field(default_factory=set)
    independent: bool = False
    is_used: bool = False  # a result was judged, so a further variance is no input

    def read(self, sentence: Sentence) -> set[Stated]:
        """Take what the sentence fixes, and return the values that do so."""
        words, taken = sentence.words, set[Stated]()
        if found := re.search(rf"\b({'|'.join(_COUNTS)})\b", words):
            self.count = self.count or _COUNTS[found[1]]
        self.periods |= {x.lastindex for x in _PERIOD.finditer(words)}
        for value in sentence.values:
            kinds = (kind for form, kind in _LABELS.items() if re.fullmatch(form, value.label))
            if (kind := next(kinds, None)) and self.take(kind, [value], words):
                taken.add(value)
        for found in _GIVEN.finditer(words):
            kind = next(x for x in KINDS if found[x])
            values = [x for x in sentence.within(*found.span("list")) if x not in taken]
            clause = re.split(r"[,;:] ", words[: found.start()])[-1]
            if values and not self._is_result(kind, clause) and self.take(kind, values, words):
                taken.update(values)
                self._qualify(kind, found, words)
        speaks_of_dependence = re.search(r"correlat|covarian|independent", words)
        has_changed = self.is_used and speaks_of_dependence and _CHANGE.search(words)
        if not taken and (has_changed or _NEW_MEMBER.search(words)):
            self.forget()
        elif (apart := re.search(r"\b(?:independent|uncorrelated)\b", words)) and not self.is_used:
            self.independent = not prose.denies(words[: apart.start()])
        return taken

    def forget(self) -> None:
        """The example has changed, in a way that was not read."""
        self.lists, self.matrices = {}, {}

    def _is_result(self, kind: str, clause: str) -> bool:
        if kind in _BETWEEN:
            return (
                kind == "covariance" and "correlation" in self.lists and not _AFRESH.search(clause)
            )
        return self.is_used or bool(
            _OF_A_COMBINATION.search(clause) and not _OF_MEMBERS.search(clause)
        )

    def _qualify(self, kind: str, found: re.Match[str], words: str) -> None:
        """Heed the words that go with a number: "negative", or that the other has no bias."""
        numbers = self.lists.get(kind, [])
        if kind in _BETWEEN and found["negative"]:
            self.lists[kind] = [-abs(x) for x in numbers]
        if kind == "biases" and len(numbers) == 1 and "unbiased" in words and "first" in words:
            is_first = words.index("first") < found.start() < words.index("unbiased")
            is_second = words.index("first") < words.index("unbiased") < found.start()
            self.lists[kind] = [*[fmpq(0)] * is_second, *numbers, *[fmpq(0)] * is_first]

    def take(self, kind: str, values: Sequence[Stated], words: str) -> bool:
        if not all(tables := [x.rows for x in values]):
            return False
        numbers = [x for rows in tables for row in rows for x in row]
        if kind in ("C", "M"):
            # A matrix that follows from what is fixed already is a claim.
            is_claim = self.problem() and not _AFRESH.search(words)
            if is_claim or not 1 < len(tables[0]) == len(tables[0][0]):
                return False
            self.matrices = {kind: tables[0]}
        elif kind in _BETWEEN:
            self.lists = {k: x for k, x in self.lists.items() if k not in _BETWEEN} | {
                kind: numbers
            }
            self.places = {k: x for k, x in self.places.items() if k not in _BETWEEN}
        elif self.is_used:
            self.forget()
        elif kind == "normal" and len(numbers) == 2:
            self.lists.setdefault("biases", []).append(numbers[0])
            self.lists.setdefault("variances", []).append(numbers[1])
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
        kind = next((x for x in _BETWEEN if x in self.lists), None)
        size, between = len(variances), self.lists.get(kind or "", [fmpq(0)])
        is_whole = 2 <= size <= MAX_MEMBERS and size == (self.count or size) and len(between) == 1
        is_for_all = size == 2 or kind in self.shared if kind else self.independent
        if not (is_whole and is_for_all):
            return None

        def entry(a: fmpq, b: fmpq) -> fmpq:
            scale = scalars.power(a * b, fmpq(1, 2)) if kind == "correlation" and between[0] else 1
            scalars.require(isinstance(found := between[0] * scale, fmpq), "it is irrational")
            return found

        places = list(enumerate(variances))
        return [[a if i == j else entry(a, b) for j, b in places] for i, a in places]

    def problem(self) -> Declared | None:
        """None too if the section speaks of two periods, since a result may be for the other."""
        with suppress(InputError, UnreadableError):
            if len(self.periods) > 1:
                return None
            if rows := self.matrices.get("M"):
                return _declared(Problem(rows))
            if rows := self.matrices.get("C") or self._covariance():
                biases = self._each("biases", len(rows))
                if len(biases) in (0, len(rows)):
                    return _declared(Problem.from_covariance(rows, biases or None))
        return None


def _declared(problem: Problem) -> Declared:
    return Declared(lambda: (problem, problem.members.bounds(False, None, None)))
