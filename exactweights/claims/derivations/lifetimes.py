"""Where the prose leaves a case, so that what was supposed for it may no longer hold.

A cue that fires needlessly only leaves a step unchecked, so these are generous.
"""

import re

from exactweights.claims import prose
from exactweights.claims.derivations.memory import Memory
from exactweights.claims.derivations.passage import Passage
from exactweights.claims.documents.manuscript import Manuscript
from exactweights.notation.tree import Name, names

_OTHER_CASE = re.compile(
    r"\b(?:otherwise|else(?:where)?|conversely|whereas (?:for|if|when)|in general|case \d"
    r"|returning|later"
    r"|(?:other|second|general|opposite) (?:case|values?)|another|alternative"
    r"|contradict(?:s|ion\.)|absurd|impossible|completes the proof"
    r"|(?:in|for) the (?:second|third|next|other) (?!step|line|row|term|sum|(?:in)?equa)\w+"
    r"|for (?:any|an arbitrary|a general) \w+(?=,)|no longer|without independence"
    r"|(?:drop|relax|remov|without)\w* (?:th\w+ )?(?:\w+ )?(?:assumption|restriction|condition)"
    r"|(?:are|is) (?:dependent|correlated)|swap|interchang\w+|update)\b"
    r"|\bcase \Z|contradiction\.|∎|\\end\{proof\}",
    re.IGNORECASE,
)
_LISTED = r"(?: \w+){0,3} \$(?:,? and \$|, \$)*$"
_FOR_ANY = r"\b(?:all|every|any|arbitrary|general)"
_RELEASED = re.compile(
    rf"(?:{_FOR_ANY}|\bfor (?:negative|positive|\w+er)|\b(?:doubl|halv|replac|(?:in|de)creas)e)"
    + _LISTED
)
_FOR_ANY_AFTER = re.compile(rf"\$,? for {_FOR_ANY}(?: \w+){{0,2}} \$")
_SUPPOSED_TO_BE = re.compile(
    r"\b(?:(?:suppose|assume|if|when)(?: that)? \$ (?:is|are)\b|for an? [\w -]{1,40} \$(?:,|$))"
)
_ONLY_MENTIONED = re.compile(
    r"\b(?:either|whether|mistake|(?:want|wish|need|have) to (?:show|prove)|only (?:for|at))\b"
    r"|\b(?:or|line|curve|plane|circle|parabola) \$$|^is \$$"
)
_DEFINES_A_TERM = re.compile(r"\$ (?:is|are) [\w -]{1,40} (?:if|iff|when(?:ever)?)\b")
_ITEM = re.compile(r"^[ \t]*(?:[-*|] |\d+\. |\(?[a-h]\) |\\item\b)", re.MULTILINE)


def leave_cases(document: Manuscript, passage: Passage, memory: Memory) -> None:
    """Heed the words up to a passage, before it is judged."""
    chain, first = passage.chain, passage.sides[0]
    if _OTHER_CASE.search(document.prose, chain.start - len(passage.gap), chain.start):
        memory.lapse()
    if isinstance(first, str) or prose.infers(passage.gap):
        return
    after = passage.after
    if not chain.relations:
        is_released = _RELEASED.search(passage.lead) or re.match(r"\$ is not\b", after)
        if is_released and isinstance(first.tree, Name):
            memory.lapse({first.tree})
        elif isinstance(first.tree, Name) and _is_supposed_to_be(passage):
            if first.tree in memory.described:  # "suppose n is odd", after "suppose n is even"
                memory.lapse({first.tree})
            memory.described.add(first.tree)
    elif passage.role in ("assumed", "supposed", "beside", "solved"):
        # A condition on one letter starts a new case for it: "if x > 0", or "solve 5x = 10".
        about = {x for k in range(2) if (side := passage.side(k)) for x in names(side.tree)}
        is_equation = chain.relations[0].text in ("=", ":=")
        if len(about) == 1 or (isinstance(first.tree, Name) and not is_equation):
            memory.lapse(about, equations_only=True)
    elif found := _FOR_ANY_AFTER.match(after):
        source = document.visible[chain.end : chain.end + found.end() + 12].partition(" for ")[2]
        memory.lapse({Name(x) for x in re.findall(r"\$(\\?[a-zA-Z]+)", source)[:1]})


def _is_supposed_to_be(passage: Passage) -> bool:
    return bool(_SUPPOSED_TO_BE.search(passage.lead[-50:] + passage.after[1:5]))


def is_only_mentioned(passage: Passage) -> bool:
    """As a goal, a question, a curve, one of two alternatives, or something denied."""
    if not passage.chain.relations and _DEFINES_A_TERM.match(passage.after):
        return True
    clause = re.split(r"\b(?:then|so|hence|thus)\b", passage.lead)[-1]
    is_denied = re.search(r"\b(?:assume|true|mean|follow)(?: that)? \$$", clause)
    is_first_choice = passage.after.startswith("$ or $")
    return bool(
        _ONLY_MENTIONED.search(clause) or is_first_choice or (is_denied and prose.denies(clause))
    )


def end_of_item(document: Manuscript, start: int) -> int | None:
    """Where the next item of a list begins, if this is on the first line of one."""
    text = document.visible
    if not _ITEM.match(text, text.rfind("\n", 0, start) + 1):
        return None
    found = _ITEM.search(text, start, start + 10 * prose.REACH)
    return found.start() if found else None
