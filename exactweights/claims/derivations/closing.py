"""Put in the values that a text has fixed, to leave an expression in numbers."""

from dataclasses import dataclass, field

from exactweights.claims.derivations.link import Link
from exactweights.claims.derivations.memory import Fact, Memory, instance, is_head
from exactweights.notation.limits import degree
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import CONSTANTS
from exactweights.notation.scalars import require
from exactweights.notation.tree import (
    Apply,
    Derivative,
    Fraction,
    Iterated,
    Layout,
    Name,
    Negate,
    Sum,
    Transpose,
    Tree,
    is_numeric,
    literal,
    mapped,
    names,
    substituted,
    walk,
)
from exactweights.reasoning.calculus import differential, with_differences
from exactweights.reasoning.formal import has_matrices, is_unit
from exactweights.reasoning.statement import MOMENTS

MAX_STEPS = 400  # look-ups, for one link
_MARKED = ("#", "#^*", r"\hat{#}")


def closed(link: Link, memory: Memory) -> tuple[Tree, Tree, list[Fact]]:
    """The sides, and the facts that were used. Raises `UnreadableError` if a name has no value."""
    require(not link.is_vague, "some of its notation is not understood")
    sides = link.left, link.right
    transposed = {x.value for side in sides for x in walk(side.tree) if isinstance(x, Transpose)}
    closing = _Closing(memory, transposed)
    left, right = with_units(
        *(x.written if is_numeric(x.written) else closing.of(x.tree) for x in sides)
    )
    return left, right, closing.used


def with_units(*trees: Tree) -> tuple[Tree, ...]:
    """With each identity and each column of ones written out, beside matrices of one size."""
    parts = [part for tree in trees for part in walk(tree)]
    units = {x for x in parts if isinstance(x, Name) and is_unit(x)}
    layouts = (x for x in parts if isinstance(x, Layout) and not has_matrices(list(walk(x))))
    sizes = {len(line) for x in layouts for line in (x.rows, x.rows[0])} - {1}
    if not units or len(sizes) != 1:
        return trees
    places = range(sizes.pop())
    ones = Layout(tuple((literal(1),) for _ in places))
    identity = Layout(tuple(tuple(literal(int(i == j)) for j in places) for i in places))
    values: dict[Name, Tree] = {x: ones if x.letter == "1" else identity for x in units}
    return tuple(substituted(tree, values) for tree in trees)


def root(equation: Fact, unknown: Tree) -> Tree | None:
    """Of an equation that is linear in one letter. The unknown may be that letter with a mark."""
    difference = equation.relation.difference
    letters = [*names(difference) - {*CONSTANTS}]
    if isinstance(equation.head, Name):
        return None  # that was a value, and this is another
    if (
        len(letters) != 1
        or not isinstance(unknown, Name)
        or degree(difference, x := letters[0]) != 1
    ):
        return None
    if (unknown.letter, unknown.subscript) not in (
        (m.replace("#", x.letter), x.subscript) for m in _MARKED
    ):
        return None
    at_zero, at_one = (substituted(difference, {x: literal(k)}) for k in (0, 1))
    return Fraction(at_zero, Sum((at_zero, Negate(at_one))))


@dataclass
class _Closing:
    memory: Memory
    transposed: set[Tree]
    used: list[Fact] = field(default_factory=list)
    steps: int = MAX_STEPS

    def of(self, tree: Tree) -> Tree:
        return self._of(with_differences(tree), frozenset(), frozenset())

    def _of(self, tree: Tree, bound: frozenset[Name], open_: frozenset[Fact]) -> Tree:
        self.steps -= isinstance(tree, Name | Apply)
        require(self.steps > 0, "it takes too long to work out")
        if isinstance(tree, Name) and (tree in bound or is_unit(tree)):
            return tree
        if isinstance(tree, Name | Apply) or getattr(tree, "function", "") in MOMENTS:
            return self._value(tree, bound, open_)
        require(not isinstance(tree, Derivative), "it holds a derivative")
        if isinstance(tree, Iterated):
            is_exact = tree.kind == "integral" and degree(tree.body, tree.index) is not None
            require(is_exact or tree.kind in ("sum", "product"), "it holds a limit")
            bound |= {tree.index}
        return mapped(tree, lambda x: self._of(x, bound, open_))

    def _value(self, part: Tree, bound: frozenset[Name], open_: frozenset[Fact]) -> Tree:
        facts = [x for x in self.memory.about(part) if x not in open_]
        values = [x for x in facts if x.is_value]
        if isinstance(part, Name) and not values and (found := self._by_entries(part, open_)):
            return found
        for fact in values + [x for x in facts if not x.is_value]:
            before = len(self.used)
            try:
                body = instance(fact, part)
                assert body
                if isinstance(body, Derivative) and isinstance(body.variable, Name):
                    # Another letter may vary with it, even if the text gives it a value.
                    others = names(body.body) - {body.variable, *CONSTANTS}
                    require(not others, "it holds a derivative")
                    body = differential(body.body, body.variable, literal(1)) or literal(0)
                found = self._of(body, bound, open_ | {fact})
            except UnreadableError:
                del self.used[before:]
            else:
                self.used.append(fact)
                return _upright(found) if is_head(part) else found
        if isinstance(part, Name) and part in CONSTANTS:
            return part
        raise UnreadableError("a name has no value")

    def _by_entries(self, name: Name, open_: frozenset[Fact]) -> Tree | None:
        """M_{12} from the value of M, or w from the values of w_1, w_2, ..."""

        def value(other: Name) -> Tree | None:
            known = any(x.is_value for x in self.memory.about(other))
            return self._value(other, frozenset(), open_) if known else None

        digits = name.subscript.replace(",", "")
        if digits.isdigit() and (whole := value(Name(name.letter, "", name.bold))):
            rows = whole.rows if isinstance(whole, Layout) else ()
            i, j = (int(x) - 1 for x in (digits + "1")[:2])
            fits = rows and len(digits) == 1 + (len(rows[0]) > 1) and min(i, j) >= 0
            return rows[i][j] if fits and i < len(rows) and j < len(rows[0]) else None
        is_vector = (
            name.bold or name in self.transposed or "vector" in self.memory.sorts.get(name, ())
        )
        if name.subscript or not is_vector:
            return None
        entries: list[Tree] = []
        while entry := value(Name(name.letter, str(len(entries) + 1))):
            entries.append(entry)
        return Layout(tuple((x,) for x in entries)) if entries[1:] else None


def _upright(tree: Tree) -> Tree:
    """A name for a tuple stands for a column."""
    match tree:
        case Layout((entries,), True) | Transpose(Layout((entries,), True)):
            return Layout(tuple((x,) for x in entries))
    return tree
