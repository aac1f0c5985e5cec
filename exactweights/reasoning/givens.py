"""Put the givens to the kernel, with what plainly follows. An exact verdict trusts this."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import Any

from exactweights.kernel import terms
from exactweights.kernel.terms import SCALAR, Term
from exactweights.notation.arrays import Array
from exactweights.notation.evaluate import Budget
from exactweights.notation.tree import (
    Extent,
    Iterated,
    Name,
    Product,
    Transpose,
    Tree,
    Unit,
    literal,
    walk,
)
from exactweights.reasoning.domains import restrictions
from exactweights.reasoning.knowledge import UntranslatableError, need
from exactweights.reasoning.statement import Relation
from exactweights.reasoning.translate import Bindings, Translator, blocks, spare_letters
from exactweights.reasoning.typed import Typed

EFFORT = 40_000  # products of monomials, in writing a statement out


def assumed(typed: Typed, effort: int = EFFORT) -> Translator:
    """A translator that knows the givens."""
    translator = Translator(typed, Budget(effort))
    _Givens(translator).take_all()
    return translator


class _Givens:
    def __init__(self, translator: Translator) -> None:
        self.translator = translator
        self.typed, self.knowledge = translator.typed, translator.knowledge

    def take_all(self) -> None:
        """Signs first, since they decide what roots and logarithms come to. Any may be left out."""
        for given in sorted(
            self.typed.givens, key=lambda x: (x.sign == "=", len(list(walk(x.difference))))
        ):
            with suppress(UntranslatableError):
                if indices := self.typed.indices_of(given):
                    self._take_for_all(given, indices)
                else:
                    self._take(given)

    def _take(self, given: Relation, bound: Bindings | None = None) -> None:
        value, assume = self.translator.of(given.difference, bound or {}), self.knowledge.assume
        if given.sign in ("=", "<", "<=", ">", ">="):
            for entry in Array.of(value).entries():
                sign: Any = (
                    given.sign.replace("<", ">")
                    if entry.shape == SCALAR or given.sign == "="
                    else ">="
                )
                assume(-entry if "<" in given.sign else entry, sign, "given")
                if sign == ">":
                    self.translator.functions.inverse(entry)
                if sign == "=" and self.translator.averages.sources(entry):
                    assume(self.translator.averages.expected(entry), "=", "the mean of a given")
            return
        need(isinstance(value, Term), "a property of blocks")
        if given.sign in ("definite", "semidefinite") and value.shape == SCALAR:
            self._take(replace(given, sign=">" if given.sign == "definite" else ">="), bound)
        elif given.sign in ("definite", "semidefinite") and value == value.T:
            self.knowledge.forms.append(value)
        if given.sign in ("definite", "invertible") or (
            given.sign == "!=" and value.shape == SCALAR
        ):
            self.translator.functions.inverse(value)
        elif given.sign == "!=" and value.shape[1] == 1:
            assume(value.T * value, ">", "given")
        elif given.sign == "diagonal" and value.shape != SCALAR:
            assume(value - terms.diag(value * terms.ones(value.shape[0])), "=", "given")

    def _take_for_all(self, given: Relation, indices: list[Name]) -> None:
        """What holds for each index also holds summed, against unit columns or on its own."""
        conditions = self.typed.conditions_on(given)
        distinct = [
            x
            for x in conditions
            if x.sign == "!=" and len(indices) == 2 and {x.left, x.right} == {*indices}
        ]
        sizes = [self.typed.indices[x] for x in indices]
        need(conditions == distinct and len(indices) < 3, "such a condition")
        need(not distinct or sizes[0] == sizes[1], "a condition on indices of two sizes")
        # Two distinct indices exist only if the claim is about them: the size may be 1.
        exist = not distinct or all(
            {*indices} <= {*self.typed.indices_of(x)} for x in self.typed.claims
        )
        if given in conditions:
            need(exist, "a condition that may leave nothing")
            a, b = (
                self.translator.of(Unit(x, size), self.translator.free)
                for x, size in zip(indices, sizes, strict=True)
            )
            self.knowledge.assume(a.T * b, "=", "given")
            return
        if isinstance(sizes[0], tuple):
            for numbers in product(*(range(1, len(blocks(size)) + 1) for size in sizes)):
                if not distinct or len({*numbers}) > 1:
                    self._take(given, dict(zip(indices, numbers, strict=True)))
            return
        need(exist or not any(restrictions(given.difference)), "a given that may say nothing")
        if exist:
            self._take(given, self.translator.free)
        for letter in islice(spare_letters({}), 0 if indices[1:] else 2):  # for use inside sums
            self._take(given, {indices[0]: letter})
        units = [Unit(x, size) for x, size in zip(indices, sizes, strict=True)]
        is_scalar = (
            getattr(self.translator.of(given.difference, self.translator.free), "shape", None)
            == SCALAR
        )
        sides = [([], []), ([], [Transpose(units[0])]), ([units[0]], [Transpose(units[-1])])]
        for left, right in sides[: 2 + is_scalar] if given.sign == "=" else ():
            tree: Tree = Product((*left, given.difference, *right))
            for k, (index, size) in enumerate(zip(indices[::-1], sizes[::-1], strict=True)):
                tree = Iterated(
                    "sum",
                    index,
                    literal(1),
                    Extent(size),
                    tree,
                    indices[0] if distinct and not k else None,
                )
            with suppress(UntranslatableError, terms.ProofError):
                self._take(Relation(tree, "="))
