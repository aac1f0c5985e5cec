"""Reading and writing whole files safely."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from exactweights.errors import InputError

MAX_BYTES = 2**30


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put the file's name before the message of any input error."""
    try:
        yield
    except InputError as error:
        error.args = (f"{path}: {error}", *error.args[1:])
        raise


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}; check the path") from None
    if len(content) > MAX_BYTES:
        raise InputError("the file is past the limit of 1 GiB")
    return content


def read_text(path: Path) -> str:
    from bs4.dammit import UnicodeDammit  # slow to import, and `verify` reads only bytes

    content = read_bytes(path)
    if len(content) <= 3 and not content.strip(b" \r\n\xef\xbb\xbf\xff\xfe"):  # at most a mark
        return ""
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError("this is not a text file; save it as CSV, TOML or JSON in UTF-8")
    return re.sub(r"\r\n?", "\n", text)


def check_outputs(outputs: Iterable[Path | None], inputs: Sequence[Path]) -> None:
    """Refuse, before any long work, an output path that cannot or must not be written."""
    taken = set()
    for path in filter(None, outputs):
        if os.path.realpath(path) in taken:
            raise InputError(f"{path} is given for two outputs; give each a path of its own")
        taken.add(os.path.realpath(path))
        if os.path.exists(path):
            if any(os.path.exists(source) and path.samefile(source) for source in inputs):
                raise InputError(f"{path} is an input file; choose another path to write to")
            if not path.is_file():
                raise InputError(f"{path} is not a regular file; give the path of a file to write")
        elif not os.path.isdir(path.parent):
            raise InputError(f"there is no folder {path.parent} to write {path.name} in; create it")


def check_new(path: Path | None) -> None:
    """For an output that people go on to edit."""
    if path and os.path.lexists(path):
        raise InputError(f"{path} exists already; delete it, or choose another path")


def check_ours(path: Path | None, first_key: str) -> None:
    """Refuse to replace a file, unless it is empty or is JSON that we began with this key."""
    if path and os.path.isfile(path):
        start = read_bytes(path)[:200].lstrip(b"{ \r\n")
        if start and not start.startswith(first_key.encode()):
            raise InputError(f"{path} exists and is not what this writes; choose another path")


def write(path: Path, content: str | bytes, make_folders: bool = False) -> None:
    """Replace the file in one step, so that it is never left half written."""
    try:
        target = path.resolve()
        if make_folders:
            target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another path") from None
