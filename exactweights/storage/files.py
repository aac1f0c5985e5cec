"""Reading and writing whole files safely."""

import io
import logging
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, TextIO

from exactweights.errors import InputError

MAX_BYTES = 2**30
SAMPLE = 2**18
NOTHING = b" \t\r\n\xef\xbb\xbf\xff\xfe"  # white space, and byte-order marks
STDIN = Path("-")


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put the file's name before the message of any input error."""
    try:
        yield
    except InputError as error:
        error.args = (f"{'standard input' if path == STDIN else path}: {error}", *error.args[1:])
        raise


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}; check the path") from None


@contextmanager
def on_disk(path: Path) -> Iterator[Path]:
    """A file that can be read many times: the path itself, or a copy of what a pipe holds."""
    with about(path):
        if path != STDIN and not (os.path.exists(path) and path.is_fifo()):
            yield path
            return
        with TemporaryDirectory() as folder:
            copy = Path(folder, "input")
            with _opened(path) as source, copy.open("wb") as target:
                shutil.copyfileobj(source, target)
            yield copy


def read_bytes(path: Path, most: int | None = None) -> bytes:
    with _opened(path) as file:
        known = not most and path != STDIN and path.stat().st_size > MAX_BYTES
        content = b"" if known else file.read(most or MAX_BYTES + 1)
    if known or len(content) > MAX_BYTES:
        raise InputError("the file is past the limit of 1 GiB")
    return content


def _decoded(content: bytes) -> tuple[str, str]:
    """The text and its encoding."""
    from bs4.dammit import UnicodeDammit  # slow to import, and `verify` reads only bytes

    if len(content) <= 3 and not content.strip(NOTHING):
        return "", "utf-8"
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # the error below says it better
    found = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    if found.unicode_markup is None or "\0" in found.unicode_markup:
        raise InputError("this is not a text file; save it as CSV, TOML or JSON in UTF-8")
    return found.unicode_markup, found.original_encoding or "utf-8"


def read_text(path: Path) -> str:
    return re.sub(r"\r\n?", "\n", _decoded(read_bytes(path))[0])


def encoding_of(path: Path) -> str:
    """For a file that may be too long to hold. Its first bytes beyond ASCII settle it."""
    start = read_bytes(path, SAMPLE)
    if start.isascii() and b"\0" not in start:
        with _opened(path) as file:
            blocks = iter(lambda: file.read(SAMPLE), b"")
            start = next((x + file.read(4) for x in blocks if not x.isascii()), start)
    if len(start) >= SAMPLE and b"\0" not in start:  # UTF-8 must not be cut within a character
        start = re.sub(rb"[\xc0-\xff][\x80-\xbf]*\Z", b"", start)
    return _decoded(start)[1]


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    with _opened(path) as raw:
        file = io.TextIOWrapper(raw, encoding)
        try:
            if file.read(1) != "\N{BYTE ORDER MARK}":
                file.seek(0)
            yield file
        except UnicodeDecodeError:
            raise InputError(f"only part of it is {encoding}; save all of it as UTF-8") from None


def check_outputs(outputs: Iterable[Path | None], inputs: Sequence[Path]) -> None:
    """Refuse, before any long work, an output path that cannot or must not be written."""
    taken = set()
    for path in filter(None, outputs):
        if os.path.realpath(path) in taken:
            raise InputError(f"{path} is given for two outputs; give each a path of its own")
        taken.add(os.path.realpath(path))
        if os.path.exists(path):
            if any(_is_same(path, source) for source in inputs):
                raise InputError(f"{path} is an input file; choose another path to write to")
            if not path.is_file():
                raise InputError(f"{path} is not a regular file; give the path of a file to write")
        elif not os.path.isdir(path.parent):
            raise InputError(f"there is no folder {path.parent} to write {path.name} in; create it")


def _is_same(path: Path, source: Path) -> bool:
    """Standard input may be a file too."""
    try:
        return os.path.samestat(path.stat(), os.stat(0 if source == STDIN else source))
    except OSError:
        return False


def check_new(path: Path | None) -> None:
    """For an output that people go on to edit."""
    if path and os.path.lexists(path):
        raise InputError(f"{path} exists already; delete it, or choose another path")


def check_ours(path: Path | None, first_key: str) -> None:
    """Refuse to replace a file, unless it is empty or is JSON that we began with this key."""
    if path and os.path.isfile(path):
        start = read_bytes(path, 200).lstrip(b"{ \r\n")
        if start and not start.startswith(first_key.encode()):
            raise InputError(f"{path} exists and is not what this writes; choose another path")


def encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def write(path: Path, content: str | bytes | Iterable[str], make_folders: bool = False) -> None:
    """Replace the file in one step, so that it is never left half written."""
    try:
        target = path.resolve()
        if make_folders:
            target.parent.mkdir(parents=True, exist_ok=True)
        # A draft beside the target gets the rights that a new file has in that folder.
        draft = target.with_name(f".{secrets.token_hex(8)}.draft")
        try:
            private = partial(os.open, mode=0o600 if target.exists() else 0o666)
            with open(draft, "xb", opener=private) as file:
                for piece in [content] if isinstance(content, str | bytes) else content:
                    file.write(encoded(piece))
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another path") from None
