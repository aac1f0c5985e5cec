"""The typed tree of a formula.

The grammar builds the nodes under "As written". `readings` and the `reasoning` package settle what
is ambiguous in them, and leave only the nodes under "As meant", which can be evaluated.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from operator import is_
from typing import Any, Literal, TypeVar, dataclass_transform

from flint import fmpq

T = TypeVar("T")

# A dimension: 1, a name that stands for any size, or several dimensions end to end.
Size = Literal[1] | str | tuple["Size", ...]


@dataclass_transform(frozen_default=True)
def _node(cls: type[T]) -> type[T]:
    made = dataclass(frozen=True)(cls)
    fresh = made.__hash__

    def remembered(self: Any) -> int:
        known = self.__dict__
        found: int = known.get("_hash") or known.setdefault("_hash", fresh(self))
        return found

    made.__hash__ = remembered  # type: ignore[method-assign]
    return made


class Tree:
    """Immutable. So a node keeps its hash, its children and its names once they are asked for."""

    __match_args__: tuple[str, ...] = ()


# Both as written and as meant


@_node
class Number(Tree):
    value: fmpq
    unit: fmpq  # of its last printed digit; 0 if it is known exactly
    text: str

    def __hash__(self) -> int:
        return hash(self.text)  # that of an fmpq is slow

    @property
    def is_decimal(self) -> bool:
        return bool(self.unit) and ("." in self.text or self.unit != 1)


@_node
class Name(Tree):
    letter: str  # with any accent or star, as LaTeX: \hat{\beta}, w^*
    subscript: str = ""
    bold: bool = False

    def __str__(self) -> str:
        text = rf"\mathbf{{{self.letter}}}" if self.bold else self.letter
        below = self.subscript if len(self.subscript) < 2 else f"{{{self.subscript}}}"
        return f"{text}_{below}" if below else text


@_node
class Sum(Tree):
    terms: tuple[Tree, ...]


@_node
class Negate(Tree):
    value: Tree


@_node
class Product(Tree):
    """Factors side by side."""

    factors: tuple[Tree, ...]


@_node
class Times(Tree):
    """Between two vectors, a dot or a cross is no matrix product. A slash is only as written."""

    left: Tree
    sign: str  # one of . x * /
    right: Tree


@_node
class Fraction(Tree):
    top: Tree
    bottom: Tree


@_node
class Power(Tree):
    base: Tree
    exponent: Tree


@_node
class Transpose(Tree):
    value: Tree
    prime: bool = False  # written ', which may also mean a derivative


@_node
class Call(Tree):
    """A known function, such as sin, det, binomial, abs or norm."""

    function: str
    arguments: tuple[Tree, ...]


@_node
class Layout(Tree):
    """A matrix or tuple that is written out. Its entries may be blocks."""

    rows: tuple[tuple[Tree, ...], ...]
    is_tuple: bool = False


# As written


@_node
class Brackets(Tree):
    kind: str  # one of ( [ < set
    inner: Tree


@_node
class Mixed(Tree):
    whole: Tree
    part: Tree


@_node
class Marked(Tree):
    value: Tree
    mark: str  # percent or degree


@_node
class Subscripted(Tree):
    value: Tree
    subscript: str


@_node
class Operator(Tree):
    """The sign of a sum, product or integral. How far it reaches is not yet settled."""

    kind: str
    below: str
    above: str


@_node
class Dots(Tree):
    pass


# As meant


@_node
class Constant(Tree):
    name: Literal["pi", "e", "infinity"]


@_node
class Filled(Tree):
    kind: Literal["identity", "ones", "zero"]
    rows: Any  # a `Size`, once the sorts are known
    columns: Any


@_node
class Unit(Tree):
    """The column with a one at the index. An entry is a product with such columns."""

    index: Tree
    size: Any


@_node
class Extent(Tree):
    """The number that a dimension is."""

    size: Any


@_node
class Iterated(Tree):
    kind: str  # sum, product or integral
    index: Name
    low: Tree
    high: Tree
    body: Tree
    skipping: Tree | None = None  # a value of the index


@_node
class Expectation(Tree):
    value: Tree


@_node
class Apply(Tree):
    """An unknown function, differentiated so many times in each argument."""

    function: Name
    arguments: tuple[Tree, ...]
    orders: tuple[int, ...]


@_node
class Derivative(Tree):
    variable: Tree
    body: Tree


_LEAVES = frozenset([Number, Name, Constant])


def literal(value: fmpq | int) -> Number:
    return Number(fmpq(value), fmpq(0), str(value))


def is_number(tree: Tree | None, value: int) -> bool:
    return isinstance(tree, Number) and tree.value == value


def children(tree: Tree) -> list[Tree]:
    if (found := tree.__dict__.get("_children")) is None:
        found = tree.__dict__["_children"] = []
        waiting = [getattr(tree, field) for field in tree.__match_args__]
        for value in waiting:  # which grows
            if isinstance(value, Tree):
                found.append(value)
            elif isinstance(value, tuple):
                waiting += value
    return found


def walk(tree: Tree) -> Iterator[Tree]:
    stack = [tree]
    while stack:
        yield (item := stack.pop())
        if type(item) not in _LEAVES:
            stack += children(item)[::-1]


def mapped(tree: Tree, change: Callable[[Tree], Tree]) -> Tree:
    """The node, with each of its children changed. If none changes, it is the same node."""
    if type(tree) in _LEAVES:
        return tree
    old = children(tree)
    new = list(map(change, old))
    if all(map(is_, old, new)):
        return tree
    supply = iter(new)
    fields = [getattr(tree, field) for field in tree.__match_args__]
    # In the order of `children`: first the plain fields, and then what is in tuples.
    fields = [next(supply) if isinstance(x, Tree) else x for x in fields]
    return type(tree)(*[_refilled(x, supply) if isinstance(x, tuple) else x for x in fields])


def _refilled(items: tuple[Any, ...], supply: Iterator[Tree]) -> tuple[Any, ...]:
    if items and isinstance(items[0], Tree):
        return tuple(islice(supply, len(items)))
    return tuple(_refilled(x, supply) if isinstance(x, tuple) else x for x in items)


def names(tree: Tree) -> frozenset[Name]:
    """Those that are free in it."""
    if (found := tree.__dict__.get("_names")) is None:
        found = frozenset([tree] if isinstance(tree, Name) else []).union(
            *map(names, children(tree))
        )
        if isinstance(tree, Iterated):
            found = found - {tree.index} | names(tree.low) | names(tree.high)
        tree.__dict__["_names"] = found
    return found


def substituted(tree: Tree, values: dict[Name, Tree]) -> Tree:
    """With values for some free names. A bound index is renamed where it would capture one."""
    if isinstance(tree, Name):
        return values.get(tree, tree)
    if not isinstance(tree, Iterated):
        return mapped(tree, lambda child: substituted(child, values))
    inner = {name: values[name] for name in names(tree.body) - {tree.index} if name in values}
    index, taken = tree.index, frozenset[Name]().union(*map(names, inner.values()))
    while index in taken or (index != tree.index and index in names(tree.body)):
        index = replace(index, letter=f"{index.letter}'")
    low, high, skipping = (
        x and substituted(x, values) for x in (tree.low, tree.high, tree.skipping)
    )
    body = substituted(tree.body, inner | {tree.index: index})
    return Iterated(tree.kind, index, low or tree.low, high or tree.high, body, skipping)


def is_numeric(tree: Tree) -> bool:
    """Whether it is written in numbers alone."""
    return not any(isinstance(x, Name | Operator | Dots | Subscripted) for x in walk(tree))


def size(*trees: Tree) -> int:
    """How many names and numbers they have."""
    return sum(isinstance(x, Name | Number) for tree in trees for x in walk(tree))


def unsigned(tree: Tree) -> Tree:
    return tree.value if isinstance(tree, Negate) else tree
