"""Put what a passage says into the memory, each thing with its lifetime."""

import re
from dataclasses import dataclass, field, replace
from math import inf
from typing import TYPE_CHECKING

from exactweights.claims import prose
from exactweights.claims.derivations import lifetimes
from exactweights.claims.derivations.declarations import declared, matrices
from exactweights.claims.derivations.memory import SORTS, Fact, Memory, is_head, key, parameters
from exactweights.claims.derivations.passage import Passage
from exactweights.claims.documents.manuscript import Manuscript
from exactweights.notation.spelling import spelled
from exactweights.notation.tree import (
    Call,
    Iterated,
    Layout,
    Name,
    Transpose,
    Tree,
    literal,
    names,
    walk,
)
from exactweights.reasoning.formal import has_moments
from exactweights.reasoning.statement import Relation

if TYPE_CHECKING:
    from exactweights.claims.declared import Declared

_COORDINATES = (*"tuxyzC", r"\theta")
_EQUALS, _ORDERS = ("=", ":=", "=="), ("<", "<=", ">", ">=", "!=")
_APPROXIMATE = ("rounded", "drift")


@dataclass
class Notes:
    document: Manuscript
    memory: Memory
    base: int
    previous: Fact | None = None  # the equation that was last read
    listed: tuple[str, list[Tree]] = field(default_factory=lambda: ("", []))  # words, and names

    def take(self, passage: Passage) -> None:
        """Each stretch of equalities ties its first side to its second, and to its last."""
        first, last = 0, dict[int, int]()
        self.previous = None
        for k, relation in enumerate(passage.chain.relations):
            found, left, right = passage.outcomes.get(k), passage.side(k), passage.side(k + 1)
            is_rounding = found and found.verdict in _APPROXIMATE and k > first
            if found and found.verdict != "wrong" and relation.text in _EQUALS and not is_rounding:
                last[first] = k
                is_value = right and not names(right.tree) and left and names(left.tree)
                if k == first or is_value or found.verdict in ("given", "unchecked"):
                    self._tie(passage, k, k)
                continue
            first = k + 1
            if relation.text in _ORDERS and found and found.verdict == "given" and left and right:
                order = Relation(left.tree, relation.text, right.tree)
                self.memory.learn(self._fact(passage, order, k))
        for first, k in last.items():
            if k > first:
                self._tie(passage, first, k)
        if head := passage.side(0):
            self.memory.seen |= {key(head.tree)} if passage.outcomes else set()
            self._take_lone(passage, head.tree)

    def _take_lone(self, passage: Passage, tree: Tree) -> None:
        if passage.in_words and passage.in_words.claim == "derivative":
            self._await_root(passage, tree, passage.in_words.outcome.verdict == "exact")
        elif getattr(tree, "orders", ()) == (1,) and passage.last and len(passage.sides) > 1:
            is_sure = all(x.verdict == "exact" for x in passage.outcomes.values())
            self._await_root(passage, passage.last.tree, is_sure)
        elif not passage.chain.relations and isinstance(tree, Layout) and tree.is_tuple:
            first = tree.rows[0][0]  # "the weights (w_1, 1 - w_1)"
            if isinstance(first, Name) and first.subscript == "1" and "weights" in passage.lead:
                self.memory.learn(self._fact(passage, Relation(Name(first.letter), "=", tree), 0))

    def _await_root(self, passage: Passage, slope: Tree, sure: bool) -> None:
        """In "its derivative is 8w - 7, giving w = 7/8", it goes unsaid that it is set to zero."""
        if len(names(slope)) == 1 and prose.goes_on_to_a_root(passage.after):
            self.previous = self._fact(passage, Relation(slope, "="), 0, sure)
            self.memory.learn(self.previous)

    def _tie(self, passage: Passage, first: int, k: int) -> None:
        left, right = passage.side(first), passage.side(k + 1)
        if not (left and right) or not (names(left.tree) or names(right.tree)):
            return
        head, body = left.tree, right.tree
        if left.vague and has_moments(list(walk(head))):
            return  # it is a conditional mean, and its condition is not kept
        verdicts = [passage.outcomes[j].verdict for j in range(first, k + 1)]
        if isinstance(head, Name) and lists_entries(head, body):
            self.memory.sorts[head] = ("vector",)
            return
        sure = "unchecked" not in verdicts and not (left.vague or right.vague)
        fact = self._fact(passage, Relation(head, "=", body), k, sure)
        used = [x for j in range(first, k + 1) for x in passage.outcomes[j].premises]
        self.previous = fact = replace(
            fact,
            is_result=sure and "given" not in verdicts,
            until=min(x.until for x in (fact, *used)),
            premises=frozenset(x for x in used if not x.is_result).union(
                *(x.premises for x in used)
            ),
        )
        is_new = verdicts[0] == "given" or (verdicts[0] == "unchecked" and fact.is_value)
        is_same = is_head(head) and self.memory.about(head) and prose.decomposes(passage.lead)
        self.memory.learn(fact, replaces=is_new and not is_same)
        if verdicts == ["given"]:
            self.memory.stipulated[fact.relation] = fact

    def _fact(self, passage: Passage, relation: Relation, k: int, sure: bool = True) -> Fact:
        chain, document, memory = passage.chain, self.document, self.memory
        place = document.place(chain.relations[k].start if chain.relations else chain.start)
        return Fact(
            relation,
            place,
            memory.offset,
            memory.section,
            sure,
            until=self.base + self._until(passage, relation),
            firm_until=self._firm_until(passage, relation),
            is_supposed=passage.role == "assumed" and prose.supposes(passage.lead),
        )

    def _until(self, passage: Passage, relation: Relation) -> float:
        document, chain = self.document, passage.chain
        is_a_case = re.match(r"\W*(?:if|when) \$", passage.lead) and not parameters(relation.left)
        is_brief = (
            is_a_case or passage.role == "supposed" or prose.is_qualified(document, chain.end)
        )
        if is_brief or lifetimes.is_only_mentioned(passage):
            return prose.end_of_sentence(document, chain.end)
        is_own = passage.role in ("assumed", "beside")
        return (is_own and lifetimes.end_of_item(document, chain.start)) or inf

    def _firm_until(self, passage: Passage, relation: Relation) -> float:
        """A root of an equation, or a point on a curve, does not fix its letter."""
        if passage.role == "assumed":
            return inf
        is_root = passage.role == "solved" or prose.infers(passage.gap)
        head, is_number = relation.left, Layout not in map(type, walk(relation.right))
        is_bare = isinstance(head, Name) and is_number and len(passage.chain.relations) < 2
        if is_bare and (is_root or spelled(head) in _COORDINATES):
            return 0
        return self.base + prose.end_of_passage(self.document, passage.chain.end)

    def take_problem(self, problem: "Declared | None", offset: int) -> None:
        """Give the example's values to the errors' moments, as to the Cov(e) of C = Cov(e)."""
        if not problem or (bias := problem.moments.bias) is None:
            return
        moments, memory = problem.moments, self.memory
        values = {"Cov": moments.covariance.rows(), "E": [[x] for x in bias.entries()]}
        bodies = [x.body for facts in memory.facts.values() for x in facts if is_head(x.head)]
        for body in dict.fromkeys(bodies):
            match body:
                case Call("Cov" | "E" as kind, (Name() as name,)) if "vector" in memory.sorts.get(
                    name, ()
                ):
                    value = Layout(tuple(tuple(map(literal, row)) for row in values[kind]))
                    place = problem.place or self.document.place(offset)
                    memory.learn(
                        Fact(Relation(body, "=", value), place, self.base + offset, memory.section)
                    )

    def take_declarations(self, passage: Passage) -> None:
        chain, side = passage.chain, passage.side(0)
        source = passage.gap + self.document.visible[chain.start : chain.end]
        self.memory.sorts.update(dict.fromkeys(matrices(source), ("matrix",)))
        if not (side and isinstance(name := side.tree, Name)) or prose.denies(passage.lead):
            return
        after = passage.after
        if prose.introduces(passage.lead, "" if chain.relations else after):
            self.memory.forget(name)
        words, phrase = declared(
            passage.lead, after, not chain.relations or passage.role == "assumed"
        )
        if re.match(r"\$ (?:depends on|is a function of|varies with)", after):
            self.memory.dependent.add(name)
        if sorts := tuple(x for x in words if x in SORTS):
            self.memory.sorts[name] = sorts
        together = self.listed[0] == phrase and len(passage.gap) < 20
        self.listed = phrase, [*self.listed[1] * together, name]
        for word in (x for x in words if x not in SORTS):
            is_joint = word in ("independent", "uncorrelated")
            subject = Layout((tuple(self.listed[1]),), True) if is_joint else name
            if not is_joint or self.listed[1][1:]:
                self.memory.learn(self._fact(passage, Relation(subject, word), 0))


def lists_entries(head: Tree, body: Tree) -> bool:
    """w = (w_1, ..., w_m)^T"""
    run = body.value if isinstance(body, Transpose) else body
    is_list = isinstance(run, Iterated) and run.kind == "row"
    return is_list and getattr(getattr(run, "body", None), "letter", "") == getattr(
        head, "letter", None
    )
