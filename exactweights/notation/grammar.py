"""The one grammar of expressions. It builds a tree of exact numbers, and evaluates nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import lark
from flint import fmpq

from exactweights.errors import InputError
from exactweights.exact.numbers import to_rational
from exactweights.notation.macros import UnreadableError
from exactweights.notation.scalars import require
from exactweights.notation.tokens import BOLD, Token, tokenise
from exactweights.notation.tree import (
    Brackets,
    Call,
    Dots,
    Fraction,
    Layout,
    Marked,
    Mixed,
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
    names,
)

MAX_TOKENS = 10_000
MAX_DEPTH = 120  # of the tree

GRAMMAR = r"""
?sum: term (ADD term)*
?term: signed (MUL signed)*
?signed: ADD signed -> sign
       | product
?product: factor+
?factor: power
       | call
       | big
call: FUNCTION [SUBSCRIPT] [POWER exponent] (power | call | big)
big: BIG
?power: atom
      | power POSTFIX -> postfix
      | power SUBSCRIPT -> subscripted
      | power POWER exponent -> raised
?exponent: atom
         | ADD atom -> sign
?atom: NUMBER -> number
     | NAME -> name
     | DOTS -> dots
     | OPEN sum (COMMA sum)* CLOSE -> brackets
     | OPEN sum INFIX sum CLOSE -> infix
     | PAIR atom atom -> pair
     | ROOT atom -> root
     | INDEXED_ROOT sum CLOSE atom -> indexed_root
     | BEGIN row (ROW row)* END -> matrix
row: sum (TAB sum)*

%declare ADD MUL FUNCTION SUBSCRIPT POWER POSTFIX NUMBER NAME OPEN CLOSE COMMA INFIX PAIR
%declare ROOT INDEXED_ROOT BEGIN END ROW TAB BIG DOTS
"""
_TERMINALS = set(re.findall(r"\b[A-Z_]{3,}\b", GRAMMAR))


def parse(tokens: Sequence[Token]) -> Tree:
    r"""The tree of one expression, or `UnreadableError`.

    >>> [type(part).__name__ for part in parse_text(r"\frac12 w(1-w)").factors]
    ['Fraction', 'Name', 'Brackets']
    """
    outcome = _parse(tuple(token[:2] for token in tokens))
    if isinstance(outcome, str):
        raise UnreadableError(outcome)
    return outcome


def parse_text(text: str) -> Tree:
    return parse([token for token in tokenise(text, 0, len(text), {}) if token.kind != "GAP"])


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
    except RecursionError:
        return "it is nested too deeply"
    except UnreadableError as error:
        return str(error)


def _is_deep(tree: Tree) -> bool:
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [part for item in level for part in children(item)]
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
            closes = opened[-1:] == [text] and last in (
                "NUMBER",
                "NAME",
                "CLOSE",
                "POSTFIX",
                "END",
                "SUBSCRIPT",
            )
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
        return Sum((first, *map(self.sign, rest[::2], rest[1::2])))

    def sign(self, sign: str, value: Tree) -> Tree:
        return Negate(value) if sign == "-" else value

    def term(self, *parts: Any) -> Tree:
        require(not any(map(_ends_in_bare_call, parts[:-1:2])), _REACH)
        signs, factors = list(map(str, parts[1::2])), list(parts[::2])
        if "÷" in signs:  # 1/2 ÷ 1/4 divides one fraction by another
            while "/" in signs:
                k = signs.index("/")
                factors[k : k + 2] = [Fraction(factors[k], factors[k + 1])]
                del signs[k]
        tree: Tree = factors[0]
        for sign, factor in zip(signs, factors[1:], strict=True):
            tree = Times(tree, "/" if sign == "÷" else sign, factor)
        return tree

    def product(self, *factors: Tree) -> Tree:
        match factors:
            case (whole, Marked(part, mark)) if _is_mixed(whole, part):
                return Marked(Mixed(whole, part), mark)
        for left, right in pairwise(factors):
            called = isinstance(call := _lead(right), Call) and call.function not in _CLOSED
            goes_on = called or isinstance(right, Operator) or right == Name("d")
            require(goes_on or not _ends_in_bare_call(left), _REACH)
            lead = _lead(right)
            percent = isinstance(left, Marked) and left.mark == "percent"
            clash = (
                isinstance(left, Number)
                or percent
                or (isinstance(left, Name) and left != Name("d"))
            )
            require(
                not (isinstance(lead, Number) and clash) or _may_be_ones(left, right),
                "a number stands beside another with no sign between them",
            )
        return Mixed(*factors) if len(factors) == 2 and _is_mixed(*factors) else Product(factors)

    def call(self, name: str, base: str | None, _: Any, power: Tree | None, value: Tree) -> Tree:
        if isinstance(value, Power) and isinstance(value.base, Brackets) and _is_raised(value):
            require(name in ("det", "tr"), "a power could belong to a function or to its argument")
            return Power(self.call(name, base, _, power, value.base), value.exponent)
        require(not isinstance(power, Negate), "a function's negative power could be its inverse")
        require(base is None or name == "log", f"{name} has a subscript that is not understood")
        if isinstance(value, Brackets) and value.kind == "set":
            value = Brackets("(", value.inner)
        arguments: tuple[Tree, ...] = (value, parse_text(base)) if base else (value,)
        if name in ("min", "max", "gcd"):
            require(isinstance(value, Layout) and value.is_tuple, f"{name} needs a list of numbers")
            arguments = tuple(children(value))
        called = Call(str(name), arguments)
        return called if power is None else Power(called, power)

    def postfix(self, value: Tree, mark: str) -> Tree:
        if mark == "star":
            require(isinstance(value, Name), "a star stands on something that is no name")
            assert isinstance(value, Name)
            return replace(value, letter=f"{value.letter}^*")
        if mark == "factorial":
            require(getattr(value, "function", "") != mark, "it holds a double factorial")
            return Call("factorial", (value,))
        if mark == "inverse":
            return Power(value, Negate(literal(1)))
        is_transpose = mark in ("transpose", "prime")
        return Transpose(value, mark == "prime") if is_transpose else Marked(value, str(mark))

    def subscripted(self, value: Tree, subscript: str) -> Tree:
        """x^2_i is x_i^2, but A^{-1}_{ij} is an entry of the inverse."""
        match value:
            case Name(letter, "", bold):
                return Name(letter, str(subscript), bold)
            case Power(base, Number() as exponent):
                return Power(self.subscripted(base, subscript), exponent)
            case Transpose(Name() as name, prime) if len(subscript) == 1:
                return Transpose(self.subscripted(name, subscript), prime)
        return Subscripted(value, str(subscript))

    def raised(self, base: Tree, _: str, exponent: Tree) -> Tree:
        label = isinstance(exponent, Brackets) and isinstance(
            exponent.inner, Number | Name
        )  # x^{(2)}
        require(not (_is_raised(base) or label), "a superscript could be read in two ways")
        return Power(base, exponent)

    def number(self, text: str) -> Tree:
        return _number(str(text))

    def name(self, text: str) -> Tree:
        return Name(text.removeprefix(BOLD), "", text.startswith(BOLD))

    def dots(self, _: str) -> Tree:
        return Dots()

    def big(self, text: str) -> Tree:
        return Operator(*str(text).split("\n"))

    def brackets(self, opening: str, *rest: Any) -> Tree:
        items: tuple[Tree, ...] = rest[::2]
        require(str(opening) == str(rest[-1]), "it holds a set or an interval")
        if opening == "<" and len(items) == 2 and all(isinstance(x, Layout) for x in items):
            return Times(items[0], ".", items[1])
        if len(items) > 1:
            require(
                opening in ("(", "[", "<"), "it holds a set, or brackets that are not understood"
            )
            if opening == "<" and len(items) == 2 and any(map(names, items)):
                return Call("inner", items)
            return Layout((items,), is_tuple=True)
        if opening == "{":
            return items[0]
        return (Brackets if opening in ("(", "[", "<", "set") else _enclosed)(
            str(opening), items[0]
        )

    def infix(self, _: str, top: Tree, kind: str, bottom: Tree, __: str) -> Tree:
        return self.pair(kind, top, bottom)

    def pair(self, kind: str, top: Tree, bottom: Tree) -> Tree:
        return Fraction(top, bottom) if kind == "divide" else Call("binomial", (top, bottom))

    def root(self, _: str, value: Tree) -> Tree:
        return Power(Brackets("{", value), literal(fmpq(1, 2)))

    def indexed_root(self, _: str, index: Tree, __: str, value: Tree) -> Tree:
        return Power(Brackets("{", value), Fraction(literal(1), index))

    def row(self, *parts: Any) -> Any:
        return parts[::2]

    def matrix(self, kind: str, *rest: Any) -> Tree:
        even = len(set(map(len, rest[::2]))) == 1
        require(kind != "other" and even, "it holds a layout that is no matrix")
        return Call("det", (Layout(rest[::2]),)) if kind == "det" else Layout(rest[::2])


_REACH = "it is unclear how far a function's argument reaches"


def _is_raised(tree: Tree) -> bool:
    """A root is a power too, but is not written as one."""
    return isinstance(tree, Power) and getattr(tree.base, "kind", "") != "{"


def _enclosed(function: str, value: Tree) -> Tree:
    return Call(function, (value,))


def _lead(tree: Tree) -> Tree:
    """What it begins with, if a power or a mark follows that."""
    match tree:
        case Power(value) | Marked(value) | Call("factorial", (value,)):
            return value
    return tree


def _may_be_ones(left: Tree, right: Tree) -> bool:
    """As in M1 or 1 1^T, with a plain 1 for the column of ones."""
    return isinstance(left, Name) and isinstance(right, Number) and right.text == "1"


def _ends_in_bare_call(tree: Tree) -> bool:
    """Whether it ends like sin x or sin^2 x, with no brackets to close the argument."""
    match tree:
        case Product((*_, last)) | Negate(last) | Power(last):
            return _ends_in_bare_call(last)
        case Call(function, (argument, *_)) if function not in _CLOSED:
            enclosed = isinstance(argument, Brackets) and argument.kind != "{"
            return not (
                enclosed
                or isinstance(argument, Layout | Operator)
                or getattr(argument, "function", "") == "abs"
            )
    return False


_CLOSED = ("abs", "norm", "floor", "ceil", "factorial", "binomial", "min", "max", "gcd")


def _is_mixed(whole: Tree, part: Tree) -> bool:
    match whole, part:
        case Number() as a, Fraction(Number() as top, Number() as bottom):
            return top.value < bottom.value and not any(x.is_decimal for x in (a, top, bottom))
    return False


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
