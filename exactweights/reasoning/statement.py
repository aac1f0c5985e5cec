"""A claim and its givens, from text: relations, and what is declared of the names."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from exactweights.errors import quote, suggestion
from exactweights.notation.grammar import parse
from exactweights.notation.macros import UnreadableError
from exactweights.notation.scalars import require
from exactweights.notation.tokens import OPERATORS, Token, tokenise
from exactweights.notation.tree import (
    Brackets,
    Call,
    Derivative,
    Dots,
    Filled,
    Name,
    Negate,
    Number,
    Product,
    Sum,
    Transpose,
    Tree,
    children,
    is_number,
    is_numeric,
    literal,
    names,
    walk,
)

MAX_CHARACTERS = 4_000
MAX_GIVENS = 40
FAMILY = "\N{BULLET}"  # stands for each index in the name of a family such as x_i
MOMENTS = ("E", "Var", "Cov", "Corr")
_GREEK_PARAMETERS = "alpha beta gamma lambda mu sigma rho theta phi Sigma"
PARAMETERS = (*"abcdw", *(f"\\{x}" for x in _GREEK_PARAMETERS.split()))  # constants, by custom
NONSCALAR = ("vector", "row", "matrix", "square")
ZERO, IDENTITY = literal(0), Filled("identity", None, None)


@dataclass(frozen=True)
class Relation:
    """The sign is one of = != < <= > >=; or a property of left - right, such as "invertible"."""

    left: Tree
    sign: str
    right: Tree = ZERO

    def mapped(self, change: Callable[[Tree], Tree]) -> "Relation":
        return replace(self, left=change(self.left), right=change(self.right))

    @cached_property
    def difference(self) -> Tree:
        return self.left if is_number(self.right, 0) else Sum((self.left, Negate(self.right)))


@dataclass(frozen=True)
class Statement:
    claims: Sequence[Relation]
    givens: Sequence[Relation]
    traits: dict[Name, set[str]] = field(default_factory=dict)
    shapes: dict[Name, tuple[str, ...]] = field(default_factory=dict)  # as written: n, or 3
    independent: Sequence[Sequence[Name]] = ()

    @property
    def trees(self) -> list[Tree]:
        return [side for x in (*self.claims, *self.givens) for side in (x.left, x.right)]

    @cached_property
    def parts(self) -> list[Tree]:
        return [part for tree in self.trees for part in walk(tree)]

    @property
    def has_derivatives(self) -> bool:
        return any(isinstance(part, Derivative) for part in self.parts)

    def mapped(self, change: Callable[[Tree], Tree]) -> "Statement":
        claims, givens = ([x.mapped(change) for x in part] for part in (self.claims, self.givens))
        return replace(self, claims=claims, givens=givens)

    def has(self, name: Name, *traits: str) -> bool:
        return not self.traits.get(name, set()).isdisjoint(traits)


def _gram(x: Tree) -> Tree:
    return Product((Transpose(x), x))


def _symmetric(x: Tree) -> Relation:
    return Relation(x, "=", Transpose(x))


# Each property: the traits that it gives a name, and the relations that it stands for.
PROPERTIES: dict[str, tuple[str, Callable[[Tree], list[Relation]]]] = {
    **{word: (word, lambda _: []) for word in ("scalar", "vector", "matrix", "random", "constant")},
    **{word: (word, lambda _: []) for word in ("function", "integer", "natural")},
    **dict.fromkeys(("real", "number"), ("", lambda _: [])),
    "row vector": ("row", lambda _: []),
    "square": ("square", lambda _: []),
    "symmetric": ("square symmetric", lambda x: [_symmetric(x)]),
    "skew symmetric": ("square", lambda x: [Relation(x, "=", Negate(Transpose(x)))]),
    "diagonal": ("square diagonal", lambda x: [Relation(x, "diagonal")]),
    "invertible": ("square", lambda x: [Relation(x, "invertible")]),
    "positive definite": (
        "square symmetric definite",
        lambda x: [_symmetric(x), Relation(x, "definite")],
    ),
    "positive semidefinite": (
        "square symmetric semidefinite",
        lambda x: [_symmetric(x), Relation(x, "semidefinite")],
    ),
    "idempotent": ("square", lambda x: [Relation(Product((x, x)), "=", x)]),
    "orthogonal": (
        "square",
        lambda x: [Relation(_gram(y), "=", IDENTITY) for y in (x, Transpose(x))],
    ),
    "full column rank": ("matrix", lambda x: [Relation(_gram(x), "invertible")]),
    "unit vector": ("vector", lambda x: [Relation(_gram(x), "=", literal(1))]),
    "positive": ("positive", lambda x: [Relation(x, ">")]),
    "nonnegative": ("positive", lambda x: [Relation(x, ">=")]),
    "negative": ("", lambda x: [Relation(x, "<")]),
    "nonzero": ("", lambda x: [Relation(x, "!=")]),
    "independent": ("random independent", lambda _: []),
    "iid": ("random independent identical", lambda _: []),
    "uncorrelated": ("random", lambda _: []),
}
_SYNONYMS = {
    r"\b(non-?singular|regular)\b": "invertible",
    r"\bi\.?i\.?d\b\.?": "iid",
    r"\bpsd\b": "positive semidefinite",
    r"\bs?pd\b": "positive definite",
    r"\bmatrices\b": "matrix",
    r"\b(semi|non)[- ]": r"\1",
    r"\b(column(?= vector)|variables?|and|an?|of|with|length|size|has)\b": "",
    r"(?<=[a-z]{3}[rtne])s\b": "",
    "[-,$]": " ",
}
_SHAPE = re.compile(
    r"\b([a-zA-Z]|\d+)\s*(?:\\times|\N{MULTIPLICATION SIGN}|\sx\s|\sby\s)\s*([a-zA-Z]|\d+)\b"
)
_DECLARATION = re.compile(r"(.+?)(?::(?!=)|\s(?:is|are)\s)(.+)", re.DOTALL)
_MEMBERSHIP = re.compile(
    r"(.+?)\\in\s*(?:\\mathbb\s*|\\)\{?([RNZ])\}?\s*(?:\^\s*\{?([^{}]+)\}?)?\s*"
)
_ORDERS = {r"\succeq": "semidefinite", r"\succcurlyeq": "semidefinite", r"\succ": "definite"}
_DEFINITE = re.compile(r"([^=<>]+?)(\\succ(?:eq|curlyeq)?)\s*0")
_CONDITION = re.compile(r"(for( all| every| each)?|if|when|whenever|where|with|given)")


def read(claim: str, givens: Sequence[str]) -> Statement:
    longest = max(map(len, [claim, *givens]))
    require(longest <= MAX_CHARACTERS, f"it is past the limit of {MAX_CHARACTERS:,} characters")
    require(len(givens) <= MAX_GIVENS, f"it is past the limit of {MAX_GIVENS} givens")
    known = _Declarations()
    claims, conditions = _Declarations().read(claim, as_claim=True)
    for text in givens:
        try:
            joined = re.sub(r"\b(where|with)\b", "and", text)
            relations, limits = known.read(joined, as_claim=False)
            on_indices = all(_limits(x, relation) for x in limits for relation in relations)
            require(on_indices, "only its indices may have a condition; give others on their own")
            _require_shared_indices(relations + limits)
            conditions += relations + limits
        except UnreadableError as error:
            raise UnreadableError(f"the given {quote(text)} cannot be read: {error}") from None
    stated = Statement(claims, conditions, known.traits, known.shapes, known.independent)
    is_cut_off = any(isinstance(x, Number) and "…" in x.text for x in stated.parts)
    require(
        not is_cut_off,
        r"a decimal is not written out; mark digits that repeat, as in 0.\overline{3}",
    )
    return stated


def _limits(condition: Relation, relation: Relation) -> bool:
    """Whether it speaks of an index in the relation's subscripts."""
    subscripts = "".join(getattr(x, "subscript", "") for x in walk(relation.difference))
    return bool({*map(str, names(condition.difference))} & {*"ijkl"} & {*subscripts})


def _require_shared_indices(relations: list[Relation]) -> None:
    """In "x_i = 0 for i < j", the relation holds for some values of i, and it is unclear which."""
    indices, used = {*"ijkl"}, [names(x.difference) for x in relations]
    limited = [{*map(str, x)} & indices for x in used if not any(name.subscript for name in x)]
    for own in (x for x in used if any(name.subscript for name in x)):
        letters = {c for x in own for c in (x.letter, *x.subscript)} & indices
        fits = all(x <= letters or not x & letters for x in limited)
        require(fits, "its condition has an index that it does not have")


class _Declarations:
    def __init__(self) -> None:
        self.traits: dict[Name, set[str]] = {}
        self.shapes: dict[Name, tuple[str, ...]] = {}
        self.independent: list[list[Name]] = []

    def read(self, text: str, as_claim: bool) -> tuple[list[Relation], list[Relation]]:
        """The relations, and any conditions after a word such as "for"."""
        text = re.sub(r"^\s*\\[\[(]|\\[\])]\s*$", "", text).replace(":=", " =").replace(r"\:", " ")
        if not (found := declaration(text)):
            return _relations(text)
        subjects, words, shape = found
        relations = [
            x for word in words for subject in subjects for x in PROPERTIES[word][1](subject)
        ]
        sorts_only = shape or not all(PROPERTIES[word][1](ZERO) for word in words)
        require(not (as_claim and sorts_only), "a sort is no claim; give it with --given")
        if as_claim:
            return relations, []
        named = _listed(subjects)
        require(
            len(named) == len(subjects) or Dots() in subjects or not sorts_only,
            "only a name has a sort",
        )
        for name in named:
            traits = self.traits.setdefault(name, set())
            traits |= {trait for word in words for trait in PROPERTIES[word][0].split()}
            self.shapes |= {name: shape} if shape else {}
        self.independent += [named] * bool({"independent", "iid"} & {*words})
        families = [x for x in named if x.subscript in tuple("ijkl")]
        require(not (shape and "independent" in words), "write X, Y: independent")
        require(
            {"independent", "uncorrelated"}.isdisjoint(words) or not (families and named[1:]),
            "it is unclear whether that is at each index, or for all",
        )
        pair = named[1:] and all(x.letter.islower() for x in named)
        require("orthogonal" not in words or not pair, "for two vectors, write u^T v = 0")
        if "uncorrelated" in words:
            require(named[1:], r"write Cov(X_i, X_j) = 0 \text{ for } i \ne j instead")
            pairs = ((a, b) for k, a in enumerate(named) for b in named[:k])
            relations += [Relation(Call("Cov", x), "=") for x in pairs]
        require("iid" not in words or len(named) == 1, "iid is for a family, such as X_i")
        return relations, []


def declaration(text: str) -> tuple[list[Tree], list[str], tuple[str, ...]] | None:
    """The subjects, properties and shape in a given such as "A, B: symmetric"."""
    if found := _MEMBERSHIP.fullmatch(text.strip("$ ")):
        kind = {"N": "natural", "Z": "integer", "R": "scalar"}[found[2]]
        if found[3]:
            kind = f"{'matrix' if _SHAPE.search(found[3]) else 'vector'} {found[3]}"
        text = f"{found[1]}: {kind}"
    if found := _DEFINITE.fullmatch(text.strip("$ ")):
        text = f"{found[1]}: positive {_ORDERS[found[2]]}"
    if not (found := _DECLARATION.fullmatch(text)):
        return None
    return [parse(part) for part, _ in _parts(found[1])], *_properties(found[2])


def _listed(subjects: list[Tree]) -> list[Name]:
    """X_1, ..., X_n stands for X_i."""
    found = [x.inner if isinstance(x, Brackets) else x for x in subjects]
    named = [x for x in found if isinstance(x, Name)]
    if Dots() in found:
        whole = named and named[0].subscript == "1" and named[-1].subscript in tuple("nNmT")
        require(whole and len({x.letter for x in named}) == 1, "write the list as X_1, ..., X_n")
        return [replace(named[0], subscript="i")]
    return named


def _properties(text: str) -> tuple[list[str], tuple[str, ...]]:
    shape: tuple[str, ...] = ()
    require(
        not re.search(r"(zero|ive|unit|constant) diagonal\W*$", text),
        "write it for the entries A_{ii}",
    )
    if found := _SHAPE.search(text):
        shape, text = found.groups(), _SHAPE.sub(" ", text, count=1)
    elif found := re.search(r"(?<![\w.])([b-zA-Z]|\d+)(?![\w.])", text):
        shape, text = (found[1], "1"), text[: found.start()] + text[found.end() :]
    text = text.lower()
    for pattern, word in _SYNONYMS.items():
        text = re.sub(pattern, word, text)
    words, rest = list[str](), " ".join(text.split())
    while rest:
        word = max((w for w in PROPERTIES if f"{rest} ".startswith(f"{w} ")), key=len, default="")
        hint = suggestion(rest, list(PROPERTIES)) if not word else ""
        require(word, f"{quote(rest)} is no property; {hint}")
        words, rest = [*words, word], rest[len(word) :].strip()
    require(words or shape, "it names no property")
    return words, shape


def _parts(text: str) -> Iterator[tuple[list[Token], bool]]:
    """The text cut at its commas and the like, and whether each part is a condition."""
    tokens = tokenise(text, 0, len(text), {})
    part: list[Token] = []
    depth, is_condition = 0, False
    for k, token in enumerate(tokens):
        depth += (token.kind in ("OPEN", "BEGIN")) - (token.kind in ("CLOSE", "END"))
        words = token.text.strip(" ,") if token.kind == "TEXT" else ""
        starts_condition = bool(_CONDITION.fullmatch(words)) or token.text == r"\forall"
        following = next((x.kind for x in tokens[k + 1 :] if x.kind not in ("TAB", "GAP")), None)
        goes_on = following in ("REL", *OPERATORS) or (
            part and part[-1].kind in ("REL", *OPERATORS)
        )
        gap = token.kind == "ROW" or token[:2] == ("GAP", "wide")
        stop = token.kind == "STOP" and text[token.start : token.end].strip() in (".", ";")
        ends = token[:2] == ("COMMA", ",") or words == "and" or starts_condition or stop
        if not depth and (ends or (gap and not goes_on)):
            yield from [(part, is_condition)] * bool(part)
            part, is_condition = [], is_condition or starts_condition
        elif token.kind != "GAP" and (depth or token.kind not in ("TAB", "ROW")):
            part.append(token)
    yield from [(part, is_condition)] * bool(part)


def _relations(text: str) -> tuple[list[Relation], list[Relation]]:
    found: tuple[list[Relation], list[Relation]] = [], []
    subjects: list[Tree] = []  # as the a of a, b > 0
    for part, is_condition in _parts(text):
        sides: list[list[Token]] = [[]]
        signs, depth = [], 0
        for token in part:
            depth += (token.kind in ("OPEN", "BEGIN")) - (token.kind in ("CLOSE", "END"))
            if not depth and (token.kind == "REL" or token.text in _ORDERS):
                require(token.text != "~", "an approximation is neither true nor false")
                signs.append(_ORDERS.get(token.text, token.text.replace("==", "=").lstrip(":")))
                sides.append([])
            else:
                sides[-1].append(token)
        if not signs and part[0].kind == "NAME" and isinstance(name := parse(part), Name):
            subjects.append(name)
            continue
        require(signs and all(sides), "it is no relation, such as a = b")
        trees = list(map(parse, sides))
        shared = len(signs) == 1 and isinstance(trees[0], Name) and is_numeric(trees[1])
        require(shared or not subjects, "it is unclear what is said of the names before a comma")
        found[is_condition].extend(Relation(x, signs[0], trees[1]) for x in subjects)
        subjects.clear()
        for relation in map(Relation, trees, signs, trees[1:]):
            is_order = relation.sign in _ORDERS.values()
            found[is_condition].extend([_symmetric(relation.difference)] * is_order + [relation])
    # Names may be left over only from "for all x", which goes without saying.
    require(found[0] and (is_condition or not subjects), "it is no relation, such as a = b")
    return found


def outside_moments(tree: Tree) -> frozenset[Name]:
    if isinstance(tree, Name):
        return frozenset([tree])
    inside = () if getattr(tree, "function", "") in MOMENTS else children(tree)
    return frozenset[Name]().union(*map(outside_moments, inside))
