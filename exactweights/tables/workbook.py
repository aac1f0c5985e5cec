"""The rows of a spreadsheet. An error, or a formula with no saved value, is a missing cell."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, CellError

from exactweights.errors import InputError, listing, quote
from exactweights.tables.cells import Double
from exactweights.tables.delimited import Row
from exactweights.tables.table import MAX_CELLS, grid, locate

UNSAVED = "#NO_SAVED_VALUE!"


def sheet_rows(path: Path, sheet: str | None) -> list[Row]:
    """Those of the one sheet that has any, or of the one that is named."""
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    names = book.sheet_names
    if sheet is not None:
        names = [names[locate([sheet], names, "the sheets")[0]]]
    unsaved = {name: list(_unsaved_formulas(path, name)) for name in names}
    every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    filled = [found for found in every if found.start is not None or unsaved[found.name]]
    if len(filled) > 1:
        choices = listing([quote(found.name) for found in filled])
        raise InputError(f"it has the sheets {choices}; pick one with --sheet")
    if not filled:
        return []
    values = filled[0].to_python(skip_empty_area=False, preserve_errors=True)
    rows = [list(map(_spelled, row)) if row.count("") < len(row) else [] for row in values]
    for i, j in unsaved[filled[0].name]:
        rows += [[] for _ in range(i + 1 - len(rows))]
        rows[i] += [""] * (j + 1 - len(rows[i]))
        rows[i][j] = UNSAVED
    return [Row(line, cells) for line, cells in enumerate(grid(rows, "").tolist(), 1)]


def _spelled(cell: Any) -> str:
    if isinstance(cell, float):
        return Double(repr(cell).removesuffix(".0"))
    if isinstance(cell, CellError):
        return cell.value if cell.value.endswith(("!", "?", "N/A")) else f"{cell.value}!"
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell).strip()


def _unsaved_formulas(path: Path, name: str) -> Iterator[tuple[int, int]]:
    """Their rows and columns, in an xlsx file: Calamine shows them as blank.

    It also makes room for every cell up to the farthest, and aborts if there is none, so this
    refuses a sheet that reaches too far.
    """
    if not zipfile.is_zipfile(path) or not zipfile.Path(path, "xl/workbook.xml").exists():
        return
    with zipfile.ZipFile(path) as archive:
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{part}"))
            for part in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        sheet = next(x for x in book.iterfind(".//{*}sheet") if x.get("name") == name)
        key = next(value for key, value in sheet.items() if key.endswith("}id"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
        # XlsxWriter saves 0 for every formula, and asks for the workbook to be worked out again.
        stale = "0" if book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None else ""
        height = width = 0
        with archive.open(target[1:] if target[0] == "/" else f"xl/{target}") as part:
            for _, row in ElementTree.iterparse(part):
                if not row.tag.endswith("}row"):
                    continue
                for cell in (cell for cell in row if len(cell) and cell.get("r")):
                    formula = cell[0].tag.endswith("}f")
                    if formula or cell is row[-1] or not len(row[-1]):
                        i, j = _position(cell.attrib["r"])
                        height, width = max(height, i + 1), max(width, j + 1)
                    if height * width > MAX_CELLS:
                        raise InputError(
                            f"a sheet reaches the cell {cell.get('r')}, past the limit of "
                            f"{MAX_CELLS:,} cells; clear any stray cells, or save it as CSV"
                        )
                    if (
                        formula
                        and cell.get("t") != "str"
                        and cell.findtext("{*}v", "") in ("", stale)
                    ):
                        yield i, j
                row.clear()


def _position(reference: str) -> tuple[int, int]:
    letters, number = re.split(r"(?=\d)", reference, maxsplit=1)
    column = sum(26**k * (ord(c) - ord("A") + 1) for k, c in enumerate(reversed(letters)))
    return int(number) - 1, column - 1
