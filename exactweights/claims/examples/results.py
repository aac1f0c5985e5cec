"""Judge what a worked example states of weights and risks, against the solver.

A value is wrong only if the text leaves no doubt whose it is: its own sentence, row or column names
a rule or the weights, or the sentence before gave the weights. Or else if it is a known mistake.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, permutations
from typing import NamedTuple

from flint import fmpq

from exactweights.claims import wording
from exactweights.claims.chains import Chain
from exactweights.claims.declared import Claim, Declared, rank
from exactweights.claims.documents.manuscript import Manuscript
from exactweights.claims.examples import quantities, sentences
from exactweights.claims.examples.inputs import KINDS, Inputs
from exactweights.claims.examples.quantities import Mention
from exactweights.claims.examples.sentences import Sentence, Stated
from exactweights.claims.finding import Outcome
from exactweights.claims.sections import Section
from exactweights.errors import InputError, listing
from exactweights.notation.macros import UnreadableError

Subject = str | tuple[fmpq, ...]  # a rule, or weights that the text has chosen
Timeline = list[tuple[int, Declared | None]]  # each problem, with the offset from which it holds

_OPTIMA = ("optimal", "variance_only")
_COUNTERFACTUAL = re.compile(r"\b(?:would|had been|cash|risk-?(?:free|less))\b")
_SOMETHING_ELSE = re.compile(
    r"\b(?:not|never|mistak\w*|wrong\w*|incorrect\w*|ignor\w+|neglect\w*|test|sample|validation"
    r"|simulat\w+|empirical|reali[sz]ed"
    r"|estimated|target|returns?(?= (?:of|is) )|tangency|sharpe)\b"
)
_NONNEGATIVE = re.compile(r"non-?negative|long[- ]only|short[- ]s|shorting|simplex")
_CAPPED = re.compile(r"exceed|at most|at least|no more than|\bcap")
_OTHER_AIM = re.compile(r"sharpe|tangency|utility|maximi[sz]")
# A sentence that is not understood may change the example, if it has a number or names an input.
_AMOUNT = re.compile(r"\b(?:doubl|tripl|halv|twice|times|multiple|ratio\b)")
_AN_INPUT = re.compile(r"bias|related|noise")
_QUALIFIED = re.compile(r"\W*(?:after|before|once|if)\b[^,]*,")
_CHOOSES = re.compile(
    r"\b(?:if|suppose|let|take|with|at|when|choose|using|for|consider)(?: \w+){0,3} \Z"
)
_TITLES = {"variance_only": "the minimum-variance weights", "optimal": "the optimum"}


class Result(NamedTuple):
    start: int
    end: int
    claim: str
    outcome: Outcome
    chain: Chain | None = None


def worked(
    document: Manuscript, chains: Sequence[Chain], section: Section
) -> tuple[Timeline, list[Result]]:
    """The problems that a section fixes, and the verdicts on what it says of them."""
    example = _Example(document)
    values = sentences.stated(document, chains, section.start, section.end)
    found = sentences.sentences(document, values, section.start, section.end)
    results = [result for sentence in found for result in example.read(sentence)]
    return example.timeline, results


@dataclass
class _Example:
    document: Manuscript
    inputs: Inputs = field(default_factory=Inputs)
    timeline: Timeline = field(default_factory=lambda: [(0, None)])
    header: list[Sentence] = field(default_factory=list)  # the cells of a table's first row
    subjects: Sequence[Subject] = ()  # that the text last spoke of
    weighted: Subject | None = None  # whose weights the sentence before has given
    unclear: set[str] = field(default_factory=set)  # rules that may mean another optimum here
    may_be_nonnegative: bool = False
    may_have_changed: bool = False  # so that a value that differs from the solver's is no error

    @property
    def problem(self) -> Declared | None:
        return self.timeline[-1][1]

    def read(self, sentence: Sentence) -> list[Result]:
        if cells := sentences.cells(self.document, sentence):
            self.header = self.header or cells
            found = [] if cells is self.header else list(self._row(cells))
        else:
            self.header = []
            found = [] if _COUNTERFACTUAL.search(sentence.words) else self._sentence(sentence)
        self.inputs.is_used |= bool(found)
        return found

    def _update(self, offset: int) -> None:
        if problem := self.inputs.problem():
            places = map(self.document.place, sorted(self.inputs.places.values()))
            problem.place = listing(list(dict.fromkeys(places)))
        self.timeline.append((offset, problem))

    def _sentence(self, sentence: Sentence) -> list[Result]:
        words, before = sentence.words, repr(self.inputs)
        done = self.inputs.read(sentence)
        if repr(self.inputs) != before:
            self.may_have_changed = False
            self._update(max((x.start + 1 for x in done), default=sentence.start))
        self._note_doubts(sentence, done)
        is_input = bool(done)
        self.subjects = wording.mentions(words) or self.subjects
        if other := _SOMETHING_ELSE.search(words):
            done.update(sentence.within(other.start(), len(words)))
        weighted, self.weighted = self.weighted, None
        if not self.problem:
            return []
        if chosen := self._chosen(sentence, done):
            done.update(chosen)
            weighted = self.weighted = tuple(x for value in chosen for x in value.numbers)
            self.subjects = [weighted]
        found = list(self._ranking(sentence))
        mentions = list(quantities.mentions(sentence, self.inputs.names))
        if not (found or is_input or chosen):
            self._note_change(sentence, mentions)
        for mention in mentions if self.problem else ():
            if done.isdisjoint(mention.values):
                done.update(mention.values)
                found += self._judged(mention, weighted if mention.kind[0] != "w" else None)
        return found

    def _note_doubts(self, sentence: Sentence, taken: set[Stated]) -> None:
        words = sentence.words
        self.may_be_nonnegative |= bool(_NONNEGATIVE.search(words))
        has_unread = any(x not in taken and not x.chain for x in sentence.values)
        is_input = bool(taken) or not (quantities.QUANTITY.search(words) or wording.mentions(words))
        if _OTHER_AIM.search(words) or (has_unread and is_input and not wording.mentions(words)):
            self.unclear.add("optimal")
        if has_unread and _CAPPED.search(words):
            self.unclear.update(_OPTIMA)

    def _note_change(self, sentence: Sentence, mentions: Sequence[Mention]) -> None:
        qualified = _QUALIFIED.match(sentence.words)
        if mentions and not qualified:
            return
        words = qualified[0] if mentions and qualified else sentence.words
        has_number = any(not x.chain for x in sentence.within(0, len(words)))
        names_an_input = _AN_INPUT.search(re.sub(r"unbiased|uncorrelated", "", words))
        if not wording.mentions(words) or _AMOUNT.search(words):
            self.may_have_changed |= bool(has_number or names_an_input or _AMOUNT.search(words))
            self.may_have_changed |= bool(mentions) and "ing" in words
            if has_number and names_an_input:
                self.inputs.forget()
                self._update(sentence.start)

    def _chosen(self, sentence: Sentence, done: set[Stated]) -> tuple[Stated, ...]:
        """Weights that the text picks, as in "a portfolio with 60% in A and 40% in B"."""
        assert self.problem
        free = [x for x in sentence.values if x not in done]
        run = quantities.chosen_weights(free, len(self.problem.moments.members))
        if not run or wording.mentions(sentence.words):
            return ()
        lead = sentence.words.split(sentences.VALUE)[sentence.values.index(run[0])]
        return run if _CHOOSES.search(lead) or re.search(r"\binvest", lead) else ()

    def _claims(
        self, mention: Mention, subjects: Sequence[Subject]
    ) -> Iterator[tuple[Claim, bool]]:
        """Each thing that it may be, and whether it is plainly that."""
        assert self.problem
        size = len(self.problem.moments.members)
        anyone = [str(k + 1) for k in range(size)] if mention.kind == "weight" else [""]
        for subject in subjects:
            for member in [mention.member] if mention.member else anyone:
                if not isinstance(subject, str):
                    for k, weights in enumerate(islice(permutations(subject), 24)):
                        yield Claim(mention.kind, weights=weights), not k
                elif subject not in self.unclear:
                    is_bounded = self.may_be_nonnegative and subject in _OPTIMA
                    solved = self.problem.weights(Claim("weights", subject))
                    is_other = is_bounded and min(solved) < 0
                    yield Claim(mention.kind, subject, member), not is_other
                    yield from [(Claim(mention.kind, "nonnegative", member), True)] * is_other

    def _judged(self, mention: Mention, weighted: Subject | None) -> Iterator[Result]:
        assert self.problem
        named = mention.rules or ([weighted] if weighted else [])
        if mention.kind == "covariance":
            named = ["equal"]  # it is the same whatever the rule
        found = []
        claims = list(self._claims(mention, named or self.subjects))
        if mention.may_be_spread and "spreads" in self.inputs.lists:
            claims += [(replace(x, kind="standard deviation"), plain) for x, plain in claims]
        for claim, is_plain in claims:
            with suppress(UnreadableError, InputError):
                found.append(
                    (self.problem.number(claim, mention.tree, mention.about), claim, is_plain)
                )
        if not found or self.unclear.intersection(mention.rules):
            return
        outcome, claim, is_plain = min(found, key=lambda x: (rank(x[0]), not x[2]))
        holds = outcome.verdict in ("exact", "rounded")
        is_sure = (named or "Likely mistake" in outcome.message) and not self.may_have_changed
        if (
            is_plain
            and mention.is_ordered
            and (holds or (is_sure and outcome.verdict != "unchecked"))
        ):
            if holds and mention.kind[0] == "w":
                self.weighted = claim.rule
            first, last = mention.values[0], mention.values[-1]
            yield Result(first.start, last.end, _title(claim), self._relying(outcome), first.chain)

    def _relying(self, outcome: Outcome) -> Outcome:
        assert self.problem
        first, newline, rest = outcome.message.partition("\n")
        message = f"{first} This relies on {self.problem.place}.{newline}{rest}"
        return outcome._replace(message=message.strip())

    def _ranking(self, sentence: Sentence) -> Iterator[Result]:
        assert self.problem
        with suppress(UnreadableError):
            outcome = self.problem.sentence(Claim("ranking"), sentence.words)
            rules = set(wording.mentions(sentence.words))
            is_unclear = rules & self.unclear or (self.may_be_nonnegative and rules & {*_OPTIMA})
            is_general = re.search(r"\b(?:always|never)\b", sentence.words)
            if not (is_unclear if outcome.verdict == "wrong" else is_general):
                text = self.document.visible[sentence.start : sentence.end]
                start = sentence.end - len(text.lstrip())
                yield Result(start, sentence.end, "ranking", self._relying(outcome))

    def _row(self, cells: list[Sentence]) -> Iterator[Result]:
        """A row is a member, a rule or a choice of weights. Or the rules head the columns."""
        pairs = [
            (head, x.values[0]) for head, x in zip(self.header, cells, strict=False) if x.is_value
        ]
        label = "" if cells[0].is_value else cells[0].words
        weights = [value for head, value in pairs if self._member(head) is not None]
        is_about_rules = any(wording.mentions(x.words) for x in (cells[0], *self.header))
        if not (is_about_rules or weights):
            self._take_member(label, pairs)
            return
        chosen = None if is_about_rules else self._weights_of_a_row(weights)
        for head, value in pairs if self.problem else ():
            words = f"{label} {head.words}"
            rules, kinds = tuple({*wording.mentions(words)}), quantities.kinds(words)
            mention = Mention(kinds[0] if len({*kinds}) == 1 else "", (value,), rules)
            if (member := self._member(head) or self._member(cells[0])) is not None:
                mention = replace(mention, kind="weight" * bool(rules), member=member)
            is_other = re.search(r"excess|ratio|relative|gain|%|root|annual", words)
            if mention.kind and not is_other and (chosen or len(rules) == 1):
                yield from self._judged(mention, chosen)

    def _member(self, heading: Sentence) -> str | None:
        """Whose weight a heading stands for; "" if that is unclear, and None if it is no weight."""
        source = self.document.visible[heading.start : heading.end]
        if found := quantities.WEIGHT.fullmatch(re.sub(r"[\s${}]|\\[()]", "", source)):
            return quantities.member(found["member"] or "")
        is_weight = re.match(r"weight (?:on|in|of|\d)", heading.words)
        return quantities.member(source, self.inputs.names) if is_weight else None

    def _weights_of_a_row(self, values: list[Stated]) -> tuple[fmpq, ...] | None:
        numbers = [x for value in values for x in value.numbers]
        size = len(self.problem.moments.members) if self.problem else 0
        numbers += [1 - numbers[0]] if len(numbers) == size - 1 == 1 else []
        return tuple(numbers) if len(numbers) == size and sum(numbers, fmpq(0)) == 1 else None

    def _take_member(self, name: str, pairs: list[tuple[Sentence, Stated]]) -> None:
        taken = False
        for head, value in pairs if name and not self.inputs.is_used else ():
            for kind in ("variances", "spreads", "biases"):
                if re.fullmatch(rf"(?:error )?(?:{KINDS[kind]})", head.words):
                    taken |= self.inputs.take(kind, [value], "")
        if taken:
            self.inputs.names.append(name)
            self._update(pairs[-1][1].end)


def _title(claim: Claim) -> str:
    if claim.kind == "covariance":
        return claim.kind
    whose = _TITLES.get(claim.rule or "", claim.rule or "these weights").replace("_", " ")
    return f"{claim.kind} {claim.member or ''}".strip() + f" of {whose}"
