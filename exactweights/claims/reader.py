"""Check one document: every link of its chains, and every claim that its comments declare."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from exactweights.claims import prose, silencing
from exactweights.claims.chains import Chain, chains
from exactweights.claims.derivations import notation
from exactweights.claims.derivations.following import Follower
from exactweights.claims.derivations.memory import Memory
from exactweights.claims.documents.manuscript import Manuscript
from exactweights.claims.finding import Finding, Outcome
from exactweights.claims.sections import Section, may_fix_a_problem, sections
from exactweights.claims.stream import stream
from exactweights.notation.macros import Macro

if TYPE_CHECKING:
    from exactweights.claims.declared import Declared
    from exactweights.claims.examples.results import Result

MAX_SOURCE = 160
Problems = list[tuple[int, "Declared | None"]]  # each with the offset from which it holds


class Reader:
    """Goes through the parts of one file, and carries along what they say."""

    def __init__(self, macros: dict[str, Macro], givens: Sequence[str] = ()) -> None:
        self.macros = macros
        self.notation = notation.read(givens, macros)
        self.memory = Memory()
        self.base = 0  # the length of the parts so far
        self.problem: Declared | None = None  # that a comment has declared

    def check(self, document: Manuscript) -> list[Finding]:
        found = list(chains(stream(document, self.macros)))
        findings, problems = self._marked(document, found)
        found.sort(key=lambda chain: chain.start)
        for section in sections(document):
            first, last = (bisect_left(found, x, key=lambda c: c.start) for x in section[:2])
            if not (section.goes_on and self.memory.section):
                self.memory.begin_section()
                notation.assume(self.notation, self.memory, self.base + section.start)
            findings += self._section(document, section, found[first:last], problems)
        self.base += len(document.source)
        findings = silencing.silenced(findings, document)
        return sorted(findings, key=lambda f: (f.line, f.column))

    def _marked(self, document: Manuscript, found: list[Chain]) -> tuple[list[Finding], Problems]:
        """The verdicts on what comments claim, and the problem that holds from each comment on."""
        findings, problems = [], [(0, self.problem)]
        if others := [d for d in document.directives if not silencing.is_silencer(d)]:
            from exactweights.claims.directives import follow  # the solver is slow to import

            for directive, problem, result in follow(document, others, found, self.problem):
                problems.append((directive.start, problem))
                if result:
                    finding = _finding(document, result.start, *result)
                    findings.append(replace(finding, claim=" ".join(directive.text.split())))
        self.problem = problems[-1][1]
        return findings, problems

    def _section(
        self, document: Manuscript, section: Section, found: list[Chain], problems: Problems
    ) -> Iterator[Finding]:
        follower = Follower(document, self.memory, self.base, section)
        inferred: Problems = [(0, None)]
        results: list[Result] = []
        is_marked = _at(problems, section.start) or _at(problems, section.end)
        if not is_marked and may_fix_a_problem(document, section):
            from exactweights.claims.examples.results import worked  # the solver is slow to import

            inferred, results = worked(document, found, section)
        on_chains = {id(x.chain): x for x in results if x.chain and x.chain.relations}
        for chain in found:
            follower.take_example(example := _at(inferred, chain.start), chain.start)
            problem = _at(problems, chain.start) or example
            result = on_chains.get(id(chain))
            solved = result.outcome if result else None
            passage = follower.follow(chain, problem.exact if problem else (), solved)
            if result and passage.outcomes.get(0) is solved:
                results.remove(result)
        for x in results:
            yield replace(_finding(document, x.start, x.start, x.end, x.outcome), claim=x.claim)
        for passage in follower.finished():
            chain, sides = passage.chain, passage.chain.sides
            for k, outcome in passage.outcomes.items():
                yield _finding(
                    document, chain.relations[k].start, sides[k].start, sides[k + 1].end, outcome
                )
            if passage.in_words:
                finding = _finding(
                    document, chain.start, chain.start, sides[0].end, passage.in_words.outcome
                )
                yield replace(finding, claim=passage.in_words.claim)


def _at(problems: Problems, offset: int) -> "Declared | None":
    return problems[bisect_right(problems, offset, key=lambda x: x[0]) - 1][1]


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
    place = document.path, document.cell, *document.position(at)
    found = Finding(
        *place, source, *outcome[:2], proof=outcome.proof, span=(start, max(start, end))
    )
    return replace(found, context=prose.last_words(document, start)) if found.is_alarm else found
