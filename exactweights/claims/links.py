"""The verdict on each link of a chain, in the light of the words around it."""

import re
from collections.abc import Collection

from flint import fmpq

from exactweights.claims import algebra, numeric
from exactweights.claims.chains import Chain
from exactweights.claims.finding import Outcome
from exactweights.exact.grammar import Node, Number, Tree, is_op, names, walk
from exactweights.exact.intervals import CONSTANTS, ranges
from exactweights.exact.macros import UnreadableError

_SENTENCE_END = re.compile(r"[.;!?](?:\s|\Z)|\n[ \t]*\n")
_DENIED = re.compile(
    r"\b(not (true|correct|the case|valid|possible|satisfied|hold|work)|false|untrue|contradict\w*"
    r"|absurd\w*|impossible|incorrect\w*|wrongly|mistaken\w*|erroneous\w*|nonsense|inconsistent"
    r"|no (real )?solutions?|extraneous|fails|fallac\w*)\b|n't (true|hold|work)|\bis wrong\b",
    re.IGNORECASE,
)
_OTHER_ARITHMETIC = re.compile(
    r"\b(mod|modulo|modular|congruen\w+|binary|hexadecimal|octal|boolean|finite field|tropical"
    r"|base[- ~]\W{0,2}(\d+|two|three|five|eight)|floating[- ]point|overflow\w*|clock arithmetic)\b"
    r"|\\[pb]mod|GF\(|\\mathbb\{?[ZF]\}?[_/]",
    re.IGNORECASE,
)
_REMAINDER = re.compile(r"\W{0,8}((with )?(a )?remainder|rem\b|[rR]\.? ?\W?\d)")
_SCALE = re.compile(
    r"[\s$\\)~,{]{0,4}(per ?cent|%|thousand|million|billion|trillion|bn|bps|basis|cents?|dollars?"
    r"|[kcmnμ]?(m|g|s|[lL]|W|J)|[KMG]B?|(kilo|centi|milli)\w+|meters?|metres?|grams?|hours?|minutes?|seconds?)(?![a-z])"
)
_EXPANDING = re.compile(r"\b(expand\w*|expansion|expression|multiplying out)\b", re.IGNORECASE)
_GENERAL = re.compile(
    r"\b(identity|for (all|every|any|(an? )?(general|arbitrary)))\b", re.IGNORECASE
)
_SOLVING = re.compile(
    r"\b(solv\w+|equations?|setting|equating|when|if|must|both sides|such that)\b", re.IGNORECASE
)


def verdict(chain: Chain, k: int, text: str, exact: Collection[fmpq]) -> Outcome:
    """Judge relation k. `text` is the visible document, and `exact` the decimals known to be so."""
    sides, relation = chain.sides[k : k + 2], chain.relations[k].text
    try:
        (left, left_unit), (right, right_unit) = (side.read() for side in sides)
        if left_unit and right_unit and left_unit.rstrip("s. ") != right_unit.rstrip("s. "):
            return Outcome("unchecked", "the two sides have different units")
        first = next(side.start for side in chain.sides if side.tokens)
        last = next(side.end for side in reversed(chain.sides) if side.tokens)
        letters = names(left) | names(right)
        if letters - set(CONSTANTS):
            if relation not in ("=", "=="):
                return Outcome("unchecked", "it has variables, and is not an equation")
            least_degree = 0 if relation == "==" else _identity_from_degree(text, first)
            outcome = algebra.judge(left, right, letters - {"pi"}, least_degree, exact)
        else:
            outcome = numeric.judge(left, "=" if relation == "==" else relation, right, exact)
            if outcome.verdict in ("wrong", "drift"):
                unit = bool(left_unit) != bool(right_unit) or bool(_SCALE.match(text, sides[1].end))
                if reason := _excuse(chain, k, left, right, unit):
                    return Outcome("unchecked", reason)
    except UnreadableError as error:
        return Outcome("unchecked", str(error))
    reason = (
        sides[0].doubt or sides[1].doubt if outcome.verdict not in ("exact", "unchecked") else ""
    )
    if outcome.verdict in ("wrong", "drift"):
        reason = reason or _context(text, first, last)
    return Outcome("unchecked", reason) if reason else outcome


def _identity_from_degree(text: str, start: int) -> int | None:
    """The least degree at which the words before an expansion announce an identity, if they do."""
    paragraph = text[max(start - 300, 0) : start].split("\n\n")[-1]
    sentence = _SENTENCE_END.split(paragraph)[-1]
    if _GENERAL.search(paragraph) and not _SOLVING.search(paragraph):
        return 1
    # "Expanding gives" also precedes a step in solving, but then the equation is mostly linear.
    return 2 if _EXPANDING.search(sentence) and not _SOLVING.search(sentence) else None


def _context(text: str, start: int, end: int) -> str:
    """Any reason in the surrounding words why a false link is no error."""
    before, after = text[max(start - 300, 0) : start], text[end : end + 300]
    paragraph = (
        re.split(r"\n[ \t]*\n(?=\s*\w.*\w)", before)[-1]
        + text[start:end][:2000]
        + after.split("\n\n")[0]
    )
    following = _SENTENCE_END.split(after, maxsplit=2)
    # "..., which is false" and "... This is a contradiction" both count.
    pointer = following[1:] and re.match(
        r"\W*(this|that|but|which|a contradiction)\b", following[1], re.IGNORECASE
    )
    nearby = [
        _SENTENCE_END.split(before)[-1][-80:],
        following[0][:100],
        following[1][:60] if pointer else "",
    ]
    if any(map(_DENIED.search, nearby)):
        return "the text seems to say that it is false"
    if _OTHER_ARITHMETIC.search(paragraph):
        return "the text speaks of modular or other arithmetic"
    return "it may be a division with remainder" if _REMAINDER.match(after) else ""


def _excuse(chain: Chain, k: int, left: Tree, right: Tree, has_unit: bool) -> str:
    """Any habit of notation under which a false link is no error."""
    relation = chain.relations[k].text
    a, b = (ranges(tree).entries() for tree in (left, right))
    x, y = a[0][0], b[0][0]
    bare = [all(numeric.printed(tree)) for tree in (left, right)]
    if relation == "==":
        return "it may be a congruence"
    near = min(abs(x), abs(y)) / (20 if is_op(left, "name") or is_op(right, "name") else 2)
    if (names(left) or names(right)) and abs(x - y) >= near:
        return "e or pi may be a variable here"
    if relation == "=" and len(a) > 1 and all(bare) and sorted(a) == sorted(b):
        return "the tuples may be cycles or sets"
    if relation == "=" and len(a) == 1 and k == 0 and isinstance(left, Number) and all(bare):
        return "one bare number set equal to another is a label, a conversion or a contradiction"
    if has_unit and x and y and (bare[0] or _is_conversion(abs(x / y))):
        return "a unit may have been converted"
    if relation == "=" and k + 1 < len(chain.relations) and is_op(right, "sum", "term"):
        lead = right
        while isinstance(lead, Node) and lead.op in ("sum", "term"):
            lead = lead.args[0]
        if (
            isinstance(lead, Number)
            and not bare[0]
            and numeric.judge(left, "=", lead).verdict in ("exact", "rounded" * lead.is_decimal)
        ):
            return "it may be a running calculation, which goes on from each result"
    sums = (n for n in (*walk(left), *walk(right)) if isinstance(n, Node) and n.op == "sum")
    if any(
        isinstance(n.args[0], Number)
        and n.args[0].value > 1
        and any(is_op(p, "percent") for p in walk(n.args[-1]))
        for n in sums
    ):
        return "adding a percentage may mean an increase"
    return ""


def _is_conversion(ratio: fmpq) -> bool:
    factors = (*(10**k for k in range(2, 13)), 12, 24, 60, 1024, 3600)
    return any(abs(r / f - 1) < fmpq(1, 20) for f in factors for r in (ratio, 1 / ratio))
