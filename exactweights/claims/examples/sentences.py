"""The sentences of a passage, with each value that they state taken out of the words."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from flint import fmpq

from exactweights.claims import prose
from exactweights.claims.chains import Chain
from exactweights.claims.documents.manuscript import Manuscript
from exactweights.claims.documents.surface import MATHS
from exactweights.notation.grammar import parse_text
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import ranges
from exactweights.notation.tree import Tree, is_numeric

VALUE = "#"
LIST = r"#(?:(?:,? and|,)? #)*"
_NUMBER = re.compile(
    r"(?<![\w.\\/^_-])(?!50/50)(?:zero\b|[-\u2212]?(?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)(?:/\d+)?)"
    r"(?: ?\\?%| per ?cent)?(?![\w/-]|\.\d)"
)
_LABEL = re.compile(
    r"(?:predictor|member|model|asset|stock|forecast\w*|example|table)[ ~]$", re.IGNORECASE
)
_ROW = re.compile(r"^(?=.*[|&]).*$", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Stated:
    """A chain that arrives at a value, or a number in the prose."""

    start: int
    end: int
    tree: Tree
    label: str = ""  # the source of what it is assigned to, without spaces and braces
    chain: Chain | None = None

    @cached_property
    def rows(self) -> list[list[fmpq]]:
        """Its entries, or none if they are not rational."""
        with suppress(UnreadableError):
            found = ranges(self.tree)
            if all(low == high for low, high in found.entries()):
                return found.map(lambda x: x[0]).rows
        return []

    @property
    def numbers(self) -> list[fmpq]:
        return [x for row in self.rows for x in row]


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    words: str  # in lower case, with a # for each value and a $ for any other formula
    values: tuple[Stated, ...]

    @property
    def is_value(self) -> bool:
        return self.words.strip("\\ ") == VALUE

    def within(self, start: int, end: int) -> tuple[Stated, ...]:
        return self.values[self.words.count(VALUE, 0, start) : self.words.count(VALUE, 0, end)]


def stated(document: Manuscript, chains: Sequence[Chain], start: int, end: int) -> list[Stated]:
    first, last = (bisect_left(chains, x, key=lambda chain: chain.start) for x in (start, end))
    inside = [x for x in chains[first:last] if x.relations or document.prose[x.start] == MATHS]
    found = [x for chain in inside if (x := _arrives_at(chain, document.visible))]
    for match in _NUMBER.finditer(document.prose, start, end):
        is_label = _LABEL.search(document.prose, max(match.start() - 12, 0), match.start())
        if not is_label and not any(x.start <= match.start() < x.end for x in inside):
            with suppress(UnreadableError):
                tree = parse_text(
                    re.sub(r" ?(?:\\?%|per ?cent)", "%", match[0].replace("zero", "0"))
                )
                found.append(Stated(*match.span(), tree))
    return sorted(found, key=lambda x: x.start)


def _arrives_at(chain: Chain, text: str) -> Stated | None:
    """Its last side in numbers, short of any approximation. A distribution counts as its tuple."""
    found = None
    first = chain.sides[0]
    label = (
        re.sub(r"[\s{}]|\\math\w\w|\\operatorname", "", text[first.start : first.end])
        if first.tokens
        else ""
    )
    for k, side in enumerate(chain.sides):
        sign = chain.relations[k - 1].text if k else "="
        if (found and sign != "=") or sign not in ("=", "~", r"\sim"):
            break
        is_normal = sign == r"\sim" and side.tokens and side.tokens[0].text in ("N", r"\mathcal{N}")
        with suppress(UnreadableError, IndexError):
            tree, _ = (replace(side, tokens=side.tokens[1:]) if is_normal else side).read()
            if is_numeric(tree) and not side.doubt and (is_normal or sign != r"\sim"):
                named = "normal" if is_normal else label * bool(re.search("[a-zA-Z]", label))
                found = Stated(chain.start, chain.end, tree, named, chain)
    return found


def sentence(document: Manuscript, values: Sequence[Stated], start: int, end: int) -> Sentence:
    own = tuple(x for x in values if start <= x.start < end)
    edges = [start, *(x for value in own for x in (value.start, min(value.end, end))), end]
    parts = (
        document.prose[a:b].replace(VALUE, " ")
        for a, b in zip(edges[::2], edges[1::2], strict=True)
    )
    text = re.sub(rf"{MATHS}*{VALUE}{MATHS}*", f" {VALUE} ", VALUE.join(parts))
    return Sentence(start, end, prose.plain(text).replace(" ,", ","), own)


def sentences(
    document: Manuscript, values: Sequence[Stated], start: int, end: int
) -> Iterator[Sentence]:
    """A row of a table is a sentence of its own."""
    cuts = {start, end, *(x.end() for x in prose.SENTENCE_END.finditer(document.prose, start, end))}
    cuts.update(k for x in _ROW.finditer(document.prose, start, end) for k in x.span())
    for a, b in pairwise(sorted(cuts)):
        if (found := sentence(document, values, a, b)).words:
            yield found


def cells(document: Manuscript, row: Sentence) -> list[Sentence]:
    """None, unless it is a row of a table."""
    text = document.prose[row.start : row.end]
    bars = [row.start + x.start() for x in re.finditer(r"(?<!\\)[|&]", text)]
    if not bars or "\n" in text:
        return []
    edges = [row.start - 1, *bars, row.end][text.lstrip().startswith("|") :]
    return [sentence(document, row.values, a + 1, b) for a, b in pairwise(edges)]
