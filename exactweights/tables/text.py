"""Observations in rows of cells. A text's first lines settle its layout, and the rest streams."""

import os
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from exactweights.errors import InputError
from exactweights.exact.blas import quiet_blas
from exactweights.storage import files
from exactweights.tables import delimited, printed
from exactweights.tables.cells import DecimalMark, with_decimal_points
from exactweights.tables.dataset import Batch, Dataset, Request, read_batch
from exactweights.tables.delimited import Row
from exactweights.tables.layout import LONGEST_FOOTER, Layout, ReadOptions, arrange
from exactweights.tables.table import Table

HEAD = 2**16  # characters, and at least `END_LINES`
END_LINES = LONGEST_FOOTER + 10  # so many first and last lines are read with care
CHUNK = 2**21  # characters read at a time
LONGEST_LINE = 2**22
THREADS = min(4, os.cpu_count() or 1)


@dataclass(frozen=True)
class Chunk:
    text: str
    before: int  # lines
    done: float
    ends: bool


def split(text: str, mark: DecimalMark | None) -> tuple[list[Row], str]:
    """The rows of a whole text, and their separator."""
    text = printed.undressed(text)
    separator = delimited.separator_of(text, mark)
    return list(delimited.rows(text, separator)), separator


def dataset_in(path: Path, options: ReadOptions) -> Dataset:
    encoding = files.encoding_of(path)
    first = next(_chunks(path, encoding))
    if first.ends:
        return dataset_of(*split(first.text, options.decimal), options)
    separator = delimited.separator_of(first.text, options.decimal)
    rows = list(delimited.rows(first.text, separator))
    return dataset_of(rows, separator, options, (path, encoding))


def dataset_of(
    rows: list[Row], separator: str, options: ReadOptions, rest: tuple[Path, str] | None = None
) -> Dataset:
    """`rest` is the file and its encoding, if these are only its first rows."""
    layout, head = arrange(rows, options, square=False, ends=not rest)
    numbers = head.take(columns=layout.numeric)
    _, mark = with_decimal_points(numbers, options.decimal, None, separator == ";")

    def read(request: Request) -> Iterator[Batch]:
        reader = _Reader(layout, separator, request, mark)
        first = reader.batch(head, rows, ends=not rest)
        yield replace(first, done=float(not rest))
        if rest:
            yield from reader.batches(islice(_chunks(*rest), 1, None), first)

    return Dataset(head, layout.numeric, read)


@dataclass
class _Reader:
    layout: Layout
    separator: str
    request: Request
    mark: DecimalMark | None  # once the rows have shown it

    def batch(self, table: Table, rows: list[Row], ends: bool) -> Batch:
        request, given = self.request, self.layout.options.decimal
        if not request.all_rows:
            self.layout.refuse_summaries(table, rows, request.numbers, ends)
        numbers = table.take(columns=request.numbers)
        numbers, self.mark = with_decimal_points(numbers, given, self.mark, self.separator == ";")
        texts = [table.cells[:, j] for j in request.texts]
        return read_batch(list(numbers.cells.T), request, numbers.place, texts)

    def batches(self, chunks: Iterator[Chunk], first: Batch) -> Iterator[Batch]:
        """Arrow tries each chunk, a few ahead. One that it declines is read here, in its turn."""
        from exactweights.tables import arrow  # which is slow to import

        places = [_places(c.denominator) for c in first.columns] or [0] * len(self.request.numbers)
        waiting = deque[tuple[Chunk, Future[Batch | None] | None]]()
        with ThreadPoolExecutor(THREADS) as pool, quiet_blas():
            for chunk in chunks:
                # Until the mark is known, only a chunk without any can be plain.
                marks = r"\." if self.separator == "," else "[.,]"
                plain = not chunk.ends and (self.mark or not re.search(marks, chunk.text))
                job = chunk.text, self.separator, self.mark == "comma", self.layout, self.request
                waiting.append((chunk, pool.submit(arrow.read, *job, places) if plain else None))
                while len(waiting) > (0 if chunk.ends else THREADS):
                    yield self._finished(*waiting.popleft())

    def _finished(self, chunk: Chunk, attempt: "Future[Batch | None] | None") -> Batch:
        batch = attempt.result() if attempt else None
        if batch is None:
            rows = list(delimited.rows(chunk.text, self.separator, chunk.before))
            table = self.layout.table(rows, chunk.ends)
            batch = replace(self.batch(table, rows, chunk.ends), notes=table.notes)
        return replace(batch, done=chunk.done)


def _places(denominator: int) -> int:
    return next((k for k in range(30) if 10**k % denominator == 0), 0)


def _chunks(path: Path, encoding: str) -> Iterator[Chunk]:
    """Whole rows. The first chunk and the last each have `END_LINES`, unless they are the same."""
    with files.open_text(path, encoding) as file:
        text, before, size = "", 0, HEAD
        while len(more := file.read(size)) == size or (before and more):
            text += more
            if len(text) - text.rfind("\n") > LONGEST_LINE:
                raise InputError(f"a line is past the limit of {LONGEST_LINE:,} characters")
            whole = text[: _cut(text)]
            if (lines := whole.count("\n")) >= END_LINES:
                yield Chunk(whole, before, file.buffer.tell() / os.path.getsize(path), False)
                text, before = text[len(whole) :], before + lines
            size = CHUNK if before else min(2 * size, CHUNK)
        yield Chunk(text + more, before, 1.0, True)


def _cut(text: str) -> int:
    """A line's start, before the last `END_LINES` with any cell, and if possible outside quotes."""
    cut = len(text.rstrip(" \t,;\n"))
    for _ in range(END_LINES + 1):
        cut = max(text.rfind("\n", 0, cut), 0)
    earlier, quotes = cut, text.count('"', 0, cut) if '"' in text else 0
    for _ in range(END_LINES):
        if quotes % 2 == 0:
            return earlier and earlier + 1
        start = max(text.rfind("\n", 0, earlier), 0)
        earlier, quotes = start, quotes - text.count('"', start, earlier)
    return cut and cut + 1
