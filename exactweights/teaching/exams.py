"""An exam: its variants, and the files that are made of them."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from exactweights.errors import InputError, quote
from exactweights.progress import bar
from exactweights.render.pages import SUFFIXES, Document
from exactweights.render.pages.blocks import Block
from exactweights.storage import files
from exactweights.teaching import canvas, moodle, record, sheets
from exactweights.teaching.plan import Plan
from exactweights.teaching.variants import Exercise

RESPONSES = "instructor/responses.csv"

Layout = Callable[[Plan, int, Sequence[Exercise]], Iterator[Block]]


@dataclass(frozen=True, eq=False, repr=False)
class Exam:
    plan: Plan
    _variants: Sequence[Sequence[Exercise]]

    def sheet(self, variant: int | None = None) -> Document:
        """The student's sheet of one variant, counted from 1, or of them all."""
        return self._document(sheets.sheet, variant)

    def key(self, variant: int | None = None) -> Document:
        return self._document(sheets.key, variant)

    def _document(self, layout: Layout, variant: int | None) -> Document:
        numbers = range(1, len(self._variants) + 1)
        if variant is not None and variant not in numbers:
            raise InputError(
                f"there is no variant {quote(variant)}; they run from 1 to {numbers[-1]}"
            )
        chosen = numbers if variant is None else [variant]
        blocks = [block for n in chosen for block in layout(self.plan, n, self._variants[n - 1])]
        return Document(blocks, self.plan.paper)

    def save(
        self, folder: str | Path, formats: str | Iterable[str] = "markdown", split: bool = False
    ) -> list[Path]:
        """Write students/ and instructor/ in the folder. `split` gives each variant its own files.

        No file is ever replaced: an exam may have been sat, or its files edited.
        """
        contents = {Path(folder, name): made for name, made in self._files(formats, split).items()}
        if os.path.lexists(responses := Path(folder, RESPONSES)):
            del contents[responses]
        for path, content in contents.items():
            if os.path.lexists(path) and (not path.is_file() or files.read_bytes(path) != content):
                raise InputError(
                    f"{path} exists, with other content; choose another folder, or delete that one"
                )
        for path, content in contents.items():
            files.write(path, content, make_folders=True)
        return list(contents)

    def _files(self, formats: str | Iterable[str], split: bool) -> dict[str, bytes]:
        plan, variants = self.plan, self._variants
        styles = [formats] if isinstance(formats, str) else list(dict.fromkeys(formats))
        numbers = range(1, len(variants) + 1)
        ends = {f"-{n:0{len(str(len(variants)))}}": n for n in numbers} if split else {"s": None}
        documents = {f"students/sheet{end}": self.sheet(n) for end, n in ends.items()}
        documents |= {f"instructor/key{end}": self.key(n) for end, n in ends.items()}
        made = {"instructor/record.json": record.text(plan, variants).encode()}
        with bar() as show:
            for k, (name, document) in enumerate(documents.items()):
                show(k / len(documents), f"setting {name}")
                made |= {
                    name + SUFFIXES.get(style, ""): document.content(style) for style in styles
                }
        return made | {
            "instructor/moodle.xml": moodle.render(plan, variants),
            "instructor/canvas.zip": canvas.render(plan, variants),
            RESPONSES: f"name,variant,{','.join(record.schemes(variants[0]))}\n".encode(),
        }

    def __repr__(self) -> str:
        plan = self.plan
        return f"<Exam: {plan.variants} variants of {len(plan.topics)} exercises, seed {plan.seed}>"
