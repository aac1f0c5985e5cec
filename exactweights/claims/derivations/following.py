"""Follow a section chain by chain: judge each link, and remember what it says."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from flint import fmpq

from exactweights.claims import context, links, prose
from exactweights.claims.chains import Chain
from exactweights.claims.derivations import lifetimes, optimality, phrases, steps, suspicion
from exactweights.claims.derivations.expressions import Expression, expressions
from exactweights.claims.derivations.link import Link
from exactweights.claims.derivations.memory import Fact, Memory, is_head, key
from exactweights.claims.derivations.noting import Notes, lists_entries
from exactweights.claims.derivations.passage import Passage
from exactweights.claims.documents.manuscript import Manuscript
from exactweights.claims.finding import Outcome
from exactweights.claims.sections import Section
from exactweights.notation.spelling import spelled
from exactweights.notation.tree import is_number, walk
from exactweights.reasoning.formal import vocabulary
from exactweights.reasoning.statement import Relation

if TYPE_CHECKING:
    from exactweights.claims.declared import Declared

NEXT = 200  # characters between two equations of which one may rearrange the other
_PROOF = re.compile(r"\b(?:Proof|proof\})")


class Follower:
    def __init__(self, document: Manuscript, memory: Memory, base: int, section: Section) -> None:
        """`base` is the length of the notebook's cells before this one."""
        self.document, self.memory, self.base = document, memory, base
        self.notes = Notes(document, memory, base)
        self.example: Declared | None = None
        self.passages: list[Passage] = []
        self.start = self.end = section.start  # of what has been read
        proof = _PROOF.search(document.source, section.start, section.end)
        self.end_of_theorem = (proof.start() if proof else section.end) * section.is_theorem
        self.promised: list[tuple[Passage, Fact]] = []  # by the theorem, and not yet checked

    def take_example(self, example: "Declared | None", offset: int) -> None:
        if example is not self.example:
            self.example = example
            self.notes.take_problem(example, offset)

    def follow(self, chain: Chain, exact: Collection[fmpq], solved: Outcome | None) -> Passage:
        """`solved` is the solver's verdict on its value, for a first link that is open."""
        passage = self._passage(chain)
        lifetimes.leave_cases(self.document, passage, self.memory)
        self.notes.take_declarations(passage)
        for k in chain.links():
            passage.outcomes[k] = self._guarded(passage, k, exact)
        if solved and passage.is_open:
            passage.outcomes[0] = solved
        self._read_words(passage)
        self.notes.take(passage)
        is_promise = chain.start < self.end_of_theorem and len(chain.relations) == 1
        if is_promise and self.notes.previous and passage.first_verdict == "unchecked":
            self.promised.append((passage, self.notes.previous))
        self.passages.append(passage)
        self.end = max(self.end, chain.end)
        return passage

    def finished(self) -> list[Passage]:
        """With each statement of a theorem held against the last line of its proof."""
        for passage, promise in self.promised:
            alike = [x for x in self.memory.equations if x.head == promise.head]
            later = [x for x in alike if x.offset >= self.base + self.end_of_theorem]
            is_only_case = later and len(alike) == len(later) + 1
            if is_only_case and (found := suspicion.broken_promise(promise, later)):
                passage.outcomes[0] = steps.relying(Outcome("wrong", found), later[-1:])
        return self.passages

    def _passage(self, chain: Chain) -> Passage:
        self.memory.offset = self.base + chain.start
        lead = prose.lead(self.document, chain.start)
        gap = self.document.visible[self.end : chain.start]
        is_listed = bool(self.passages and self.passages[-1].chain.relations)
        sides = expressions(chain, self.memory.functions, self.memory.values)
        after = prose.rest(self.document, chain.end - 1)
        return Passage(chain, sides, lead, after, prose.role(lead, gap, is_listed), gap)

    def _read_words(self, passage: Passage) -> None:
        found = phrases.in_words(passage, self.passages[-4:], self.memory)
        if not found and self.example:
            found = optimality.risk_curve(passage, self.example)
        if found and found.outcome.verdict != "unchecked":
            if passage.is_open and found.claim == "risk":
                passage.outcomes[0] = found.outcome
            else:
                passage.in_words = found

    def _guarded(self, passage: Passage, k: int, exact: Collection[fmpq]) -> Outcome:
        try:
            return self._judged(passage, k, exact)
        except Exception as error:  # one link must not cost an author the report on a whole book
            return Outcome(
                "unchecked", f"exactweights failed on it, with {error!r}; please report that"
            )

    def _judged(self, passage: Passage, k: int, exact: Collection[fmpq]) -> Outcome:
        chain, text = passage.chain, self.document.visible
        left, right = passage.side(k), passage.side(k + 1)
        if found := links.verdict(chain, k, text, exact, self.memory.values):
            return found
        if not (left and right):
            reasons = [*passage.sides[k : k + 2], *(x.doubt for x in chain.sides[k : k + 2])]
            return Outcome("unchecked", next(x for x in reasons if x and isinstance(x, str)))
        if chain.relations[k].text == ":=":
            return Outcome("given", "it is a definition")
        if lists_entries(left.tree, right.tree):
            return Outcome("given", "it names the entries of a vector")
        link = self._link(passage, k, left, right, exact)
        found = self._outcome(link, passage)
        if found.verdict in ("wrong", "drift"):
            reason = context.objection(text, chain.start, chain.end, link.sign == "~")
            return Outcome("unchecked", reason) if reason else found
        return (found.verdict == "unchecked" and self._as_given(link, passage)) or found

    def _outcome(self, link: Link, passage: Passage) -> Outcome:
        lead, memory = passage.lead, self.memory
        if link.sign != "=" or link.is_continued:
            return steps.judged(link, memory)
        start = passage.chain.start
        earlier = self.document.visible[max(self.start, start - 3 * prose.REACH) : start]
        found = optimality.optimal_weights(link, lead, earlier, memory) or steps.judged(
            link, memory
        )
        if found.verdict != "unchecked":
            return found
        named = (
            self.passages and re.search(rf"{phrases.BY}[^$]*\$$", lead) and self.passages[-1].last
        )
        by = named.tree if isinstance(named, Expression) else None
        is_next = not re.search(r"\d", passage.gap)
        return optimality.first_order_condition(link, lead, by, is_next, memory) or found

    def _link(
        self, passage: Passage, k: int, left: Expression, right: Expression, exact: Collection[fmpq]
    ) -> Link:
        sign = passage.chain.relations[k].text
        is_next = not k and len(passage.gap) < NEXT
        stance = context.stance(self.document.visible, passage.chain.start)
        return Link(
            left,
            "=" if sign == "==" else sign,
            right,
            role=passage.role,
            stance="identity" if sign == "==" else stance,
            before=passage.side(k - 1),
            after=passage.side(k + 2),
            is_continued=k > 0,
            previous=self.notes.previous if is_next else None,
            is_inferred=is_next and prose.infers(passage.gap),
            cites_a_reason=prose.cites_a_reason(passage.after),
            vanishes=any(isinstance(x, Expression) and is_number(x.tree, 0) for x in passage.sides),
            exact=exact,
        )

    def _as_given(self, link: Link, passage: Passage) -> Outcome | None:
        """What is not confirmed is no claim if the text stipulates it, or names something by it."""
        head, body = link.left.tree, link.right.tree
        if link.is_vague or link.is_inferred:
            return None
        if link.role == "solved" and (not link.is_continued or is_number(body, 0)):
            return Outcome("given", "it is to be solved")
        if link.is_continued and link.sign == "=":
            return None
        if link.role in ("assumed", "supposed", "beside"):
            return Outcome("given", "it is assumed")
        if earlier := self.memory.stipulated.get(Relation(head, link.sign, body)):
            return Outcome("given", f"it repeats {earlier.place}")
        is_new = key(head) not in self.memory.seen or not vocabulary(body)
        is_concluded = link.role == "concluded" or prose.concludes(passage.lead)
        is_result = is_concluded or passage.chain.start < self.end_of_theorem
        is_definition = is_head(head) and link.sign == "=" and head not in walk(body)
        if is_definition and is_new and not is_result:
            return Outcome("given", f"it defines {spelled(head)}")
        return None
