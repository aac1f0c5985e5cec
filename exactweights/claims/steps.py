"""Judge a link that has letters, under what the text has said before it.

Confirming is cheap and accusing is not. A link that fails may only reuse a letter, or rest on
something that was not read. So it is wrong only if this example has fixed all its inputs, if the
text announces an identity, or if a change of one symbol makes it hold.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from exactweights.claims import confirming, numeric, suspicion, views
from exactweights.claims.closing import Closing
from exactweights.claims.finding import Outcome
from exactweights.claims.link import Link
from exactweights.claims.memory import Fact, Memory, is_head, key
from exactweights.claims.views import View
from exactweights.errors import listing
from exactweights.notation import readings
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import names, walk
from exactweights.reasoning.formal import has_matrices
from exactweights.reasoning.sketch import Sketch

MAX_PROOFS = 3  # views of one link that are put to the engine
MAX_SKETCHES = 10
UNRELATED = "it does not follow from what was read before it"


def relying(message: str, facts: Sequence[Fact]) -> str:
    places = list(dict.fromkeys(x.place for x in sorted(facts, key=lambda x: x.offset)))
    return f"{message} This relies on {listing(places)}.".strip() if places else message


@dataclass
class Step:
    link: Link
    memory: Memory
    failing: list[tuple[View, Sketch]] = field(default_factory=list)
    refuted: list[View] = field(default_factory=list)
    reason: str = UNRELATED
    holds_formally: bool = False

    def outcome(self) -> Outcome:
        in_numbers = self._in_numbers()
        if in_numbers and in_numbers.verdict in ("exact", "rounded"):
            return in_numbers
        if self.link.sign == "~":
            return in_numbers or Outcome("unchecked", "it is an approximation in letters")
        if found := self._confirmed():
            return found
        may_be_slip = (
            not self.link.is_stipulated
            or self.link.is_inferred
            or self.link.stance in ("identity", "general")
        )
        if self.link.sign == "=" and may_be_slip and (found := self._accused()):
            return found
        return in_numbers or Outcome("unchecked", self.reason)

    def _in_numbers(self) -> Outcome | None:
        link, closing = self.link, Closing(self.memory)
        if link.is_vague:
            return None
        try:
            sides = closing.sides(link.left.tree, link.right.tree)
            left, right = (
                side if names(x.tree) else x.written
                for side, x in zip(sides, (link.left, link.right), strict=True)
            )
            found = numeric.judge(left, link.sign, right, link.exact)
        except (UnreadableError, RecursionError):
            return None
        if found.verdict in ("exact", "rounded"):
            return self._confirmation(found, closing.used)
        if found.verdict == "unchecked" or readings.others([link.left.written, link.right.written]):
            return None
        if reason := suspicion.excuse_for_values(link, closing.used, self.memory):
            self.reason = reason
            return None
        return Outcome(found.verdict, relying(found.message, closing.used))

    def _confirmation(self, found: Outcome, facts: Sequence[Fact]) -> Outcome | None:
        """A claim that was not checked confirms nothing, though it may give a name its meaning."""
        sides = self.link.left.tree, self.link.right.tree
        own = [key(x) for x in sides if not any(getattr(x, "orders", ()))]
        for fact in facts:
            names_something = is_head(fact.head) and key(fact.head) not in own
            is_current = self.memory.offset <= fact.until
            if not (is_current and (fact.sure or names_something)):
                why = "is not checked" if is_current else "was only supposed"
                self.reason = f"it follows from {fact.place}, which {why}"
                self.holds_formally = True
                return None
        if any(
            x.relation.left == self.link.left.tree and x.body == self.link.right.tree for x in facts
        ):
            return Outcome("given", f"it repeats {facts[-1].place}")
        return Outcome(found.verdict, relying(found.message, facts))

    def _views(self) -> Iterator[View]:
        plain = View.of(self.link.left.tree, self.link.right.tree)
        found = []
        for view in views.rewritings(plain, self.memory):
            found.append(view)
            yield view
        if self.link.sign == "=":
            nearer = [x for x in found[1:2] if x.distance < plain.distance]
            for view in (plain, *nearer):
                yield from islice(views.assuming(view, self.memory), 4)

    def _confirmed(self) -> Outcome | None:
        proofs = 0
        for view in islice((x for x in self._views() if x.is_comparable), MAX_SKETCHES):
            holds, held = self._may_hold(view), self.holds_formally
            if not holds and (
                view.facts or not confirming.has_special_properties(view, self.memory)
            ):
                continue
            self.holds_formally |= holds
            if self.link.is_vague:
                self.reason = "it holds formally, but some of its notation is not understood"
                break
            decision, conditions = confirming.decided(view, self.link.sign, self.memory)
            facts = [*view.facts, *conditions]
            if decision.verdict in ("exact", "tested"):
                how = "" if decision.verdict == "exact" else f"It is {decision.reason}."
                if found := self._confirmation(Outcome(decision.verdict, how), facts):
                    return found
                self.refuted = []
            elif decision.verdict == "wrong" and view.assumptions:
                self.holds_formally = held  # an equation between matrices says more of numbers
            elif decision.verdict == "wrong":
                self.refuted.append(view)
                self.reason = "it holds only under conditions that were not found in the text"
            elif not proofs:
                self.reason = f"it holds formally, but {decision.reason}"
            if (proofs := proofs + 1) == MAX_PROOFS:
                break
        return None

    def _may_hold(self, view: View) -> bool:
        """Among matrices, a count may be a size, which is 1 in a formal model."""
        equations = [view.applied(x.relation) for x in view.assumptions]
        trees = [view.left, view.right, *(x.difference for x in equations)]
        wide = has_matrices([part for tree in trees for part in walk(tree)])
        failing = []
        for flat, columns in ((False, False), (True, False), (False, True))[: 1 + 2 * wide]:
            if columns and failing:  # needed only where a determinant of numbers is zero
                break
            with suppress(UnreadableError, RecursionError):
                sketch = Sketch(view.left, view.right, equations, flat, columns)
                if sketch.holds(self.link.sign):
                    return True
                failing.append((view, sketch))
        self.failing += failing
        return False

    def _accused(self) -> Outcome | None:
        link, memory = self.link, self.memory
        found = None if self.holds_formally else suspicion.slip(link, self.failing, memory)
        if not found and self.refuted:
            found = suspicion.slip_of_order(link, self.refuted[0], memory)
        found = found or suspicion.false_identity(link, memory) or suspicion.stray_index(link)
        return found and Outcome(found[0].verdict, relying(found[0].message, found[1]))
