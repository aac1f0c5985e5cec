"""From a typed statement to the kernel's terms and hypotheses. An exact verdict trusts this.

A size that is a number, or is made of blocks, gives an `Array` of terms. Every other stays a name.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction as Rational
from functools import reduce
from itertools import chain, count, islice, permutations

from exactweights.kernel import rules, terms
from exactweights.kernel.terms import SCALAR, Term
from exactweights.notation import arrays
from exactweights.notation.arrays import Array, Value
from exactweights.notation.evaluate import Budget, Model, evaluate
from exactweights.notation.limits import ENDLESS
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import (
    Apply,
    Call,
    Constant,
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
    Size,
    Sum,
    Times,
    Transpose,
    Tree,
    Unit,
    children,
    is_number,
    literal,
    names,
    walk,
)
from exactweights.reasoning import words
from exactweights.reasoning.averages import Averages
from exactweights.reasoning.closed_forms import ClosedForms
from exactweights.reasoning.domains import (
    is_division,
    is_piecewise,
    may_have_thin_parts,
    restrictions,
)
from exactweights.reasoning.functions import Functions
from exactweights.reasoning.knowledge import ONE, Knowledge, UntranslatableError, need
from exactweights.reasoning.statement import FAMILY
from exactweights.reasoning.typed import Typed, Variable

MAX_UNROLLED = 30
Bindings = Mapping[Name, int | str | Term]  # of an index: its value, or its letter; or a variable


def blocks(size: Size) -> list[terms.Dimension]:
    return [x for part in size for x in blocks(part)] if isinstance(size, tuple) else [size]


class Translator:
    def __init__(self, typed: Typed, budget: Budget) -> None:
        self.typed, self.knowledge = typed, Knowledge(budget)
        parts = (
            x for relation in (*typed.claims, *typed.givens) for x in walk(relation.difference)
        )
        functions = {x.function for x in parts if isinstance(x, Call)}
        heeds_points = (
            any(x.sign != "=" for x in typed.claims)
            or any(is_piecewise(x.difference) for x in (*typed.claims, *typed.givens))
            or may_have_thin_parts(typed.claims, typed.givens)
        )
        self.functions = Functions(self.knowledge, "binomial" in functions, heeds_points)
        self.averages = Averages(self.knowledge, self.functions)
        self.values = {
            name: self._variable(name, x) for name, x in typed.variables.items() if not x.arguments
        }
        symbols = {
            name: {s for x in Array.of(value).entries() for s in x.symbols() if s.argument is None}
            for name, value in self.values.items()
        }

        def having(trait: str) -> list[Name]:
            return [name for name in symbols if trait in typed.variables[name].traits]

        self.averages.random = {s for name in having("random") for s in symbols[name]}
        whole = {name: s for name, found in symbols.items() for s in found if len(found) == 1}
        self.averages.entrywise = {whole[x] for x in having("entrywise") if x in whole}
        self.averages.identical = {
            whole[x] for x in having("identical") if x in whole and whole[x].shape[1] == 1
        }
        self.averages.independent = [
            {whole[x] for x in group if x in whole} for group in typed.independent
        ]
        self.averages.independent += [
            symbols[x] for x in having("entrywise") if typed.variables[x].columns == 1
        ]
        for name in having("natural"):
            self.knowledge.assume(self.values[name], ">=", "a natural number")
        self.continuous: set[Term] = set()  # the variables of integration
        self.free: dict[Name, int | str | Term] = {name: str(name) for name in typed.indices}

    def _variable(self, name: Name, variable: Variable) -> Value:
        rows, columns, traits = blocks(variable.rows), blocks(variable.columns), variable.traits
        text = _label(name)

        def block(i: int, j: int) -> Term:
            shape = rows[i], columns[j]
            if "symmetric" in traits and i > j:
                return block(j, i).T
            label = (
                text
                + ("_" if rows[1:] or columns[1:] else "")
                + str(i + 1) * bool(rows[1:])
                + str(j + 1) * bool(columns[1:])
            )
            if "diagonal" in traits and (i != j or shape != SCALAR):
                return (
                    terms.diag(self.knowledge.variable((name, i), f"{label}_ii", (shape[0], 1)))
                    if i == j
                    else terms.zero(shape)
                )
            return self.knowledge.variable(
                (name, i, j), label, shape, "symmetric" in traits and i == j
            )

        return Array([[block(i, j) for j in range(len(columns))] for i in range(len(rows))]).value

    def of(self, tree: Tree, bound: Bindings) -> Value:
        self.knowledge.budget.spend(1)
        match tree:
            case Number(value):
                return words.coefficient(value) * ONE
            case Name():
                return self._name(tree, bound)
            case Constant("pi" | "e" as name):
                return self.functions.constant(name)
            case Sum(parts):
                return reduce(arrays.plus, (self.of(x, bound) for x in parts))
            case Negate(value):
                return arrays.negated(self.of(value, bound))
            case Product(factors):
                values = [self.of(x, bound) for x in factors]
                self._note_square(values)
                return reduce(self._times, values)
            case Times(left, sign, right):
                return self._times(self.of(left, bound), self.of(right, bound), sign)
            case Fraction(top, bottom):
                return self._times(
                    self.of(top, bound), self.functions.inverse(self._scalar(bottom, bound))
                )
            case Transpose(value):
                return arrays.transposed(self.of(value, bound))
            case Power():
                return self._power(tree, bound)
            case Layout(rows, is_tuple):
                strips = ([Array.of(self.of(x, bound)).rows for x in row] for row in rows)
                return Array(
                    [[*chain(*line)] for strip in strips for line in zip(*strip, strict=True)],
                    is_tuple,
                ).value
            case Filled(kind, rows, columns):
                return Array(
                    [
                        [_filled(kind, (r, c), i == j) for j, c in enumerate(blocks(columns))]
                        for i, r in enumerate(blocks(rows))
                    ]
                ).value
            case Extent(size):
                return words.total(
                    ONE if x == 1 else terms.ones(x).T * terms.ones(x) for x in blocks(size)
                )
            case Unit(index, size):
                return self._unit(index, size, bound)
            case Apply(function, arguments, orders):
                need("random" not in self.typed.variables[function].traits, "a random function")
                inner = [self.functions.canonical(self._scalar(x, bound)) for x in arguments]
                label = str(function).replace("{}", "") + (
                    "'" * orders[0] if len(orders) == 1 else f"_{orders}" * any(orders)
                )
                return self.knowledge.atom(f"{label} ", *inner)
            case Expectation(value):
                inner = self.of(value, bound)
                mean = Array.of(inner).map(self.averages.expected).value
                if isinstance(inner, Term) and self.knowledge.evident(inner):
                    self.knowledge.assume(mean, ">=", "the mean of what is not negative")
                return mean
            case Iterated():
                return self._iterated(tree, bound)
            case Call(function, arguments):
                return self._call(tree, function, [self.of(x, bound) for x in arguments])
        raise UntranslatableError("no proof is tried of a claim with infinity in it")

    def _scalar(self, tree: Tree, bound: Bindings) -> Term:
        value = self.of(tree, bound)
        need(isinstance(value, Term) and value.shape == SCALAR, "a function of a matrix")
        assert isinstance(value, Term)
        return value

    def _name(self, name: Name, bound: Bindings) -> Value:
        value = bound.get(name, self.values.get(name))
        need(value is not None and not isinstance(value, str), "a sum of its own index")
        return value * ONE if isinstance(value, int) else value

    def _times(self, a: Value, b: Value, sign: str = "") -> Value:
        sizes = [sum(len(x.monomials) for x in Array.of(value).entries()) for value in (a, b)]
        self.knowledge.budget.spend(sizes[0] * sizes[1] // len(Array.of(b).rows) + 1)
        return arrays.times(a, b, sign)

    def _note_square(self, values: Sequence[Value]) -> None:
        """z'z and z'Mz, before they are multiplied out."""
        if not values[1:] or Array in map(type, values):
            return
        first, *middle, last = values
        if last.shape[1] != 1 or first != last.T or len(last.monomials) >= 30:
            return
        if not middle:
            self.knowledge.learn(rules.square(last))
            return
        form = reduce(self._times, middle)
        if form.shape == (last.shape[0],) * 2 and self.functions.is_semidefinite(form):
            self.knowledge.assume(first * form * last, ">=", "a semidefinite form")

    def _power(self, tree: Power, bound: Bindings) -> Value:
        match tree:
            case Power(Power(base, Number(inner)), Number(outer)) if (
                inner.q == 2 and outer.q == 1 and outer.p % 2 == 0
            ):
                self.of(tree.base, bound)  # which notes that the root is real
                return self.of(Power(base, literal(inner * outer)), bound)
        base, exponent = self.of(tree.base, bound), self._scalar(tree.exponent, bound)
        power = words.constant(exponent)
        if isinstance(base, Array) or base.shape != SCALAR:
            need(
                power is not None and power.denominator == 1 and 0 < abs(power) <= 64,
                "this power of a matrix",
            )
            return reduce(
                self._times,
                [self._inverse(base) if (power or 0) < 0 else base] * abs(int(power or 0)),
            )
        if power is None:
            if self._is_whole(tree.exponent, bound):
                return self.functions.counted_power(base, exponent)
            return self.functions.real_power(base, exponent)
        if power > 0 and power.denominator == 1 and power % 2 == 0:
            half = self.functions.whole_power(base, int(power) // 2)
            square = self.knowledge.times(half, half)
            self.knowledge.learn(rules.square(half))
            return self.functions.without_whole_roots(square)
        return self.functions.power(base, power)

    def _is_whole(self, tree: Tree, bound: Bindings) -> bool:
        match tree:
            case Name() if tree in bound:
                return bound[tree] not in self.continuous
            case Name():
                return "whole" in self.typed.variables[tree].traits
            case Number(value):
                return bool(value.q == 1)
        closed = isinstance(tree, Sum | Negate | Product | Times | Extent)
        return closed and all(self._is_whole(x, bound) for x in children(tree))

    def _inverse(self, value: Value) -> Value:
        if isinstance(value, Term):
            return self.functions.inverse(value)
        determinant, adjugate = self._adjugate(value)
        return arrays.times(adjugate, self.functions.inverse(determinant))

    def _adjugate(self, matrix: Array) -> tuple[Term, Array]:
        need(
            all(x.shape == SCALAR for x in matrix.entries()), "the inverse or determinant of blocks"
        )
        need(
            len(matrix.rows) <= 4
            or not any(x.monomials and words.constant(x) is None for x in matrix.entries()),
            "so large a determinant",
        )
        self.knowledge.budget.spend(
            sum(len(x.monomials) for x in matrix.entries()) ** min(len(matrix.rows), 4) // 10
        )
        return arrays.determinant_and_adjugate(matrix)

    def _call(self, tree: Tree, function: str, values: list[Value]) -> Value:
        if function in ("floor", "ceil", "gcd", "factorial", "binomial") and Extent not in map(
            type, walk(tree)
        ):
            with suppress(UnreadableError):
                return words.coefficient(evaluate(tree, Model())) * ONE
        A, entries = Array.of(values[0]), Array.of(values[0]).entries()
        if function == "abs" and A.shape != (1, 1):
            function = "norm" if 1 in A.shape else "det"
        match function:
            case "tr":
                return words.total(map(terms.trace, arrays.diagonal(A)))
            case "det":
                return (
                    self._adjugate(A)[0] if entries[1:] else self.functions.determinant(entries[0])
                )
            case "norm":
                return self.functions.power(arrays.dot(entries, entries), Rational(1, 2))
            case "diag":
                own = [x if x.shape == SCALAR else terms.diag(x) for x in entries]
                return Array(
                    [
                        [
                            a if i == j else terms.zero((a.shape[0], b.shape[1]))
                            for j, b in enumerate(own)
                        ]
                        for i, a in enumerate(own)
                    ]
                ).value
        need(Array not in map(type, values), f"{function} of a matrix")
        return self.functions.call(function, values)

    def _unit(self, index: Tree, size: Size, bound: Bindings) -> Value:
        letter = bound.get(index) if isinstance(index, Name) else None
        if not isinstance(letter, str):
            number = (
                None
                if isinstance(index, Extent) and isinstance(size, str)
                else words.constant(self._scalar(index, bound))
            )
            need(number is not None or index == Extent(size), "an index that is worked out")
            letter = "last" if number is None else str(number)
        if isinstance(size, tuple):
            need({*blocks(size)} == {1} and letter.isdigit(), "an entry of blocks")
            return Array([[int(k + 1 == int(letter)) * ONE] for k in range(len(blocks(size)))])
        unit, ones = self.knowledge.unit(letter, size), terms.ones(size)
        if letter.isdigit() or letter == "last" or letter in map(str, self.typed.indices):
            for value in (unit.T * unit - 1, ones.T * unit - 1):
                self.knowledge.assume(value, "=", "a unit column")
            for other in range(1, int(letter)) if letter.isdigit() else ():
                self.knowledge.assume(
                    unit.T * self.knowledge.unit(str(other), size), "=", "a unit column"
                )
        return unit

    def _iterated(self, tree: Iterated, bound: Bindings) -> Value:
        if tree.kind == "integral" or (tree.kind == "sum" and tree.high == Constant("infinity")):
            return self._closed_form(tree, bound)
        with suppress(UntranslatableError):
            low, high = (words.constant(self._scalar(x, bound)) for x in (tree.low, tree.high))
            if (
                low is not None
                and high is not None
                and 0 <= high - low < MAX_UNROLLED
                and low.denominator == high.denominator == 1
            ):
                skipped = tree.skipping and words.constant(self._scalar(tree.skipping, bound))
                need(not tree.skipping or skipped, "a sum that skips an index")
                values = [
                    self.of(tree.body, {**bound, tree.index: k})
                    for k in range(int(low), int(high) + 1)
                    if k != skipped
                ]
                need(values, "a sum that skips its only term")
                return reduce(arrays.plus if tree.kind == "sum" else self._times, values)
        if found := self._triangle(tree, bound):
            return found
        size = tree.high.size if isinstance(tree.high, Extent) else None
        letter = next(spare_letters(bound))
        inner, known = {**bound, tree.index: letter}, set(self.knowledge.equations)
        if tree.kind == "sum" and tree.index not in names(tree.body) and not tree.skipping:
            if not (is_number(tree.low, 1) and size):
                _need_nothing_to_follow(tree.body)
            length = self._scalar(tree.high, bound) - self._scalar(tree.low, bound) + 1
            return self._times(length, self.of(tree.body, bound))
        need(isinstance(size, str) and is_number(tree.low, 1), "a sum with these limits")
        assert isinstance(size, str)
        if tree.skipping:
            _need_nothing_to_follow(tree.body, tree.index, tree.skipping)
        body, unit = self.of(tree.body, inner), self.knowledge.unit(letter, size)
        if tree.kind == "product":
            need(not tree.skipping, "a product that skips an index")
            logarithm = self.averages.summed(self.functions.log_of_size(body), unit)
            if self.knowledge.is_positive(body):
                return self.functions.exp(logarithm)
            column = self.averages.summed(unit * body, unit)
            return self.knowledge.atom("product", column, logarithm)
        total = Array.of(body).map(lambda x: self.averages.summed(x, unit)).value
        for equation in [
            x
            for x in self.knowledge.equations
            if x not in known and terms.name_of(unit) in x.symbols()
        ]:
            with suppress(UntranslatableError):
                self.knowledge.assume(
                    self.averages.summed(equation, unit), "=", "a sum of equations"
                )
        if tree.skipping:
            same = {terms.name_of(unit): self._unit(tree.skipping, size, bound)}
            return arrays.plus(total, Array.of(body).map(lambda x: -x.substitute(same)).value)
        if isinstance(body, Term) and self.knowledge.evident(body):
            self.knowledge.assume(
                total, ">" if self.knowledge.is_positive(body) else ">=", "a sum of such terms"
            )
        return total

    def _triangle(self, outer: Iterated, bound: Bindings) -> Term | None:
        """The sum over i < j of what is symmetric in them is half of that over i != j."""
        *factors, inner = outer.body.factors if isinstance(outer.body, Product) else (outer.body,)
        if not (isinstance(inner, Iterated) and inner.kind == outer.kind == "sum"):
            return None
        if outer.index not in names(inner.low) | names(inner.high):
            return None
        size = next(
            (x.size for x in walk(inner.body) if isinstance(x, Unit) and x.index == inner.index),
            None,
        )
        need(
            isinstance(size, str)
            and not inner.skipping
            and not outer.skipping
            and inner.index not in names(Product((*factors, literal(1)))),
            "this double sum",
        )
        i, n = self.knowledge.variable("i", "i"), self.of(Extent(size), bound)
        ends = [
            self._scalar(x, {**bound, outer.index: i})
            for x in (outer.low, outer.high, inner.low, inner.high)
        ]
        above = ends[0] == ONE and ends[1] in (n, n - 1) and ends[2:] == [i + 1, n]
        below = ends[0] in (ONE, 2 * ONE) and ends[1:] == [n, ONE, i - 1]
        body = Product((*factors, inner.body))
        _need_nothing_to_follow(body, outer.index, inner.index)
        letters = permutations(islice(spare_letters(bound), 2))
        there, back = (self.of(body, {**bound, outer.index: a, inner.index: b}) for a, b in letters)
        need((above or below) and there == back, "this double sum")
        whole = Iterated("sum", inner.index, literal(1), Extent(size), body, outer.index)
        total: Term = self.of(Iterated("sum", outer.index, literal(1), Extent(size), whole), bound)
        return total / 2

    def _closed_form(self, tree: Iterated, bound: Bindings) -> Term:
        """Each has a variable of its own, since what is learnt of it holds only in its range."""
        low, high = (ENDLESS.get(x) or self._scalar(x, bound) for x in (tree.low, tree.high))
        t = self.knowledge.variable(object(), _label(tree.index))
        forms = ClosedForms(self.functions, t)
        if tree.kind == "sum":
            need(not tree.skipping and self._is_whole(tree.low, bound), "this series")
            index = t + self._scalar(tree.low, bound)
            return forms.series(self._scalar(tree.body, {**bound, tree.index: index}))
        self.continuous.add(t)
        if not (
            isinstance(low, float)
            or isinstance(high, float)
            or self.knowledge.is_positive(high - low)
        ):
            _need_nothing_to_follow(tree.body, tree.index, beside=tree.index)
        ends = (
            x > 0 if isinstance(x, float) else not x.monomials or self.knowledge.evident(x)
            for x in (low, high)
        )
        if all(ends):
            self.knowledge.assume(t, ">", "the range of an integral")
        return forms.integral(self._scalar(tree.body, {**bound, tree.index: t}), low, high)


def _need_nothing_to_follow(term: Tree, *indices: Tree, beside: Tree | None = None) -> None:
    """A sum may be empty, and then it does not show that x >= 0 if its term holds a root of x."""
    for part, operand in restrictions(term):
        # A division by zero in every term leaves even an empty sum without a value.
        harmless = isinstance(part, Fraction) and names(operand).isdisjoint(indices)
        # What is learnt of the variable of an integral must not contradict itself.
        is_own = operand == beside or (names(operand) == {beside} and is_division(part))
        need(
            harmless or is_own,
            "a range that may be empty, with terms that may have no value",
        )


def _label(name: Name) -> str:
    """As a proof shows it, with no markup. Two names that come out alike are told apart later."""
    subscript = name.subscript.replace(FAMILY, "")
    return f"{name.letter}_{subscript}".rstrip("_").replace("\\", "")


def spare_letters(bound: Bindings) -> Iterator[str]:
    """For the index of a sum. A free index has no prime."""
    letters = (x + "'" * primes for primes in count(1) for x in "ijkl")
    return (x for x in letters if x not in bound.values())


def _filled(kind: str, shape: terms.Shape, on_diagonal: bool) -> Term:
    if kind == "ones":
        return ONE if shape == SCALAR else terms.ones(shape[0])
    return terms.identity(shape[0]) if kind == "identity" and on_diagonal else terms.zero(shape)
