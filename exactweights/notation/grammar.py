"""The one grammar of expressions. It builds a tree of exact numbers, and evaluates nothing."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import lark
from flint import fmpq

from exactweights.errors import InputError
from exactweights.exact.numbers import to_rational
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tokens import Token

MAX_TOKENS = 10_000
MAX_DEPTH = 120  # of the tree

GRAMMAR = r"""
?sum: term (ADD term)*
?term: signed (MUL signed)*
?signed: ADD signed -> sign
       | product
?product: factor+
?factor: power
       | FUNCTION [BASE atom] [POWER exponent] power -> call
?power: atom
      | power POSTFIX -> postfix
      | power POWER exponent -> raised
?exponent: atom
         | ADD atom -> sign
?atom: NUMBER -> number
     | NAME -> name
     | OPEN sum (COMMA sum)* CLOSE -> brackets
     | OPEN sum INFIX sum CLOSE -> infix
     | PAIR atom atom -> pair
     | ROOT atom -> root
     | INDEXED_ROOT sum CLOSE atom -> indexed_root
     | BEGIN row (ROW row)* END -> matrix
row: sum (TAB sum)*

%declare ADD MUL FUNCTION BASE POWER POSTFIX NUMBER NAME OPEN CLOSE COMMA INFIX PAIR
%declare ROOT INDEXED_ROOT BEGIN END ROW TAB
"""
_TERMINALS = set(re.findall(r"\b[A-Z_]{3,}\b", GRAMMAR))


class Number(NamedTuple):
    """A number as it is printed."""

    value: fmpq
    unit: fmpq  # of its last digit; 0 if its digits repeat for ever
    text: str

    @property
    def is_decimal(self) -> bool:
        return bool(self.unit) and ("." in self.text or self.unit != 1)


class Node(NamedTuple):
    op: str
    args: tuple[Any, ...]


Tree = Number | Node


def node(op: str, *args: Any) -> Node:
    return Node(op, args)


def walk(tree: Tree) -> Iterator[Tree]:
    stack = [tree]
    while stack:
        item = stack.pop()
        yield item
        if isinstance(item, Node):
            stack += (arg for arg in item.args if isinstance(arg, Tree))


def names(tree: Tree) -> frozenset[str]:
    return frozenset(
        part.args[0] for part in walk(tree) if isinstance(part, Node) and part.op == "name"
    )


def is_op(tree: Tree, *ops: str) -> bool:
    return isinstance(tree, Node) and tree.op in ops


def literal(value: fmpq) -> Number:
    """A number that is known exactly."""
    return Number(value, fmpq(0), str(value))


def parse(tokens: Sequence[Token]) -> Tree:
    r"""The tree of one expression, or `UnreadableError`.

    >>> from exactweights.notation.tokens import tokenise
    >>> tree = parse(tokenise(r"\frac12 w(1-w)", 0, 14, {}))
    >>> tree.op, [part.op for part in tree.args]
    ('juxtapose', ['fraction', 'name', '('])
    """
    outcome = _parse(tuple(token[:2] for token in tokens))
    if isinstance(outcome, str):
        raise UnreadableError(outcome)
    return outcome


@lru_cache(maxsize=20_000)
def _parse(tokens: tuple[tuple[str, str], ...]) -> Tree | str:
    try:
        if len(tokens) == 1 and tokens[0][0] == "NUMBER":  # half of all sides
            return _number(tokens[0][1])
        parser = _parser().parse_interactive()
        for kind, text in _prepared(tokens):
            parser.feed_token(lark.Token(kind, text))
        tree: Tree = parser.feed_token(lark.Token("$END", ""))
        return "it is nested too deeply" if len(tokens) > MAX_DEPTH and _is_deep(tree) else tree
    except lark.UnexpectedToken:
        return "it is incomplete, or in notation that is not understood"
    except UnreadableError as error:
        return str(error)


def _is_deep(tree: Tree) -> bool:
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [arg for item in level if isinstance(item, Node) for arg in item.args]
    return bool(level)


def _prepared(tokens: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Settle what a grammar cannot: which bars open, and which bracket holds a root's index."""
    if len(tokens) > MAX_TOKENS:
        raise UnreadableError("it is too long")
    done: list[tuple[str, str]] = []
    opened: list[str] = []
    for kind, text in tokens:
        last = done[-1][0] if done else "OPEN"
        if kind == "BAR":
            closes = opened[-1:] == [text] and last in ("NUMBER", "NAME", "CLOSE", "POSTFIX", "END")
            kind = "CLOSE" if closes else "OPEN"
        if kind not in _TERMINALS:
            what = "words" if kind == "TEXT" else "a relation" if kind == "REL" else text
            raise UnreadableError(f"no value can be given to {what} in it")
        if kind in ("OPEN", "BEGIN"):
            opened.append(text)
        elif kind in ("CLOSE", "END") and opened:
            opened.pop()
        if (last, kind, text) == ("ROOT", "OPEN", "["):
            done[-1] = "INDEXED_ROOT", text
            continue
        if (last, kind) == ("ROW", "END"):
            done.pop()
        done.append((kind, text))
    return done


@cache
def _parser() -> lark.Lark:
    return lark.Lark(GRAMMAR, start="sum", parser="lalr", lexer="basic", transformer=_Builder())


@lark.v_args(inline=True)
class _Builder(lark.Transformer[Any, Tree]):
    def sum(self, first: Tree, *rest: Any) -> Tree:
        return node("sum", first, *map(self.sign, rest[::2], rest[1::2]))

    def sign(self, sign: str, value: Tree) -> Tree:
        return node("negate", value) if sign == "-" else value

    def term(self, *parts: Any) -> Tree:
        for factor in parts[:-1:2]:
            if _ends_in_bare_call(factor):
                raise UnreadableError("it is unclear how far a function's argument reaches")
        items = [str(part) if k % 2 else part for k, part in enumerate(parts)]
        if "÷" in items[1::2]:  # 1/2 ÷ 1/4 divides one fraction by another
            joined = items[:1]
            for sign, factor in zip(items[1::2], items[2::2], strict=True):
                if sign == "/":
                    joined[-1] = node("fraction", joined[-1], factor)
                else:
                    joined += ["/" if sign == "÷" else sign, factor]
            items = joined
        return node("term", *items)

    def product(self, *factors: Tree) -> Tree:
        for left, right in pairwise(factors):
            if _ends_in_bare_call(left) and not is_op(right, "call"):
                raise UnreadableError("it is unclear how far a function's argument reaches")
            lead = right.args[0] if isinstance(right, Node) and right.op in _AFTER else right
            if isinstance(lead, Number) and (
                isinstance(left, Number) or is_op(left, "name", "percent")
            ):
                raise UnreadableError("a number stands beside another with no sign between them")
        if len(factors) == 2 and _is_mixed(*factors):
            return node("mixed", *factors)
        return node("juxtapose", *factors)

    def call(
        self, name: str, _: Any, base: Tree | None, __: Any, power: Tree | None, value: Tree
    ) -> Tree:
        if isinstance(value, Node) and value.op == "power" and is_op(value.args[0], "("):
            raise UnreadableError("a power could belong to a function or to its argument")
        called = node("call", str(name), value, base)
        if power is not None and is_op(power, "negate"):
            raise UnreadableError("a function's negative power could be its inverse")
        return called if power is None else node("power", called, power)

    def postfix(self, value: Tree, mark: str) -> Tree:
        if mark == "factorial" and is_op(value, "factorial"):
            raise UnreadableError("it holds a double factorial")
        return node(str(mark), value)

    def raised(self, base: Tree, _: str, exponent: Tree) -> Tree:
        is_label = (
            isinstance(exponent, Node)
            and exponent.op == "("
            and isinstance(exponent.args[0], Number)
        )  # as in x^{(2)}
        if is_op(base, "power") or is_label:
            raise UnreadableError("a superscript could be read in two ways")
        return node("power", base, exponent)

    def number(self, text: str) -> Tree:
        return _number(str(text))

    def name(self, text: str) -> Tree:
        return node("name", str(text))

    def brackets(self, opening: str, *rest: Any) -> Tree:
        items = rest[::2]
        if opening != rest[-1] or opening == "set":
            raise UnreadableError("it holds a set or an interval")
        if opening == "<" and len(items) == 2 and all(is_op(x, "tuple", "matrix") for x in items):
            return node("term", items[0], ".", items[1])
        if len(items) > 1 and opening in ("(", "[", "<"):
            return node("tuple", *items)
        if len(items) > 1 or opening == "<":
            raise UnreadableError("its brackets are not understood")
        return items[0] if opening == "{" else node(str(opening), items[0])

    def infix(self, _: str, top: Tree, kind: str, bottom: Tree, __: str) -> Tree:
        return self.pair(kind, top, bottom)

    def pair(self, kind: str, top: Tree, bottom: Tree) -> Tree:
        return node("fraction" if kind == "divide" else "binomial", top, bottom)

    def root(self, _: str, value: Tree) -> Tree:
        return node("root", value, literal(fmpq(2)))

    def indexed_root(self, _: str, index: Tree, __: str, value: Tree) -> Tree:
        return node("root", value, index)

    def row(self, *parts: Any) -> Tree:
        return node("row", *parts[::2])

    def matrix(self, kind: str, *rest: Any) -> Tree:
        if kind == "other" or len({len(row.args) for row in rest[::2]}) > 1:
            raise UnreadableError("it holds a layout that is no matrix")
        matrix = node("matrix", *rest[::2])
        return node("abs", matrix) if kind == "det" else matrix


_AFTER = ("power", "percent", "degree", "factorial")


def _ends_in_bare_call(tree: Tree) -> bool:
    """Whether it ends like sin x or sin^2 x, with no brackets to close the argument."""
    while isinstance(tree, Node) and tree.op in ("juxtapose", "negate", "power"):
        tree = tree.args[0 if tree.op == "power" else -1]
    return (
        isinstance(tree, Node)
        and tree.op == "call"
        and not is_op(tree.args[1], "(", "[", "tuple", "matrix")
    )


def _is_mixed(whole: Tree, part: Tree) -> bool:
    if not (isinstance(part, Node) and part.op == "fraction"):
        return False
    numbers = whole, *part.args
    plain = all(isinstance(x, Number) and not x.is_decimal for x in numbers)
    return plain and part.args[0].value < part.args[1].value


def _number(text: str) -> Number:
    digits, _, repeating = text.rstrip("…").partition("_")
    grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", digits)
    digits = digits.replace(",", "" if grouped else ".").lower()
    mantissa, _, exponent = digits.partition("e")
    try:
        value = to_rational(digits, "a number")
        unit = fmpq(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
        if repeating:
            tail = to_rational(repeating, "a repeating part") / (10 ** len(repeating) - 1)
            value, unit = value + unit * tail, fmpq(0)
    except InputError as error:
        raise UnreadableError(str(error)) from None
    return Number(value, unit, text)
