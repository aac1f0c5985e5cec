"""Cut a stream of tokens into chains: sides, with a relation between each two."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from exactweights.notation.grammar import parse
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tokens import OPERATORS, Token
from exactweights.notation.tree import Tree

_CONNECTIVE = re.compile(
    r"[,;.\s]*(and|or|so|thus|hence|then|where|if|when|for|with|since|because|but|while"
    r"|such that|i\.e\.)\b.*|[,;.]",
    re.IGNORECASE | re.DOTALL,
)
_CHANGES_THE_VALUE = re.compile(
    r"\d|^[eij]$|\b(per ?cent|mod|base|r|rem|remainder|of|times"
    r"|plus|minus|squared|thousand|[mb]illion)\b",
    re.IGNORECASE,
)
_NO_LINKS = (r"\sim", r"\propto", r"\in")  # they part the sides of a chain, but are not judged
_OPENS, _CLOSES = ("OPEN", "BEGIN"), ("CLOSE", "END")


@dataclass
class Side:
    tokens: list[Token] = field(default_factory=list)
    doubt: str = ""

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return max(token.end for token in self.tokens[-3:])

    def read(self) -> tuple[Tree, str]:
        """The expression, and the words after it, which are taken for its unit."""
        tokens, unit = [t for t in self.tokens if t.kind != "GAP"], ""
        if tokens[0].kind == "FAILED":
            raise UnreadableError(tokens[0].text)
        words = [k for k, token in enumerate(tokens) if token.kind == "TEXT"]
        if len(words) == 1 and words[0] and not _CHANGES_THE_VALUE.search(tokens[words[0]].text):
            after = "".join(t.text for t in tokens[words[0] + 1 :])
            if match := re.fullmatch(
                r"(\^(?:\d|\{\d\{))?(\{*)", after
            ):  # a power, and closing braces
                unit = tokens[words[0]].text + (match[1] or "")
                tokens = tokens[: words[0]] + tokens[len(tokens) - len(match[2]) :]
        return parse(tokens), unit


@dataclass
class Chain:
    sides: list[Side] = field(default_factory=lambda: [Side()])
    relations: list[Token] = field(default_factory=list)

    @property
    def start(self) -> int:
        return next((side.start for side in self.sides if side.tokens), 0)

    @property
    def end(self) -> int:
        return next((side.end for side in reversed(self.sides) if side.tokens), 0)

    def links(self) -> Iterator[int]:
        """Each k for which relation k has a side before it and a side after it."""
        return (
            k
            for k in range(len(self.relations))
            if self.sides[k].tokens and self.sides[k + 1].tokens and self.relations[k].kind == "REL"
        )


def chains(tokens: Iterable[Token]) -> Iterator[Chain]:
    """Every chain, a lone expression included."""
    formula: list[Token] = []
    for token in tokens:
        if token.kind != "CUT":
            formula.append(token)
        else:
            yield from (c for c in _chains_in(_rows(formula)) if c.relations or c.sides[0].tokens)
            formula = []


Atom = list[Token]  # one token, or a whole bracket with all that is in it


def _rows(tokens: list[Token]) -> list[list[Atom]]:
    rows: list[list[Atom]] = [[]]
    opened: list[str] = []
    for token in _unwrapped(tokens):
        if opened:
            # Brackets may run over the rows of an alignment. A matrix has rows of its own.
            if token.kind not in ("ROW", "TAB") or "BEGIN" in opened[-3:]:
                rows[-1][-1].append(token)
        elif token.kind == "ROW":
            rows.append([])
        else:
            rows[-1].append([token])
        if token.kind in _OPENS:
            opened.append(token.kind)
        elif token.kind in _CLOSES and opened:
            opened.pop()
    return [row for row in rows if row]


def _unwrapped(tokens: list[Token]) -> list[Token]:
    """Without the braces, brackets or array that only frame whole equations."""
    if len(tokens) < 5:
        return tokens
    frames: set[int] = set()
    opened: list[int] = []
    framing: set[int] = set()
    for k, token in enumerate(tokens):
        if token.kind in _OPENS:
            opened.append(k)
        elif token.kind == "REL" and len(opened) == 1:
            framing.add(opened[0])
        elif token.kind in _CLOSES and opened and (first := opened.pop()) in framing:
            before = tokens[first - 1].kind if first else "STOP"
            whole = before in ("STOP", "ROW", "TAB", "GAP", "DOUBT", "COMMA")
            if (
                whole
                and tokens[first].text in ("{", "array", "(")
                and (
                    k + 1 == len(tokens)
                    or tokens[k + 1].kind in ("STOP", "ROW", "GAP", "DOUBT", "COMMA")
                )
            ):
                frames |= {first, k}
    frames.update(k for k in opened if tokens[k].text == "set")  # the brace beside a system
    return [token for k, token in enumerate(tokens) if k not in frames]


def _chains_in(rows: list[list[Atom]]) -> Iterator[Chain]:
    done: list[Chain] = []
    chain = resumable = Chain()
    for row in rows:
        heads = [atom[0] for atom in row if atom[0].kind not in ("GAP", "DOUBT", "TAB")]
        side = resumable.sides[-1]
        unfinished = (resumable.relations and not side.tokens) or (
            side.tokens and side.tokens[-1].kind in OPERATORS
        )
        leading = heads[0] if heads else row[0][0]
        own_relation = any(head.kind == "REL" for head in heads)
        if (
            unfinished
            or leading.kind == "REL"
            or leading.text in _NO_LINKS
            or (leading.kind in OPERATORS and not (leading.text == "-" and own_relation))
        ):
            chain = resumable
            if side.tokens and side.tokens[-1][:2] == leading[:2] and leading.kind in OPERATORS:
                side.doubt = "a sign is repeated at the start of a line"
            elif own_relation and row[0][0].kind in OPERATORS and not unfinished:
                side.doubt = "a line that starts with a sign may be an equation of its own"
        else:
            unclear = leading.text == "-" and row[0][0].kind == "TAB"
            done.append(resumable)
            chain = Chain()
            if unclear:
                side.doubt = chain.sides[0].doubt = (
                    "a line that starts with a minus may continue the last"
                )
        resumable = _read_row(row, chain, done)
    yield from sorted([*done, resumable], key=lambda chain: chain.start)


def _read_row(row: list[Atom], chain: Chain, done: list[Chain]) -> Chain:
    """Add a row to the chain, or to new ones. Return the chain that the next row could continue."""
    resumable, first_column = chain, True
    solid = [k for k, atom in enumerate(row) if atom[0].kind not in ("GAP", "TAB", "DOUBT")]
    following = iter([*solid, None])
    upcoming = next(following)
    for k, atom in enumerate(row):
        if k == upcoming:
            upcoming = next(following)
        token, side = atom[0], chain.sides[-1]
        after = row[upcoming][0] if upcoming is not None else None
        if token.kind == "REL" or token.text in _NO_LINKS:
            chain.relations.append(token)
            chain.sides.append(Side())
        elif token.kind == "DOUBT":
            side.doubt = token.text
        elif token.kind == "MOD" or (token.kind == "TEXT" and re.match(r"\(?mod", token.text)):
            for other in (*chain.sides, *resumable.sides):
                other.doubt = "it is a congruence"
            side.tokens += atom if side.tokens else []
        elif token.kind in ("GAP", "TAB") and (not solid or k < solid[0]):
            continue  # indentation
        elif (ends := _ends_chain(token, side, after, row[k + 1 : k + 2])) is None:
            side.tokens += atom if token.kind not in ("GAP", "TAB") else []
        elif after is not None:
            first_column &= token.kind != "TAB"
            done += [chain] if chain is not resumable else []
            chain, side.doubt = Chain([Side(doubt=ends)]), side.doubt or ends
            if (
                first_column
                and after.kind != "TEXT"
                and any(a[0].kind == "REL" for a in row[k : k + 200])
            ):
                done.append(resumable)
                resumable = chain
    done += [chain] if chain is not resumable else []
    return resumable


def _ends_chain(token: Token, side: Side, after: Token | None, beside: list[Atom]) -> str | None:
    """None if the token belongs to the side. Otherwise any doubt that the chain ends there."""
    if token.kind == "STOP" or token[:2] == ("COMMA", ","):
        return ""
    if token.kind == "TEXT":
        return "" if _CONNECTIVE.fullmatch(token.text) else None
    if token.kind not in ("GAP", "TAB") or not side.tokens or after is None:
        return None
    if side.tokens[-1].kind in OPERATORS or after.kind == "REL":
        return (
            "" if token.kind == beside[0][0].kind == "TAB" else None
        )  # two tabs start a new column
    if token.text == "narrow":  # 4 (50%) is more likely a remark than a product
        is_remark = after[:2] in (("OPEN", "("), ("OPEN", "[")) and side.tokens[-1].kind in (
            "NUMBER",
            "POSTFIX",
            "CLOSE",
        )
        return "a bracket after a space may be a factor or a remark" if is_remark else None
    if token.kind == "TAB" and after.text == "+":
        return None
    if after.kind in OPERATORS or token.text == "wide-doubt":
        return "a gap stands where the expression may go on"
    return ""
