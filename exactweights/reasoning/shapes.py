"""Given a sort for each name, work out every shape by unification, and write out what is meant."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from flint import fmpq

from exactweights.notation.evaluate import Model, evaluate
from exactweights.notation.macros import UnreadableError
from exactweights.notation.scalars import require, whole
from exactweights.notation.tree import (
    Apply,
    Call,
    Constant,
    Derivative,
    Expectation,
    Extent,
    Filled,
    Fraction,
    Iterated,
    Layout,
    Name,
    Negate,
    Number,
    Power,
    Product,
    Sum,
    Times,
    Transpose,
    Tree,
    Unit,
    children,
    is_number,
    literal,
    mapped,
    names,
    walk,
)
from exactweights.reasoning.calculus import differential, is_blind, kinks
from exactweights.reasoning.dimensions import (
    SCALAR,
    Dimension,
    Shape,
    Side,
    UnclearError,
    fit,
    size_of,
    unify,
)
from exactweights.reasoning.domains import may_have_thin_parts
from exactweights.reasoning.statement import FAMILY, Relation, Statement
from exactweights.reasoning.typed import Typed, Variable

Shaped = tuple[Tree, Shape]

MAX_SIZE = 12  # that is written as a number
HALF = literal(fmpq(1, 2))


@dataclass
class Shaper:
    statement: Statement
    sorts: Mapping[Name, str]  # scalar, vector, row or matrix; of a family, that of its members
    random: frozenset[Name]
    integers: frozenset[Name]
    transposed_jacobians: bool = False
    shapes: dict[Name, Shape] = field(default_factory=dict)
    functions: dict[Name, int] = field(default_factory=dict)
    ranges: dict[Name, Dimension] = field(default_factory=dict)  # of the indices in scope
    named: dict[str, Dimension] = field(default_factory=dict)
    dimensions: list[Dimension] = field(default_factory=list)
    kinked: frozenset[Name] = frozenset()
    is_blind: bool = False
    fresh: count = field(default_factory=count)  # type: ignore[type-arg]

    def typed(self, ties: Mapping[str, str] | None = None) -> Typed:
        """`ties` says which letter or number some of the untied sizes are."""
        claims = list(map(self._relation, self.statement.claims))
        givens = [x for x in map(self._relation, self.statement.givens) if x.sign != "shaped"]
        for name in sorted(self.shapes.keys() & self.functions.keys(), key=str):
            raise UnreadableError(f"{name.letter} is used in two ways")
        self._gather_strays()
        spelled = {
            x.letter for tree in self.statement.trees for x in walk(tree) if isinstance(x, Name)
        }
        spare = [
            x
            for x in [*"nkmpqr", *(f"n{k}" for k in range(99))]
            if x not in spelled | {*self.named}
        ]
        untied = dict(zip(spare, [x for x in self._roots() if not x.name], strict=False))
        for letter, dimension in untied.items():
            tie = (ties or {}).get(letter)
            unify(dimension, self._dimension(tie or letter), "a size cannot be that")

        def settled(tree: Tree, bound: frozenset[Name] = frozenset()) -> Tree:
            match tree:
                case Name(letter, "", False) if letter in self.named and tree not in self.ranges:
                    return Extent(letter) if letter not in untied and tree not in bound else tree
                case Filled(kind, rows, columns):
                    return Filled(kind, size_of(rows), size_of(columns))
                case Unit(index, size):
                    return Unit(settled(index, bound), size_of(size))
                case Extent(size):
                    return Extent(size_of(size))
                case Iterated(kind, index, low, high, body, skipping):
                    ends = settled(low, bound), settled(high, bound)
                    skipped = skipping and settled(skipping, bound)
                    return Iterated(kind, index, *ends, settled(body, bound | {index}), skipped)
            return mapped(tree, lambda x: settled(x, bound))

        claims, givens = ([x.mapped(settled) for x in part] for part in (claims, givens))
        used = frozenset[Name]().union(*(names(x.difference) for x in (*claims, *givens)))
        variables = {
            name: Variable(
                size_of(rows), size_of(columns), self._traits(name), self.functions.get(name, 0)
            )
            for name, (rows, columns) in (
                self.shapes | dict.fromkeys(self.functions, SCALAR)
            ).items()
            if name in used and name not in self.ranges
        }
        indices = {name: size_of(size) for name, size in self.ranges.items()}
        sizes = [x.name for x in self._roots() if x.name]
        independent = self.statement.independent
        found = Typed(
            claims,
            givens,
            variables,
            indices,
            sizes,
            [*untied],
            independent,
            self.kinked,
            self.is_blind,
        )
        others = [x for x in (*claims, *givens) if x in claims or not found.is_condition(x)]
        for condition in filter(found.is_condition, givens):
            limited = any(condition in found.conditions_on(x) for x in others)
            require(limited, "it is unclear what a condition on the indices applies to")
        return found

    def _traits(self, name: Name) -> frozenset[str]:
        found = ["random"] * (name in self.random) + ["whole"] * (name in self.integers)
        return frozenset([*self.statement.traits.get(name, ()), *found])

    def _roots(self) -> list[Dimension]:
        return [x for x in dict.fromkeys(x.root() for x in self.dimensions) if not x.parts]

    def _gather_strays(self) -> None:
        """An I or a column of ones that meets no variable has the size of the others."""
        loose = [x for x in self._roots() if not x.name and not x.owned]
        others = [x for x in self._roots() if x not in loose]
        for dimension in loose:
            unify(others[0] if len(others) == 1 else loose[0], dimension, "")

    def _dimension(self, text: str | None = None, owned: bool = False) -> Side:
        if text and text.isdigit():
            require(0 < int(text) <= MAX_SIZE, f"a size is past the limit of {MAX_SIZE}")
            return Dimension(parts=(None,) * int(text)) if text != "1" else None
        require(not self.statement.has(Name(text or ""), "random"), f"the size {text} is random")
        found = Dimension(name=text, owned=owned)
        found = self.named.setdefault(text, found) if text else found
        self.dimensions.append(found)
        return found

    def _shape(self, name: Name) -> Shape:
        if name not in self.shapes:
            sort, stated = self.sorts.get(name, "scalar"), self.statement.shapes.get(name)
            wide = [sort in ("vector", "matrix"), sort in ("row", "matrix")]
            rows, columns = (
                (self._dimension(x) for x in stated)
                if stated
                else (self._dimension(None, True) if x else None for x in wide)
            )
            if self.statement.has(name, "square"):
                unify(rows, columns, f"{name} is not square")
            if indices := name.subscript.count(FAMILY):  # its members stand side by side
                require(
                    columns is None and (indices == 1 or rows is None),
                    "an indexed matrix is not understood",
                )
                first = self._dimension(None, True)
                rows, columns = (
                    (first, self._dimension(None, True))
                    if indices == 2
                    else (rows, first)
                    if rows
                    else (first, None)
                )
            self.shapes[name] = rows, columns
        return self.shapes[name]

    def _relation(self, relation: Relation) -> Relation:
        left, shape = self.of(relation.left)
        if relation.sign in ("invertible", "diagonal", "definite", "semidefinite"):
            unify(*shape, f"what is {relation.sign} has to be square")
        (left, right), shape = self._alike(
            [(left, shape), self.of(relation.right)], "its two sides have different shapes"
        )
        return Relation(left, relation.sign, right)

    def _alike(self, items: list[Shaped], what: str) -> tuple[list[Tree], Shape]:
        """0 stands for a zero of any shape."""
        shape = next((shape for tree, shape in items if not _is_zero(tree)), SCALAR)
        for tree, own in items:
            for pair in () if _is_zero(tree) else zip(shape, own, strict=True):
                unify(*pair, what)
        return [
            Filled("zero", *shape) if _is_zero(x) and shape != SCALAR else x for x, _ in items
        ], shape

    def _scalar(self, tree: Tree, what: str) -> Tree:
        meant, shape = self.of(tree)
        fit(shape == SCALAR, f"{what} is no scalar")
        return meant

    def of(self, tree: Tree) -> Shaped:
        match tree:
            case Number() | Constant() | Extent():
                return tree, SCALAR
            case Name():
                return tree, SCALAR if tree in self.ranges else self._shape(tree)
            case Filled(kind, text):
                size = self._dimension(text)
                shape = size, size if kind == "identity" else None
                return Filled(kind, *shape), shape
            case Sum(terms):
                found, shape = self._alike(
                    list(map(self.of, terms)), "it adds things of different shapes"
                )
                return Sum(tuple(found)), shape
            case Negate(value):
                meant, shape = self.of(value)
                return Negate(meant), shape
            case Transpose():
                return self._transposed(tree)
            case Product(factors):
                return self._product(list(map(self.of, factors)))
            case Times(left, sign, right):
                return self._times(self.of(left), sign, self.of(right))
            case Fraction(top, bottom):
                meant, shape = self.of(top)
                return Fraction(meant, self._scalar(bottom, "a denominator")), shape
            case Power(base, exponent):
                return self._power(self.of(base), self._scalar(exponent, "an exponent"))
            case Layout(rows):
                return self._layout([list(map(self.of, row)) for row in rows])
            case Apply(function, arguments, orders):
                same = self.functions.setdefault(function, len(arguments)) == len(arguments)
                require(same and function not in self.shapes, f"{function} is used in two ways")
                require(
                    function not in self.random and self.sorts.get(function, "scalar") == "scalar",
                    f"the indices of {function.letter} are not understood",
                )
                inner = [self._scalar(x, f"an argument of {function}") for x in arguments]
                return Apply(function, tuple(inner), orders), SCALAR
            case Iterated():
                return self._iterated(tree)
            case Derivative(variable, body):
                return self._derivative(variable, body)
            case Call("entry", (base, *indices)):
                return self._entry(base, indices)
            case Call("E" | "Var" | "Cov" | "Corr" as kind, arguments):
                return self._moment(kind, arguments)
            case Call(function, arguments):
                return self._call(function, list(map(self.of, arguments)))
        raise UnreadableError("it holds notation that is not understood")

    def _transposed(self, tree: Transpose) -> Shaped:
        """Of a formula in scalars, ^T can only be a power, and that if T is a name elsewhere."""
        meant, (rows, columns) = self.of(tree.value)
        wide = {name for name, shape in self.shapes.items() if shape != SCALAR}
        if names(meant) & wide or any(isinstance(x, Filled | Layout) for x in walk(meant)):
            return Transpose(meant), (columns, rows)
        if tree.prime or Name("T") not in self.sorts:
            raise UnclearError("a prime or a T stands on a scalar")
        return self._power((meant, SCALAR), self._scalar(Name("T"), "an exponent"))

    def _product(self, factors: list[Shaped]) -> Shaped:
        """From the left. A row after a matrix opens a scalar, as in A u'v."""
        runs: list[tuple[list[Tree], Shape]] = [([], SCALAR)]
        for tree, shape in factors:
            if shape[0] is None and shape[1] and runs[-1][1][1]:
                runs.append(([], SCALAR))
            trees, own = runs.pop()
            if SCALAR not in (own, shape):
                unify(own[1], shape[0], "it multiplies things whose shapes do not fit")
            own = shape if own == SCALAR else own if shape == SCALAR else (own[0], shape[1])
            if runs and own == SCALAR:
                runs[-1][0].append(Product((*trees, tree)))
            else:
                runs.append(([*trees, tree], own))
        fit(len(runs) == 1, "it multiplies things whose shapes do not fit")
        return Product(tuple(runs[0][0])), runs[0][1]

    def _times(self, left: Shaped, sign: str, right: Shaped) -> Shaped:
        columns = all(rows and not width for _, (rows, width) in (left, right))
        if columns and sign == ".":
            return self._product([(Transpose(left[0]), left[1][::-1]), right])
        require(not (columns and sign == "x"), "a cross product is not understood")
        require(
            sign != "*" or SCALAR in (left[1], right[1]), "* between matrices could be entrywise"
        )
        return self._product([left, right])

    def _power(self, base: Shaped, exponent: Tree) -> Shaped:
        (tree, shape), power = base, None
        with suppress(UnreadableError):
            power = None if names(exponent) else evaluate(exponent, Model())
        if shape != SCALAR:
            unify(*shape, "only a square matrix has powers")
            times = whole(power)
            require(
                times is not None and abs(times) <= 8, "this power of a matrix is not understood"
            )
            assert times is not None
            factor = tree if times > 0 else Power(tree, literal(-1))
            return Product((factor,) * abs(times)) if times else Filled("identity", *shape), shape
        if tree == Constant("e"):
            return Call("exp", (exponent,)), SCALAR
        return Power(tree, literal(power) if isinstance(power, fmpq) else exponent), SCALAR

    def _require_independent(self, name: Name, body: Tree) -> None:
        """An equation between two scalars may make one a function of the other."""
        for given in self.statement.givens:
            about = names(given.difference)
            if given.sign == "=" and name in about and self.sorts.get(name) == "scalar":
                linked = sorted(str(x) for x in about & names(body) if x != name)
                require(not linked, f"{', '.join(linked)} may depend on {name}, by a given")

    def _layout(self, blocks: list[list[Shaped]]) -> Shaped:
        def common(line: Sequence[Shaped], side: int) -> Side:
            sizes = [shape[side] for tree, shape in line if not _is_zero(tree)] or [None]
            for size in sizes:
                unify(sizes[0], size, "its blocks do not fit")
            return sizes[0]

        heights = [common(row, 0) for row in blocks]
        widths = [common(column, 1) for column in zip(*blocks, strict=True)]
        rows = tuple(
            tuple(
                Filled("zero", h, w) if _is_zero(x) else x
                for (x, _), w in zip(row, widths, strict=True)
            )
            for row, h in zip(blocks, heights, strict=True)
        )
        down, across = (Dimension(parts=tuple(x)) if x[1:] else x[0] for x in (heights, widths))
        return Layout(rows), (down, across)

    def _entry(self, base: Tree, indices: list[Tree]) -> Shaped:
        meant, (rows, columns) = self.of(base)
        is_family = isinstance(base, Name) and FAMILY in base.subscript
        if len(indices) == 2:
            fit(rows and columns, "what has two indices is no matrix")
            first, second = self._unit(indices[0], rows), self._unit(indices[1], columns)
            return Product((Transpose(first), meant, second)), SCALAR
        fit(
            len(indices) == 1 and (is_family or bool(rows) != bool(columns)),
            "what has an index is no vector",
        )
        if columns:
            return Product((meant, self._unit(indices[0], columns))), (rows, None)
        return Product((Transpose(self._unit(indices[0], rows)), meant)), SCALAR

    def _unit(self, index: Tree, size: Side) -> Tree:
        assert size
        for name in names(index):
            if name in self.ranges or str(name) in "ijkl":
                unify(self.ranges.setdefault(name, size), size, f"{name} runs over two sizes")
                self.ranges[name].root().owned = True
            else:
                unify(
                    self._dimension(str(name)), size, f"{name} is not the size of what it indexes"
                )
        return Unit(index, size)

    def _iterated(self, tree: Iterated) -> Shaped:
        index, outer = tree.index, dict(self.ranges)
        if tree.kind == "integral":
            require(
                self.sorts.get(index, "scalar") == "scalar",
                f"an integral over {index} is not understood",
            )
            self._require_independent(index, tree.body)
            low, high = (self._scalar(x, "a limit") for x in (tree.low, tree.high))
            return Iterated(
                tree.kind, index, low, high, self._scalar(tree.body, "an integrand")
            ), SCALAR
        self.ranges[index] = size = Dimension(owned=tree.kind == "row")
        body, shape = self.of(tree.body)
        self.ranges = {name: x for name, x in self.ranges.items() if name != index} | outer
        low, high = (self._scalar(x, "a limit") for x in (tree.low, tree.high))
        in_limits = names(high) | names(low) | names(tree.skipping or low)
        if size.root().owned or high == Extent(None):
            require(size.root().owned, f"the sum over {index} has no upper limit")
            self.dimensions.append(size)
            for name in sorted(in_limits, key=str):
                if name in self.ranges or name == tree.skipping:
                    self._unit(name, size)
                elif name in names(high):
                    unify(size, self._dimension(str(name)), f"{index} does not run up to {name}")
            if isinstance(high, Number) and high.value > 1:
                unify(size, self._dimension(high.text), f"{index} does not run up to {high.text}")
            high = Extent(size) if high == Extent(None) else high
        require(
            tree.kind == "sum" or shape == SCALAR, "a product of many matrices is not understood"
        )
        if tree.kind == "row":
            require(is_number(low, 1), "a list does not start at 1")
            return Iterated(
                "sum", index, low, high, Product((body, Transpose(Unit(index, size))))
            ), (None, size)
        return Iterated(tree.kind, index, low, high, body, tree.skipping), shape

    def _moment(self, kind: str, arguments: tuple[Tree, ...]) -> Shaped:
        allowed = {"E": (1,), "Var": (1,), "Cov": (1, 2), "Corr": (2,)}[kind]
        require(len(arguments) in allowed, f"{kind} does not take {len(arguments)} arguments")
        about = frozenset[Name]().union(*map(names, arguments))
        known = all(self.statement.has(x, "constant", "scalar") or x in self.ranges for x in about)
        if not (about & self.random or known):
            raise UnclearError(f"nothing in {kind}[...] is known to be random")
        found = list(map(self.of, arguments))
        if kind == "E":
            return Expectation(found[0][0]), found[0][1]
        fit(all(shape[1] is None for _, shape in found), f"{kind} is taken of a matrix")
        x, y = (Sum((tree, Negate(Expectation(tree)))) for tree, _ in (found[0], found[-1]))
        shape = found[0][1][0], found[-1][1][0]
        if kind != "Corr":
            return Expectation(Product((x, Transpose(y)))), shape
        fit(shape == SCALAR, "a correlation is taken of a vector")
        spreads = tuple(Power(Expectation(Product((z, Transpose(z)))), HALF) for z in (x, y))
        return Fraction(Expectation(Product((x, y))), Product(spreads)), SCALAR

    def _call(self, function: str, arguments: list[Shaped]) -> Shaped:
        x, (rows, columns) = arguments[0]
        if function == "abs" and (rows or columns):
            function = "det" if rows and columns else "norm"
        match function:
            case "tr" | "det":
                unify(rows, columns, f"{function} is taken of what is not square")
                return Call(function, (x,)), SCALAR
            case "norm" | "norm F":
                require(
                    function != "norm" or not (rows and columns),
                    "say which norm of a matrix is meant, as in _F",
                )
                square = Product((x, Transpose(x)) if columns else (Transpose(x), x))
                return Power(Call("tr", (square,)) if rows and columns else square, HALF), SCALAR
            case "norm 1":
                fit(rows and not columns, "a 1-norm is taken of what is no vector")
                k = self._index()
                return Iterated(
                    "sum",
                    k,
                    literal(1),
                    Extent(rows),
                    Call("abs", (Product((Transpose(Unit(k, rows)), x)),)),
                ), SCALAR
            case "inner" if rows and columns:  # Frobenius's
                turned = Transpose(x), (columns, rows)
                return self._call("tr", [self._product([turned, arguments[1]])])
            case "inner":
                return self._times(arguments[0], ".", arguments[1])
            case "diag":
                if arguments[1:]:
                    x, (rows, columns) = self._layout([[item] for item in arguments])
                require(bool(rows) != bool(columns), "diag is understood only of a vector")
                return Call("diag", (x if rows else Transpose(x),)), (rows or columns,) * 2
            case "mean":
                assert isinstance(x, Iterated)
                return Fraction(x, x.high), (rows, columns)
        require(function != "antiderivative", "an integral without limits has to be a whole side")
        fit(
            all(shape == SCALAR for _, shape in arguments),
            f"{function} is taken of what is no scalar",
        )
        return Call(function, tuple(tree for tree, _ in arguments)), SCALAR

    def _index(self) -> Name:
        return Name(f"#{next(self.fresh)}")

    def _derivative(self, written: Tree, body: Tree) -> Shaped:
        """A gradient has the shape of its variable. A Jacobian has a row for each output."""
        meant, shape = self.of(body)
        is_row = isinstance(written, Transpose)
        by = children(written)[0] if is_row else written
        variable, (rows, columns) = self.of(by)
        name = children(by)[0] if getattr(by, "function", "") == "entry" else by
        if not isinstance(name, Name) or name in self.ranges:
            raise UnreadableError("a derivative is not by a variable")
        require(
            not self.statement.has(name, "symmetric", "diagonal"),
            f"a derivative by the symmetric {name} has several conventions",
        )
        others = sorted(
            str(x)
            for x in names(meant)
            if not self.statement.has(x, "constant") and x not in self.ranges
        )
        require(
            name in names(meant) or not others,
            f"{', '.join(others)} may depend on {name}; define it, or declare it constant",
        )
        self._require_independent(name, body)
        # The rules for these divide by them, though they have a derivative where they are zero.
        divides = any(
            getattr(x, "function", getattr(x, "kind", "")) in ("det", "product")
            for x in walk(meant)
            if name in names(x)
        )
        is_thin = divides and may_have_thin_parts(self.statement.claims, self.statement.givens)
        require(not is_thin, "a determinant or a product is differentiated where it may be zero")
        means = (x for x in walk(meant) if isinstance(x, Expectation))
        is_averaged = name in self.random and any(name in names(x) for x in means)
        require(not is_averaged, f"a mean of {name} is differentiated by {name}")
        self.is_blind |= is_blind(meant, name, self.integers, self.random, self.statement)
        self.kinked = self.kinked.union(*map(names, kinks(meant, name)))
        i, j = self._index(), self._index()
        sides = [(k, size) for k, size in ((i, rows), (j, columns)) if size]
        units = [Unit(i, rows)] * bool(rows) + [Transpose(Unit(j, columns))] * bool(columns)
        if isinstance(variable, Product):  # an entry: its units, turned round, pick it out
            at = variable.factors.index(name)
            step = [
                *map(Transpose, variable.factors[:at]),
                *units,
                *map(Transpose, variable.factors[at + 1 :]),
            ]
        else:
            step = list(units)
        rate = differential(meant, name, Product(tuple(step)) if step else literal(1))
        rate = rate or Filled("zero", *shape)
        if not sides:
            return rate, shape
        if shape == SCALAR:
            tree: Tree = Product((*units, rate))
            shape, is_row = (rows, columns), is_row or (self.transposed_jacobians and not columns)
        else:
            fit(not columns and not (shape[0] and shape[1]), "this derivative is no matrix")
            tree = Product((rate if shape[0] else Transpose(rate), Transpose(Unit(i, rows))))
            shape, is_row = (
                (shape[0] or shape[1], rows),
                not shape[0] or (self.transposed_jacobians and not is_row),
            )
        for k, size in sides:
            tree = Iterated("sum", k, literal(1), Extent(size), tree)
        return (Transpose(tree), shape[::-1]) if is_row else (tree, shape)


def _is_zero(tree: Tree) -> bool:
    return is_number(tree, 0)
