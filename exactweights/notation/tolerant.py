r"""Read notation that the grammar refuses, by giving names to the parts that are not understood.

A word such as \mathrm{RSS} becomes a name, and p(y|x) a function of y and x. A bracket that still
cannot be read becomes one name, which is equal only to a copy of itself. Nothing is dropped
without the result being called vague.
"""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from exactweights.notation.grammar import MAX_DEPTH, parse
from exactweights.notation.macros import UnreadableError
from exactweights.notation.scalars import require
from exactweights.notation.tokens import BOLD, Token
from exactweights.notation.tree import Name, Tree

OPAQUE = "?"  # begins the name of a bracket that is not understood
MOMENTS = ("E", "Var", "Cov", "Corr")
_KNOWN = (*MOMENTS, "diag", r"\Gamma")
_NO_FUNCTIONS = ("d", r"\partial", r"\nabla")
_SEPARATORS = {"BAR": "|", "STOP": ";", "COMMA": ","}
_WORD = re.compile(r"[A-Za-z][A-Za-z\d.-]{0,15}")
_ENDS = ["SUBSCRIPT", "POWER"]
_SCRIPTS = ("SUBSCRIPT", "POSTFIX")


class Item(NamedTuple):
    """A token, or a bracket with what is in it."""

    kind: str
    text: str
    inner: tuple["Item", ...] = ()
    closer: tuple[str, str] = ("", "")


_NOTHING = Item("", "")


class Reading(NamedTuple):
    tree: Tree
    vague: bool  # it rests on a guess, so it may show a slip but never confirm anything


def is_function(name: Name) -> bool:
    """Its letter ends in brackets, which hold the marks between its arguments: p(|)."""
    return name.letter.endswith(")") and not name.letter.startswith(OPAQUE)


def plain(name: Name) -> str:
    """The letter, without the brackets of a function."""
    return name.letter.rpartition("(")[0] if is_function(name) else name.letter


def read(
    sides: Sequence[Sequence[Token]], functions: Container[str], values: Container[str]
) -> list[Reading | str]:
    """For each side of a chain, its reading or the reason why it has none.

    The text is known to use the letters in `functions` and in `values` as such.
    """
    nested: list[list[Item] | str] = []
    for tokens in sides:
        try:
            nested.append(_named(_nested(tokens)))
        except UnreadableError as error:
            nested.append(str(error))
    uses = _Uses(functions, values)
    for items in nested:
        uses.count([] if isinstance(items, str) else items)
    return [x if isinstance(x, str) else _reading(x, uses) for x in nested]


def _reading(items: list[Item], uses: "_Uses") -> Reading | str:
    reason = ""
    for hiding in (False, True):
        side = _Side(uses, hiding)
        try:
            return Reading(_parsed(side.arranged(items)), side.vague)
        except UnreadableError as error:
            reason = reason or str(error)
    return reason


def _nested(tokens: Sequence[Token]) -> list[Item]:
    levels: list[list[Item]] = [[]]
    for kind, text, _, _ in tokens:
        require(kind != "FAILED", text)
        require(len(levels) < MAX_DEPTH // 4, "it is nested too deeply")
        if kind in ("CLOSE", "END"):
            require(levels[1:], "its brackets do not match")
            opening, *inner = levels.pop()
            levels[-1].append(opening._replace(inner=tuple(inner), closer=(kind, text)))
        elif kind in ("OPEN", "BEGIN"):
            levels.append([Item(kind, text)])
        elif kind != "GAP":
            levels[-1].append(Item(kind, text))
    require(levels[0] and not levels[1:], "its brackets do not match")
    return levels[0]


def _flat(items: Sequence[Item]) -> Iterator[tuple[str, str]]:
    for item in items:
        yield item[:2]
        if item.closer[0]:
            yield from _flat(item.inner)
            yield item.closer


def _parsed(items: Sequence[Item]) -> Tree:
    return parse([Token(kind, text, 0, 0) for kind, text in _flat(items)])


def _spelled(items: Sequence[Item]) -> str:
    return " ".join(text for kind, text in _flat(items) if text != "{")


def _bracket(kind: str, inner: Sequence[Item]) -> Item:
    return Item("OPEN", kind, tuple(inner), ("CLOSE", kind))


def _at(items: Sequence[Item], k: int) -> Item:
    return items[k] if 0 <= k < len(items) else _NOTHING


def _opens(item: Item) -> bool:
    return item.kind == "OPEN" and item.text in ("(", "[", "set")


def _named(items: Sequence[Item]) -> list[Item]:
    """With words, unknown operators and superscript labels made into names."""
    done: list[Item] = []
    k = 0
    while k < len(items):
        item, after, last = items[k], _at(items, k + 1), _at(done, len(done) - 1)
        owner = len(done) - 1 - (last.kind == "SUBSCRIPT")
        k += 1
        if item.closer[0]:
            item = item._replace(inner=tuple(_named(item.inner)))
        elif item.kind == "POWER" and _at(done, owner).kind == "NAME" and _is_label(after):
            done[owner] = Item("NAME", f"{done[owner].text}^{{{_label(after)}}}")
            k += 1
            continue
        elif item[:2] == ("UNKNOWN", r"\lim") and after.kind == "SUBSCRIPT":
            item, k = Item("BIG", f"limit\n{after.text}\n"), k + 1
        elif item.kind == "NUMBER" and item.text in "01" and after.kind == "SUBSCRIPT":
            item = Item("NAME", BOLD + item.text) if after.text[0].isalpha() else item
        elif item.kind == "TEXT" and _WORD.fullmatch(item.text):
            if after.kind not in ("NAME", "NUMBER"):  # or it may be an operation, such as "mod"
                item = Item("NAME", rf"\mathrm{{{item.text}}}" if item.text[1:] else item.text)
        elif item.kind == "UNKNOWN" and re.fullmatch(r"\\?[A-Za-z]+", item.text):
            word = item.text.lstrip("\\").capitalize()
            leads = last.kind in ("", "ADD", "MUL", "FUNCTION", "BIG") or word in (*MOMENTS, "Pr")
            if leads and _opens(_at(items, k + (after.kind == "SUBSCRIPT"))):
                item = Item("NAME", word if word in MOMENTS else rf"\mathrm{{{item.text}}}")
        done.append(item)
    return done


def _is_label(item: Item) -> bool:
    """As in x^{(i)} and x^{\\text{new}}."""
    only = item.inner[0] if item.text == "{" and len(item.inner) == 1 else item
    if only.text == "(":
        return len(only.inner) == 1 or _spelled(only.inner) in (f"{x} + 1" for x in "ijknt")
    return only.kind in ("TEXT", "UNKNOWN") or (only is not item and only.kind == "ADD")


def _label(item: Item) -> str:
    only = item.inner[0] if item.text == "{" else item
    return f"({_spelled(only.inner)})" if only.inner else rf"\text{{{only.text}}}"


def _argument(items: Sequence[Item], k: int) -> int | None:
    """Where the bracket is that follows the name at k, its subscript and its primes."""
    k += 1
    while _at(items, k).kind == "SUBSCRIPT" or _at(items, k).text in ("prime", "star"):
        k += 1
    return k if _opens(_at(items, k)) else None


def _key(items: Sequence[Item], k: int) -> str:
    after = _at(items, k + 1)
    return items[k].text.removeprefix(BOLD) + f"_{after.text}" * (after.kind == "SUBSCRIPT")


def _is_separator(items: Sequence[Item], k: int) -> bool:
    item = items[k]
    if item.kind == "BAR":  # one that has no partner, or the two of KL[P||Q]
        bars = [j for j, x in enumerate(items) if x[:2] == item[:2]]
        return 0 < k < len(items) - 1 and (len(bars) == 1 or bars == [bars[0], bars[0] + 1])
    return item.kind in ("STOP", "COMMA", "REL") or item.text in (r"\mid", r"\in", r"\cap", r"\cup")


@dataclass
class _Uses:
    """How the letters of one chain are used."""

    functions: Container[str]
    values: Container[str]
    bare: Counter[str] = field(default_factory=Counter)
    bracketed: Counter[str] = field(default_factory=Counter)

    def count(self, items: Sequence[Item]) -> None:
        for k, item in enumerate(items):
            self.count(item.inner)
            if item.kind == "NAME":
                (self.bracketed if _argument(items, k) else self.bare)[_key(items, k)] += 1

    def is_applied(self, items: Sequence[Item], k: int, at: int) -> bool:
        letter, key, inner = items[k].text, _key(items, k), items[at].inner
        if letter in _NO_FUNCTIONS:
            return False
        if letter in _KNOWN or key in self.functions:
            return True
        is_letter = [x.kind for x in inner] == ["NAME"]
        if key in self.values and not is_letter:
            return False
        if any(_is_separator(inner, j) for j in range(len(inner))):
            return True
        only_bracketed = not self.bare[key]
        if (
            letter in ("f", "g", "h")
            or letter.startswith(r"\mathrm")
            or items[at - 1].text == "prime"
        ):
            return only_bracketed or len(inner) == 1
        if _at(items, at + 1).kind == "POWER" or _at(items, at + 1).text == "transpose":
            return False
        # Nobody writes a product as x(t).
        simple = sum(x.kind not in _SCRIPTS for x in inner) == 1 and not inner[0].inner
        return simple or (only_bracketed and self.bracketed[key] > 1)


@dataclass
class _Side:
    uses: _Uses
    hiding: bool  # whether a bracket that cannot be read becomes a name
    vague: bool = False

    def arranged(self, items: Sequence[Item]) -> list[Item]:
        return self._enclosed(self._applied(_with_derivatives(self._with_ends(items))))

    def _with_ends(self, items: Sequence[Item]) -> Sequence[Item]:
        """F |_a^b is [F]_a^b. The bar is taken to reach back to the start."""
        bars = [k for k, x in enumerate(items) if x[:2] == ("BAR", "abs")]
        if not (len(bars) % 2 and [x.kind for x in items[bars[-1] + 1 :][:2]] == _ENDS):
            return items
        self.vague |= any(x.kind == "ADD" for x in items[1 : bars[-1]])
        return [_bracket("[", items[: bars[-1]]), *items[bars[-1] + 1 :]]

    def _inner(self, item: Item) -> Item:
        if not item.closer[0]:
            return item
        done = item._replace(inner=tuple(self.arranged(item.inner)))
        if self.hiding:
            try:
                _parsed([done])
            except UnreadableError:
                return _bracket(item.text if _opens(item) else "{", [self._opaque([item])])
        return done

    def _opaque(self, items: Sequence[Item]) -> Item:
        self.vague = True
        return Item("NAME", OPAQUE + _spelled(items))

    def _applied(self, items: Sequence[Item]) -> list[Item]:
        """Each function goes in braces with its arguments."""
        done: list[Item] = []
        k = 0
        while k < len(items):
            item = items[k]
            at = _argument(items, k) if item.kind == "NAME" else None
            if at and self.uses.is_applied(items, k, at):
                done.append(self._call(item.text, items[k + 1 : at], items[at].inner))
                k = at
            elif item.text == "<" and item.inner and _at(items, k + 1).kind == "SUBSCRIPT":
                done.append(self._call("E", [items[k + 1]], item.inner))
                k += 1
            else:
                done.append(self._inner(item))
            k += 1
        return done

    def _call(self, letter: str, scripts: Sequence[Item], inner: Sequence[Item]) -> Item:
        arguments: list[list[Item]] = [[]]
        marks: list[str] = []
        for k, item in enumerate(inner):
            if not _is_separator(inner, k):
                arguments[-1].append(item)
            elif arguments[-1]:
                marks.append(_SEPARATORS.get(item.kind, item.text.replace(r"\mid", "|")))
                arguments.append([])
        if letter in MOMENTS and (scripts or "|" in marks):  # under another distribution
            arguments = arguments[: [*marks, "|"].index("|") + 1]
            self.vague, scripts = True, []
        elif letter not in _KNOWN or scripts:
            stars = [x for x in scripts if x.text == "star"]
            scripts = sorted(
                (x for x in scripts if x not in stars), key=lambda x: x.text == "prime"
            )
            letter += f"{'^*' * len(stars)}({' '.join(marks)})"
        parts = [self._inner(_bracket("{", x)) for x in arguments]
        listed = [x for part in parts for x in (Item("COMMA", ","), part)][1:]
        return _bracket("{", [Item("NAME", letter), *scripts, _bracket("(", listed)])

    def _enclosed(self, items: list[Item]) -> list[Item]:
        """With brackets around what a bare function, a sum or an integral applies to."""
        for k in range(len(items) - 1, -1, -1):
            start = end = k + 1
            if items[k].kind == "FUNCTION":
                start += _at(items, start).kind == "SUBSCRIPT"
                start += 2 * (_at(items, start).kind == "POWER")
                end = self._end_of_argument(items, start)
            elif items[k].kind == "BIG":
                end = _end_of_body(items, k)
            elif items[k].kind in ("NAME", "SUBSCRIPT") and _at(items, start).kind == "NUMBER":
                self.vague = True
                items.insert(start, Item("MUL", "."))
            if end > start:
                items[start:end] = [_bracket("(", items[start:end])]
        return items

    def _end_of_argument(self, items: Sequence[Item], start: int) -> int:
        if _at(items, start).kind == "PAIR":
            return start + 3
        end = (
            _end_of_factor(items, start) if _at(items, start).kind in ("NAME", "NUMBER") else start
        )
        if _at(items, start).text == "{":
            return _end_of_factor(items, start)
        while end > start and _at(items, end).kind == "NAME" and items[end].text != "d":
            self.vague |= items[end - 1].kind != "NUMBER"  # sin 2x is plain, but log x y is not
            end = _end_of_factor(items, end)
        self.vague |= end > start and (_at(items, end).text == "/" or _opens(_at(items, end)))
        return end


def _with_derivatives(items: Sequence[Item]) -> Sequence[Item]:
    """dy/dx is a fraction, and not d times y/d times x."""
    for k, item in enumerate(items):
        if (
            item.kind == "NAME"
            and item.text in _NO_FUNCTIONS[:2]
            and _at(items, k + 1).kind == "NAME"
        ):
            slash = _end_of_factor(items, k + 1)
            if [x[:2] for x in items[slash : slash + 2]] == [("MUL", "/"), item[:2]]:
                end = _end_of_factor(items, slash + 2)
                parts = (_bracket("{", x) for x in (items[k:slash], items[slash + 1 : end]))
                return [*items[:k], Item("PAIR", "divide"), *parts, *_with_derivatives(items[end:])]
    return items


def _end_of_factor(items: Sequence[Item], k: int) -> int:
    k += 1
    while _at(items, k).kind in (*_SCRIPTS, "POWER"):
        k += 1 + (items[k].kind == "POWER")
    return k


def _end_of_body(items: Sequence[Item], k: int) -> int:
    """Where a sum or an integrand ends that has a sign of its own. Any other needs no brackets."""
    signs = [j for j in range(k + 1, len(items)) if items[j].kind == "ADD"]
    if items[k].text.startswith("integral") and _at(items, k + 1).kind != "BIG":
        end = next((j for j in range(k + 1, len(items)) if items[j][:2] == ("NAME", "d")), k + 1)
        return end if signs and signs[0] < end else k + 1
    return [*signs[1:], len(items)][0] if signs[:1] == [k + 1] else k + 1
