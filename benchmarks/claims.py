"""Measure `exactweights check` on texts that you supply.

python benchmarks/claims.py digits CHAPTER.txt...   change each digit of each checked chain
python benchmarks/claims.py steps FILE.jsonl        BIG-Bench Mistake, multistep arithmetic
python benchmarks/claims.py solutions FILE.jsonl    MATH solutions, which should raise no alarm
python benchmarks/claims.py speed FILE.tex...       repeat the files to 1 MB and to 10 MB
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from exactweights.claims import check_text
from exactweights.claims.chains import chains
from exactweights.claims.documents.manuscript import Document
from exactweights.claims.links import verdict
from exactweights.claims.stream import stream


def checked_digits(paragraph: str) -> Iterator[int]:
    """Where the digits are, on either side of each link in numbers that is checked."""
    (text,) = Document("", "text", {None: paragraph}).manuscripts()
    for chain in chains(stream(text, {})):
        found = {k: verdict(chain, k, text.visible, ()) for k in chain.links()}
        links = [k for k, x in found.items() if x and x.verdict not in ("unchecked", "given")]
        for side in sorted({j for k in links for j in (k, k + 1)}):
            for token in (t for t in chain.sides[side].tokens if t.kind == "NUMBER"):
                yield from (i for i in range(token.start, token.end) if paragraph[i].isdigit())


def digits(paths: list[Path]) -> None:
    tally: Counter[str] = Counter()
    for path in paths:
        for paragraph in re.split(r"\n\s*\n", path.read_text(encoding="utf-8")):
            assert check_text(paragraph, "text").passes(strict=True)
            for i in sorted(set(checked_digits(paragraph))):
                for new in set("0123456789") - {paragraph[i]}:
                    report = check_text(paragraph[:i] + new + paragraph[i + 1 :], "text")
                    tally[
                        "wrong" if report["wrong"] else "drift" if report["drift"] else "missed"
                    ] += 1
    reported, wrong = 1 - tally["missed"] / tally.total(), tally["wrong"] / tally.total()
    print(f"{tally.total()} changes: {reported:.1%} reported, {wrong:.1%} as wrong")


def records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def steps(paths: list[Path]) -> None:
    caught = faulty = 0
    for line, trace in enumerate(records(paths[0]), 1):
        first = trace["mistake_index"]
        faulty += first is not None
        for k, step in enumerate(trace["steps"][: None if first is None else first + 1]):
            alarms = check_text(step, "text")["wrong"]
            caught += k == first and bool(alarms)
            if bool(alarms) != (k == first):
                print(
                    f"line {line}:", f"alarm at {alarms[0].source}" if alarms else f"missed {step}"
                )
    print(f"{caught} of {faulty} first wrong steps caught")


def solutions(paths: list[Path]) -> None:
    tally: Counter[str] = Counter()
    for line, record in enumerate(records(paths[0]), 1):
        report = check_text(record["solution"])
        tally.update(report.counts)
        for finding in report["wrong"]:
            print(f"line {line}: alarm at {finding.source}")
    print(dict(tally))


def speed(paths: list[Path]) -> None:
    """Each copy has its digits shuffled, so that a repeated formula is not merely looked up."""
    text = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    shuffles = (
        "".join(str((d * step + k) % 9 + 1) for d in range(9))
        for k in range(9)
        for step in (1, 2, 4, 5, 7, 8)
    )
    book = text + "".join(text.translate(str.maketrans("123456789", order)) for order in shuffles)
    with tempfile.TemporaryDirectory() as folder:
        for megabytes in (1, 10):
            size = megabytes * 10**6
            Path(folder, "book.tex").write_text(
                (book * (size // len(book) + 1))[:size], encoding="utf-8"
            )
            command, times = [sys.executable, "-m", "exactweights", "check", folder], []
            for _ in range(3):
                start = time.perf_counter()
                run = subprocess.run(command, capture_output=True, text=True)
                times.append(time.perf_counter() - start)
            print(f"{megabytes} MB: {sorted(times)[1]:.1f} s. {run.stdout.splitlines()[-1]}")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (digits, steps, solutions, speed)}
    if len(sys.argv) < 3 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    jobs[sys.argv[1]](list(map(Path, sys.argv[2:])))
