"""The alarms that a book is known to have, so that it fails only on new ones.

An alarm is known by its file, its mathematics and the value that was found, and not by its line.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from exactweights.claims.book import project
from exactweights.claims.finding import Finding
from exactweights.errors import InputError
from exactweights.storage import files, versioned

KIND, VERSION = "check baseline", 1
_VALUE = re.compile(r"(?:side|value) is ([-~\d(\[][-+~\d./e,;()\[\] ]*[\d)\]]|\d)")


class Entry(NamedTuple):
    path: str  # from the baseline's folder
    verdict: str
    source: str
    found: str  # the value of a side, which shows a change in what the source relies on
    after: str  # the words before it

    @property
    def fault(self) -> tuple[str, ...]:
        return self.verdict, "".join(self.source.split()), self.found


@dataclass(frozen=True)
class Baseline:
    file: Path
    entries: tuple[Entry, ...] = ()

    @staticmethod
    def load(file: Path) -> "Baseline":
        with files.about(file):
            if not os.path.exists(file):
                raise InputError(f"there is no such baseline; make it with --save-baseline {file}")
            data = versioned.load(file, KIND, VERSION, "check --save-baseline")
            alarms = versioned.part(data, "alarms", list)
            entries = (
                Entry(*(versioned.part(x, key, str) for key in Entry._fields)) for x in alarms
            )
            return Baseline(file, tuple(entries))

    @staticmethod
    def to_replace(file: Path) -> "Baseline":
        """Any other file at that path is refused."""
        is_new = not (os.path.isfile(file) and file.stat().st_size)
        return Baseline(file) if is_new else Baseline.load(file)

    def save(self, findings: Iterable[Finding], checked: Collection[str]) -> "Baseline":
        """What it holds of documents that were not checked is kept."""
        read = set(map(self._relative, checked))
        entries = [x for x in self.entries if x.path not in read and self._exists(x.path)]
        entries += (self._entry(x) for x in findings if x.is_alarm)
        alarms = [x._asdict() for x in sorted(entries)]
        files.write(self.file, versioned.dumps(KIND, VERSION, {"alarms": alarms}))
        return Baseline(self.file, tuple(entries))

    def applied(
        self, findings: Sequence[Finding], checked: Collection[str]
    ) -> tuple[list[Finding], int]:
        """With the alarms that it holds marked as known; and how many of its own are gone."""
        read = set(map(self._relative, checked))
        alarms = {k: self._entry(x) for k, x in enumerate(findings) if x.is_alarm}
        left = [x for x in self.entries if x.path in read or not self._exists(x.path)]
        # In its place; or with other words before it; or moved, with its words, to another file.
        for place in (lambda x: (x.path, x.after), lambda x: x.path, lambda x: x.after):
            waiting = defaultdict(list)
            for entry in left:
                waiting[entry.fault, place(entry)].append(entry)
            for k, entry in list(alarms.items()):
                if matches := waiting[entry.fault, place(entry)]:
                    matches.pop()
                    del alarms[k]
            left = [x for entries in waiting.values() for x in entries]
        marked = [
            replace(x, known=True) if x.is_alarm and k not in alarms else x
            for k, x in enumerate(findings)
        ]
        return marked, sum(x.path in read for x in left)

    def _exists(self, path: str) -> bool:
        return os.path.exists(self.file.parent / path)

    def _relative(self, path: str) -> str:
        folder = project.absolute(self.file).parent
        return Path(os.path.relpath(project.absolute(Path(path)), folder)).as_posix()

    def _entry(self, finding: Finding) -> Entry:
        values = ", ".join(_VALUE.findall(finding.message))
        return Entry(
            self._relative(finding.path),
            finding.verdict,
            finding.subject,
            values,
            " ".join(finding.context),
        )
