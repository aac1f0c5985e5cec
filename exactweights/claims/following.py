"""Follow a document chain by chain: judge each link, and remember what it says."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from flint import fmpq

from exactweights.claims import context, links, phrases, prose, suspicion
from exactweights.claims.chains import Chain
from exactweights.claims.expressions import Expression, expressions
from exactweights.claims.finding import Outcome
from exactweights.claims.link import Link
from exactweights.claims.markup import Manuscript
from exactweights.claims.memory import Fact, Memory, is_head, key
from exactweights.claims.noting import Notes, lists_entries
from exactweights.claims.passage import Passage
from exactweights.claims.steps import Step, relying
from exactweights.notation.spelling import spelled
from exactweights.notation.tree import is_number, walk
from exactweights.reasoning.formal import vocabulary
from exactweights.reasoning.statement import Relation

if TYPE_CHECKING:
    from exactweights.claims.declared import Declared

_PROOF = re.compile(r"\b(?:Proof|proof\})")


class Follower:
    """For one section."""

    def __init__(
        self, document: Manuscript, memory: Memory, base: int, section: prose.Section
    ) -> None:
        """`base` is the length of the notebook's cells before this one."""
        self.document, self.memory, self.base = document, memory, base
        self.notes = Notes(document, memory, base)
        self.example: Declared | None = None
        self.passages: list[Passage] = []
        self.end = section.start  # of what has been read
        proof = _PROOF.search(document.source, section.start, section.end)
        self.end_of_theorem = (proof.start() if proof else section.end) * section.is_theorem
        self.promised: list[tuple[Passage, Fact]] = []  # by the theorem, and not yet checked

    def take_example(self, example: "Declared | None", offset: int) -> None:
        if example is not self.example:
            self.example = example
            self.notes.take_problem(example, offset)

    def follow(self, chain: Chain, exact: Collection[fmpq], solved: Outcome | None = None) -> bool:
        """`solved` is the solver's verdict on its value. True if that became its first link's."""
        self.memory.offset = self.base + chain.start
        lead = prose.lead(self.document, chain.start)
        gap = self.document.visible[self.end : chain.start]
        sides = expressions(chain, self.memory.functions, self.memory.values)
        passage = Passage(chain, sides, lead, prose.role(lead, gap), gap)
        self.notes.take_declarations(passage)
        for k in chain.links():
            passage.outcomes[k] = self._judged(passage, k, exact)
        is_open = passage.outcomes.get(0, [""])[0] in ("given", "unchecked")
        if takes := bool(solved and is_open):
            passage.outcomes[0] = solved  # type: ignore[assignment]
        found = phrases.in_words(passage, self.passages[-4:], self.memory)
        found = found or (self.example and phrases.risk_curve(passage, self.example, self.memory))
        if found and found[1].verdict != "unchecked":
            if is_open and not takes and found[0] == "risk":
                passage.outcomes[0] = found[1]
            else:
                passage.in_words = found
        self.notes.take(passage)
        is_promise = chain.start < self.end_of_theorem and len(chain.relations) == 1
        if is_promise and self.notes.previous and passage.outcomes.get(0, [""])[0] == "unchecked":
            self.promised.append((passage, self.notes.previous))
        self.passages.append(passage)
        self.end = max(self.end, chain.end)
        return takes

    def finished(self) -> list[Passage]:
        """With each statement of a theorem held against the last line of its proof."""
        for passage, promise in self.promised:
            alike = [x for x in self.memory.equations if x.head == promise.head]
            later = [x for x in alike if x.offset >= self.base + self.end_of_theorem]
            if later and len(alike) - len(later) == 1:
                if found := suspicion.broken_promise(promise, later):
                    passage.outcomes[0] = Outcome("wrong", relying(found, later[-1:]))
        return self.passages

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
        found = None
        if link.sign == "=" and not k:
            found = phrases.optimal_weights(link, passage.lead, self.memory)
        found = found or Step(link, self.memory).outcome()
        if found.verdict == "unchecked" and link.sign == "=" and not k:
            found = phrases.first_order_condition(link, passage.lead, self.memory) or found
        if found.verdict in ("wrong", "drift"):
            reason = context.objection(text, chain.start, chain.end, link.sign == "~")
            return Outcome("unchecked", reason) if reason else found
        return (found.verdict == "unchecked" and self._as_given(passage, link)) or found

    def _link(
        self, passage: Passage, k: int, left: Expression, right: Expression, exact: Collection[fmpq]
    ) -> Link:
        sign = passage.chain.relations[k].text
        is_next = not k and len(passage.gap) < 200
        return Link(
            left,
            "=" if sign == "==" else sign,
            right,
            role=passage.role,
            stance="identity"
            if sign == "=="
            else context.stance(self.document.visible, passage.chain.start),
            before=passage.side(k - 1),
            after=passage.side(k + 2),
            is_continued=k > 0,
            previous=self.notes.previous if is_next else None,
            is_inferred=is_next and prose.infers(passage.gap),
            vanishes=any(isinstance(x, Expression) and is_number(x.tree, 0) for x in passage.sides),
            exact=exact,
        )

    def _as_given(self, passage: Passage, link: Link) -> Outcome | None:
        """A link that was not confirmed is no claim if the text stipulates it, or names something."""
        head, body = link.left.tree, link.right.tree
        if link.is_vague or (link.is_continued and link.sign == "="):
            return None
        if link.role == "solved":
            return Outcome("given", "it is to be solved")
        if link.role in ("assumed", "supposed", "beside"):
            return Outcome("given", "it is assumed")
        if place := self.memory.stipulated.get(Relation(head, link.sign, body)):
            return Outcome("given", f"it repeats {place}")
        is_new = key(head) not in self.memory.seen or not vocabulary(body)
        names_something = is_head(head) and link.sign == "=" and is_new and head not in walk(body)
        is_result = link.role == "concluded" or passage.chain.start < self.end_of_theorem
        return (
            Outcome("given", f"it defines {spelled(head)}")
            if names_something and not is_result
            else None
        )
