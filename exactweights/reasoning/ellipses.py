"""Read x_1 + ... + x_n as a sum: the last term is the pattern, which the first have to fit."""

import re
from contextlib import suppress
from dataclasses import replace

from exactweights.notation.evaluate import Model, evaluate
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import read
from exactweights.notation.scalars import whole
from exactweights.notation.tree import (
    Dots,
    Fraction,
    Iterated,
    Layout,
    Name,
    Power,
    Product,
    Sum,
    Times,
    Tree,
    is_number,
    is_numeric,
    literal,
    mapped,
    names,
)

INDEX = Name("h")  # which authors seldom use
UNCLEAR = "it is unclear what the dots stand for"


def expanded(tree: Tree) -> Tree:
    match tree:
        case Sum(terms) if Dots() in terms:
            return Sum(_with_run("sum", list(map(expanded, terms))))
        case Product() | Times() if Dots() in (factors := _factors(tree)):
            return Product(_with_run("product", list(map(expanded, factors))))
        case Layout((entries,), True) if Dots() in entries:
            run, *others = _with_run("row", list(map(expanded, entries)))
            if others:
                raise UnreadableError(UNCLEAR)
            return run
    return mapped(tree, expanded)


def _factors(tree: Tree) -> list[Tree]:
    if isinstance(tree, Times) and tree.sign != "/":
        return _factors(tree.left) + _factors(tree.right)
    return list(tree.factors) if isinstance(tree, Product) else [tree]


def _with_run(kind: str, items: list[Tree]) -> tuple[Tree, ...]:
    at = items.index(Dots())
    before, after = items[:at], items[at + 1 :]
    if before and after and Dots() not in after and not any(map(_holds_the_index, items)):
        if found := _run(kind, before, after[0]):
            return *before[: len(before) - found[0]], found[1], *after[1:]
        # Numbers commute, so n(n - 1)...1 may be read from its end.
        if (
            kind != "row"
            and all(map(is_numeric, after))
            and (found := _run(kind, after[::-1], before[0]))
        ):
            count = found[1].high
            steps = [
                _instance(before[0], count, Sum((count, literal(-k))), True)
                for k in range(len(before))
            ]
            if isinstance(count, Name) and _agree(before, steps, count):
                return (found[1],)
    raise UnreadableError(UNCLEAR)


def _holds_the_index(tree: Tree) -> bool:
    return any(x == INDEX or INDEX.letter in x.subscript for x in names(tree))


def _run(kind: str, before: list[Tree], last: Tree) -> tuple[int, Iterated] | None:
    """How many of the terms before the dots belong to the run, and the run."""
    if is_numeric(last) and all(isinstance(x, Name) is False and is_numeric(x) for x in before):
        return _progression(kind, before, last)
    below = sorted(
        {Name(x) for name in names(last) for x in re.findall("[a-zA-Z]", name.subscript)}, key=str
    )
    for count, everywhere in [(x, False) for x in below] + [
        (x, True) for x in sorted(names(last), key=str) + below
    ]:
        for end in range(-1, len(before) + 4):
            length = 0
            while length < len(before) and _folded(before[-1 - length]) == _folded(
                _instance(last, count, literal(end - length), everywhere)
            ):
                length += 1
            # What stands before the run must be of another kind, or 1 + 3 + ... + n would pass.
            letters = {name.letter for name in names(last)}
            others = [{name.letter for name in names(x)} for x in before[: len(before) - length]]
            # In 1 + ... + (2n - 1), the steps might be of one or of two.
            shown = length > 1 or last == count or count not in names(last) or bool(below)
            if length and shown and all(x - letters for x in others[-1:]):
                body = _instance(last, count, INDEX, everywhere)
                return length, Iterated(kind, INDEX, literal(end - length + 1), count, body)
    return None


def _progression(kind: str, before: list[Tree], last: Tree) -> tuple[int, Iterated] | None:
    """Whole numbers in equal steps."""
    *firsts, end = values = [whole(evaluate(read(x, ""), Model())) for x in (*before, last)]
    if None in values or len(firsts) < 2:
        return None
    start, step = firsts[0] or 0, (firsts[1] or 0) - (firsts[0] or 0)
    count, rest = divmod((end or 0) - start, step or 1)
    if rest or count < len(firsts) or firsts != [start + k * step for k in range(len(firsts))]:
        return None
    body = Sum((literal(start), Product((literal(step), INDEX))))
    return len(before), Iterated(kind, INDEX, literal(0), literal(count), body)


def _instance(tree: Tree, count: Tree, value: Tree, everywhere: bool) -> Tree:
    if tree == count and everywhere:
        return value
    if isinstance(tree, Name):
        text = getattr(value, "text", str(value))
        return replace(tree, subscript=tree.subscript.replace(str(count), text))
    return mapped(tree, lambda part: _instance(part, count, value, everywhere))


def _agree(ours: list[Tree], theirs: list[Tree], count: Name) -> bool:
    def values(trees: list[Tree]) -> list[Tree]:
        return [_folded(_instance(x, count, literal(n), True)) for x in trees for n in (11, 17)]

    return values(ours) == values(theirs)


def _folded(tree: Tree) -> Tree:
    """With its numbers worked out, and without what x^1, 1x and x/1 leave unwritten."""
    tree = read(tree, "")
    if is_numeric(tree):
        with suppress(UnreadableError, TypeError):
            return literal(evaluate(tree, Model()))
    match tree := mapped(tree, _folded):
        case Name(_, subscript) if re.fullmatch(r"-?\d+[-+]\d+", subscript):
            return replace(tree, subscript=str(sum(map(int, re.findall(r"[-+]?\d+", subscript)))))
        case Power(_, exponent) if is_number(exponent, 0):
            return literal(1)
        case Power(value, one) | Fraction(value, one) if is_number(one, 1):
            return value
        case Product(factors):
            kept = tuple(x for x in factors if not is_number(x, 1)) or (literal(1),)
            return Product(kept) if kept[1:] else kept[0]
    return tree
