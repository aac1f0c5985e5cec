"""Why a link need not be wrong that fails with what the text has said before it."""

from collections.abc import Sequence

from exactweights.claims.derivations.link import Link
from exactweights.claims.derivations.memory import Fact, Memory, key
from exactweights.notation.tree import Iterated, Name, is_number, names, walk
from exactweights.reasoning.statement import MOMENTS

NEAR, FAR = 1_500, 12_000  # characters to its use, from a value and from a definition


def for_values(link: Link, facts: Sequence[Fact], memory: Memory) -> str:
    """Of a link that fails once the facts have given all its letters values."""
    left, right = link.left.tree, link.right.tree
    if link.sign == "~" and any(isinstance(x, Iterated) for x in walk(left)):
        return "it may be the result of a numerical method"
    if link.sign not in ("=", "~"):
        return "it fails with the values so far, but may be a condition"
    is_equation = is_number(right, 0) or (names(left) and names(right))
    if link.is_stipulated or (is_equation and not link.is_in_chain):
        return "it fails with the values so far, but may be an equation in its own right"
    earlier = [x for side in (left, right) for x in memory.about(side) if x.head == side]
    whole = [
        x for x in facts if isinstance(left, Name) and getattr(x.head, "letter", "") == left.letter
    ]
    for fact in (x for x in (*earlier, *whole) if x.is_value):
        return f"it differs from {fact.place}, but may be another case"
    for fact in facts:
        is_afar = fact.section != memory.section and fact.head == left and not link.role
        if is_afar or not is_settled(fact, memory):
            return f"it fails with {fact.place}, which may be about another case"
    return ""


def is_settled(fact: Fact, memory: Memory) -> bool:
    """Whether it surely still holds. A formula in several letters may do so from afar."""
    is_near = fact.section == memory.section and memory.offset - fact.offset < NEAR
    is_moment = getattr(fact.body, "function", "") in MOMENTS
    is_general = is_moment or (len(fact.words[1]) > 1 and not _is_local(fact))
    is_current = memory.is_current(fact) and not (fact.is_value and memory.offset > fact.firm_until)
    if fact.is_value and key(fact.head) != fact.head and isinstance(fact.head, Name):
        return False  # q_i = 0.05 is mostly for some i
    is_general &= memory.offset - fact.offset < FAR
    return (is_near or is_general) and is_current and key(fact.head) not in memory.varying


def _is_local(fact: Fact) -> bool:
    """A curve, or a small letter: these mean something else in the next example."""
    is_curve = not names(fact.relation.difference).isdisjoint(map(Name, "xy"))
    return fact.is_of_a_small_letter or is_curve
