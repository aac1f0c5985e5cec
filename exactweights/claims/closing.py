"""Put in the values that a text has fixed, to leave an expression in numbers."""

from dataclasses import dataclass, field

from exactweights.claims.memory import Fact, Memory, instance, is_head
from exactweights.notation.limits import degree
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import CONSTANTS
from exactweights.notation.scalars import require
from exactweights.notation.tree import (
    Apply,
    Derivative,
    Iterated,
    Layout,
    Name,
    Transpose,
    Tree,
    literal,
    mapped,
    walk,
)
from exactweights.reasoning.calculus import differential, with_differences
from exactweights.reasoning.formal import is_unit
from exactweights.reasoning.statement import MOMENTS

MAX_STEPS = 400  # look-ups, for one expression


@dataclass
class Closing:
    memory: Memory
    used: list[Fact] = field(default_factory=list)
    steps: int = MAX_STEPS
    sizes: set[int] = field(default_factory=set)  # of the vectors and matrices that were met
    transposed: set[Tree] = field(default_factory=set)

    def sides(self, *trees: Tree) -> list[Tree]:
        """Raises `UnreadableError` if a name has no value."""
        self.transposed = {
            x.value for tree in trees for x in walk(tree) if isinstance(x, Transpose)
        }
        closed = [self._of(with_differences(tree), frozenset(), frozenset()) for tree in trees]
        return [self._with_units(tree) for tree in closed]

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
        if isinstance(tree, Layout):
            self.sizes |= {len(tree.rows), len(tree.rows[0])} - {1}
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
        self.sizes |= {len(entries)} - {0, 1}
        return Layout(tuple((x,) for x in entries)) if entries[1:] else None

    def _with_units(self, tree: Tree) -> Tree:
        if not (isinstance(tree, Name) and is_unit(tree)):
            return mapped(tree, self._with_units)
        stated = {int(tree.subscript)} if tree.subscript.isdigit() else self.sizes
        require(len(stated) == 1 and 0 < max(stated) <= 12, f"the size of {tree} is unclear")
        places = range(max(stated))
        if tree.letter == "1":
            return Layout(tuple((literal(1),) for _ in places))
        return Layout(tuple(tuple(literal(int(i == j)) for j in places) for i in places))


def _upright(tree: Tree) -> Tree:
    """A name for a tuple stands for a column."""
    match tree:
        case Layout((entries,), True) | Transpose(Layout((entries,), True)):
            return Layout(tuple((x,) for x in entries))
    return tree
