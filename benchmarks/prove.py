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
    """Each verdict but `wrong` is listed, to be judged by reading."""
    counts = Counter()
    for claim, givens in CLASSICS.values():
        for text in dict.fromkeys(edited(claim)):
            found = ew.prove(text, split(givens))
            counts[found.verdict + ", repaired" * bool(found.repair)] += 1
            if found.verdict != "wrong":
                print(found.verdict, found.reason, text, sep="\t", flush=True)
    print(dict(counts))


if sys.argv[1:] == ["changes"]:
    changes()
else:
    commands()
    beside_sympy()
