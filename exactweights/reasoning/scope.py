"""Settle how far each operator reaches, and which letters are applied to what follows them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from exactweights.notation.grammar import parse_text
from exactweights.notation.macros import UnreadableError
from exactweights.notation.scalars import require
from exactweights.notation.tolerant import OPAQUE
from exactweights.notation.tree import (
    Apply,
    Brackets,
    Call,
    Derivative,
    Extent,
    Fraction,
    Iterated,
    Layout,
    Name,
    Negate,
    Number,
    Operator,
    Power,
    Product,
    Subscripted,
    Sum,
    Times,
    Transpose,
    Tree,
    children,
    literal,
    mapped,
    walk,
)
from exactweights.reasoning.statement import Relation

OPERATORS = {
    "E": "E",
    "Var": "Var",
    "Cov": "Cov",
    "Corr": "Corr",
    "diag": "diag",
    r"\Gamma": "gamma",
}
INDICES = "ijkl"
TO_THE_END = Extent(None)  # of a sum with no upper limit
_D = (Name("d"), Name(r"\partial"))
_RANGE = re.compile(
    r"""(?:1 \\leq?\s?)? (?P<index>[a-z])
    (?: (?P<sign><|>|,|\\neq?\s?) (?P<other>[a-z]) )?
    (?: \\leq?\s?(?P<high>\w) | =(?P<low>[^,]+) (?:,(?P=index)\\neq?\s?(?P<skipped>[a-z]))? )?""",
    re.VERBOSE,
)

Item = tuple[str, Tree]  # a factor, with the sign before it


def applied(factor: Tree) -> tuple[tuple[Tree, ...], Callable[[Tree], Tree]] | None:
    """The arguments in a bracket, and a function that puts back any power or mark after it."""
    match factor:
        case Brackets("(" | "[" | "set", inner):
            return (inner,), lambda call: call
        case Layout((arguments,), True):
            return arguments, lambda call: call
        case Power(inner) | Transpose(inner) | Subscripted(inner) if found := applied(inner):
            return found[0], lambda call: mapped(
                factor, lambda x: found[1](call) if x is inner else x
            )
    return None


def primed(factor: Tree) -> tuple[Tree, int]:
    order = 0
    while isinstance(factor, Transpose) and factor.prime:
        factor, order = factor.value, order + 1
    return factor, order


class Scopes:
    def __init__(self, functions: set[Name], variables: set[Name]) -> None:
        """`variables` are declared to be such, and so are no operators."""
        self.functions, self.variables = functions, variables
        self._pairs: set[tuple[str, str]] = set()  # of the sums that were taken to run over two

    def of_relation(self, relation: Relation) -> Relation:
        left, right = self.together([relation.left, relation.right])
        return replace(relation, left=left, right=right)

    def together(self, trees: Sequence[Tree]) -> list[Tree]:
        """A sum over j != i runs over i too, unless i stands outside it in one of these."""
        self._pairs = set()
        found = [self.of(x) for x in trees]
        if not self._pairs:
            return found
        free = frozenset(x for tree in found for x in _free_letters(tree))
        for index, other in self._pairs:
            require(
                index not in free or other in free, f"{index} is both free and the index of a sum"
            )
        return [self.of(x, free & {other for _, other in self._pairs}) for x in trees]

    def of(self, tree: Tree, bound: frozenset[str] = frozenset()) -> Tree:
        if isinstance(tree, Product | Times | Operator):
            return self._joined(self._called(_items(tree)), bound)
        if isinstance(tree, Fraction) and (found := self._derivative(tree)):
            variables, body = found
            require(body, "a derivative is of nothing")
            return reduce(lambda x, v: Derivative(v, x), variables, self.of(Product(body), bound))
        return mapped(tree, lambda part: self.of(part, bound))

    def _called(self, items: list[Item]) -> list[Item]:
        done: list[Item] = []
        for sign, factor in items:
            name, order = primed(done[-1][1]) if done and not sign else (None, 0)
            if not isinstance(name, Name) or not (found := applied(factor)):
                done.append((sign, factor))
            elif name in self.functions:
                require(
                    not order or len(found[0]) == 1, f"it is unclear what the prime of {name} means"
                )
                done[-1] = done[-1][0], found[1](Apply(name, found[0], (order,) * len(found[0])))
            elif name.letter in OPERATORS and name not in self.variables and not order:
                require(not name.subscript, f"the subscript of {name} is not understood")
                is_round = getattr(getattr(factor, "base", None), "kind", "") == "("
                is_deviation = name.letter == "E" and is_round and isinstance(found[0][0], Sum)
                require(not is_deviation, "it is unclear whether a power is inside E; write E[...]")
                done[-1] = done[-1][0], found[1](Call(OPERATORS[name.letter], found[0]))
            else:
                done.append((sign, factor))
        return done

    def _joined(self, items: list[Item], bound: frozenset[str]) -> Tree:
        require(items, "an operator has nothing after it")
        groups: list[tuple[str, list[Tree]]] = []
        while items:
            (sign, factor), *items = items
            if isinstance(factor, Operator):
                factor, items = self._reach(factor, items, bound)
            elif isinstance(factor, Call) and isinstance(factor.arguments[0], Operator):
                inner, items = self._reach(factor.arguments[0], items, bound)
                factor = Call(factor.function, (inner, *factor.arguments[1:]))
            elif variables := self._differentiates(factor, items):
                end = 1 if items and getattr(items[0][1], "kind", "") == "[" else len(items)
                is_closed = end > 1 and getattr(items[0][1], "kind", "") == "("
                require(
                    not is_closed and not any(sign for sign, _ in items[:end]),
                    "it is unclear how far a derivative reaches",
                )
                factor = reduce(
                    lambda x, v: Derivative(v, x), variables, self._joined(items[:end], bound)
                )
                items = items[end:]
            else:
                factor = self.of(factor, bound)
            if sign or not groups:
                groups.append((sign, []))
            groups[-1][1].append(factor)
        trees = [(sign, Product(tuple(x)) if x[1:] else x[0]) for sign, x in groups]
        return reduce(lambda left, item: Times(left, *item), trees[1:], trees[0][1])

    def _reach(
        self, sign: Operator, items: list[Item], bound: frozenset[str]
    ) -> tuple[Tree, list[Item]]:
        return (self._integral if sign.kind == "integral" else self._sum)(sign, items, bound)

    def _sum(
        self, sign: Operator, items: list[Item], bound: frozenset[str]
    ) -> tuple[Tree, list[Item]]:
        """It reaches to the end of the product, or to the next sum over the same index."""
        ahead = {
            x for _, item in items for part in walk(item) for x in getattr(part, "subscript", "")
        }
        below = sign.below or next((x for x in INDICES + "t" if x in ahead - bound), "")
        if not (found := _RANGE.fullmatch(below)):
            raise UnreadableError("the range of a sum is not understood")
        index, other, relation = found["index"], found["other"], found["sign"]
        ends = (
            k
            for k, (before, item) in enumerate(items)
            if k and isinstance(item, Operator) and (before == "/" or item.below[:1] in ("", index))
        )
        end = next(ends, len(items))
        fresh = [index, other] if other and other not in bound else [index]
        self._pairs |= {(index, other)} if fresh[1:] else set()
        body = self._joined(items[:end], bound | {*fresh})
        low = self.of(parse_text(found["low"] or "1"))
        high = self.of(parse_text(top)) if (top := sign.above or found["high"]) else TO_THE_END
        i, j = Name(index), Name(other or found["skipped"] or index)
        if relation == "<":
            body = Iterated(sign.kind, i, low, Sum((j, Negate(literal(1)))), body)
        elif relation == ">":
            body = Iterated(sign.kind, i, Sum((j, literal(1))), high, body)
        else:
            body = Iterated(sign.kind, i, low, high, body, None if j == i or relation == "," else j)
        return Iterated(sign.kind, j, low, high, body) if fresh[1:] else body, items[end:]

    def _integral(
        self, sign: Operator, items: list[Item], bound: frozenset[str]
    ) -> tuple[Tree, list[Item]]:
        depth = 1
        for k, ((_, item), (_, variable)) in enumerate(pairwise(items)):
            depth += getattr(item, "kind", "") == "integral"
            if item == Name("d") and isinstance(variable, Name) and not (depth := depth - 1):
                require(k or not items[2:], "write the differential after the integrand")
                body = self._joined(items[:k], bound) if k else literal(1)
                if not sign.below and not sign.above:
                    return Call("antiderivative", (body, variable)), items[k + 2 :]
                low, high = (self.of(parse_text(end)) for end in (sign.below, sign.above))
                return Iterated("integral", variable, low, high, body), items[k + 2 :]
        raise UnreadableError("an integral has no differential; put any sum in it in brackets")

    def _differentiates(self, factor: Tree, items: list[Item]) -> Sequence[Tree]:
        """The variables, if the factor is like d/dx or a nabla."""
        if isinstance(factor, Fraction) and (found := self._derivative(factor)) and not found[1]:
            return found[0]
        base, times = (
            (factor.base, 2) if isinstance(factor, Power) and _count(factor) == 2 else (factor, 1)
        )
        if not (isinstance(base, Name) and base.letter == r"\nabla"):
            return ()
        if base.subscript:
            return [parse_text(base.subscript)] * times
        call = items[0][1] if items else None
        require(
            isinstance(call, Apply) and len(call.arguments) == 1,
            r"write \nabla_w, with the variable",
        )
        assert call
        return children(call)[1:] * times

    def _derivative(self, fraction: Fraction) -> tuple[list[Tree], tuple[Tree, ...]] | None:
        """The variables of a fraction like d^2 f / dx dy, and the factors of its f."""
        (d, *body), bottom = (
            [x for _, x in _items(part)] for part in (fraction.top, fraction.bottom)
        )
        letter = d.base if isinstance(d, Power) else d
        if (
            letter not in _D
            or letter in self.variables
            or not bottom[1:]
            or {*bottom[::2]} != {letter}
        ):
            return None
        require(
            not any(sign for part in children(fraction) for sign, _ in _items(part)),
            "a derivative is unclear",
        )
        variables = [
            x.base if isinstance(x, Power) else x for x in bottom[1::2] for _ in range(_count(x))
        ]
        require(
            len(variables) == _count(d) and len(bottom) % 2 == 0,
            "the order of a derivative is unclear",
        )
        return variables, tuple(body)


def _free_letters(tree: Tree) -> set[str]:
    own = {*getattr(tree, "subscript", ""), getattr(tree, "letter", "")}
    inside = own.union(*map(_free_letters, children(tree)))
    return inside - {tree.index.letter} if isinstance(tree, Iterated) else inside


def _items(tree: Tree, sign: str = "") -> list[Item]:
    if isinstance(tree, Times):
        return _items(tree.left, sign) + _items(tree.right, tree.sign)
    factors = tree.factors if isinstance(tree, Product) else (tree,)
    return [(sign * (not k), factor) for k, factor in enumerate(factors)]


def _count(tree: Tree) -> int:
    if not isinstance(tree, Power):
        return 1
    plain = isinstance(tree.exponent, Number) and tree.exponent.text in "1234"
    return int(tree.exponent.text) if plain and isinstance(tree.exponent, Number) else 0


class LooseScopes(Scopes):
    """Also takes a limit, and a range that is a set or is not understood, which sets `vague`."""

    vague = False

    def _reach(
        self, sign: Operator, items: list[Item], bound: frozenset[str]
    ) -> tuple[Tree, list[Item]]:
        if sign.kind == "integral" and bool(sign.below) == bool(sign.above):
            return self._integral(sign, items, bound)
        if sign.kind in ("sum", "product") and _RANGE.fullmatch(sign.below or "i"):
            return self._sum(sign, items, bound)
        self.vague = True
        whole = Name(f"{OPAQUE}{sign.below} {sign.above}")
        if sign.kind == "integral":
            found, rest = self._integral(Operator("integral", "0", "0"), items, bound)
            assert isinstance(found, Iterated)
            return replace(found, high=whole), rest
        if not (start := re.match(r"(?:1 ?\\leq? ?)?(\\[a-zA-Z]+|[a-zA-Z])(.*)", sign.below)):
            raise UnreadableError("the range of a sum is not understood")
        high = Name(f"{OPAQUE}{start[2]} {sign.above}")
        return Iterated(sign.kind, Name(start[1]), literal(1), high, self._joined(items, bound)), []
