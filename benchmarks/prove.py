"""Time `prove` on claims from textbooks, and count the verdicts on their one-symbol changes.

python -m benchmarks.prove [changes]
"""

import subprocess
import sys
import time
from collections import Counter
from itertools import repeat

import sympy as sp

import exactweights as ew
from exactweights.notation.macros import UnreadableError
from exactweights.reasoning import deciding, statement
from exactweights.reasoning.dimensions import MisfitError
from exactweights.reasoning.repair import edited
from tests.reasoning.claims import CLASSICS, TEXTBOOK, split


def timed(job):
    start = time.perf_counter()
    result = job()
    return result, time.perf_counter() - start


def commands():
    for name, (claim, givens) in (CLASSICS | TEXTBOOK).items():
        options = [x for pair in zip(repeat("--given"), split(givens)) for x in pair]
        line = [sys.executable, "-m", "exactweights", "prove", claim, *options]
        done, seconds = timed(lambda line=line: subprocess.run(line, capture_output=True))
        print(f"{done.stdout.decode().partition(':')[0]:10}{seconds:5.2f} s  {name}")


def beside_sympy():
    """SymPy finds no proof for every size, so it is also given the entries at one size."""
    claim, givens = CLASSICS["Sherman-Morrison"]
    ew.prove("x = x")
    print(f"ours, every size: {timed(lambda: ew.prove(claim, split(givens)))[1]:.3f} s")
    for n in (sp.Symbol("n"), 2):
        A, u, v = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("u", n, 1), sp.MatrixSymbol("v", n, 1)
        if n == 2:
            A, u, v = (sp.Matrix(x) for x in (A, u, v))

        def gap(A=A, u=u, v=v):
            scale = (sp.eye(1) + v.T * A.inv() * u).inv()
            return sp.simplify((A + u * v.T).inv() - A.inv() + A.inv() * u * scale * v.T * A.inv())

        found, seconds = timed(gap)
        zero = isinstance(found, sp.ZeroMatrix) or found == sp.zeros(2)
        print(f"SymPy, size {n}: {seconds:.3f} s, {'zero' if zero else 'not shown to be zero'}")


def changes():
    """Each other verdict than `wrong` is listed, to be judged by reading.

    The search for a repair takes most of the time, so only every tenth change gets one.
    """
    counts = Counter()
    for claim, givens in CLASSICS.values():
        for k, text in enumerate(dict.fromkeys(edited(claim))):
            try:
                found = deciding.decide(statement.read(text, split(givens)))
                kind = found.verdict
            except UnreadableError as error:
                kind = "misfit" if isinstance(error, MisfitError) else "unreadable"
            counts[kind] += 1
            if kind in ("wrong", "misfit") and k % 10 == 0:
                counts[f"{kind}, repair {bool(ew.prove(text, split(givens)).repair)}"] += 1
            elif kind in ("exact", "tested", "unchecked"):
                print(kind, found.reason, text, sep="\t", flush=True)
    print(dict(counts))


if sys.argv[1:] == ["changes"]:
    changes()
else:
    commands()
    beside_sympy()
