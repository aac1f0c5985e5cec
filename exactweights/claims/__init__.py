"""Verify the claims of a text: its chains of equalities, and what it says of a problem."""

import gc
import os
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from exactweights.claims.book import collecting, project, settings
from exactweights.claims.book.baseline import Baseline
from exactweights.claims.book.settings import Settings
from exactweights.claims.documents.manuscript import Document, Language
from exactweights.claims.finding import Finding, Outcome
from exactweights.claims.reader import Reader
from exactweights.claims.report import CheckReport, naming
from exactweights.errors import InputError, listing, quote
from exactweights.progress import announce
from exactweights.storage import files

if TYPE_CHECKING:
    from exactweights.ensemble.problem import Problem

__all__ = ["CheckReport", "Finding", "check", "check_always", "check_claims", "check_text"]

WORTH_SHARING = 1_500  # equals signs outside the largest file; fewer take less than a start


def check(
    *paths: str | PathLike[str],
    baseline: str | PathLike[str] | bool = True,
    min_coverage: float | str | None = None,
) -> CheckReport:
    """Check documents with all that they include, lists of claims, and folders of them.

    With no path, those of the book's settings are checked. `baseline` is a file, or says whether
    to use the book's own. `min_coverage` is a percentage, in place of the book's.
    """
    chosen = [Path(x) for x in paths]
    places = [project.absolute(x) for x in chosen if x != files.STDIN] or [Path.cwd()]
    book = Settings.of(places)
    floor = book.min_coverage if min_coverage is None else settings.percentage(min_coverage)
    known = _baseline(baseline, book)
    found = collecting.collect(chosen or book.targets(), book)
    report = CheckReport(
        (
            *_in_documents(found.documents, book),
            *(x for path in found.lists for x in _in_list(path)),
        ),
        (*(x.path for x in found.documents), *map(str, found.lists)),
        tuple(found.documents),
        (*found.skipped, *found.excluded),
        floor,
        inputs=(*found.inputs, *filter(None, [book.file])),
    )
    if found.skipped and not report.with_copies:
        raise InputError("\n".join(["no mathematics could be read.", *naming(found.skipped)]))
    return report.against(known) if known else report


def _baseline(choice: str | PathLike[str] | bool, book: Settings) -> Baseline | None:
    if not isinstance(choice, bool):
        return Baseline.load(Path(choice))
    own = project.shown(book.folder / (book.baseline or settings.BASELINE))
    return Baseline.load(own) if choice and (book.baseline or os.path.exists(own)) else None


def _in_documents(documents: Sequence[Document], book: Settings) -> Iterator[Finding]:
    for k, found in enumerate(_in_parallel(documents, book.notation), 1):
        announce("checked %s (%d of %d)", documents[k - 1].path, k, len(documents))
        yield from found


def _in_parallel(documents: Sequence[Document], notation: Sequence[str]) -> Iterator[list[Finding]]:
    """A file is read in order, so files are what the cores share: the longest first."""
    sizes = [sum(text.count("=") for text in x.parts.values()) for x in documents]
    if sum(sizes) - max(sizes, default=0) < WORTH_SHARING:
        yield from (_in_document(x, notation) for x in documents)
        return
    from loky import ProcessPoolExecutor, cpu_count

    # Trees hold no cycles, so a worker seldom needs to look for any.
    workers = min(cpu_count(), len(documents))
    with ProcessPoolExecutor(workers, initializer=gc.set_threshold, initargs=(100_000,)) as pool:
        order = sorted(range(len(documents)), key=lambda k: -sizes[k])
        futures = {k: pool.submit(_in_document, documents[k], notation) for k in order}
        yield from (futures[k].result() for k in range(len(documents)))


def _in_document(document: Document, notation: Sequence[str] = ()) -> list[Finding]:
    reader = Reader(dict(document.macros), notation)
    with files.about(Path(document.path)):
        return [finding for part in document.manuscripts() for finding in reader.check(part)]


def _in_list(path: Path) -> list[Finding]:
    from exactweights.claims import listed

    with files.about(path):
        return list(listed.check_file(files.read_text(path), str(path)))


def check_text(text: str, language: Language = "markdown") -> CheckReport:
    """Check a string of "markdown", "latex", "rst", "knitr" (R Markdown) or plain "text".

    >>> check_text("Then $1/3 + 1/6 = 1/2 = 0.6$.")
    <text>:1:23: wrong: 1/2 = 0.6
        The left side is 0.5.
    Checked 2 of 2 claims in 1 file: 1 exact, 0 tested, 0 rounded, 0 drift, 1 wrong; 0 unchecked.
    """
    if language not in get_args(Language):
        raise InputError(f"language is {quote(language)}; use one of {listing(get_args(Language))}")
    document = Document("<text>", language, {None: text.replace("\r\n", "\n")})
    return CheckReport(
        tuple(Reader({}).check(*document.manuscripts())), (document.path,), (document,)
    )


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
    return _report({listed.describe(*x): listed.judge(declared, *x) for x in claims.items()})


def check_always(claim: str, given: str = "") -> CheckReport:
    """Search a class of problems, such as "unbiased, independent", for a counterexample."""
    from exactweights.claims import listed

    return _report({claim: listed.judge_general(claim, given)})


def _report(outcomes: Mapping[str, Outcome]) -> CheckReport:
    numbered = enumerate(outcomes.items(), 1)
    found = (Finding("<claims>", None, k, 1, text, *x[:2]) for k, (text, x) in numbered)
    return CheckReport(tuple(found), ("<claims>",))
