"""Arithmetic that can be read in two ways, and the tree that each reading gives."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from flint import fmpq

from exactweights.notation.arrays import Array
from exactweights.notation.evaluate import Model, evaluate
from exactweights.notation.grammar import parse_text
from exactweights.notation.scalars import bounds, require
from exactweights.notation.tree import (
    Brackets,
    Call,
    Constant,
    Fraction,
    Layout,
    Marked,
    Mixed,
    Name,
    Number,
    Power,
    Product,
    Subscripted,
    Sum,
    Times,
    Transpose,
    Tree,
    literal,
    mapped,
    substituted,
    walk,
)

CONSTANTS: dict[Name, Tree] = {Name(r"\pi"): Constant("pi"), Name("e"): Constant("e")}

# Each reading other than the usual one, which is "", and the doubt that it stands for.
DOUBTS = {
    "percent": "a percent sign may only be a unit",
    "mixed": "a mixed number may be a product",
    "slash": "it is unclear how far a denominator reaches",
    "floor": "square brackets may mean the floor",
    "comma": "a comma may be a decimal mark",
    "list": "a comma may part the entries of a tuple",
    "points": "a point may group thousands",
    "binomial": "a column of two may be a binomial coefficient",
    "degrees": "angles may be in degrees",
    "radians": "degrees and radians are mixed",
    "base 10": "log may be to base 10",
    "base 2": "log may be to base 2",
}
_RADIAN = Fraction(Constant("pi"), literal(180))


def others(trees: Iterable[Tree]) -> list[str]:
    """The readings that make a difference. Angles beside a pi are not in degrees."""
    trees = list(trees)
    with_pi = any(Name(r"\pi") in walk(tree) for tree in trees)
    return [
        reading
        for reading in DOUBTS
        if any(read(tree, reading) != read(tree, "") for tree in trees)
        and not (reading == "degrees" and with_pi)
    ]


@lru_cache(maxsize=2**12)
def read(tree: Tree, reading: str) -> Tree:
    """Without brackets, slashes, mixed numbers and marks."""

    def of(part: Tree) -> Tree:
        match part:
            case Number(value, unit, text):
                if reading == "comma" and text.count(",") == 1 and unit == 1:
                    return literal(value / 1000)
                grouped = reading == "points" and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text)
                return literal(value * 1000) if grouped else part
            case Brackets("(" | "[", Number(text=text)) if reading == "list" and "," in text:
                return Layout((tuple(map(parse_text, text.split(","))),), is_tuple=True)
            case Brackets(kind, inner):
                return (
                    Call("floor", (of(inner),)) if (kind, reading) == ("[", "floor") else of(inner)
                )
            case Mixed(whole, fraction):
                return (Product if reading == "mixed" else Sum)((of(whole), of(fraction)))
            case Marked(value, "percent"):
                return of(value) if reading == "percent" else Fraction(of(value), literal(100))
            case Marked(value):
                return Product((of(value), _RADIAN)) if reading == "radians" else of(value)
            case Times(left, "/", Product((first, *rest))) if (
                reading != "slash"
            ):  # 1/2(3) is (1/2)(3)
                return Product((Fraction(of(left), of(first)), *map(of, rest)))
            case Times(left, "/", right):
                return Fraction(of(left), of(right))
            case Layout(((top,), (bottom,))) if reading == "binomial":
                return Call("binomial", (of(top), of(bottom)))
            case Subscripted(Call("norm") as norm, "2"):
                return of(norm)
            case Call("log", (value, *base)):
                below = [*map(of, base), *[literal(b) for b in (2, 10) if reading == f"base {b}"]]
                logarithm = Call("ln", (of(value),))
                return Fraction(logarithm, Call("ln", (below[0],))) if below else logarithm
            case Call("sin" | "cos" | "tan" as name, (value,)):
                marked = any(isinstance(x, Marked) and x.mark == "degree" for x in walk(value))
                if marked and Name(r"\pi") in walk(value):  # only the marked part is in degrees
                    return Call(name, (read(value, "radians"),))
                in_degrees = reading == "degrees" or (marked and reading != "radians")
                return Call(name, (Product((of(value), _RADIAN)) if in_degrees else of(value),))
            case Call("arcsin" | "arccos" | "arctan") if reading == "degrees":
                return Fraction(mapped(part, of), _RADIAN)
        return mapped(part, of)

    return of(tree)


@lru_cache(maxsize=2**12)
def arithmetic(tree: Tree, reading: str = "", variables: frozenset[Name] = frozenset()) -> Tree:
    """The tree as school arithmetic means it, where e and pi are constants unless `variables`."""
    if isinstance(tree, Number) and not reading:
        return tree
    constants: dict[Name, Tree] = {}
    for part in walk(tree):
        if isinstance(part, Name) and part in CONSTANTS and part not in variables:
            constants[part] = CONSTANTS[part]
        require(not (isinstance(part, Brackets) and part.kind in ("set", "<")), "it holds a set")
        if isinstance(part, Transpose):
            written = any(isinstance(x, Layout) for x in walk(part))
            require(written, "it transposes something that is not written out")
    return substituted(read(tree, reading), constants) if constants else read(tree, reading)


def ranges(tree: Tree, reading: str = "", values: Mapping[Name, fmpq] | None = None) -> Array:
    """Bounds on each entry of the value, which are equal where it is rational."""
    meant = arithmetic(tree, reading, frozenset(values or ()))
    return Array.of(evaluate(meant, Model(values or {}))).map(bounds)


def moved(tree: Tree, decimals: Mapping[str, fmpq]) -> Tree:
    """With other values for some printed decimals. An exponent or a count is never rounded."""
    match tree:
        case Number(_, unit, text) if unit and text in decimals:
            return Number(decimals[text], unit, text)
        case Power(base, exponent):
            return Power(moved(base, decimals), exponent)
        case Call("factorial" | "binomial" | "gcd" | "min" | "max"):
            return tree
    return mapped(tree, lambda part: moved(part, decimals))
