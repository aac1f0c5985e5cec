"""Read a claim from a sentence: a ranking of rules, uniqueness, or definiteness.

Only listed phrasings are read. One unknown word could reverse the sense, so it is not guessed at.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from exactweights.errors import InputError, quote
from exactweights.notation.macros import UnreadableError

_RULES = {
    "variance_only": r"variance[-_ ]only|(?:covariance-optimal|minimum-variance)(?: average)?"
    r"|minimum(?= variance)(?: variance(?= (?:portfolio|weights|combination)))?|minimum variance"
    r"|variance-minimi[sz]ing",
    "inverse_variance": r"inverse[-_ ]variance",
    "nonnegative": r"(?:optimal )?non-?negative(?: optimum)?|simplex(?: optimum)?",
    "best_single": r"best[-_ ](?:single|member|predictor|model|individual)",
    "bounded": r"bounded(?: optimum)?",
    "optimal": r"(?:mse-)?optimal(?: average)?|optimum|minimum(?= risk)|risk-minimi[sz]ing",
    "equal": r"equal(?! to| var|[- ]accur)(?:[- ](?:averag\w+|weight\w*))?\b|equally[- ]weighted"
    r"|50/50|(?<!on )(?<!weighted )(?:simple |plain )?averag(?:e|ing)",
}
_RULE = re.compile("|".join(rf"\b(?P<{name}>{words})" for name, words in _RULES.items()))
# In each, the risk of what stands before is compared with the risk of what stands after.
_COMPARISONS = {
    "<=": r"<=|≤|\\leq?\b|(?:at least )?as (?:good|well|accurate) as",
    ">=": r">=|≥|\\geq?\b|(?:at least )?as bad(?:ly)? as",
    "<": r"<|beats?\b|outperforms?\b|improves? (?:on|upon|over)|wins? (?:over|against)"
    r"|(?:better|more accurate|(?:lower|smaller)(?: risk| error)?|less (?:risk|error)) than",
    ">": r">|loses? to|(?:beaten|outperformed) by"
    r"|(?:worse|less accurate|(?:higher|larger|greater)(?: risk| error)?|more (?:risk|error)) than",
    "=": r"=|ties?\b(?: with)?|same (?:risk|error) as|equals|equal to|matches",
}
_COMPARISON = re.compile("|".join(f"({words})" for words in _COMPARISONS.values()))
_NEGATION = re.compile(r"\b(?:not|never|no|cannot)\b")
_OPPOSITE = {"<": ">=", ">": "<=", "<=": ">", ">=": "<", "=": "!="}
_NEUTRAL = """a an the both and but which that this here thus hence so then therefore also still
always strictly much far slightly in case example problem is are has have does do performs gives of
its risk error rule weights weighting combination solution member predictor model single
forecast forecaster asset portfolio estimate estimator"""
_QUALIFIER = re.compile(
    r"\b(?:may|might|can|could|need|necessarily|sometimes|often|usually|if|whether|unless|when"
    r"|false|untrue|wrong|neither|nor|rather|not (?:always|true))\b"
)


class Ranking(NamedTuple):
    left: str
    order: str
    right: str

    def __str__(self) -> str:
        return " ".join(self).replace("_", " ")


def _plain(sentence: str) -> str:
    """In lower case, with contractions undone and without emphasis."""
    text = re.sub(r"\\(?:emph|text\w\w)\b|[*{}$]", "", sentence.lower())
    return " ".join(re.sub(r"n['\u2019]t\b", " not", text).split())


def mentions(sentence: str) -> list[str]:
    """The rules that it names."""
    return [str(x.lastgroup) for x in _RULE.finditer(sentence)]


def without_rules(sentence: str) -> str:
    return _RULE.sub("", sentence)


def rule(words: str) -> str:
    match = _RULE.fullmatch(_plain(words).removeprefix("the "))
    if match is None or match.lastgroup is None:
        rules = ", ".join(_RULES).replace("_", " ")
        raise InputError(f"{quote(words)} is not a rule; the rules are {rules}")
    return match.lastgroup


def ranking(sentence: str) -> list[Ranking]:
    """The comparisons of risk that a sentence makes.

    >>> list(map(str, ranking("The optimum beats both equal averaging and the best member")))
    ['optimal < equal', 'optimal < best single']
    >>> list(map(str, ranking("Equal averaging never does worse than the best member")))
    ['equal <= best single']
    """
    text = _plain(sentence)
    found_rules = list(_RULE.finditer(text))
    if len(found_rules) < 2:
        raise UnreadableError("the sentence does not compare two rules")
    _require_neutral(f"{text[: found_rules[0].start()]} {text[found_rules[-1].end() :]}")
    gaps = [text[a.end() : b.start()] for a, b in pairwise(found_rules)]
    orders, rules = [*map(_order, gaps), None], [str(mention.lastgroup) for mention in found_rules]
    found: list[Ranking] = []
    for k, gap in enumerate(gaps):
        joined = bool(found) and bool(re.search(r"\b(?:and|but)\b", gap))
        if order := orders[k]:  # in "beats A but loses to B" the subject stays
            found.append(Ranking(found[-1].left if joined else rules[k], order, rules[k + 1]))
        elif not joined or (not orders[k + 1] and found[-1].order not in "<>"):
            raise UnreadableError("it is unclear how the sentence compares its rules")
        elif not orders[k + 1]:  # "beats both A and B"; otherwise a new clause begins
            found.append(found[-1]._replace(right=rules[k + 1]))
    return found


def _order(gap: str) -> str | None:
    """The comparison that the words between two rules make, if they make one."""
    match = _COMPARISON.search(gap)
    if match is None:
        _require_neutral(gap)
        return None
    lead, negations = _NEGATION.subn("", gap[: match.start()], count=1)
    _require_neutral(f"{lead} {gap[match.end() :]}")
    has_verb = re.search(r"\b(?:is|are|does|do|performs)\b", lead)
    if (match[0] == "as well as" and not has_verb) or (negations and "always" in lead):
        raise UnreadableError("it is unclear how the sentence compares its rules")
    order = list(_COMPARISONS)[(match.lastindex or 1) - 1]
    return _OPPOSITE[order] if negations else order


def _require_neutral(words: str) -> None:
    for word in re.findall(r"[^\s,.]+", words):
        if word not in _NEUTRAL.split():
            raise UnreadableError(f"the sentence has {quote(word)}, which could change its sense")


def _says(terms: str, sentence: str, what: str) -> tuple[str, bool]:
    """The one term that the sentence plainly affirms or denies, and which of the two it does."""
    text = _plain(sentence)
    verb = r"(?:^|\b(?:is|are|remains|has|have|exists?) )"
    adverbs = r"(?:(?:also|still|therefore|thus|indeed|nevertheless|nonetheless|a|an|the) )*"
    match = re.search(rf"{verb}{adverbs}(not |no )?{adverbs}({terms})\b", text)
    if match and len(re.findall(terms, text)) == 1 and not _QUALIFIER.search(text):
        clause = re.split(r"[,;:]|\b(?:but|and|so|yet)\b", text[: match.start()])[-1]
        if not _NEGATION.search(clause) and (match.start() or match.end() == len(text)):
            return match[2], not match[1]
    raise UnreadableError(f"the sentence does not plainly say whether {what}")


def uniqueness(sentence: str) -> bool:
    """
    >>> uniqueness("M is not invertible, but the optimum is unique"), uniqueness("It is not unique")
    (True, False)
    """
    counts = r"several|(?:infinitely )?many|multiple|more than one|only one"
    terms = rf"(?:non-?)?unique|(?:{counts}) (?:optim|minim|solution)\w*"
    term, affirmed = _says(terms, sentence, "the optimum is unique")
    return affirmed == term.startswith(("unique", "only one"))


def definiteness(sentence: str) -> tuple[bool, bool]:
    """Whether the sentence speaks of strict definiteness, and whether it affirms it."""
    terms = r"indefinite|positive[- ](?:semi-?)?definite|psd"
    term, affirmed = _says(terms, sentence, "the matrix is positive (semi)definite")
    if _plain(sentence).count("definite") > 1:
        raise UnreadableError("the sentence speaks of definiteness twice")
    return term.startswith("positive") and "semi" not in term, affirmed != (term == "indefinite")
