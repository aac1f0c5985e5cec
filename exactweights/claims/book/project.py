"""Where a book's files are, and which of them are its own."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from exactweights.storage.files import STDIN

# Of Quarto, bookdown, Jupyter Book, MyST, MkDocs and Sphinx. They may hold macros.
CONFIGURATIONS = (
    *("_quarto.yml", "_quarto.yaml", "_metadata.yml", "_bookdown.yml", "_output.yml"),
    *("_config.yml", "_toc.yml", "myst.yml", "mkdocs.yml", "conf.py"),
)
REPORT_MARK = '<meta name="generator" content="exactweights check">'
_SUMMARY = re.compile(rb"Checked \d+ of \d+ claims in .*\s*\Z")
_GENERATED = {"node_modules", "_build", "_book", "_site", "_freeze", "site-packages", "__pycache__"}


def absolute(path: Path) -> Path:
    """Links are not followed, so that a file keeps the name that its author knows."""
    return path if path == STDIN else Path(os.path.abspath(path))


def shown(path: Path) -> Path:
    """An absolute path as one would type it here."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def ancestry(path: Path) -> list[Path]:
    """The folders that hold an absolute path, from the nearest to the top of its repository."""
    found = []
    for folder in (path, *path.parents) if path.is_dir() else path.parents:
        found.append(folder)
        if is_repository(folder):
            break
    return found


def is_repository(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


def root(path: Path) -> Path | None:
    """The top of the repository, or else the nearest folder that is set up as a book."""
    folders = ancestry(path)
    if folders and is_repository(folders[-1]):
        return folders[-1]
    marks = (*CONFIGURATIONS, "exactweights.toml")
    return next((x for x in folders if any(os.path.isfile(x / name) for name in marks)), None)


def files_in(folder: Path) -> Iterator[Path]:
    """Without what is hidden, generated, or ignored by git. A linked folder is not entered."""
    ignored = _ignored(folder)
    for parent, folders, names in os.walk(folder):
        own = {x for x in (*folders, *names) if x[0] != "." and Path(parent, x) not in ignored}
        folders[:] = sorted(own.intersection(folders) - _GENERATED)
        yield from (x for name in folders if (x := Path(parent, name)).is_symlink())
        paths = (Path(parent, name) for name in sorted(own.intersection(names)))
        yield from (x for x in paths if os.path.isfile(x) and not _is_report(x))


def _is_report(path: Path) -> bool:
    """One of our own. It is still empty if the shell is sending this run's to it."""
    with suppress(OSError):
        if path.suffix in (".html", ".txt"):
            with path.open("rb") as file:
                start = file.read(300)
                file.seek(max(path.stat().st_size - 300, 0))
                return (
                    not start or REPORT_MARK.encode() in start or bool(_SUMMARY.search(file.read()))
                )
    return False


def _ignored(folder: Path) -> set[Path]:
    """Git is asked, since a file that it tracks is not ignored, whatever a pattern says."""
    if not is_repository(ancestry(folder)[-1]):
        return set()
    command = "git -c core.fsmonitor= ls-files -z --others --ignored --exclude-standard --directory"
    # In a hook these name the repository relative to its top, which need not be this folder.
    hooked = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
    environment = {name: value for name, value in os.environ.items() if name not in hooked}
    try:
        listed = subprocess.run(command.split(), cwd=folder, env=environment, capture_output=True)
    except OSError:
        return set()  # without git, more is read and not less
    return {folder / os.fsdecode(name) for name in listed.stdout.split(b"\0") if name}
