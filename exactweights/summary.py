"""Tables of text and rationals with sentences below them, as plain text or as mathematics."""

import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from flint import fmpq

from exactweights.exact.display import decimal, is_small, latex, latex_text, printable


@dataclass(frozen=True)
class Typeset:
    text: str
    latex: str


Cell = str | fmpq | Typeset
WIDTH = 88
MAX_LATEX_ROWS = 40


@dataclass(frozen=True)
class Summary:
    tables: Sequence[Mapping[str, Sequence[Cell]]]  # each maps its headings to its columns
    sentences: Sequence[str]
    narrow: Collection[str] = ()  # columns with room for a fraction or a decimal, but not both
    whole_in_json: bool = True

    def text(self) -> str:
        blocks = []
        for table in self.tables:
            columns = [_pad([name, *self._cells(name, cells)]) for name, cells in _used(table)]
            blocks.append("\n".join("   ".join(row).rstrip() for row in zip(*columns, strict=True)))
        sentences = list(self.sentences)
        numbers = (x for t in self.tables for c in t.values() for x in c if isinstance(x, fmpq))
        if self.whole_in_json and not all(map(is_small, numbers)):
            sentences.append(
                "Long fractions are shown rounded (~). The JSON output has them whole."
            )
        blocks.append("\n".join(textwrap.fill(printable(s), WIDTH) for s in sentences))
        return "\n\n".join(filter(None, blocks))

    def _cells(self, name: str, cells: Sequence[Cell]) -> list[str]:
        pairs = list(map(_forms, cells))
        if name in self.narrow:
            return [first for first, _ in pairs]
        firsts = _pad([first for first, _ in pairs])
        return [f"{a}  {b}".rstrip() for a, (_, b) in zip(firsts, pairs, strict=True)]

    def latex(self) -> str:
        parts = []
        for table in self.tables:
            names, columns = zip(*_used(table), strict=True)
            shown = [[self._math(n, x) for x in c[:MAX_LATEX_ROWS]] for n, c in _used(table)]
            rows = list(zip(*shown, strict=True))
            if len(columns[0]) > MAX_LATEX_ROWS:
                rows.append((latex_text(f"and {len(columns[0]) - MAX_LATEX_ROWS} more"),))
            head = " & ".join(map(latex_text, names))
            body = r" \\[0.5em] ".join(map(" & ".join, rows))
            parts.append(
                rf"\begin{{array}}{{{'l' * len(names)}}} {head} \\ \hline {body} \end{{array}} \\"
            )
        parts += [latex_text(line) for s in self.sentences for line in textwrap.wrap(s, WIDTH)]
        return r"$\displaystyle \begin{array}{l} " + r" \\ ".join(parts) + r" \end{array}$"

    def _math(self, name: str, cell: Cell) -> str:
        if isinstance(cell, Typeset):
            return cell.latex
        return latex_text(cell) if isinstance(cell, str) else latex(cell, name not in self.narrow)


class Summarised:
    """A result that shows its summary: as text in a terminal, and as mathematics in Jupyter."""

    def summary(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.summary().text()

    def _repr_latex_(self) -> str:
        return self.summary().latex()


def _used(table: Mapping[str, Sequence[Cell]]) -> list[tuple[str, Sequence[Cell]]]:
    return [(name, cells) for name, cells in table.items() if any(x != "" for x in cells)]


def _forms(value: Cell) -> tuple[str, str]:
    """A small fraction and its decimal, or else one of them."""
    if not isinstance(value, fmpq):
        return printable(value if isinstance(value, str) else value.text), ""
    if not is_small(value):
        return decimal(value), ""
    return str(value), "" if value.q == 1 else decimal(value)


def _pad(cells: list[str]) -> list[str]:
    width = max(map(len, cells))
    return [cell.ljust(width) for cell in cells]
