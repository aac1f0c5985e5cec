"""Find where a sentence or a table gives a weight, a risk or the like its value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flint import fmpq

from exactweights.claims import wording
from exactweights.claims.examples.sentences import LIST, Sentence, Stated
from exactweights.notation.tree import Layout, Tree

_QUANTITIES = {
    "squared bias": r"squared bias",
    "risk": r"risk|mean squared error|mse",
    "variance": r"(?<![-\w])variance",
    "covariance": r"covariance",
    "standard deviation": r"standard deviation|volatility|sd",
    "weights": r"weights?",
}
QUANTITY = re.compile("|".join(rf"\b({words})\b(?!-)" for words in _QUANTITIES.values()))
_LINKING = r"is|are|of|to|at|be|equals|only|just|then|now|drops|falls|comes|down|here|therefore|:"
_ABOUT = r"(?P<about> (?:about|approximately|roughly|around|close to))?"
# From the name of a quantity to its value: "risk of the average is about #".
_REACH = re.compile(
    rf"(?P<of> (?:of|for|under|with|at|on|in) [^#,;]{{1,50}}?(?= (?:is|are|equals)\b))?"
    rf"(?: ?(?:{_LINKING}))*{_ABOUT} (?P<values>{LIST})"
)
_PLACED = re.compile(
    rf"\b(?:weight(?: of)?|puts?|places?|assigns?|invests?|holds?|allocates?|and){_ABOUT}"
    r" (?P<value>#)(?: of \w+(?: \w+)?)? (?:on|in|to) (?P<member>[^#,.;]*?)(?= and |[#,.;]|$)"
)
_ENDS = re.compile(r"\s?[.,;]?$|,? (?:which|so|with|giving|and the|and (?:a|its))\b")
_COMPARISON = re.compile(r" (?:below|above|higher|lower|less|more|smaller|larger|times)\b")
_DESCRIBED = re.compile(r"\bthe (?:less|more|least|most|\w+ier|better|worse)\b")
_STAR = r"(?:\^(?:\*|\\ast|\\star))?"
WEIGHT = re.compile(rf"w{_STAR}(?:_(?P<member>[\dABC]))?{_STAR}")
_MEMBERS = {"1": r"first|\b[1a]$", "2": r"second|\b[2b]$", "3": r"third|\b[3c]$"}


@dataclass(frozen=True)
class Mention:
    kind: str  # as a `Claim` has it
    values: tuple[Stated, ...]
    rules: tuple[str, ...] = ()  # that its clause, or else its sentence, names
    member: str = ""  # a number from 1; or "" if the weight may be anyone's
    about: bool = False
    is_ordered: bool = True  # its values are in the order of the members
    may_be_spread: bool = False  # in finance, the "risk" is often the standard deviation

    @property
    def tree(self) -> Tree:
        trees = tuple(x.tree for x in self.values)
        return Layout((trees,), is_tuple=True) if trees[1:] else trees[0]


def kinds(words: str) -> list[str]:
    return [_kind(x) for x in QUANTITY.finditer(wording.without_rules(words))]


def _kind(found: re.Match[str]) -> str:
    return list(_QUANTITIES)[(found.lastindex or 1) - 1]


def member(words: str, names: Sequence[str] = ()) -> str:
    """The number of the one that the words name."""
    named = [
        str(k) for k, name in enumerate(names, 1) if re.search(rf"\b{re.escape(name)}\b", words)
    ]
    found = named or [k for k, form in _MEMBERS.items() if re.search(form, words.strip().lower())]
    return found[0] if len(found) == 1 else ""


def mentions(sentence: Sentence, names: Sequence[str]) -> Iterator[Mention]:
    """Of a value that is mentioned twice, the first counts."""
    words = sentence.words
    for value in sentence.values:
        if weight := WEIGHT.fullmatch(value.label):
            kind = "weights" if len(value.numbers) > 1 else "weight"
            yield Mention(
                kind, (value,), tuple(wording.mentions(words)), member(weight["member"] or "")
            )
    for found in _PLACED.finditer(words):
        rules, own = _rules(words, *found.span()), member(found["member"], names)
        yield Mention(
            "weight", sentence.within(*found.span("value")), rules, own, bool(found["about"])
        )
    for quantity in QUANTITY.finditer(words):
        if found := _REACH.match(words, quantity.end()):  # type: ignore[assignment]
            kind, values = _kind(quantity), sentence.within(*found.span("values"))
            rules, about = (
                _rules(words, quantity.start(), found.start("values")),
                bool(found["about"]),
            )
            if _COMPARISON.match(words, found.end()):
                continue
            if kind != "weights":
                yield Mention(kind, values[:1], rules, "", about, True, quantity[0] == "risk")
            elif len(values) == 1 == len(values[0].numbers):
                own = member(found["of"] or "", names)
                if own or not _DESCRIBED.search(words):
                    yield Mention("weight", values, rules, own, about)
            else:
                names_members = re.search("^ (?:on|in) | and ", found["of"] or "")
                goes_on = values[1:] and not _ENDS.match(words, found.end())
                is_ordered = not (names_members or goes_on)
                yield Mention(kind, values, rules, "", about, is_ordered)


def _rules(words: str, start: int, end: int) -> tuple[str, ...]:
    breaks = [x.end() for x in re.finditer(r"[;:,] |\b(?:and|but|while|whereas) ", words[:start])]
    clause = words[max(breaks, default=0) : end]
    if re.search(
        r"\b(?:predictor|member|model|asset|stock) (?:\d|[ab]) (?:has|gives)|\beach\b", clause
    ):
        return ("best_single",) * ("best" in clause)
    return tuple(wording.mentions(clause) or wording.mentions(words))


def chosen_weights(values: Sequence[Stated], size: int) -> tuple[Stated, ...]:
    """The first run of values that holds a weight for each member, if they sum to one."""
    for k, first in enumerate(values):
        run = (first,) if len(first.numbers) > 1 else tuple(values[k : k + size])
        numbers = [x for value in run for x in value.numbers]
        if len(numbers) == size and sum(numbers, fmpq(0)) == 1:
            return run
    return ()
