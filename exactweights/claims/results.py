"""Judge what a worked example states of weights and risks, against the solver."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from exactweights.claims import prose, sentences, wording
from exactweights.claims.chains import Chain
from exactweights.claims.declared import Claim, Declared, rank
from exactweights.claims.examples import Example
from exactweights.claims.finding import Outcome
from exactweights.claims.markup import Manuscript
from exactweights.claims.sentences import VALUE, Sentence, Stated
from exactweights.errors import InputError, listing
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import Layout, Tree

_QUANTITIES = {
    "squared bias": r"squared bias",
    "risk": r"risk|mean squared error|mse",
    "variance": r"(?<![-\w])(?<!minimum )variance",
    "standard deviation": r"standard deviation|volatility|sd",
    "weights": r"weights?",
}
_QUANTITY = re.compile("|".join(rf"\b({words})\b(?!-)" for words in _QUANTITIES.values()))
_LINKING = r"is|are|of|to|at|be|equals|only|just|then|now|drops|falls|comes|down|here|therefore|:"
_ABOUT = r"about|approximately|roughly|around|close to"
# From the name of a quantity to its value: "risk of the average is about #".
_REACH = re.compile(
    rf"(?: (?:of|for|under|with|at) [^#,;]{{1,50}}?(?= (?:is|are|equals)\b))?"
    rf"(?: ?(?:{_LINKING}))*(?P<about> (?:{_ABOUT}))? (?=#)"
)
_HYPOTHETICAL = re.compile(
    r"\b(?:would|had|not|never|mistak\w*|wrong\w*|incorrect\w*|ignor\w+|neglect\w*|test|sample"
    r"|validation|estimated|target|return|tangency|sharpe)\b"
)
_ENDS = re.compile(r"\s?[.,;]?$|, (?:which|so|with|giving|and the)\b")
_WEIGHT = re.compile(r"w(?:\^(?:\*|\\ast|\\star))?(?:_(?P<member>\d))?(?:\^(?:\*|\\ast|\\star))?")


class Result(NamedTuple):
    start: int
    end: int
    claim: str
    outcome: Outcome
    chain: Chain | None = None


@dataclass
class _Reading:
    """Goes through the sentences of one example."""

    document: Manuscript
    example: Example = field(default_factory=Example)
    problem: Declared | None = None
    header: list[Sentence] = field(default_factory=list)  # the cells of a table's first row
    rules: list[str] = field(default_factory=list)  # those that the text last spoke of

    def read(self, sentence: Sentence) -> Iterator[Result]:
        if cells := self._cells(sentence):
            yield from self._row(cells)
            return
        self.header = []
        if re.search(r"\b(?:would|had been)\b", sentence.words):
            return
        taken = self.example.read(sentence)
        if taken or not self.problem:
            self.problem = self.example.problem()
            if self.problem:
                places = map(self.document.place, sorted(self.example.places.values()))
                self.problem.place = listing(list(dict.fromkeys(places)))
        mentioned = [rule for _, rule in wording.mentions(sentence.words)]
        self.rules = mentioned or self.rules
        if self.problem:
            for result in [*self._quantities(sentence, mentioned, taken), *self._ranking(sentence)]:
                self.example.is_used = True
                yield result

    def _quantities(
        self, sentence: Sentence, mentioned: list[str], taken: set[Stated]
    ) -> Iterator[Result]:
        words = sentence.words
        other = _HYPOTHETICAL.search(words)  # what follows it is about something else
        done = taken | {*sentence.within(other.start() if other else len(words), len(words))}
        for found in _QUANTITY.finditer(words):
            kind = list(_QUANTITIES)[(found.lastindex or 1) - 1]
            if reach := _REACH.match(words, found.end()):
                run = re.compile(r"#(?:(?:,? and|,) #)*").match(words, reach.end())
                assert run
                values = (
                    sentence.within(*run.span())
                    if kind == "weights"
                    else (sentence.value_at(reach.end()),)
                )
                if done.isdisjoint(values) and not (
                    kind == "weights" and any(x.label for x in values)
                ):
                    done.update(values)
                    rules = _nearest(words, found.start(), reach.end(), mentioned)
                    # In "0.6 on the one and 0.4 on the other", the order may be any.
                    is_sure = not values[1:] or bool(_ENDS.match(words, run.end()))
                    yield from self._judged(kind, values, rules, is_sure, bool(reach["about"]))
        for value in sentence.values:
            if value not in done and (weight := _WEIGHT.fullmatch(value.label)):
                is_given = re.search(
                    r"\b(?:if|suppose|let|take|with|at|when|choose|using) #", words
                )
                kind = (
                    "weight"
                    if weight["member"] or not isinstance(value.tree, Layout)
                    else "weights"
                )
                is_sure = bool(weight["member"]) or kind == "weights"
                if not is_given:
                    yield from self._judged(
                        kind, [value], mentioned, is_sure, member=weight["member"] or "1"
                    )

    def _judged(
        self,
        kind: str,
        values: Sequence[Stated],
        rules: list[str],
        is_sure: bool,
        about: bool = False,
        member: str = "",
    ) -> Iterator[Result]:
        """It is wrong only for `rules` that its own sentence names, or if it is a known mistake."""
        assert self.problem
        tree: Tree = (
            Layout((tuple(x.tree for x in values),), True) if values[1:] else values[0].tree
        )
        candidates = dict.fromkeys(rules or self.rules or ["optimal"])
        if self.example.may_be_bounded and candidates.keys() & {"optimal", "variance_only"}:
            candidates["nonnegative"] = None
        found = []
        for rule in candidates:
            with suppress(UnreadableError, InputError):
                found.append((self.problem.number(Claim(kind, rule, member), tree, about), rule))
        if not found:
            return
        outcome, rule = min(found, key=lambda x: rank(x[0]))
        is_known = rule in self.rules and "Likely mistake" in outcome.message
        if outcome.verdict in ("exact", "rounded") or (
            outcome.verdict != "unchecked" and is_sure and (rules or is_known)
        ):
            claim = f"{kind}{f' {member}' * (kind == 'weight')} of {rule.replace('_', ' ')}"
            yield Result(
                values[0].start, values[-1].end, claim, self._relying(outcome), values[0].chain
            )

    def _relying(self, outcome: Outcome) -> Outcome:
        assert self.problem
        first, newline, rest = outcome.message.partition("\n")
        return outcome._replace(
            message=f"{first} This relies on {self.problem.place}.{newline}{rest}".strip()
        )

    def _ranking(self, sentence: Sentence) -> Iterator[Result]:
        assert self.problem
        with suppress(UnreadableError):
            outcome = self.problem.sentence(Claim("ranking"), sentence.words)
            is_general = re.search(r"\b(?:always|never)\b", sentence.words)
            is_unclear = self.example.may_be_bounded and "optim" in sentence.words
            if not (is_unclear if outcome.verdict == "wrong" else is_general):
                start = sentence.end - len(
                    self.document.visible[sentence.start : sentence.end].lstrip()
                )
                yield Result(start, sentence.end, "ranking", self._relying(outcome))

    def _cells(self, row: Sentence) -> list[Sentence]:
        text = self.document.prose[row.start : row.end]
        bars = [row.start + x.start() for x in re.finditer(r"(?<!\\)[|&]", text)]
        if not bars or "\n" in text:
            return []
        edges = [row.start - 1, *bars, row.end]
        edges = edges[text.lstrip().startswith("|") :]
        return [sentences.sentence(self.document, row.values, a + 1, b) for a, b in pairwise(edges)]

    def _row(self, cells: list[Sentence]) -> Iterator[Result]:
        """The rules may head the rows or the columns."""
        if not self.header:
            self.header = cells
            return
        for heading, cell in list(zip(self.header, cells, strict=False))[1:]:
            labels = f"{cells[0].words} {heading.words}"
            source = "".join(self.document.visible[x.start : x.end] for x in (cells[0], heading))
            rules = [rule for _, rule in wording.mentions(labels)]
            kinds = [
                list(_QUANTITIES)[(x.lastindex or 1) - 1]
                for x in _QUANTITY.finditer(wording.without_rules(labels))
            ]
            if member := re.search(r"\bw_\{?(\d)|[Ww]eight (\d)", source):
                kinds = ["weight"]
            is_plain = re.fullmatch(rf"[\s\\]*{VALUE}[\s\\]*", cell.words)
            is_other = re.search(r"excess|ratio|relative|gain|%|root|annual", labels)
            if self.problem and is_plain and len({*rules}) == len({*kinds}) == 1 and not is_other:
                number = (member[1] or member[2]) if member else ""
                yield from self._judged(kinds[0], cell.values, rules, True, member=number)


def _nearest(words: str, start: int, end: int, mentioned: list[str]) -> list[str]:
    """The rule that the clause of a quantity names, or else all that its sentence does."""
    breaks = [x.end() for x in re.finditer(r"[;:,] |\b(?:and|but|while|whereas) ", words[:start])]
    clause = words[max(breaks, default=0) : end]
    is_single = re.search(
        r"\b(?:predictor|member|model|asset|stock) (?:\d|[ab]\b)|\beach\b|individual", clause
    )
    return [] if is_single else [rule for _, rule in wording.mentions(clause)] or mentioned


def worked(
    document: Manuscript, chains: Sequence[Chain], section: prose.Section
) -> tuple[list[tuple[int, Declared | None]], list[Result]]:
    """The problem that holds from each offset on, and the verdicts on what is said of it."""
    reading, problems, found = _Reading(document), [(0, None)], list[Result]()
    values = sentences.stated(document, chains, section.start, section.end)
    for sentence in sentences.sentences(document, values, section.start, section.end):
        found += reading.read(sentence)
        if reading.problem is not problems[-1][1]:
            problems.append((max(reading.example.places.values()) + 1, reading.problem))  # type: ignore[arg-type]
    return problems, found  # type: ignore[return-value]
