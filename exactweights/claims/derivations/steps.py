"""Judge a link that has letters, under what the text has said before it.

Confirming is cheap and accusing is not. A link that fails may only reuse a letter, or rest on
something that was not read. So it is wrong only if this example has fixed all its inputs, if it can
only be meant as an identity, or if a change of one symbol makes it hold.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from exactweights.claims import numeric
from exactweights.claims.derivations import closing, confirming, excuses, faults, suspicion, views
from exactweights.claims.derivations.expressions import Expression
from exactweights.claims.derivations.link import Link
from exactweights.claims.derivations.memory import Fact, Memory, is_head, key
from exactweights.claims.derivations.views import View
from exactweights.claims.finding import Outcome
from exactweights.errors import listing
from exactweights.notation import readings
from exactweights.notation.macros import UnreadableError
from exactweights.notation.spelling import spelled
from exactweights.notation.tree import Layout, Tree, names, walk
from exactweights.reasoning.decision import Decision
from exactweights.reasoning.formal import has_matrices
from exactweights.reasoning.sketch import Sketch

MAX_SKETCHES, MAX_PROOFS = 10, 3  # views of one link that are tried, and that are put to the engine


def judged(link: Link, memory: Memory) -> Outcome:
    return _Step(link, memory).outcome()


def against(meant: Tree, stated: Expression, memory: Memory, is_certain: bool = True) -> Outcome:
    """Of a formula that words say is `meant`. Unless `is_certain`, an alarm needs a repair."""
    stance = "announced" if is_certain else "hinted"
    link = Link(Expression.of(meant), "=", stated, "concluded", stance, is_continued=True)
    return judged(link, memory)


def relying(outcome: Outcome, facts: Sequence[Fact]) -> Outcome:
    places = list(dict.fromkeys(x.place for x in sorted(facts, key=lambda x: x.offset)))
    lines = f" This relies on {listing(places)}." * bool(places)
    return outcome._replace(message=f"{outcome.message}{lines}".strip(), premises=tuple(facts))


def _proof(decision: Decision, view: View) -> tuple[str, ...]:
    if not decision.proof:
        return ()
    put = [f"Put {spelled(x.body)} for {spelled(x.head)}, by {x.place}" for x in view.rewrites]
    reading = [f"Read as: {'; '.join(decision.reading)}"] * bool(decision.reading)
    return (*put, *reading, *decision.proof)


@dataclass
class _Step:
    link: Link
    memory: Memory
    failing: list[tuple[View, Sketch]] = field(default_factory=list)  # in formal models
    refuted: list[View] = field(default_factory=list)  # by the engine
    holds_formally: bool = False
    reason: str = "it could be neither confirmed nor refuted from what was read before it"

    def outcome(self) -> Outcome:
        link = self.link
        in_numbers = self._in_numbers() or self._as_root()
        if in_numbers and in_numbers.verdict in ("exact", "rounded", "given"):
            return in_numbers
        if link.sign == "~":
            return in_numbers or Outcome("unchecked", "it approximates something without a value")
        if found := self._confirmed() or in_numbers:
            return found
        is_general = link.stance in ("identity", "general")
        may_be_slip = link.sign == "=" and (
            not link.is_stipulated or link.is_inferred or is_general
        )
        return (may_be_slip and self._accused()) or Outcome("unchecked", self.reason)

    # With values

    def _in_numbers(self) -> Outcome | None:
        link = self.link
        try:
            left, right, facts = closing.closed(link, self.memory)
            found = numeric.judge(left, link.sign, right, link.exact)
        except (UnreadableError, RecursionError):
            return None
        if found.verdict in ("exact", "rounded"):
            return self._confirmation(found, facts)
        others = {*readings.others([link.left.written, link.right.written])}
        others -= {"binomial"} if any(Layout in map(type, walk(x.body)) for x in facts) else set()
        if found.verdict == "unchecked" or others:
            return None
        if reason := excuses.for_values(link, facts, self.memory):
            self.reason = reason
            return None
        return relying(found, facts)

    def _as_root(self) -> Outcome | None:
        """A value that is drawn from a linear equation just before it."""
        link = self.link
        if not (link.previous and link.is_inferred and link.sign in ("=", "~")):
            return None
        with suppress(UnreadableError):
            if not names(link.right.tree) and (root := closing.root(link.previous, link.left.tree)):
                found = numeric.judge(root, link.sign, link.right.written, link.exact)
                if found.verdict in ("exact", "rounded"):
                    return self._confirmation(found._replace(message=""), [link.previous])
                gives = f"{spelled(link.left.tree)} = {numeric.show(readings.ranges(root))}"
                found = found._replace(
                    message=f"The equation on {link.previous.place} gives {gives}."
                )
                return found if found.verdict != "unchecked" else None
        return None

    # Confirming

    def _confirmation(self, found: Outcome, facts: Sequence[Fact]) -> Outcome | None:
        """A claim that was not checked confirms nothing, though it may give a name its meaning."""
        left, right = self.link.left.tree, self.link.right.tree
        own = [key(x) for x in (left, right) if not any(getattr(x, "orders", ()))]
        for fact in facts:
            names_something = is_head(fact.head) and key(fact.head) not in own
            is_current = self.memory.is_current(fact)
            if not (is_current and (fact.sure or names_something)):
                why = "is not checked" if is_current else "may not hold here"
                self.reason = f"it follows from {fact.place}, which {why}"
                self.holds_formally = True
                return None
        if repeated := [x for x in facts if (x.head, x.body) == (left, right) and not x.is_result]:
            return Outcome("given", f"it repeats {repeated[0].place}")
        return relying(found, facts)

    def _views(self) -> Iterator[View]:
        plain, found = View(self.link.left.tree, self.link.right.tree).differentiated(), []
        for view in views.rewritings(plain, self.memory):
            found.append(view)
            yield view
        if self.link.sign == "=":
            for view in (plain, *(x for x in found[1:2] if x.distance < plain.distance)):
                yield from islice(views.assuming(view, self.memory), 4)

    def _confirmed(self) -> Outcome | None:
        comparable = islice((x for x in self._views() if x.is_comparable), MAX_SKETCHES)
        for view in islice(filter(self._may_hold, comparable), MAX_PROOFS):
            if self.link.is_vague:
                self.holds_formally = True
                self.reason = "it holds formally, but some of its notation is not understood"
                break
            if found := self._decided(view):
                return found
        return None

    def _may_hold(self, view: View) -> bool:
        """Among matrices, a count may be a size, which is 1 in a formal model."""
        equations = [view.applied(x.relation) for x in view.assumptions]
        parts = [*view.parts, *(part for x in equations for part in walk(x.difference))]
        failing: list[tuple[View, Sketch]] = []
        for meaning in ("numbers", "flat", "columns") if has_matrices(parts) else ("numbers",):
            if meaning == "columns" and failing:  # it is needed only where numbers give no value
                break
            with suppress(UnreadableError, RecursionError):
                sketch = Sketch(view.left, view.right, equations, meaning)
                if sketch.holds(self.link.sign):
                    return True
                failing.append((view, sketch))
        self.failing += failing
        return not view.facts and confirming.has_special_properties(view, self.memory)

    def _decided(self, view: View) -> Outcome | None:
        decision, conditions = confirming.decided(view, self.link.sign, self.memory)
        holds = all(x is not view for x, _ in self.failing)
        # An equation between matrices says more when they are numbers.
        self.holds_formally |= holds and not (view.assumptions and decision.verdict == "wrong")
        if decision.verdict in ("exact", "tested"):
            self.refuted = []
            how = "" if decision.verdict == "exact" else f"It is {decision.reason}."
            found = Outcome(decision.verdict, how, proof=_proof(decision, view))
            return self._confirmation(found, [*view.facts, *conditions])
        if decision.verdict == "wrong" and not view.assumptions:
            self.refuted.append(view)
            self.reason = "it is false in general, but may rest on conditions that were not read"
        elif decision.verdict == "unchecked" and holds:
            self.reason = f"it holds formally, but {decision.reason}"
        return None

    # Accusing

    def _accused(self) -> Outcome | None:
        link, memory = self.link, self.memory
        failing = [] if self.holds_formally else self.failing
        found = (
            suspicion.formal_slip(link, failing, memory)
            or next((suspicion.decided_slip(link, x, memory) for x in self.refuted), None)
            or faults.false_identity(link, [view for view, _ in failing], memory)
            or faults.stray_index(link)
        )
        return relying(*found) if found else None
