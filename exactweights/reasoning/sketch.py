"""Try a link in formal models, which is quick, and works for notation that is barely understood.

That it holds there only suggests a proof. That it fails, while a change of one symbol holds, is
the evidence for a slip.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any
from zlib import crc32

from flint import arb, ctx, fmpq

from exactweights.notation import scalars
from exactweights.notation.arrays import Array, Value
from exactweights.notation.evaluate import Budget, Evaluation, Model
from exactweights.notation.macros import UnreadableError
from exactweights.notation.scalars import Real, UndefinedError, require, require_defined
from exactweights.notation.tree import Name, Tree, names, walk
from exactweights.reasoning.formal import Formal, Meaning
from exactweights.reasoning.statement import Relation

STEPS = 8_000  # of the evaluator, for one link with all the changes that are tried
SEEDS = 16
_TINY = arb("1e-40")


class _Draw(dict[Name, Any]):
    """A value for every name, drawn when it is asked for. Functions are unrelated at all points."""

    def __init__(self, seed: int, counts: Sequence[Name], sign: int) -> None:
        super().__init__({x: fmpq(2 + (seed + k) % (2 + (seed > 1))) for k, x in enumerate(counts)})
        self.seed, self.sign = seed, sign

    def __contains__(self, name: object) -> bool:
        return True

    def __missing__(self, name: Name) -> Any:
        is_function = name.letter.endswith("()")
        scale = self.sign * 4 ** (crc32(f"{self.seed}{name}".encode()) // 7 % 3 * (self.seed % 2))
        self[name] = partial(self._at, name) if is_function else scale * self._number(str(name))
        return self[name]

    def _at(self, function: Name, orders: Sequence[int], point: list[Value]) -> fmpq:
        if Array in map(type, point):
            point = [x for value in point for x in Array.of(value).entries()]
        return self._number(f"{function.letter}{orders}{[round(float(x), 9) + 0.0 for x in point]}")

    def _number(self, key: str) -> fmpq:
        """Between 0 and 1, where a probability or a correlation would be."""
        return fmpq(50 + crc32(f"{key}{self.seed}".encode()) ** 2 % 911, 1009)


def is_zero(value: Real) -> bool:
    if isinstance(value, fmpq):
        return bool(value == 0)
    require_defined(not value.contains(0) or value.rad() < _TINY, "it is blurred")
    return bool(value.contains(0))


class Sketch:
    def __init__(
        self,
        left: Tree,
        right: Tree,
        equations: Sequence[Relation] = (),
        meaning: Meaning = "numbers",
    ) -> None:
        """The models meet the `equations`, if a name can be solved for in each."""
        self.sides = left, right
        self.formal = Formal([left, right, *(x.difference for x in equations)], meaning)
        meant = (self.formal.of(x.difference) for x in equations)
        self.equations = sorted(meant, key=lambda x: len(names(x)))  # the least free first
        self.budget = Budget(STEPS)
        self._models: list[Evaluation] = []
        self._seeds = iter(range(SEEDS))
        self._obstacle = ""

    def models(self) -> Iterator[Evaluation]:
        """Those in which both sides have a value."""
        yield from list(self._models)
        for seed in self._seeds:
            try:
                self.gaps(*self.sides, model := self._model(seed))
            except UndefinedError as error:
                self._obstacle = str(error)
            else:
                self._models.append(model)
                yield model
        require(self._models, self._obstacle)

    def _model(self, seed: int, sign: int = 1) -> Evaluation:
        values = _Draw(seed, sorted(self.formal.counts, key=str), sign)
        fixed = set(self.formal.counts)
        for k, equation in enumerate(self.equations):
            earlier = frozenset[Name]().union(*map(names, self.equations[:k]))
            unknowns = [x for x in walk(equation) if isinstance(x, Name) and x not in fixed]
            unknowns = [x for x in unknowns if x in names(equation) and x.letter[-1] != ")"]
            unknowns.sort(key=lambda x: x in earlier)
            solved = any(self._solve(equation, x, values) for x in dict.fromkeys(unknowns))
            require(solved, "no values were found that meet what is assumed")
        return Evaluation(Model(values), self.budget)

    def _solve(self, equation: Tree, name: Name, values: _Draw) -> bool:
        """Exactly, if the equation is a ratio of linear functions of the name."""

        def at(x: Real) -> Real:
            values[name] = x
            return Array.of(Evaluation(Model(values), self.budget).value(equation)).entries()[0]

        start = values[name]
        with suppress(UndefinedError), ctx.workprec(scalars.PRECISION):
            if is_zero(a := at(start)):
                return True
            b, c = at(start + 1), at(start + 2)
            if not is_zero(bend := a * b - 2 * a * c + b * c):
                with suppress(UndefinedError):
                    if is_zero(at(start + 2 * a * (b - c) / bend)):
                        return True
        values[name] = start
        return False

    def gaps(self, left: Tree, right: Tree, model: Evaluation) -> list[Real]:
        a, b = (Array.of(model.value(self.formal.of(x))).entries() for x in (left, right))
        require(len(a) == len(b) or b == [0], "the two sides have different shapes")
        with ctx.workprec(scalars.PRECISION):
            found = [x - y for x, y in zip(a, b * len(a), strict=False)]
        return [fmpq(0) if is_zero(x) else x for x in found]

    def agree(self, left: Tree, right: Tree, model: Evaluation) -> bool:
        return all(map(is_zero, self.gaps(left, right, model)))

    def holds(self, sign: str = "=") -> bool:
        """An equation in the first model, and an order in all. There has to be one."""
        if sign == "=":
            return self.agree(*self.sides, next(self.models()))
        gaps = (x for model in islice(self.models(), 6) for x in self.gaps(*self.sides, model))
        return sign != "!=" and all(not (x < 0 if ">" in sign else x > 0) for x in gaps)

    def always_fails(self) -> bool:
        """In several models, and for negative values too."""
        with suppress(UnreadableError):
            if self.agree(*self.sides, self._model(0, -1)):
                return False
        return not any(self.agree(*self.sides, x) for x in islice(self.models(), 4))

    def always_holds(self, left: Tree, right: Tree) -> bool:
        """Of changed sides, which have to have a value in three models."""
        held = 0
        for model in self.models():
            try:
                if not self.agree(left, right, model):
                    return False
            except UndefinedError:
                if not held:
                    return False
            else:
                if (held := held + 1) == 3:
                    return True
        return False
