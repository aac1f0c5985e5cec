"""Follow a document chain by chain: judge each link, and remember what it says."""

from collections.abc import Collection
from dataclasses import dataclass, field
from math import inf

from flint import fmpq

from exactweights.claims import context, links, prose
from exactweights.claims.chains import Chain
from exactweights.claims.expressions import Expression, expressions
from exactweights.claims.finding import Outcome
from exactweights.claims.link import Link
from exactweights.claims.markup import Manuscript
from exactweights.claims.memory import SORTS, Fact, Memory, is_head, key
from exactweights.claims.prose import Role
from exactweights.claims.steps import Step
from exactweights.notation.spelling import spelled
from exactweights.notation.tree import Iterated, Layout, Name, Transpose, Tree, is_number, names, walk
from exactweights.reasoning.formal import vocabulary
from exactweights.reasoning.statement import Relation

COORDINATES = (*"rstuvxyzC", r"\theta")
CONFIRMED = ("exact", "tested", "rounded", "drift", "given")


@dataclass
class Passage:
    """A chain, as it was read."""

    chain: Chain
    sides: list[Expression | str]
    lead: str  # its sentence, up to it
    role: Role
    gap: str  # the source since the chain before
    outcomes: dict[int, Outcome] = field(default_factory=dict)

    def side(self, k: int) -> Expression | None:
        found = self.sides[k] if 0 <= k < len(self.sides) else None
        return found if isinstance(found, Expression) and not self.chain.sides[k].doubt else None


class Follower:
    def __init__(self, document: Manuscript, memory: Memory) -> None:
        self.document, self.memory = document, memory
        self.base, self.end = memory.offset, 0
        self.sections = prose.sections(document)[::-1]
        self.previous: Fact | None = None
        self.listed: tuple[str, list[Tree]] = "", []  # the names that the same words describe

    def follow(self, chain: Chain, exact: Collection[fmpq]) -> Passage:
        while self.sections and self.sections[-1] <= chain.start:
            self.sections.pop()
            self.memory.begin_section()
        self.memory.offset = self.base + chain.start
        lead = prose.lead(self.document, chain.start)
        gap = self.document.visible[self.end : chain.start]
        sides = expressions(chain, self.memory.functions, self.memory.values)
        passage = Passage(chain, sides, lead, prose.role(lead, gap), gap)
        self._take_declarations(passage)
        for k in chain.links():
            passage.outcomes[k] = self._judged(passage, k, exact)
        self._remember(passage)
        self.end = max(self.end, chain.end)
        return passage

    def _judged(self, passage: Passage, k: int, exact: Collection[fmpq]) -> Outcome:
        chain, text = passage.chain, self.document.visible
        left, right = passage.side(k), passage.side(k + 1)
        if found := links.verdict(chain, k, text, exact, self.memory.values):
            return found
        if not (left and right):
            reasons = [*passage.sides[k : k + 2], *(x.doubt for x in chain.sides[k : k + 2])]
            return Outcome("unchecked", next(x for x in reasons if x and isinstance(x, str)))
        sign = chain.relations[k].text
        if sign == ":=":
            return Outcome("given", "it is a definition")
        link = Link(
            left,
            "=" if sign == "==" else sign,
            right,
            passage.role,
            "identity" if sign == "==" else context.stance(text, chain.start),
            passage.side(k - 1),
            passage.side(k + 2),
            k > 0,
            self.previous if not k and len(passage.gap) < 200 else None,
            prose.infers(passage.gap),
            any(isinstance(x, Expression) and is_number(x.tree, 0) for x in passage.sides),
            exact,
        )
        found = Step(link, self.memory).outcome()
        if found.verdict in ("wrong", "drift"):
            reason = context.objection(text, chain.start, chain.end, sign == "~")
            return Outcome("unchecked", reason) if reason else found
        return (found.verdict == "unchecked" and self._as_given(link)) or found

    def _as_given(self, link: Link) -> Outcome | None:
        head = link.left.tree
        if link.is_vague:
            return None
        if link.role == "solved" and not link.is_continued:
            return Outcome("given", "it is an equation to solve")
        if link.role in ("assumed", "supposed", "beside") and not (link.is_continued and link.sign == "="):
            return Outcome("given", "it is assumed")
        is_new = key(head) not in self.memory.seen or not vocabulary(link.right.tree)
        defines = is_head(head) and link.sign == "=" and head not in walk(link.right.tree)
        if defines and is_new and link.role != "concluded" and not link.is_continued:
            return Outcome("given", f"it defines {spelled(head)}")
        return None

    def _fact(self, passage: Passage, relation: Relation, k: int, sure: bool) -> Fact:
        chain, document = passage.chain, self.document
        at = chain.relations[k].start if chain.relations else chain.start
        cell = "" if document.cell is None else f"cell {document.cell} "
        place = f"{cell}line {document.position(at)[0]}"
        end = prose.SENTENCE_END.search(document.prose, chain.end, chain.end + 3 * prose.REACH)
        sentence = self.base + (end.start() if end else chain.end + 3 * prose.REACH)
        is_supposed = passage.role == "supposed" or prose.is_qualified(document, chain.end)
        until = sentence if is_supposed else inf
        # A root of an equation, or a point on a curve, does not fix its letter.
        is_variable = spelled(relation.left) in COORDINATES and len(chain.relations) < 2
        is_root = passage.role == "solved" or (prose.infers(passage.gap) and len(chain.relations) < 2)
        if passage.role == "assumed":
            firm_until = inf
        elif isinstance(relation.left, Name) and (is_variable or is_root):
            firm_until = 0
        else:
            firm_until = self.base + prose.end_of_passage(document, chain.end)
        memory = self.memory
        return Fact(relation, place, memory.offset, memory.section, sure, until, firm_until)

    def _remember(self, passage: Passage) -> None:
        """Each stretch of equalities ties its first side to its second, and to its last."""
        memory, first, stretches = self.memory, 0, []
        self.previous = None if passage.outcomes else self.previous
        for k, relation in enumerate(passage.chain.relations):
            found, left, right = passage.outcomes.get(k), passage.side(k), passage.side(k + 1)
            if found and found.verdict != "wrong" and relation.text in ("=", ":=", "=="):
                stretches += [(first, k)]
                continue
            first = k + 1
            is_order = relation.text in ("<", "<=", ">", ">=", "!=")
            if is_order and found and found.verdict == "given" and left and right:
                fact = self._fact(passage, Relation(left.tree, relation.text, right.tree), k, True)
                memory.learn(fact)
        for first, k in stretches:
            if k == first or (first, k + 1) not in stretches or self._is_last_exact(passage, k):
                self._tie(passage, first, k)
        sides = filter(None, map(passage.side, range(len(passage.sides))))
        memory.seen |= {key(x.tree) for x in islice_first(sides)} if passage.outcomes else set()

    @staticmethod
    def _is_last_exact(passage: Passage, k: int) -> bool:
        return passage.outcomes[k + 1].verdict in ("rounded", "drift")

    def _tie(self, passage: Passage, first: int, k: int) -> None:
        head, body = passage.side(first), passage.side(k + 1)
        verdicts = [passage.outcomes[j].verdict for j in range(first, k + 1)]
        if not (head and body) or not (names(head.tree) or names(body.tree)):
            return
        if "rounded" in verdicts[1:] or "drift" in verdicts[1:]:
            return
        if not is_head(head.tree) and is_head(body.tree) and k == first and names(head.tree):
            head, body = (body, head) if verdicts == ["given"] else (head, body)
        if _is_list_of_entries(head.tree, body.tree):
            self.memory.sorts[head.tree] = ("vector",)  # type: ignore[index]
            return
        sure = all(x in CONFIRMED for x in verdicts) and not (head.vague or body.vague)
        fact = self._fact(passage, Relation(head.tree, "=", body.tree), k, sure)
        self.memory.learn(
            fact,
            replaces=verdicts[0] in ("given", "unchecked")
            and (verdicts[0] == "given" or fact.is_value),
        )
        self.previous = fact

    def _take_declarations(self, passage: Passage) -> None:
        chain, side = passage.chain, passage.side(0)
        if not (side and isinstance(name := side.tree, Name)):
            return
        after = prose.rest(self.document, chain.end - 1)
        words, phrase = prose.declared(passage.lead, after, not chain.relations)
        if sorts := tuple(x for x in words if x in SORTS):
            self.memory.sorts[name] = sorts
        together = self.listed[0] == phrase and len(passage.gap) < 20
        self.listed = phrase, [*self.listed[1] * together, name]
        for word in (x for x in words if x not in SORTS):
            is_joint = word in ("independent", "uncorrelated")
            subject = Layout((tuple(self.listed[1]),), True) if is_joint else name
            if not is_joint or self.listed[1][1:]:
                self.memory.learn(self._fact(passage, Relation(subject, word), 0, True))


def islice_first(sides):
    return list(sides)[:1]


def _is_list_of_entries(head: Tree, body: Tree) -> bool:
    """w = (w_1, ..., w_m)^T"""
    run = body.value if isinstance(body, Transpose) else body
    return (
        isinstance(head, Name)
        and isinstance(run, Iterated)
        and run.kind == "row"
        and getattr(run.body, "letter", "") == head.letter
    )
