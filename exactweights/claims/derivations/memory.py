"""What a text has said so far, and for how long each thing holds.

A sort, and a definition in letters, hold until they are replaced. Values, equations and properties
hold for their example or section, and what follows "if" only for its sentence.
"""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf

from exactweights.claims.derivations.expressions import bound_names
from exactweights.notation import tolerant
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import CONSTANTS
from exactweights.notation.tree import (
    Apply,
    Call,
    Derivative,
    Iterated,
    Layout,
    Name,
    Negate,
    Number,
    Sum,
    Transpose,
    Tree,
    children,
    literal,
    mapped,
    names,
    substituted,
    walk,
)
from exactweights.reasoning.calculus import differential
from exactweights.reasoning.formal import is_unit, vocabulary
from exactweights.reasoning.naming import is_capital
from exactweights.reasoning.scope import TO_THE_END
from exactweights.reasoning.statement import FAMILY, NONSCALAR, Relation

PER_HEAD, EQUATIONS = 3, 8  # how many of the latest are kept
KEPT = 100  # equations after which a supposition lapses in any case
SENTENCE = 250  # characters
SORTS = (*NONSCALAR, "row vector", "scalar")
_INDICES = tuple("ijkt")


@dataclass(frozen=True, eq=False)
class Fact:
    relation: Relation
    place: str  # such as "line 3"
    offset: int
    section: int
    sure: bool = True  # it is given or confirmed, and not only claimed
    until: float = inf  # the offset after which it is no longer assumed
    is_result: bool = False  # it was confirmed
    firm_until: float = inf  # after which a value may have been given only in passing
    is_supposed: bool = False  # "suppose a = b" defines nothing
    premises: frozenset["Fact"] = frozenset()  # the givens that it rests on, and ends with

    @property
    def head(self) -> Tree:
        return self.relation.left

    @property
    def body(self) -> Tree:
        return self.relation.right

    @cached_property
    def words(self) -> tuple[frozenset[str], frozenset[str]]:
        """The vocabulary of each side, without any parameters."""
        own = frozenset(x for name in parameters(self.head) for x in vocabulary(name))
        return vocabulary(self.head) - own, vocabulary(self.body) - own

    @property
    def is_general(self) -> bool:
        """Whether it defines a name, or a function everywhere. P(A) = 1/2 does not."""
        return is_head(self.head) and names(self.body).issuperset(parameters(self.head))

    @property
    def is_value(self) -> bool:
        return not self.words[1]

    @property
    def is_of_a_small_letter(self) -> bool:
        return isinstance(self.head, Name) and bool(re.fullmatch("[a-z]", str(self.head)))


def _lasts(fact: Fact) -> bool:
    """Past its section. A definition does, and a result for as long as its premises do."""
    is_general = not (fact.is_value or fact.is_supposed) and fact.until == inf
    return is_general and (is_head(fact.head) or fact.is_result or is_head(fact.body))


def _is_of_a_case(fact: Fact) -> bool:
    """Unlike a definition, which holds in every case. But n = 2k is mostly for one."""
    is_plain = not any(isinstance(x, Call | Iterated | Layout | Transpose) for x in walk(fact.body))
    is_definition = (
        fact.relation.sign == "=" and _lasts(fact) and not (fact.is_of_a_small_letter and is_plain)
    )
    is_function = fact.relation.sign == "=" and fact.is_general and bool(parameters(fact.head))
    return not (is_definition or is_function or fact.is_result)


def _is_domain(given: Fact, function: Fact) -> bool:
    """As in "for w with 1'w = 1, let R(w) = ...". What is derived under it lasts with R."""
    about = {x for x in names(given.relation.difference) if not is_unit(x)}
    is_beside = abs(given.offset - function.offset) < SENTENCE
    return is_beside and not is_head(given.head) and about <= {*parameters(function.head)}


def is_head(tree: Tree) -> bool:
    """Whether it is something that an equation could define: w, c_i or R(w)."""
    if isinstance(tree, Apply):
        return bool(parameters(tree)) and not any(tree.orders)
    return isinstance(tree, Name) and not is_unit(tree) and tree.letter[0] not in "?0"


def parameters(head: Tree) -> tuple[Name, ...]:
    """Those of f(x, y). But f(x_0) and f(w^*) are values at one point."""
    if not isinstance(head, Apply):
        return ()
    found = tuple(x for x in head.arguments if isinstance(x, Name))
    plain = all(re.fullmatch(r"\\?[a-zA-Z]+", x.letter) and not x.subscript for x in found)
    return found if plain and len({*found}) == len(head.arguments) else ()


def key(tree: Tree) -> Tree:
    """Under which the facts about it are kept."""
    if isinstance(tree, Name) and tree.subscript in _INDICES:
        return replace(tree, subscript=FAMILY)
    if isinstance(tree, Apply):
        return tree.function
    return _without_ends(tree) if isinstance(tree, Sum | Iterated) else tree


def _without_ends(tree: Tree) -> Tree:
    """A sum over all j may be written with its upper limit, or without."""
    if isinstance(tree, Iterated) and tree.kind == "sum" and isinstance(tree.high, Name):
        return replace(tree, high=TO_THE_END)
    return mapped(tree, _without_ends) if isinstance(tree, Sum | Negate) else tree


@dataclass
class Memory:
    section: int = 0
    offset: int = 0  # of the chain that is being read, counted over the cells of a notebook
    facts: dict[Tree, list[Fact]] = field(default_factory=dict)
    equations: list[Fact] = field(default_factory=list)  # of this section
    conditions: list[Fact] = field(default_factory=list)  # inequalities and properties
    sorts: dict[Name, tuple[str, ...]] = field(default_factory=dict)
    functions_by_letter: dict[Tree, Fact] = field(default_factory=dict)  # for the L of dL/dw
    stipulated: dict[Relation, Fact] = field(default_factory=dict)  # in any section
    dependent: set[Name] = field(default_factory=set)  # said to depend on something
    varying: set[Tree] = field(default_factory=set)  # given two meanings in this section
    described: set[Name] = field(default_factory=set)  # supposed in words to be something
    seen: set[Tree] = field(default_factory=set)
    _touched: set[Tree] = field(default_factory=set)  # in this section
    _ended: set[Fact] = field(default_factory=set)
    _lapsed: set[Fact] = field(default_factory=set)  # they may still explain a step, but prove none

    def begin_section(self) -> None:
        self.section += 1
        self._ended.update(self.conditions)
        self._lapsed.update(x for x in self.equations if _lasts(x) and _is_of_a_case(x))
        functions = [x for x in self.equations if _lasts(x) and parameters(x.head)][-EQUATIONS:]
        local = (x for x in self.equations if not _lasts(x))
        self._ended.update(x for x in local if not any(_is_domain(x, f) for f in functions))
        for head in self._touched:
            self.facts[head] = [x for x in self.facts[head] if _lasts(x) and self.stands(x)]
        self._touched = set()
        self.equations, self.conditions, self.varying, self.described = [], [], set(), set()

    def forget(self, name: Name) -> None:
        """The text introduces it afresh."""
        own = [x for x in self.conditions if x.head == name]
        function = self.functions_by_letter.get(name)
        self._replace([*own, *self.facts.get(key(name), ()), *([function] if function else [])])
        self.lapse({name})

    def lapse(self, about: Set[Name] | None = None, equations_only: bool = False) -> None:
        """The text may have left the case in which it said something, of these names or of any."""
        recent = self.equations[-KEPT:] + ([] if equations_only else self.conditions)
        for fact in filter(_is_of_a_case, recent):
            subject = fact.head if is_head(fact.head) else fact.relation.difference
            if about is None or about & names(subject):
                self._lapsed.add(fact)

    def is_current(self, fact: Fact) -> bool:
        has_lapsed = fact in self._lapsed or not self._lapsed.isdisjoint(fact.premises)
        return self.offset <= fact.until and not has_lapsed

    def _replace(self, facts: Sequence[Fact]) -> None:
        self._ended.update(facts)
        for fact in facts:
            self.stipulated.pop(fact.relation, None)

    def stands(self, fact: Fact) -> bool:
        return fact not in self._ended and self._ended.isdisjoint(fact.premises)

    def is_assumed(self, fact: Fact) -> bool:
        return fact.sure and self.is_current(fact) and self.stands(fact)

    def learn(self, fact: Fact, replaces: bool = False) -> None:
        """A value always replaces a value. A definition `replaces` others, where a result adds."""
        if fact.relation.sign != "=":
            self._lapsed.update(self.conditions[: -4 * EQUATIONS])
            self.conditions = [*self.conditions[-4 * EQUATIONS :], fact]
            return
        self._file(fact, replaces)
        self.equations.append(fact)
        self._lapsed.update(filter(_is_of_a_case, self.equations[-KEPT - 1 : -KEPT]))
        # Such as e_j = f_j - y, or E[x] = m, which is also used from right to left.
        is_family = key(fact.head) != fact.head and isinstance(fact.head, Name)
        is_reversed = not is_head(fact.head) and isinstance(fact.body, Name) and names(fact.head)
        if replaces and not fact.is_value and (is_reversed or (is_family and children(fact.body))):
            turned = Relation(fact.body, "=", fact.head)
            self._file(replace(fact, relation=turned, premises=fact.premises | {fact}), False)

    def _file(self, fact: Fact, replaces: bool) -> None:
        if isinstance(fact.head, Number) or fact.head in walk(fact.body):
            return
        old = self.facts.get(head := key(fact.head), [])
        self._touched.add(head)
        rivals = [
            x
            for x in old
            if x.is_value == fact.is_value
            and x.offset < fact.offset
            and (replaces or fact.is_value)
            and (x.head == fact.head or (x.is_general and fact.is_general))
        ]
        if replaces and any(x.section == self.section and x.body != fact.body for x in rivals):
            self.varying.add(head)
        self._replace([x for x in rivals if x.body != fact.body and x not in fact.premises])
        kept = [x for x in old if x not in rivals and x.relation != fact.relation]
        self.facts[head] = [*kept[-2 * PER_HEAD :], fact]
        if isinstance(head, Name) and parameters(fact.head) and is_head(fact.head):
            self.functions_by_letter[Name(tolerant.plain(head), head.subscript)] = fact

    def about(self, part: Tree) -> list[Fact]:
        """The facts that rewrite it, the latest first."""
        found = self.facts.get(key(part), ())
        function = isinstance(part, Derivative) and self.functions_by_letter.get(part.body)
        if function and function.section == self.section and self.stands(function):
            assert isinstance(part, Derivative)
            meaning = Relation(part, "=", replace(part, body=function.body))
            derived = replace(function, relation=meaning, premises=function.premises | {function})
            return [derived] if part.variable in parameters(function.head) else []
        return [x for x in reversed(found) if self.stands(x) and instance(x, part)]

    @property
    def functions(self) -> "_Letters":
        return _Letters(self, "()")

    @property
    def values(self) -> "_Letters":
        return _Letters(self, "")

    def related(self, words: frozenset[str]) -> list[Fact]:
        """The latest equations of the section that share a name with these."""
        recent = filter(self.stands, self.equations[: -3 * EQUATIONS : -1])
        return [x for x in recent if vocabulary(x.relation.difference) & words][:EQUATIONS]


@dataclass(frozen=True)
class _Letters:
    """The letters that the text has defined as functions, or has given values."""

    memory: Memory
    mark: str

    def __contains__(self, text: object) -> bool:
        letter, _, subscript = str(text).partition("_")
        facts = self.memory.facts.get(Name(letter + self.mark, subscript), ())
        # After y = x^2 + 1, y(0) is a value of that formula, and no product.
        return bool(facts) and (bool(self.mark) or all(x.is_value for x in facts))


def instance(fact: Fact, part: Tree) -> Tree | None:
    """What the fact says that this part is, if it says."""
    head, body = fact.head, fact.body
    if head in (part, _without_ends(part)):
        return body
    if isinstance(part, Name) and isinstance(head, Name) and key(part) == key(head):
        free = Name(part.subscript) not in bound_names(body)
        return _reindexed(body, head.subscript, part.subscript) if free else None
    if not (isinstance(part, Apply) and is_head(head) and key(part) == key(head)):
        return None
    own = parameters(head)
    if len(own) != len(part.arguments) or not all(x in names(body) for x in own):
        return None
    # The x of SD(X) is a value of X, and not one of another argument.
    values = {x.letter.lower() for x in own if is_capital(x)}
    is_tied = any(
        isinstance(x, Derivative) or getattr(x, "letter", "") in values for x in walk(body)
    )
    if is_tied and own != part.arguments:
        return None
    for _ in range(part.orders[0]):
        if own == part.arguments:
            body = Derivative(own[0], body)
        elif not (body := _slope(body, own[0])):  # type: ignore[assignment]
            return None
    return substituted(body, dict(zip(own, part.arguments, strict=True)))


def _slope(body: Tree, variable: Name) -> Tree | None:
    """Of a formula in one letter, which is sure to be a number."""
    with suppress(UnreadableError):
        if names(body) - {*CONSTANTS} == {variable}:
            return differential(body, variable, literal(1))
    return None


def _reindexed(tree: Tree, old: str, new: str) -> Tree:
    if isinstance(tree, Iterated) and tree.index == Name(old):
        return tree
    if not isinstance(tree, Name):
        return mapped(tree, lambda x: _reindexed(x, old, new))
    if tree == Name(old):
        return Name(new)
    is_word = re.search(r"\\|[a-zA-Z]{4}", tree.subscript)
    return tree if is_word else replace(tree, subscript=tree.subscript.replace(old, new))


def rewritten(tree: Tree, fact: Fact) -> Tree:
    """With the fact applied wherever it fits. Its letters mean what they do at that place."""
    wanted = key(fact.head)

    def of(part: Tree) -> Tree:
        if isinstance(part, Iterated) and part.index == fact.head:
            return part
        if isinstance(part, Apply):
            part = replace(part, arguments=tuple(map(of, part.arguments)))
        fits = type(part) is type(fact.head) and key(part) == wanted
        if found := fits and instance(fact, part):
            return found
        return part if isinstance(part, Apply) else mapped(part, of)

    return of(tree)


def rewritable(trees: Iterable[Tree]) -> Iterator[Tree]:
    """The parts that a fact could stand for, each once: not a variable of differentiation."""
    trees = list(trees)
    bound = {x for tree in trees for x in bound_names(tree)}
    parts = (x for tree in trees for x in walk(tree) if not isinstance(x, Number))
    for part in dict.fromkeys(parts):
        is_callee = isinstance(part, Name) and tolerant.is_function(part)
        if part not in bound and not is_callee and len(children(part)) < 9:
            yield part
