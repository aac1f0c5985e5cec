"""Check one document: every link of its chains, and every claim that its comments declare."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from typing import TYPE_CHECKING

from exactweights.claims.chains import chains
from exactweights.claims.finding import Finding, Outcome
from exactweights.claims.following import Follower
from exactweights.claims.markup import Directive, Manuscript
from exactweights.claims.memory import Memory
from exactweights.claims.stream import stream
from exactweights.notation.macros import Macro

if TYPE_CHECKING:
    from exactweights.claims.declared import Declared

MAX_SOURCE = 160


class Reader:
    """Goes through the parts of one file, carrying macros and the declared problem along."""

    def __init__(self, macros: dict[str, Macro]) -> None:
        self.macros = macros
        self.memory = Memory()
        self.problem: Declared | None = None

    def check(self, document: Manuscript) -> list[Finding]:
        found = list(chains(stream(document, self.macros)))
        findings: list[Finding] = []
        scopes = [(0, self.problem)]
        marks = (d for d in document.directives if d.text.lower() == "false")
        one_to_a_line = {document.position(mark.start)[0]: mark for mark in marks}
        excused = [_excused(document, mark) for mark in one_to_a_line.values()]
        if others := [d for d in document.directives if d.text.lower() != "false"]:
            from exactweights.claims.directives import follow  # the solver is slow to import

            for directive, problem, result in follow(document, others, found, self.problem):
                scopes.append((directive.start, problem))
                if result:
                    finding = _finding(document, result.start, *result)
                    findings.append(replace(finding, claim=" ".join(directive.text.split())))
        self.problem = scopes[-1][1]
        follower = Follower(document, self.memory)
        for chain in found:
            problem = scopes[bisect_right(scopes, chain.start, key=lambda x: x[0]) - 1][1]
            for k, outcome in follower.follow(
                chain, problem.exact if problem else ()
            ).outcomes.items():
                at, start, end = (
                    chain.relations[k].start,
                    chain.sides[k].start,
                    chain.sides[k + 1].end,
                )
                findings.append(_finding(document, at, start, end, outcome))
        lines = {line for span in excused for line in span}
        return sorted(
            (_on_purpose(f) if f.line in lines else f for f in findings),
            key=lambda f: (f.line, f.column),
        )


def _finding(document: Manuscript, at: int, start: int, end: int, outcome: Outcome) -> Finding:
    source = document.visible[start : max(end, start)]
    if len(source) > 4 * MAX_SOURCE:
        source = f"{source[: 2 * MAX_SOURCE]} {source[-2 * MAX_SOURCE :]}"
    # Show the mathematics, without the delimiters and alignment that it runs across.
    source = " ".join(
        re.sub(r"(?<!\\)(\\[()\[\]]|\$)|(\\\\\s*)?&(?=\s*(=|\\approx))", "", source).split()
    )
    if len(source) > MAX_SOURCE:
        source = f"{source[: MAX_SOURCE // 2]} ... {source[-MAX_SOURCE // 2 :]}"
    return Finding(document.path, document.cell, *document.position(at), source, *outcome)


def _excused(document: Manuscript, mark: Directive) -> range:
    """The lines that a `false` mark covers: its own, or else the next line or displayed formula."""
    text = document.visible
    line_end = text.find("\n", mark.end)
    own = text[text.rfind("\n", 0, mark.start) + 1 : line_end if line_end >= 0 else None]
    start = end = mark.start
    if not own.strip() and (following := re.compile(r"\S").search(text, mark.end)):
        start = end = following.start()
        k = bisect_left(document.formulas, start, key=lambda formula: formula.outer[0])
        if k < len(document.formulas) and document.formulas[k].outer[0] == start:
            end = document.formulas[k].outer[1]
    return range(document.position(start)[0], document.position(end)[0] + 1)


def _on_purpose(finding: Finding) -> Finding:
    if finding.verdict not in ("wrong", "drift"):
        return finding
    return replace(finding, verdict="unchecked", message="it is marked as false on purpose")
