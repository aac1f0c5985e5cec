"""What the words beside a name say that it is, in the terms that `prove` knows."""

import re

from exactweights.notation.tree import Name

_PROPERTIES = {
    r"positive[- ]semi-?definite|non-?negative[- ]definite": "positive semidefinite",
    r"positive[- ]definite": "positive definite",
    r"(?:covariance|second[- ]moment|correlation) matri(?:x|ces)": "symmetric",
    r"invertible|non-?singular": "invertible",
    r"skew[- ]symmetric": "skew symmetric",
    r"symmetric": "symmetric",
    r"diagonal": "diagonal",
    r"idempotent": "idempotent",
    r"orthogonal(?= matri)": "orthogonal",
    r"square(?= matri)": "square",
    r"matri(?:x|ces)": "matrix",
    r"row vectors?": "row vector",
    r"(?:column )?vectors?": "vector",
    r"scalars?|(?:real )?numbers?": "scalar",
    r"integers?": "integer",
    r"constants?": "constant",
    r"random(?: variables?)?": "random",
    r"independent(?! of| and identically| variables?)": "independent",
    r"uncorrelated(?! with)": "uncorrelated",
    r"positive": "positive",
    r"non-?negative": "nonnegative",
    r"negative(?![- ]\w*definite)": "negative",
}
_PROPERTY = re.compile("|".join(f"({words})" for words in _PROPERTIES))
_NEUTRAL = r"an?|the|two|any|real|also|both|and|is|error|weight|prediction-error"
_PHRASE = rf"(?:(?:{'|'.join(_PROPERTIES)}|{_NEUTRAL})\b[ ,-]*|\$[ -]*(?=matri|vec))+"
_OTHERS = r"(?:\$[ ,]*|and )*"
_AFTER = re.compile(rf"{_OTHERS}(?:is|are|be|denotes?) ({_PHRASE})")
_BEFORE = re.compile(rf"\b(?<!not )(?<!non-)({_PHRASE})({_OTHERS})$")
_IN_A_SPACE = re.compile(r"(?<![\w\\])((?:[A-Z], ?){0,9}[A-Z]) ?\\in[^$=]{0,15}\^\{\w ?\\times")
_NOUN = re.compile(r"(?:matri(?:x|(ces))|(?:vector|scalar|number|integer|constant|variable)(s)?) $")


def matrices(source: str) -> list[Name]:
    r"""Those that the source puts in a space of matrices.

    >>> [x.letter for x in matrices(r"$A, B \in \mathbb{R}^{n \times n}$")]
    ['A', 'B']
    """
    return [Name(x) for listed in _IN_A_SPACE.findall(source) for x in re.findall("[A-Z]", listed)]


def declared(before: str, after: str, is_alone: bool) -> tuple[list[str], str]:
    """What the words before and after a name say that it is, and the words that say so.

    >>> declared("for a positive-definite matrix $", "we have", True)[0]
    ['positive definite', 'matrix']
    """
    phrases = []
    if (found := _BEFORE.search(before[-100:])) and (noun := _NOUN.search(found[1])):
        phrases += [found[1]] * bool(any(noun.groups()) or found[2].strip() == "$")
    # In "the columns of $X$ are independent", the subject is not X.
    is_subject = not re.search(r"\b(?:of|in|and|to|on|by) \$$", before) or "$ and $" in before[-8:]
    if is_alone and is_subject and (found := _AFTER.match(after)):
        ends = not after[found.end() :][:1].isalpha() or _NOUN.search(found[1].removesuffix("and "))
        clause = re.match(r"(?:then|so|we|it|with|because|since|if)\b", after[found.end() :])
        phrases += [found[1]] * bool(ends or clause or found[1].rstrip()[-1] == ",")
    kinds = list(_PROPERTIES.values())
    words = [kinds[(x.lastindex or 1) - 1] for text in phrases for x in _PROPERTY.finditer(text)]
    return list(dict.fromkeys(words)), " ".join(phrases)
