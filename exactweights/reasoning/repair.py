"""Changes of one symbol in a claim: a sign, a number, an index, a transpose or an inverse."""

import re
from collections.abc import Iterator
from itertools import pairwise

_TRANSPOSE = r"\^\s*(?:T|\\top|\\intercal|\{\s*(?:T|\\top|\\intercal|\\math(?:sf|rm)\{T\})\s*\})|'"
_INVERSE = r"\^\s*\{\s*-1\s*\}"
_GREEK = (
    r"\\(?:alpha|beta|gamma|delta|(?:var)?epsilon|eta|theta|lambda|mu|nu|rho|sigma|tau"
    r"|phi|omega|Sigma|Omega|Lambda)"
)
_COMMAND = r"\\(?:begin|end|text|operatorname|mathrm|mathbb)\s*\{[^}]*\}|\\[a-zA-Z]+|Var|Cov|Corr"
_FLIPS = {"+": "-", "-": "+", "<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}
_FLIPS |= {r"\leq": r"\geq", r"\geq": r"\leq", r"\sin": r"\cos", r"\cos": r"\sin"}

Edit = tuple[int, int, str]  # what replaces a stretch of the text


def edited(text: str) -> Iterator[str]:
    """The likeliest kinds first, and of each the last first, since a slip is mostly in a result."""
    for edits in _edits(text):
        for start, end, new in sorted(edits, key=lambda edit: -edit[0]):
            yield text[:start] + new + text[end:]


def _edits(text: str) -> Iterator[list[Edit]]:
    def at(pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(pattern, text))

    marks = at(f"{_TRANSPOSE}|{_INVERSE}")
    covered = {k for mark in marks for k in range(*mark.span())}
    pieces = [
        m
        for m in at(rf"\\math(?:bf)\{{1\}}|{_GREEK}(?![a-zA-Z])|{_COMMAND}|\d+|\S")
        if m.start() not in covered
    ]
    letters = [m for m in pieces if re.fullmatch(rf"[a-zA-Z]|{_GREEK}", m[0])]
    numbers = [m for m in pieces if m[0].isdigit()]
    ends = [m.end() for m in pieces if m in letters or m[0] in ")]}" or m[0].startswith(r"\mathbf")]
    transpose = next((m[0] for m in at(_TRANSPOSE)), "^T")
    yield [(*m.span(), _FLIPS[m[0]]) for m in pieces if m[0] in _FLIPS]
    powers = marks + at(r"\^\s*(?:\d|\{\d+\})")
    yield [(*m.span(), " " * text[m.end() : m.end() + 1].isalpha()) for m in powers]
    yield [
        (k, k, mark + " " * mark[-1].isalpha() * text[k : k + 1].isalpha())
        for k in ends
        for mark in (transpose, "^{-1}", "^2")
    ]
    yield [
        (*m.span(), new) for m in marks for new in (transpose + " ", "^{-1}") if new.strip() != m[0]
    ]
    yield [
        (*m.span(), str(x))
        for m in numbers
        for n in [int(m[0][:9])]
        for x in dict.fromkeys([n + 1, max(n - 1, 0), 2 * n, n // 2, ""])
    ]
    starts = [m.end() for m in pieces if m[0] in "=+-({"]
    yield [(k, k, " 2" if text[k : k + 1] == " " else "2") for k in starts] + [
        (m.end(), m.end(), " -") for m in pieces if m[0] == "="
    ]
    yield [(*m.span(), "") for m in pieces if m[0] in "+-"]
    spelled = dict.fromkeys(m[0] for m in letters)
    yield [
        (*m.span(), x + " " * (len(x) > 1))
        for m in letters
        for x in spelled
        if x != m[0] and x.isupper() == m[0].isupper()
    ]
    yield [(*m.span(), "") for m in letters]
    yield [
        (a.start(), b.end(), b[0] + " " * (len(b[0]) > 1) + a[0])
        for a, b in pairwise(letters)
        if not text[a.end() : b.start()].strip()
    ]
    gaps = sorted({k for m in letters + marks for k in m.span()})
    yield [(k, k, f" {x} ") for k in gaps for x in spelled]
    joins = [b.start() for a, b in pairwise(letters) if not text[a.end() : b.start()].strip()]
    yield [(k, k, f" {sign} ") for k in joins for sign in "+-"]
