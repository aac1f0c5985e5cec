"""Dimensions that are unknown at first, and are found to be the same by unification."""

from dataclasses import dataclass

from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import Size


class MisfitError(UnreadableError):
    """The shapes do not fit, with these sorts for the names."""


class UnclearError(MisfitError):
    """The notation has no meaning with these sorts. Unlike a misfit, that is no sign of a slip."""


def fit(condition: object, reason: str) -> None:
    if not condition:
        raise MisfitError(reason)


@dataclass(eq=False)
class Dimension:
    """Unknown until it is joined with another, or given `parts`. It is never 1."""

    same: "Dimension | None" = None
    parts: "tuple[Side, ...] | None" = None
    name: str | None = None
    owned: bool = False  # by a variable, and not only by I or a column of ones

    def root(self) -> "Dimension":
        return self.same.root() if self.same else self


Side = Dimension | None  # None is 1
Shape = tuple[Side, Side]
SCALAR: Shape = (None, None)


def unify(a: Side, b: Side, what: str) -> None:
    if a is None or b is None:
        return fit(a is b, what)
    a, b = a.root(), b.root()
    if a is b:
        return None
    named, parted = [x for x in (a, b) if x.name], [x for x in (a, b) if x.parts]
    fit(len(named) < 2 and not (named and parted) and not _within(a, b) and not _within(b, a), what)
    if a.parts and b.parts:
        fit(len(a.parts) == len(b.parts), what)
        for pair in zip(a.parts, b.parts, strict=True):
            unify(*pair, what)
    b.same, a.parts, a.name, a.owned = a, a.parts or b.parts, a.name or b.name, a.owned or b.owned
    return None


def _within(a: Dimension, b: Dimension) -> bool:
    return any(x and (x.root() is a or _within(a, x.root())) for x in b.parts or ())


def size_of(side: Side | int) -> Size:
    if not isinstance(side, Dimension):
        return 1
    root = side.root()
    return tuple(map(size_of, root.parts)) if root.parts else root.name or 1
