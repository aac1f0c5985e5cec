"""Follow the comments that declare a problem, or say what the text after them claims."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from exactweights.claims import general, wording
from exactweights.claims.chains import Chain
from exactweights.claims.declared import SENTENCES, Claim, Declared
from exactweights.claims.documents.manuscript import Manuscript
from exactweights.claims.documents.surface import Directive
from exactweights.claims.finding import Outcome
from exactweights.claims.values import REACH, Values
from exactweights.ensemble import loading, problem_file
from exactweights.errors import InputError
from exactweights.notation.macros import UnreadableError

_SENTENCE = re.compile(r"\s*(.*?)(?:[.;!?](?=\s|\Z)|\n[ \t]*\n|\Z)", re.DOTALL)


class PlacedOutcome(NamedTuple):
    start: int
    end: int
    outcome: Outcome


def declare(keys: dict[str, Any]) -> Declared:
    return Declared(
        lambda: loading.from_keys(keys, loading.Options()).boxed("a declared problem"), keys
    )


def follow(
    document: Manuscript, directives: list[Directive], chains: list[Chain], problem: Declared | None
) -> Iterator[tuple[Directive, Declared | None, PlacedOutcome | None]]:
    """For each comment: the problem that holds from there on, and the verdict on any claim."""
    values = Values(document.visible, chains)
    for directive in directives:
        word, rest = re.fullmatch(r"(\w*)[:\s]*(.*)", directive.text, re.DOTALL).groups()  # type: ignore[union-attr]
        result = None
        try:
            if word.lower() == "problem":
                text = re.sub(
                    r""""[^"\n]*"|'[^'\n]*'|;""", lambda m: "\n" if m[0] == ";" else m[0], rest
                )
                problem = declare(problem_file.parse(text, "TOML"))
            elif word.lower() == "end" and not rest:
                problem = None
            elif word.lower() == "always":
                result = _on_sentence(
                    document, directive, partial(_always, general.Family.read(rest))
                )
            else:
                result = _on_claim(document, directive, problem, values)
        except InputError as error:
            cell = "" if document.cell is None else f"cell {document.cell}, "
            raise InputError(
                f"{cell}line {document.position(directive.start)[0]}: {error}"
            ) from None
        yield directive, problem, result


def _on_sentence(
    document: Manuscript, directive: Directive, judge: Callable[[str], Outcome]
) -> PlacedOutcome:
    match = _SENTENCE.match(document.visible, directive.end, directive.end + REACH)
    assert match is not None
    # The comment may stand inside its sentence, as in "is not <!-- ... --> unique".
    lead = re.split(
        r"[.;!?]\s|\n[ \t]*\n|\f|\n(?=\s*\Z)",
        document.visible[max(directive.start - 300, 0) : directive.start],
    )[-1]
    try:
        outcome = judge(" ".join(f"{lead} {match[1]}".split()))
    except UnreadableError as error:
        outcome = Outcome("unchecked", str(error))
    return PlacedOutcome(*match.span(1), outcome)


def _on_claim(
    document: Manuscript, directive: Directive, problem: Declared | None, values: Values
) -> PlacedOutcome:
    claim = Claim.read(directive.text)
    if problem is None:
        raise InputError(
            "no problem is declared before this claim; add a comment 'exactweights problem: ...'"
        )
    if claim.kind in SENTENCES:
        return _on_sentence(document, directive, partial(problem.sentence, claim))
    start = end = directive.start
    try:
        if problem.refusal:
            raise problem.refusal
        members = problem.moments.members.names if claim.kind == "weights" else ()
        value = values.after(directive.end, members)
        start, end = value.start, value.end
        return PlacedOutcome(start, end, problem.number(claim, value.tree, value.about))
    except UnreadableError as error:
        return PlacedOutcome(start, end, Outcome("unchecked", str(error)))


def _always(family: general.Family, sentence: str) -> Outcome:
    return general.search(tuple(wording.ranking(sentence)), family)
