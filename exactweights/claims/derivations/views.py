"""Ways to look at a link: as it stands, and with what the text has said put to use."""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice

from exactweights.claims.derivations.closing import with_units
from exactweights.claims.derivations.memory import (
    PER_HEAD,
    Fact,
    Memory,
    is_head,
    key,
    rewritable,
    rewritten,
)
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import (
    Call,
    Derivative,
    Iterated,
    Name,
    Sum,
    Tree,
    children,
    mapped,
    names,
    walk,
)
from exactweights.reasoning.formal import is_indefinite, vocabulary
from exactweights.reasoning.statement import Relation

MAX_VIEWS, MAX_FACTS, MAX_NODES = 6, 6, 400
MAX_ASSUMED = 80  # nodes
Words = frozenset[str]


@dataclass(frozen=True)
class View:
    left: Tree
    right: Tree
    rewrites: tuple[Fact, ...] = ()
    assumptions: tuple[Fact, ...] = ()  # equations that the models have to meet

    @cached_property
    def words(self) -> tuple[Words, Words]:
        return vocabulary(self.left), vocabulary(self.right)

    @cached_property
    def parts(self) -> list[Tree]:
        return [*walk(self.left), *walk(self.right)]

    def differentiated(self) -> "View":
        """An integral without limits is checked by differentiating the other side."""
        match self.left:
            case Call("antiderivative", (body, x)) if not any(map(_is_integral, walk(self.right))):
                return View(body, Derivative(x, _without_constant(self.right, body)))
        return self

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.rewrites + self.assumptions

    @property
    def distance(self) -> int:
        """How many names only one side has."""
        return len(self.words[0] ^ self.words[1])

    @property
    def is_comparable(self) -> bool:
        """Names may cancel on one side. If each has names of its own, it is no identity."""
        a, b = self.words
        return bool(self.assumptions) or a <= b or b <= a

    def restored(self, tree: Tree) -> Tree:
        """With the names again, in place of what they stand for."""
        heads = {x.body: x.head for x in self.rewrites if children(x.body)}
        return heads.get(tree := mapped(tree, self.restored), tree)

    def applied(self, relation: Relation) -> Relation:
        for fact in self.rewrites:
            relation = relation.mapped(lambda x: rewritten(x, fact))  # noqa: B023
        return relation


def _is_integral(part: Tree) -> bool:
    return isinstance(part, Iterated) or is_indefinite(part)


def _without_constant(result: Tree, integrand: Tree) -> Tree:
    terms = result.terms if isinstance(result, Sum) else (result,)
    kept = tuple(x for x in terms if x not in (Name("C"), Name("c")) or x in names(integrand))
    return Sum(kept) if kept[1:] else (kept or terms)[0]


def rewritings(plain: View, memory: Memory) -> Iterator[View]:
    """First those that bring the two sides nearest to the same names."""
    yield plain
    waiting: list[tuple[float, int, int, View, Fact]] = []
    seen, ticket = set[frozenset[Fact]](), count()

    def offer(view: View) -> None:
        spent = {key(x.head) for x in view.rewrites}
        for part in rewritable([view.left, view.right]):
            for fact in () if key(part) in spent else memory.about(part)[: 2 * PER_HEAD]:
                if (used := frozenset([*view.rewrites, fact])) not in seen:
                    seen.add(used)
                    if (distance := _distance(view, fact, part)) is not None:
                        cost = distance + (not fact.sure) + (not is_head(fact.head)) / 2
                        heapq.heappush(waiting, (cost, -len(used), next(ticket), view, fact))

    offer(plain)
    for _ in range(MAX_VIEWS):
        if not waiting:
            return
        *_, view, fact = heapq.heappop(waiting)
        with suppress(UnreadableError):
            left, right = (rewritten(x, fact) for x in (view.left, view.right))
            if not any(any(islice(walk(x), MAX_NODES, None)) for x in (left, right)):
                left, right = with_units(left, right)
                yield (view := View(left, right, (*view.rewrites, fact)))
                if len(view.rewrites) < MAX_FACTS:
                    offer(view)


def _distance(view: View, fact: Fact, part: Tree) -> int | None:
    """About how many names only one side would have. None if the fact can make no difference."""
    gone, new = fact.words
    if is_head(fact.head):
        gone = gone or vocabulary(part)
    on = [
        part in (names(x) if isinstance(part, Name) else walk(x)) for x in (view.left, view.right)
    ]
    if is_head(fact.head) and all(on) and not new & (view.words[0] | view.words[1]):
        return None
    lost = gone if is_head(fact.head) else gone - view.words[on[0]]
    a, b = (x - lost | new if hit else x for x, hit in zip(view.words, on, strict=True))
    return len(a ^ b) + all(on)


def assuming(view: View, memory: Memory) -> Iterator[View]:
    """With one or two of the latest equations, if they speak of just these names."""
    a, b = view.words
    # Two equations for one thing may belong to two cases, and together they would prove anything.
    spent = {key(x.head) for x in view.rewrites}
    related = memory.related(a | b)
    related = memory.related(a | b | vocabulary(related[0].relation.difference)) if related else []
    latest = {key(x.head): x for x in related[::-1] if key(x.head) not in spent}
    facts = sorted(latest.values(), key=lambda x: -x.offset)
    facts = [x for x in facts if sum(1 for _ in walk(x.relation.difference)) < MAX_ASSUMED]
    about = {x: vocabulary(x.relation.difference) for x in facts}
    pairs = [(x, y) for k, x in enumerate(facts[:4]) for y in facts[k + 1 :]]
    for chosen in [*((x,) for x in facts), *pairs]:
        first, last = about[chosen[0]], about[chosen[-1]]
        # A name that only one equation has would just be solved for.
        strangers = (first ^ last if chosen[1:] else first) - a - b
        needed = not chosen[1:] or (first | last) - a - b or not (a ^ b <= first or a ^ b <= last)
        if not strangers and needed and (a - b <= first | last or b - a <= first | last):
            yield replace(view, assumptions=chosen)
