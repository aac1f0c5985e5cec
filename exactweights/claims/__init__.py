"""Verify the claims of a text: its chains of equalities, and what it says of a problem."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exactweights.claims import markup
from exactweights.claims.finding import CheckReport, Finding, Outcome
from exactweights.claims.reader import Reader
from exactweights.errors import InputError, quote
from exactweights.notation.macros import Macro
from exactweights.progress import announce
from exactweights.storage import files

if TYPE_CHECKING:
    from exactweights.ensemble.problem import Problem

__all__ = ["CheckReport", "Finding", "check", "check_always", "check_claims", "check_text"]

Job = tuple[Path, list[markup.Manuscript] | None, dict[str, Macro]]  # a list of claims has no parts

WORTH_SHARING = 1_500  # formulas outside the largest file; fewer take less time than workers' start
_PREAMBLES = (".sty", ".cls")  # read only for their macros
_SKIPPED = {"node_modules", "_build", "_book", "_site", "site-packages", "__pycache__"}


def check(*paths: str | PathLike[str]) -> CheckReport:
    """Check documents, lists of claims, and the folders that hold them."""
    found = list(dict.fromkeys(file for path in paths for file in _files(Path(path))))
    parts = {path: _read(path) for path in found if path.suffix.lower() != ".toml"}
    shared = _shared_macros(part for path in parts for part in parts[path])
    checked = [path for path in found if path.suffix.lower() not in _PREAMBLES]
    jobs = [(path, parts.get(path), shared) for path in checked]
    findings: list[Finding] = []
    for k, found_in_file in enumerate(_in_parallel(jobs), 1):
        announce("checked %s (%d of %d)", checked[k - 1], k, len(checked))
        findings += found_in_file
    return CheckReport(tuple(findings), len(checked))


def _in_parallel(jobs: list[Job]) -> Iterator[list[Finding]]:
    """A file is read in order, so files are what the cores share: the longest first."""
    sizes = [sum(len(x.formulas) for x in parts or ()) for _, parts, _ in jobs]
    if sum(sizes) - max(sizes, default=0) < WORTH_SHARING:
        yield from map(_check_file, jobs)
        return
    from loky import ProcessPoolExecutor, cpu_count

    # Trees hold no cycles, so a worker seldom needs to look for any.
    workers = min(cpu_count(), len(jobs))
    with ProcessPoolExecutor(workers, initializer=gc.set_threshold, initargs=(100_000,)) as pool:
        order = sorted(range(len(jobs)), key=lambda k: -sizes[k])
        futures = {k: pool.submit(_check_file, jobs[k]) for k in order}
        yield from (futures[k].result() for k in range(len(jobs)))


def _check_file(job: Job) -> list[Finding]:
    path, parts, macros = job
    with files.about(path):
        if parts is None:
            from exactweights.claims import listed

            return list(listed.check_file(files.read_text(path), str(path)))
        reader = Reader(dict(macros))
        return [finding for part in parts for finding in reader.check(part)]


def check_text(text: str, language: markup.Language = "markdown") -> CheckReport:
    """Check a string of "markdown", "latex" or plain "text".

    >>> check_text("Then $1/3 + 1/6 = 1/2 = 0.6$.")
    <text>:1:23: wrong: 1/2 = 0.6
        The left side is 0.5.
    Checked 2 of 2 claims in 1 file: 1 exact, 0 tested, 0 rounded, 0 drift, 1 wrong; 0 unchecked.
    """
    if language not in markup.LANGUAGES.values():
        raise InputError(f'language is {quote(language)}; use "markdown", "latex" or "text"')
    part = markup.document(text.replace("\r\n", "\n"), language, "<text>")
    return CheckReport(tuple(Reader({}).check(part)))


def check_claims(
    problem: "Problem",
    claims: Mapping[str, Any],
    *,
    nonnegative: bool = False,
    lower: Any = None,
    upper: Any = None,
) -> CheckReport:
    """Check printed values, such as {"weights": "(0.21, 0.79)", "risk of equal": "1/3"}."""
    from exactweights.claims import listed
    from exactweights.claims.declared import Declared

    declared = Declared(lambda: (problem, problem.members.bounds(nonnegative, lower, upper)))
    return CheckReport(
        tuple(
            _listed(k, listed.describe(*item), listed.judge(declared, *item))
            for k, item in enumerate(claims.items(), 1)
        )
    )


def check_always(claim: str, given: str = "") -> CheckReport:
    """Search a class of problems, such as "unbiased, independent", for a counterexample."""
    from exactweights.claims import listed

    return CheckReport((_listed(1, claim, listed.judge_general(claim, given)),))


def _listed(number: int, source: str, outcome: Outcome) -> Finding:
    return Finding("<claims>", None, number, 1, source, outcome.verdict, outcome.message)


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    suffixes = (*markup.LANGUAGES, ".ipynb", "claims.toml", *_PREAMBLES)
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.name.lower().endswith(suffixes)
        and file.is_file()
        and not any(
            part.startswith(".") or part in _SKIPPED for part in file.relative_to(path).parts
        )
    ]
    if not found:
        raise InputError(
            f"{path} holds nothing to check; that is, no file ending in {', '.join(suffixes[:-2])}"
        )
    yield from found


def _read(path: Path) -> list[markup.Manuscript]:
    suffix = path.suffix.lower()
    with files.about(path):
        if suffix in (".pdf", ".docx", ".odt", ".html", ".json", ".jsonl", ".rst"):
            raise InputError(
                "this format is not read; give LaTeX, Markdown, a notebook or plain text"
            )
        text = files.read_text(path)
        if suffix == ".ipynb":
            return markup.notebook(text, str(path))
        language = "latex" if suffix in _PREAMBLES else markup.LANGUAGES.get(suffix, "text")
        return [markup.document(text, language, str(path))]


def _shared_macros(parts: Iterable[markup.Manuscript]) -> dict[str, Macro]:
    """The macros that mean one thing wherever they are defined, as those of a preamble do."""
    meanings: dict[str, set[Macro]] = {}
    for part in parts:
        for _, name, macro in part.macros:
            meanings.setdefault(name, set()).add(macro)
    return {name: next(iter(found)) for name, found in meanings.items() if len(found) == 1}
