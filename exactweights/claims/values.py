"""Find the printed value that a comment's claim is about."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from exactweights.claims.chains import Chain
from exactweights.errors import quote
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import ranges
from exactweights.notation.tree import Layout, Name, Tree, children, is_numeric

REACH = 3_000  # characters after the comment

_PARAGRAPH_END = re.compile(r"(?<=\S)\s*?\n[ \t]*\n(?!\s*(?:\$\$|\\\[|\\begin))")
_SENTENCE_END = re.compile(r"[.!?](?:\s|\Z)")
_LEAD_IN = re.compile(
    r"(?:\W|\\\w+(?:\{[a-z]+\*?\})?|is|are|equals|of|about|approximately|roughly)*+"
)
_ABOUT = re.compile(r"(?:\b(?:about|approximately|roughly|around)|≈|\\approx)\W*\Z", re.IGNORECASE)
_LINKING = re.compile(
    r"(?:is|are|was|be(?:comes?)?|equals?|of|to|as|at|then|thus|so|hence|therefore|here|now|only|just"
    r"|gives?|giving|yields?|get|obtain|find|have|has|namely|exactly|about|approximately|roughly"
    r"|around|weights?|risk|variance|bias|matrix|value|optimum|and|with|gets|receives|percent)"
)
_DENIAL = re.compile(r"\b(?:not|never|cannot|no|neither|would|\w+n't)\b")


class Value(NamedTuple):
    start: int
    end: int
    tree: Tree
    label: str = ""  # the subscript of what it is assigned to: the 2 of w_2 = 1/8
    about: bool = False
    lead: int = 0  # where its chain begins
    doubt: str = ""


class Values:
    def __init__(self, text: str, chains: list[Chain]) -> None:
        self.text, self.chains = text, chains
        self.sides = sorted(
            (side.start, k, j)
            for k, c in enumerate(chains)
            for j, side in enumerate(c.sides)
            if side.tokens
        )

    def after(self, offset: int, members: Sequence[str]) -> Value:
        """The next value in the paragraph. The `members`' weights may be given one by one."""
        count = len(members) or 1
        paragraph = _PARAGRAPH_END.search(self.text, offset, offset + REACH)
        first = bisect_left(self.sides, (offset,))
        last = bisect_left(self.sides, (paragraph.start() if paragraph else offset + REACH,))
        places: dict[int, list[int]] = {}
        for _, k, j in self.sides[first : min(last, first + 8 * count + 12)]:
            places.setdefault(k, []).append(j)
        found = [v for k, js in places.items() if (v := self._arrives_at(self.chains[k], js))]
        if not found:
            raise UnreadableError("no value follows the comment in its paragraph")
        count = count if len(ranges(found[0].tree).entries()) == 1 else 1
        chosen, rest = found[:count], found[count:]
        for value in (x for x in chosen if x.doubt):
            raise UnreadableError(value.doubt)
        opening = _SENTENCE_END.split(self.text[max(offset - 300, 0) : offset].split("\n\n")[-1])[
            -1
        ]
        _require_plain(opening + self.text[offset : chosen[0].lead], members)
        if any(
            _SENTENCE_END.search(self.text, a.end - 1, b.start) for a, b in pairwise(chosen)
        ) and not all(value.label for value in chosen):
            raise UnreadableError(f"its sentence has fewer numbers than the {count} members")
        # After other words, or among other numbers, the first value need not be the one meant.
        direct = _LEAD_IN.fullmatch(self.text, offset, self.sides[first][0])
        crowded = rest and not _SENTENCE_END.search(self.text, chosen[-1].end - 1, rest[0].start)
        if crowded and not (direct and (count == 1 or all(value.label for value in chosen))):
            raise UnreadableError("several values follow; put the comment right before its own")
        named = self._named(offset - len(opening), chosen[-1].end, members)
        if len(chosen) == 1:
            if named != sorted(named):
                raise UnreadableError("the sentence names the members in another order")
            return chosen[0]
        labels = [value.label for value in chosen]
        for keys in ([str(k + 1) for k in range(count)], list(members)):
            if sorted(labels) == sorted(keys):
                named = list(map(keys.index, labels))
                break
        else:
            if any(labels):
                raise UnreadableError(
                    "the subscripts do not number the members from 1; give a tuple"
                )
        if named and not sorted(named) == list(range(count)) == list(range(len(chosen))):
            raise UnreadableError("it is unclear whose weights these are; name each member once")
        ordered = [chosen[named.index(k)] for k in range(count)] if named else chosen
        whole = Layout((tuple(value.tree for value in ordered),), is_tuple=True)
        return Value(chosen[0].start, chosen[-1].end, whole, about=chosen[0].about)

    def _named(self, start: int, last: int, members: Sequence[str]) -> list[int]:
        """The members that the sentence names, in its order. A single letter may be a word."""
        end = _SENTENCE_END.search(self.text, last - 1, last + REACH)
        sentence = self.text[start : end.start() if end else last + REACH].split("\n\n")[0]
        longer = {name.casefold(): k for k, name in enumerate(members) if name[1:]}
        words = "|".join(map(re.escape, sorted(longer, key=len, reverse=True)))
        found = re.findall(rf"(?<!\w)(?:{words})(?!\w)", sentence.casefold()) if longer else []
        return [longer[name] for name in found]

    def _arrives_at(self, chain: Chain, places: list[int]) -> Value | None:
        """The chain's last side in numbers, short of any approximation."""
        found, label, order = None, "", list[str]()
        for j in places:
            side = chain.sides[j]
            if found and chain.relations[j - 1].text == "~":
                break
            try:
                tree, _ = side.read()
            except UnreadableError:
                continue
            if isinstance(tree, Name):
                label = tree.subscript
            elif isinstance(tree, Layout) and all(isinstance(x, Name) for x in children(tree)):
                order = [getattr(x, "subscript", "") for x in children(tree)]
            elif is_numeric(tree):
                doubt = side.doubt
                if any(r.text not in ("=", "~") for r in chain.relations[max(j - 1, 0) : j + 1]):
                    doubt = "the value stands in an inequality"
                if order != sorted(order):
                    doubt = doubt or _disorder(order, tree)
                    tree = tree if doubt else _in_order(order, tree)
                about = _ABOUT.search(self.text[max(side.start - 200, 0) : side.start])
                found = Value(side.start, side.end, tree, label, bool(about), chain.start, doubt)
        return found


def _require_plain(lead: str, members: Sequence[str]) -> None:
    """The sentence has to say that the value is this, and not that it is below this."""
    clause = re.split(r"[.;!?]\s|\bbut\b", lead.lower())[-1]
    *_, last = ["is", *re.findall(r"(?<![\\{\w])[a-z][a-z'-]+(?=[^a-z:]*\Z)", clause)]
    denial = _DENIAL.search(clause)
    if denial or not (_LINKING.fullmatch(last) or last in map(str.lower, members)):
        word = denial[0] if denial else last
        raise UnreadableError(f"the sentence has {quote(word)}, which could change its sense")


def _disorder(order: list[str], tree: Tree) -> str:
    fits = isinstance(tree, Layout) and len(children(tree)) == len(order)
    return "" if fits and all(map(str.isdigit, order)) else "it names the entries in another order"


def _in_order(order: list[str], tree: Tree) -> Tree:
    """(w_2, w_1) = (a, b) says that w is (b, a)."""
    pairs = sorted(zip(map(int, order), children(tree), strict=True), key=lambda pair: pair[0])
    return Layout((tuple(x for _, x in pairs),), is_tuple=True)
