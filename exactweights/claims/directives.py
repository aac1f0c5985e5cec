"""Follow the comments that declare a problem, or say what the text after them claims."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

from exactweights.claims import general, wording
from exactweights.claims.chains import Chain, Side
from exactweights.claims.declared import SENTENCES, Claim, Declared
from exactweights.claims.finding import Outcome
from exactweights.errors import InputError
from exactweights.exact.grammar import Tree, names, node
from exactweights.exact.intervals import ranges
from exactweights.exact.macros import UnreadableError
from exactweights.formats import problem_file, source
from exactweights.formats.documents import Directive, Document

_PARAGRAPH = re.compile(r"\s*(.*?)(?:\n[ \t]*\n(?!\s*(?:\$\$|\\\[|\\begin))|\Z)", re.DOTALL)
_SENTENCE = re.compile(r"\s*(.*?)(?:[.;!?](?=\s|\Z)|\n[ \t]*\n|\Z)", re.DOTALL)
_ABOUT = re.compile(r"\b(about|approximately|roughly|around)\W*\Z|(≈|\\approx)\W*\Z", re.IGNORECASE)


class Result(NamedTuple):
    start: int
    end: int
    outcome: Outcome


def declare(keys: dict[str, Any]) -> Declared:
    return Declared(lambda: source.from_keys(keys, source.Options()), keys)


def follow(
    document: Document, directives: list[Directive], chains: list[Chain], problem: Declared | None
) -> Iterator[tuple[Directive, Declared | None, Result | None]]:
    """For each comment: the problem that holds from there on, and the verdict on any claim."""
    sides = sorted(
        (side.start, k, j)
        for k, c in enumerate(chains)
        for j, side in enumerate(c.sides)
        if side.tokens
    )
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
                family = general.Family.read(rest)
                result = _on_sentence(
                    document,
                    directive,
                    lambda s, family=family: general.search(wording.ranking(s), family),
                )
            else:
                result = _on_claim(document, directive, problem, chains, sides)
        except InputError as error:
            cell = "" if document.cell is None else f"cell {document.cell}, "
            raise InputError(
                f"{cell}line {document.position(directive.start)[0]}: {error}"
            ) from None
        yield directive, problem, result


def _on_sentence(document: Document, directive: Directive, judge: Any) -> Result:
    match = _SENTENCE.match(document.visible, directive.end)
    assert match is not None
    # The comment may stand inside its sentence, as in "is not <!-- ... --> unique".
    lead = re.split(
        r"[.;!?]\s|\n[ \t]*\n|\f(?=[^\f]*\S)",
        document.visible[max(directive.start - 300, 0) : directive.start],
    )[-1]
    try:
        outcome = judge(" ".join(f"{lead} {match[1]}".split()))
    except UnreadableError as error:
        outcome = Outcome("unchecked", str(error))
    return Result(*match.span(1), outcome)


def _on_claim(
    document: Document,
    directive: Directive,
    problem: Declared | None,
    chains: list[Chain],
    sides: list[tuple[int, int, int]],
) -> Result:
    claim = Claim.read(directive.text)
    if problem is None:
        raise InputError(
            "no problem is declared before this claim; add a comment 'exactweights problem: ...'"
        )
    if claim.kind in SENTENCES:
        return _on_sentence(document, directive, lambda sentence: problem.sentence(claim, sentence))
    paragraph = _PARAGRAPH.match(document.visible, directive.end)
    assert paragraph is not None
    ahead = sides[bisect_left(sides, (directive.end,)) : bisect_left(sides, (paragraph.end(1),))]
    values = _values(chains, ahead)
    if not (first := next(values, None)):
        return Result(
            directive.start,
            paragraph.end(1),
            Outcome("unchecked", "no value follows the comment in its paragraph"),
        )
    side, tree = first
    start, end = side.start, side.end
    try:
        if claim.kind == "weights" and problem.size(claim) > 1 == len(ranges(tree).entries()):
            rest = [value for _, value in zip(range(problem.size(claim) - 1), values, strict=False)]
            tree, end = node("tuple", tree, *(t for _, t in rest)), rest[-1][0].end if rest else end
        about = bool(_ABOUT.search(document.visible[max(start - 200, 0) : start].replace("\f", "")))
        return Result(start, end, problem.number(claim, tree, about))
    except UnreadableError as error:
        return Result(start, end, Outcome("unchecked", str(error)))


def _values(chains: list[Chain], sides: list[tuple[int, int, int]]) -> Iterator[tuple[Side, Tree]]:
    """What each chain arrives at: its last side in numbers, short of any approximation."""
    by_chain: dict[int, list[int]] = {}
    for _, k, j in sides:
        by_chain.setdefault(k, []).append(j)
    for k, places in by_chain.items():
        found = None
        for j in places:
            if found and chains[k].relations[j - 1].text != "=":
                break
            try:
                tree, _ = chains[k].sides[j].read()
            except UnreadableError:
                continue
            is_label = j == 0 and chains[k].sides[j].doubt  # the 1 of "member 1" or "w1"
            found = found if names(tree) or is_label else (chains[k].sides[j], tree)
        if found:
            yield found
