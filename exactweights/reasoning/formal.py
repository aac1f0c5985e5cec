"""The formal meaning of a formula: what is left of it if only the rules of algebra are known.

Every name is a number, so a matrix is 1 x 1. An integral, a limit or a mean is a weighted sum at a
few unknown points. A step that only rearranges symbols
stays true under this meaning, whatever they stand for; but so do some false ones.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Literal

from flint import fmpq

from exactweights.notation import limits, tolerant
from exactweights.notation.grammar import parse_text
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import read
from exactweights.notation.scalars import require
from exactweights.notation.tree import (
    Apply,
    Call,
    Constant,
    Derivative,
    Extent,
    Fraction,
    Iterated,
    Layout,
    Name,
    Negate,
    Number,
    Power,
    Product,
    Subscripted,
    Sum,
    Times,
    Transpose,
    Tree,
    children,
    is_number,
    literal,
    mapped,
    names,
    substituted,
    unsigned,
    walk,
)
from exactweights.reasoning.calculus import differential, with_differences
from exactweights.reasoning.naming import is_capital
from exactweights.reasoning.statement import MOMENTS, outside_moments

D, E, PI, INFINITY = Name("d"), Name("e"), Name(r"\pi"), Name(r"\infty")
MEAN, OUTCOME, SIZE = Name("E"), Name("#outcome"), Name("n")
ZERO, ONE, TWO = map(literal, range(3))
_LETTER = re.compile(r"\\(?:math|text)\w*\s*\{[^}]*\}|\\[a-zA-Z]+|[a-zA-Z]")
_SIZES = ("", *"23456dkmnpqrvKNT")  # I_1 and I_j are indicators
_OF_MATRICES = ("tr", "det", "norm", "inner", "diag")

# If it is "flat", every count is 1 too. With "columns", a transposed small letter has 3 entries.
Meaning = Literal["numbers", "flat", "columns"]
Bound = Mapping[Name, Tree]  # what each bound variable stands for
_NOTHING: Bound = {}


@lru_cache(maxsize=2**12)
def mentions(name: Name) -> frozenset[str]:
    """The letters in its subscript, its label, or its brackets that were not understood."""
    if name.letter.startswith(tolerant.OPAQUE):
        return frozenset(_LETTER.findall(name.letter))
    is_word = re.fullmatch(r"[a-zA-Z]{4,}", name.subscript)
    return frozenset(
        _LETTER.findall(name.subscript * (not is_word) + name.letter.partition("^")[2])
    )


def is_unit(name: Name) -> bool:
    """An identity matrix, or a column of ones."""
    return name.letter == "1" or (name.letter == "I" and name.subscript in _SIZES)


def has_matrices(parts: Sequence[Tree]) -> bool:
    return any(map(_shows_a_matrix, parts))


def has_moments(parts: Sequence[Tree]) -> bool:
    return any(getattr(x, "function", "") in MOMENTS for x in parts)


def _shows_a_matrix(part: Tree) -> bool:
    match part:
        case Name():
            return part.bold or is_unit(part)
        case Call("abs", (inner,)):
            return any(map(is_capital, walk(inner)))
        case Call(function):
            return function in _OF_MATRICES
        case Power(base, Negate(exponent)):
            return is_number(exponent, 1) and any(map(is_capital, walk(base)))
    return isinstance(part, Transpose)


def _barred(name: Name) -> str | None:
    found = re.fullmatch(r"\\bar\{(.+)\}", name.letter)
    return found[1] if found and name.subscript in ("", "n") else None


@lru_cache(maxsize=2**10)
def vocabulary(tree: Tree) -> frozenset[str]:
    """What it is about: its names, without indices and bars."""
    parts = list(walk(tree))
    bound = {x.index for x in parts if isinstance(x, Iterated)}
    indices = "".join(x.letter for x in bound if len(x.letter) == 1)
    is_euler = any(isinstance(x, Power) and x.base == E for x in parts)
    bound |= {
        PI,
        INFINITY,
        *[E] * (is_euler or any(getattr(x, "function", "") == "ln" for x in parts)),
    }
    return frozenset(
        f"{_barred(x) or x.letter}_{x.subscript.translate(dict.fromkeys(map(ord, indices)))}"
        for x in parts
        if isinstance(x, Name) and x not in bound and not is_unit(x)
    )


class Formal:
    """Rewrites the sides of a link for the evaluator."""

    def __init__(self, trees: Sequence[Tree], meaning: Meaning) -> None:
        self.flat, columns = meaning == "flat", meaning == "columns"
        parts = [part for tree in trees for part in walk(tree)]
        named = {x for x in parts if isinstance(x, Name)}
        self.runs = [
            x for x in parts if isinstance(x, Iterated) and x.kind in ("sum", "product", "row")
        ]
        transposed = (x.value for x in parts if isinstance(x, Transpose) and columns)
        self.columns = {x for x in transposed if isinstance(x, Name) and not is_capital(x)}
        indices = {x.index.letter for x in self.runs}
        self.indexed = {x.letter for x in named if indices & mentions(x)}
        self.counts = {x for run in self.runs for x in names(run.high) | names(run.low)}
        self.size = next(iter(self.counts)) if len(self.counts) == 1 else SIZE
        self.counts |= {SIZE} | {Name(x.subscript) for x in named if is_unit(x)}
        signs = (x for x in parts if isinstance(x, Power) and isinstance(x.base, Negate))
        self.counts |= {name for x in signs for name in names(x.exponent)}
        if self.flat and any(getattr(x, "function", "") in ("det", "tr", "abs") for x in parts):
            self.counts |= set(map(Name, "dkmpvKN"))
        self.constants = {x for tree in trees for x in outside_moments(tree)} | self.counts
        alone = {x for part in parts if has_moments([part]) for x in children(part)}
        self.constants |= {x for x in named - alone if x.letter in tuple("abc")}
        self.is_euler = any(
            getattr(x, "function", "") in ("ln", "exp")
            or (isinstance(x, Power) and x.base == E and not is_number(x.exponent, 2))
            for x in parts
        )
        integrals = [x for x in parts if isinstance(x, Iterated) and x.kind == "integral"]
        self.has_only_polynomials = not any(map(_is_formal, integrals))
        self.has_integrals = not self.has_only_polynomials or Call in map(
            type, filter(is_indefinite, parts)
        )
        # In dy/dx, y is a function of x.
        self.dependent = {
            (x.body, x.variable) for x in parts if isinstance(x, Derivative) if x.body in named
        }
        self.variables = {x for pair in self.dependent for x in names(pair[1])}
        self._known: dict[tuple[int, int], tuple[Tree, Tree]] = {}  # by id
        self._scopes: dict[tuple[int, Name, Tree], Bound] = {}

    def of(self, tree: Tree, bound: Bound | None = None) -> Tree:
        """The same object each time, so that the evaluator remembers its value."""
        bound = bound or _NOTHING
        if not (found := self._known.get(key := (id(tree), id(bound)))):
            found = self._known[key] = tree, self._of(tree, bound)
        return found[1]

    def _within(self, bound: Bound, name: Name, value: Tree) -> Bound:
        return self._scopes.setdefault((id(bound), name, value), {**bound, name: value})

    def _of(self, tree: Tree, bound: Bound) -> Tree:
        def of(part: Tree) -> Tree:
            return self.of(part, bound)

        match tree:
            case Number() | Sum() | Negate() | Fraction():
                pass
            case Product(factors):
                require(D not in factors[:-1], "it may hold a differential")
                require(MEAN not in factors[:-1], "E may be a mean without brackets")
            case Name():
                return self._name(tree, bound)
            case Extent():
                return of(self.size)
            case Times(left, _, right) if not any(isinstance(x, Layout) for x in walk(tree)):
                return Product((of(left), of(right)))
            case Power(base, exponent):
                return self._power(of(base), of(exponent))
            case Subscripted(value, subscript):
                label = Name(f"[{subscript}]", subscript)
                return of(value) if self.flat else self._unknown(label, bound, of(value))
            case Apply(function, arguments, orders):
                own = self._arguments(function, bound)
                label = Name(self._label(function, bound) + "()")
                return Apply(label, (*map(of, arguments), *own), (*orders, *[0] * len(own)))
            case Iterated("between", x, low, high, function) if self.has_integrals:
                return of(Iterated("integral", x, low, high, Derivative(x, function)))
            case Iterated("between"):
                return of(with_differences(tree))
            case Iterated("integral", x, low, high, body) if self.has_only_polynomials:
                inner = self.of(body, self._within(bound, x, x))
                return Iterated("integral", x, of(low), of(high), inner)
            case Iterated():
                return self._iterated(tree, bound)
            case Derivative(Transpose(Name() as x) | (Name() as x), body):
                require(x.letter not in self.indexed, "a derivative is by an entry")
                inner = self.of(body, self._within(bound, x, x))
                rate = differential(inner, x, ONE) or self._rate(x, inner)
                return substituted(rate, {x: bound[x]}) if bound.get(x, x) != x else rate
            case Call(function, arguments) if function in MOMENTS:
                return self._moment(function, arguments, bound)
            case Call("antiderivative", (body, Name() as variable)):
                return of(Iterated("integral", variable, INFINITY, INFINITY, body))
            case Call(function, arguments):
                return _call(function, tuple(map(of, arguments)))
        return mapped(tree, of)

    @staticmethod
    def _rate(variable: Name, body: Tree) -> Tree:
        """Nobody differentiates a constant in letters, so this depends on the variable unseen."""
        return Apply(Name(f"d/d{variable}()"), (body,), (0,)) if names(body) else ZERO

    def _name(self, name: Name, bound: Bound) -> Tree:
        if name in bound:
            return bound[name]
        require(not tolerant.is_function(name), f"{tolerant.plain(name)} has no argument")
        if name in self.columns:
            entries = (ONE if is_unit(name) else Name(f"{name}#{k}") for k in range(3))
            return Layout(tuple((x,) for x in entries))
        if name == PI or (name == E and self.is_euler):
            return Constant("pi" if name == PI else "e")
        if is_unit(name) or name.letter == "0" or (self.flat and name in self.counts):
            return ZERO if name.letter == "0" else ONE
        if (letter := _barred(name)) and (mean := self._mean(letter, name.bold)):
            return self.of(mean, bound)
        if self.flat and name.letter in self.indexed:
            own = {x.index.letter for x in self.runs}
            name = Name(name.letter, "".join(x for x in name.subscript if x not in own))
        elif name.letter in self.indexed and (indices := _indices(name.subscript)):
            outcome = self._outcome(name, bound)
            found = (*(self.of(x, bound) for x in indices), *outcome)
            return self._unknown(Name(name.letter), bound, *found)
        return self._unknown(name, bound, *self._outcome(name, bound))

    def _mean(self, letter: str, bold: bool) -> Tree | None:
        if self.flat:
            return Name(letter, "", bold)
        for run in self.runs:
            entry = Name(letter, run.index.letter, bold)
            if entry in names(run.body) and is_number(run.low, 1):
                return Fraction(Iterated("sum", run.index, ONE, run.high, entry), run.high)
        return None

    def _outcome(self, name: Name, bound: Bound) -> list[Tree]:
        """A name is random unless it also stands outside every moment."""
        is_random = OUTCOME in bound and name not in self.constants
        return [bound[OUTCOME]] if is_random else []

    def _arguments(self, name: Name, bound: Bound) -> list[Tree]:
        own = mentions(name)
        return [value for x, value in bound.items() if x.letter in own] if own else []

    def _label(self, name: Name, bound: Bound) -> str:
        """The same whichever letter an index goes by, and with or without bold."""
        hidden = {x.letter for x in bound} & mentions(name)
        text = f"{name.letter}_{name.subscript}"
        return _LETTER.sub(lambda x: "." if x[0] in hidden and x.start() else x[0], text)

    def _unknown(self, name: Name, bound: Bound, *arguments: Tree) -> Tree:
        drivers = [bound.get(x, x) for x in self.variables if (name, x) in self.dependent]
        found = (*arguments, *self._arguments(name, bound), *drivers)
        if not found:
            return Name(name.letter, name.subscript)
        return Apply(Name(self._label(name, bound) + "()"), found, (0,) * len(found))

    @staticmethod
    def _power(base: Tree, exponent: Tree) -> Tree:
        if base == Constant("e"):
            return Call("exp", (exponent,))
        count = unsigned(exponent)
        if isinstance(count, Number) and count.value.q == 1:
            return Power(base, literal(count.value if count is exponent else -count.value))
        return Power(base, exponent)

    def _iterated(self, tree: Iterated, bound: Bound) -> Tree:
        k = Name(f"#{len(bound)}{tree.index}")
        low, high = (self.of(x, bound) for x in (tree.low, tree.high))
        if tree.kind in ("integral", "limit"):
            point, weight = (Apply(Name(x), (k, low, high), (0, 0, 0)) for x in ("x()", "w()"))
            body = self.of(tree.body, self._within(bound, tree.index, point))
            if tree.kind == "limit":
                return Iterated("sum", k, ONE, ONE, body)
            return (
                ZERO
                if tree.low == tree.high and tree.low != INFINITY
                else Iterated("sum", k, ONE, TWO, Product((weight, body)))
            )
        is_endless = INFINITY in names(tree.low) | names(tree.high)
        if is_endless:
            low, high = literal(-2) if INFINITY in names(tree.low) else low, literal(3)
        elif self.flat:
            low = high = ONE
        skipping = tree.skipping and self.of(tree.skipping, bound)
        body = self.of(tree.body, self._within(bound, tree.index, k))
        run = Iterated(tree.kind.replace("row", "sum"), k, low, high, body, skipping)
        if not is_endless:
            return run
        tail = Iterated("sum", k, literal(5), literal(5), body)
        return (Sum if run.kind == "sum" else Product)((run, Product((Name("#tail"), tail))))

    def _moment(self, kind: str, arguments: tuple[Tree, ...], bound: Bound) -> Tree:
        if not frozenset[Name]().union(*map(names, arguments)) - self.constants - {*bound}:
            return (
                self.of(Apply(Name(f"{kind}()"), arguments, (0,) * len(arguments)), bound)
                if kind != "E"
                else self.of(arguments[0], bound)
            )
        if kind == "E":
            require(len(arguments) == 1, "E takes one argument")
            k = Name("#k") if OUTCOME not in bound else Name(f"{bound[OUTCOME]}'")
            body = self.of(arguments[0], self._within(bound, OUTCOME, k))
            return Iterated("sum", k, ONE, TWO, Product((k, literal(fmpq(1, 3)), body)))
        x, y = arguments[0], arguments[-1]
        if kind == "Corr":
            spreads = Product((Call("Var", (x,)), Call("Var", (y,))))
            meant: Tree = Fraction(Call("Cov", (x, y)), Power(spreads, literal(fmpq(1, 2))))
        else:
            means = Product((Call("E", (x,)), Transpose(Call("E", (y,)))))
            meant = Sum((Call("E", (Product((x, Transpose(y))),)), Negate(means)))
        return self.of(meant, bound)


def is_indefinite(part: Tree) -> bool:
    return getattr(part, "function", "") == "antiderivative"


def _is_formal(integral: Iterated) -> bool:
    ends = names(integral.low) | names(integral.high)
    is_vague = any(x.letter[0] == tolerant.OPAQUE for x in ends | names(integral.body))
    return is_vague or INFINITY in ends or limits.degree(integral.body, integral.index) is None


def _call(function: str, arguments: tuple[Tree, ...]) -> Tree:
    def factorial(x: Tree) -> Tree:
        return Call("gamma", (Sum((x, ONE)),))

    first, last = arguments[0], arguments[-1]
    match function:
        case "ln" if getattr(first, "function", "") == "ln":  # it would seldom have a value
            return Call("ln", (Call("abs", (first,)),))
        case "factorial":
            return factorial(first)
        case "binomial":
            below = factorial(last), factorial(Sum((first, Negate(last))))
            return Fraction(factorial(first), Product(below))
        case "inner":
            return Times(first, ".", last)
        case "tr" | "det" | "diag" | "norm" if not _is_wide(first):
            return Call("abs", (first,)) if function == "norm" else first
        case "floor" | "ceil" | "gcd":
            return Apply(Name(f"{function}()"), arguments, (0,) * len(arguments))
    return Call(function, arguments)


def _is_wide(tree: Tree) -> bool:
    return any(isinstance(x, Layout) for x in walk(tree))


@lru_cache(maxsize=2**10)
def _indices(subscript: str) -> tuple[Tree, ...]:
    """ij is two indices, and so is i,j+1. A label has none."""
    parts = list(subscript) if re.fullmatch(r"[a-z\d]{1,3}", subscript) else subscript.split(",")
    try:
        found = tuple(read(parse_text(part), "") for part in parts)
    except UnreadableError:
        return ()
    plain = all(not x.subscript for tree in found for x in names(tree))
    return found if plain and not re.search(r"[a-zA-Z]{4}|\\", subscript) else ()
