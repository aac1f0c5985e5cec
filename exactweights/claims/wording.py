"""Read a claim from a sentence: a ranking of rules, uniqueness, or definiteness."""

import re
from itertools import pairwise
from typing import NamedTuple

from exactweights.errors import InputError, quote
from exactweights.exact.macros import UnreadableError

_RULES = {
    "variance_only": r"variance[-_ ]only|covariance-optimal|minimum[- ]variance",
    "inverse_variance": r"inverse[-_ ]variance",
    "nonnegative": r"(?:optimal )?non-?negative(?: optimum)?|simplex(?: optimum)?",
    "best_single": r"best[-_ ](?:single|member|predictor|model|individual)",
    "bounded": r"bounded(?: optimum)?",
    "optimal": r"optimal(?: average)?|optimum",
    "equal": r"equal(?![ s]*(?:to|risk)\b)(?:ly)?(?:[- ](?:averag\w+|weight\w*))?\b"
    r"|(?:simple |plain )?averag(?:e|ing)",
}
_RULE = re.compile(
    "|".join(rf"\b(?P<{name}>{words})" for name, words in _RULES.items()), re.IGNORECASE
)
# In each, the risk of what stands before is compared with the risk of what stands after.
_COMPARISONS = {
    "<=": r"<=|≤|\\leq?\b|at least as (?:good|well)|at most",
    ">=": r">=|≥|\\geq?\b|at least",
    "<": r"<|beats?\b|better|outperforms?|lower|smaller|less|wins|improves? (?:on|over)",
    ">": r">|worse|loses?\b|higher|larger|greater|exceeds?|beaten",
    "=": r"=|ties?\b|same|equals|equal to|matches|as (?:good|well) as",
}
_COMPARISON = re.compile("|".join(f"({words})" for words in _COMPARISONS.values()), re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|fails? to)\b|n't\b", re.IGNORECASE)
_OPPOSITE = {"<": ">=", ">": "<=", "<=": ">", ">=": "<", "=": "!="}
_HEDGE = re.compile(
    r"\b(?:may|might|can|could|need|necessarily|sometimes|often|usually|if|unless|not always)\b",
    re.IGNORECASE,
)


class Comparison(NamedTuple):
    left: str
    order: str
    right: str

    def __str__(self) -> str:
        return " ".join(self).replace("_", " ")


def rule(words: str) -> str:
    match = _RULE.fullmatch(words.strip().removeprefix("the "))
    if match is None or match.lastgroup is None:
        raise InputError(
            f"{quote(words)} is not a rule; the rules are {', '.join(_RULES).replace('_', ' ')}"
        )
    return match.lastgroup


def ranking(sentence: str) -> list[Comparison]:
    """The comparisons of risk that a sentence makes.

    >>> list(map(str, ranking("The optimum beats both equal averaging and the best member")))
    ['optimal < equal', 'optimal < best single']
    >>> list(map(str, ranking("Equal averaging never does worse than the best member")))
    ['equal <= best single']
    """
    mentions = list(_RULE.finditer(sentence))
    found: list[Comparison] = []
    if mentions and (
        _HEDGE.search(sentence)
        or _NEGATION.search(sentence[: mentions[0].start()])
        or re.search(r"\b(neither|nor|or)\b", sentence)
    ):
        raise UnreadableError("the sentence is qualified in a way that is not understood")
    for before, after in pairwise(mentions):
        between, subject = sentence[before.end() : after.start()], str(before.lastgroup)
        if before.lastgroup == after.lastgroup:
            continue
        words = list(_COMPARISON.finditer(between))
        order = list(_COMPARISONS)[(words[0].lastindex or 1) - 1] if len(words) == 1 else None
        if order is None:
            if words or not found or not re.search(r"\band\b", between):
                raise UnreadableError("it is unclear how the sentence compares its rules")
            subject, order, _ = found[-1]  # "beats both A and B"
        else:
            order = _OPPOSITE[order] if len(_NEGATION.findall(between)) % 2 else order
            if found and re.search(r"\b(and|but)\b", between) and "which" not in between:
                subject = found[-1].left  # "beats A but loses to B"
        found.append(Comparison(subject, order, str(after.lastgroup)))
    if not found:
        raise UnreadableError("the sentence does not compare two rules")
    return found


def _says(pattern: str, sentence: str, what: str) -> tuple[re.Match[str], bool]:
    """The last place where the sentence uses the words, and whether it affirms them."""
    matches = list(re.finditer(pattern, sentence, re.IGNORECASE))
    if not matches or _HEDGE.search(sentence):
        raise UnreadableError(f"the sentence does not plainly say whether {what}")
    clause = re.split(r"[,;:]|\b(?:but|and|so|yet|although)\b", sentence[: matches[-1].start()])[-1]
    return matches[-1], len(_NEGATION.findall(clause)) % 2 == 0


def uniqueness(sentence: str) -> bool:
    """
    >>> uniqueness("M is not invertible, but the optimum is unique"), uniqueness("It is not unique")
    (True, False)
    """
    words = r"\b(?:(non-?unique|several|many|multiple|more than one)|unique|only one|exactly one)"
    match, affirmed = _says(words, sentence, "the optimum is unique")
    return affirmed != bool(match[1])


def definiteness(sentence: str) -> tuple[bool, bool]:
    """Whether the sentence speaks of strict definiteness, and whether it affirms it."""
    words = r"\b(?:(indefinite)|positive[- ]semi-?definite|PSD|(positive[- ]definite))"
    match, affirmed = _says(words, sentence, "the matrix is positive (semi)definite")
    return bool(match[2]), affirmed != bool(match[1])
