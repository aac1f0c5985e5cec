"""Observations in delimited text. The first lines settle the layout, and the rest is streamed."""

import os
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from exactweights.errors import InputError
from exactweights.exact.blas import one_blas_thread
from exactweights.storage import files
from exactweights.tables import delimited, layout
from exactweights.tables.arrays import Table
from exactweights.tables.batches import Batch, Data, Request, read_batch
from exactweights.tables.delimited import DecimalMark, Row
from exactweights.tables.layout import Layout

HEAD = 2**16  # characters, and at least `HEAD_LINES`
HEAD_LINES = 60
RUN = 2**21  # characters read at a time
LONGEST_LINE = 2**22
LONGEST_CELL = 100  # lines
THREADS = min(4, os.cpu_count() or 1)


def data_of(path: Path, header: bool | None, decimal: DecimalMark | None) -> Data:
    with files.open_text(path) as file:
        head = _head(file)
        more = any(line.strip() for line in iter(lambda: file.readline(RUN), ""))
    rows, separator = delimited.split(head, decimal)
    found = layout.arrange(rows, header, square=False, ends=not more)
    start, mark = from_rows(found, separator, decimal)
    if not more:
        return start
    rest = _Rest(path, found, separator, decimal, mark)
    return replace(start, read=lambda request: rest.batches(next(start.read(request)), request))


def from_rows(
    found: Layout, separator: str, decimal: DecimalMark | None
) -> tuple[Data, DecimalMark | None]:
    """The rows at hand, and their decimal mark if they show one."""
    table, mark = delimited.with_decimal_points(found.table, separator, decimal)
    names = found.shape.names
    label = None if table.rows is None else names[0] if names else ""

    def read(request: Request) -> Iterator[Batch]:
        yield _batch(table.take(columns=request.columns), request)

    return Data(table, read, found.notes, label), mark


def _batch(table: Table, request: Request) -> Batch:
    return read_batch(list(table.cells.T), request, table.place, table.rows)


def _places(denominator: int) -> int:
    return next((k for k in range(30) if 10**k % denominator == 0), 0)


def _head(file: TextIO) -> str:
    text = file.read(HEAD)
    while text.count("\n") < HEAD_LINES and (more := _line(file)):
        text += more
    return _completed(text, file)


def _line(file: TextIO) -> str:
    line = file.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE:
        raise InputError(f"a line is past the limit of {LONGEST_LINE:,} characters")
    return line


def _completed(text: str, file: TextIO) -> str:
    """The text up to the end of its line, or of a quoted cell that runs on."""
    text += _line(file)
    if '"' in text and text.count('"') % 2:
        for _ in range(LONGEST_CELL):
            text += (line := _line(file))
            if line.count('"') % 2:
                break
    return text


@dataclass(frozen=True)
class _Chunk:
    text: str
    line: int  # the count of those before it
    done: float
    last: bool


@dataclass(frozen=True)
class _Rest:
    path: Path
    found: Layout
    separator: str
    decimal: DecimalMark | None  # as the user gave it
    mark: DecimalMark | None  # as the head shows it

    def batches(self, first: Batch, request: Request) -> Iterator[Batch]:
        from exactweights.tables import arrow  # Arrow is slow to import

        yield replace(first, done=0)
        places = [_places(c.denominator) for c in first.columns] or [0] * len(request.columns)
        mark, waiting = self.mark, deque[tuple[_Chunk, Future[Batch | None] | None]]()

        def oldest() -> Batch:
            nonlocal mark
            run, attempt = waiting.popleft()
            batch = attempt and attempt.result()
            if not batch:
                batch, mark = self._carefully(run, request, mark)
            return replace(batch, done=run.done)

        with ThreadPoolExecutor(THREADS) as pool, one_blas_thread():
            for run in self._runs():
                # Until the mark is known, only a run without any can be plain.
                clear = mark or not re.search(r"\." if self.separator == "," else "[.,]", run.text)
                arguments = run.text, self.separator, mark == "comma", self.found.shape, request
                waiting.append(
                    (run, pool.submit(arrow.read, *arguments, places) if clear else None)
                )
                if len(waiting) > THREADS:
                    yield oldest()
            while waiting:
                yield oldest()

    def _runs(self) -> Iterator[_Chunk]:
        with files.open_text(self.path) as file:
            line, size = _head(file).count("\n"), os.path.getsize(self.path)
            text = _completed(file.read(RUN), file)
            while text:
                following = _completed(file.read(RUN), file)
                if len(following) < HEAD:  # footnotes must not be cut off from the end
                    text, following = text + following, ""
                yield _Chunk(text, line, file.buffer.tell() / size, not following)
                line, text = line + text.count("\n"), following

    def _carefully(
        self, run: _Chunk, request: Request, mark: DecimalMark | None
    ) -> tuple[Batch, DecimalMark | None]:
        rows: list[Row] = list(delimited.rows(run.text, self.separator, run.line))
        shape = self.found.shape
        body, notes = shape.body(rows, run.last)
        if not body:
            return Batch((), notes=notes), mark
        table = shape.numbers(shape.cells(body)).take(columns=request.columns)
        table, mark = delimited.with_decimal_points(table, self.separator, self.decimal, mark)
        return replace(_batch(table, request), notes=notes), mark
