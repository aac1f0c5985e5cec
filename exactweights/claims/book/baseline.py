"""The alarms that a book is known to have, so that it fails only on new ones.

An alarm is known by its file and its mathematics, and not by its line.
"""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from exactweights.claims.book import project
from exactweights.claims.finding import Finding
from exactweights.storage import files, versioned

KIND, VERSION = "check baseline", 1


class Entry(NamedTuple):
    path: str  # from the baseline's folder
    verdict: str
    source: str

    def without_spaces(self) -> "Entry":
        return self._replace(source="".join(self.source.split()))


@dataclass(frozen=True)
class Baseline:
    file: Path
    entries: tuple[Entry, ...] = ()

    @staticmethod
    def load(file: Path) -> "Baseline":
        with files.about(file):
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
        gone = {x.path for x in self.entries if not self._exists(x.path)}
        # The alarms of a file that was renamed are looked for under any name.
        left = Counter(
            x._replace(path="" if x.path in gone else x.path).without_spaces() for x in self.entries
        )
        marked, paths = [], {x.path for x in self.entries}
        for finding in findings:
            if finding.is_alarm:
                own = self._entry(finding).without_spaces()
                entry = own if own.path in paths else own._replace(path="")
                if left[entry]:
                    left[entry] -= 1
                    finding = replace(finding, known=True)
            marked.append(finding)
        read = set(map(self._relative, checked))
        return marked, sum(count for x, count in left.items() if x.path in read)

    def _exists(self, path: str) -> bool:
        return os.path.exists(self.file.parent / path)

    def _relative(self, path: str) -> str:
        folder = project.absolute(self.file).parent
        return Path(os.path.relpath(project.absolute(Path(path)), folder)).as_posix()

    def _entry(self, finding: Finding) -> Entry:
        return Entry(self._relative(finding.path), finding.verdict, finding.subject)
