"""Claims, and the only ways to turn one into a `Fact`.

Everything that the proofs trust is in this file and in `terms`. Beyond multiplying out, that is:

Logic       assume, contradiction; generalise and specialise (for all); witness and obtain (exists).
            What holds for a dimension's name holds for another.
Equations   An equation may be added to any fact, multiplied by any term, and have its trace taken.
Order       Sums and products of nonnegative things are nonnegative, and of positive ones positive.
            Positive rationals are positive. x'x >= 0, and x'x <= 0 only if x = 0.
Axioms      Every matrix has a pseudo-inverse, which obeys the four Penrose identities.
            A symmetric positive semidefinite matrix M has a real factor A, with M = A'A.
            There is at least one member: 1'1 > 0, and 1 >= 0.
            diag(a) b = diag(b) a, diag(a) diag(b) = diag(diag(a) b), and tr diag(a) = 1'a.
            The diagonal matrix of a column is zero, or nonnegative, if the column is.

There is no division. An inverse is a pseudo-inverse that has been proved to be one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from exactweights.kernel.terms import (
    SCALAR,
    Dimension,
    Operand,
    ProofError,
    Symbol,
    Term,
    diag,
    name_of,
    ones,
    pinv,
    rational,
    require,
    term,
    trace,
    zero,
)

Sign = Literal["=", ">=", ">"]


@dataclass(frozen=True)
class Relation:
    """term = 0; term >= 0 in every entry; or a 1x1 term > 0."""

    sign: Sign
    term: Term

    def __post_init__(self) -> None:
        require(type(self.sign) is str and type(self.term) is Term, "that is no relation")
        require(self.sign in ("=", ">=", ">"), f"{self.sign!r} is no sign")
        require(self.sign != ">" or self.term.shape == SCALAR, "only a 1x1 term can be positive")

    def __repr__(self) -> str:
        return f" {self.sign} ".join(map(str, self.term.sides()))


@dataclass(frozen=True)
class ForAll:
    variables: frozenset[Symbol]
    premises: tuple["Claim", ...]
    conclusion: "Claim"

    def __post_init__(self) -> None:
        require(type(self.variables) is frozenset, "the variables are a frozenset")
        _require_well_formed(self.variables, self.premises)
        _require_well_formed([], (self.conclusion,))

    def __repr__(self) -> str:
        names, premises = sorted(map(str, self.variables)), " and ".join(map(str, self.premises))
        return f"(for all {', '.join(names)}{premises and ' with '}{premises}: {self.conclusion})"


@dataclass(frozen=True)
class Exists:
    variable: Symbol
    properties: tuple["Claim", ...]

    def __post_init__(self) -> None:
        _require_well_formed([self.variable], self.properties)

    def __repr__(self) -> str:
        return f"(for some {self.variable}: {' and '.join(map(str, self.properties))})"


Claim = Relation | ForAll | Exists


def _require_well_formed(variables: Iterable[Symbol], claims: tuple[Claim, ...]) -> None:
    require(
        all(type(s) is Symbol and s.kind.endswith("variable") for s in variables),
        "only a variable can be bound",
    )
    require(
        type(claims) is tuple and {*map(type, claims)} <= {Relation, ForAll, Exists},
        "a tuple of claims is needed",
    )


def relation(left: Operand, sign: Sign, right: Operand) -> Relation:
    """Compare two terms. The number 0 stands for the zero of any shape."""
    left, right = term(left), term(right)
    return Relation(sign, left if right == zero(SCALAR) else left - right)


def for_all(variables: Iterable[Term], premises: Iterable[Claim], conclusion: Claim) -> ForAll:
    return ForAll(frozenset(map(name_of, variables)), tuple(premises), conclusion)


def exists(variable: Term, *properties: Claim) -> Exists:
    return Exists(name_of(variable), properties)


def free(*claims: Claim) -> set[Symbol]:
    """The variables that the claims are about."""
    found: set[Symbol] = set()
    for claim in claims:
        if isinstance(claim, Relation):
            found |= {s for s in claim.term.symbols() if s.kind.endswith("variable")}
        elif isinstance(claim, ForAll):
            found |= free(*claim.premises, claim.conclusion) - claim.variables
        else:
            found |= free(*claim.properties) - {claim.variable}
    return found


def substitute(claim: Claim, values: Mapping[Symbol, Term]) -> Claim:
    values = {symbol: values[symbol] for symbol in free(claim) if symbol in values}
    for symbol, value in values.items():
        require(symbol.kind == "variable" or value == value.T, f"{symbol.name} has to be symmetric")
    if isinstance(claim, Relation):
        return Relation(claim.sign, claim.term.substitute(values))
    bound = claim.variables if isinstance(claim, ForAll) else {claim.variable}
    for value in values.values():
        require(bound.isdisjoint(value.symbols()), "a quantifier would capture a variable")
    if isinstance(claim, Exists):
        return Exists(claim.variable, tuple(substitute(c, values) for c in claim.properties))
    premises = tuple(substitute(c, values) for c in claim.premises)
    return ForAll(claim.variables, premises, substitute(claim.conclusion, values))


@dataclass(frozen=True, init=False)
class Fact:
    """The claim is true of all real matrices, of all sizes, that meet the hypotheses.

    Relations can be added, multiplied and transposed: the operation is done to their terms.
    """

    claim: Claim
    hypotheses: frozenset[Claim]

    def __init__(self) -> None:
        raise TypeError("a fact comes only from a rule of the kernel")

    def __add__(self, other: "Fact") -> "Fact":
        a, b = _relation(self), _relation(other)
        signs = {a.sign, b.sign}
        sign: Sign = ">" if ">" in signs else ">=" if ">=" in signs else "="
        return _fact(Relation(sign, a.term + b.term), self, other)

    def __mul__(self, other: "Fact | Operand") -> "Fact":
        return _product(self, other)

    def __rmul__(self, other: Operand) -> "Fact":
        return _product(other, self)

    __matmul__, __rmatmul__ = __mul__, __rmul__

    @property
    def T(self) -> "Fact":
        return _fact(Relation(_relation(self).sign, _relation(self).term.T), self)

    def __neg__(self) -> "Fact":
        return -1 * self

    def __sub__(self, other: "Fact") -> "Fact":
        return self + -other

    def __truediv__(self, number: int | Fraction) -> "Fact":
        return self * (1 / rational(number))

    def __repr__(self) -> str:
        given = "; ".join(sorted(map(str, self.hypotheses)))
        return f"{self.claim}{given and ', given '}{given}"


def _fact(claim: Claim, *sources: Fact, given: Iterable[Claim] = ()) -> Fact:
    _require_well_formed([], (claim,))
    require(all(type(source) is Fact for source in sources), "a fact is needed")
    fact = object.__new__(Fact)
    object.__setattr__(fact, "claim", claim)
    object.__setattr__(fact, "hypotheses", frozenset(given).union(*(s.hypotheses for s in sources)))
    return fact


def _relation(fact: Fact) -> Relation:
    require(isinstance(fact, Fact) and isinstance(fact.claim, Relation), "a relation is needed")
    assert isinstance(fact.claim, Relation)
    return fact.claim


def _product(left: Fact | Operand, right: Fact | Operand) -> Fact:
    def read(side: Fact | Operand) -> tuple[Sign | None, Term]:
        if isinstance(side, Fact):
            return _relation(side).sign, _relation(side).term
        return ">" if not isinstance(side, Term) and rational(side) > 0 else None, term(side)

    (first, a), (second, b) = read(left), read(right)
    signs = {first, second}
    require("=" in signs or None not in signs, "an inequality needs a factor of known sign")
    sign: Sign = "=" if "=" in signs else ">=" if ">=" in signs else ">"
    return _fact(Relation(sign, a * b), *(side for side in (left, right) if isinstance(side, Fact)))


def show(claim: Claim, fact: Fact | None = None) -> Fact:
    """Restate a fact, or weaken = or > to >=. With no fact, multiplying out has to suffice."""
    if fact is None:
        require(isinstance(claim, Relation), "only a relation can hold by multiplying out")
        assert isinstance(claim, Relation)
        fact = _fact(Relation("=", zero(claim.term.shape)))
    weaker = isinstance(fact.claim, Relation) and claim == Relation(">=", fact.claim.term)
    if claim != fact.claim and not weaker:
        raise ProofError(_mismatch(claim, fact.claim))
    return _fact(claim, fact)


def _mismatch(wanted: Claim, found: Claim) -> str:
    if isinstance(wanted, Relation) and isinstance(found, Relation):
        comparable = wanted.term.shape == found.term.shape and wanted.term != found.term
        if comparable:
            residual = wanted.term - found.term
            return f"the fact does not multiply out to the claim; this is left: {residual}"
    return f"the fact says {found}, and the claim is {wanted}"


def traced(equation: Fact) -> Fact:
    require(_relation(equation).sign == "=", "only an equation's trace is taken")
    return _fact(Relation("=", trace(_relation(equation).term)), equation)


# Order


def positive(number: int | Fraction) -> Fact:
    require(rational(number) > 0, f"{number} is not positive")
    return _fact(Relation(">", term(number)))


def square(x: Term) -> Fact:
    """x'x >= 0, for a column or a scalar."""
    require(x.shape[1] == 1, "only a column has a square")
    return _fact(Relation(">=", x.T * x))


def vanishes(x: Term, fact: Fact) -> Fact:
    """x = 0, from -x'x >= 0."""
    return _fact(Relation("=", x), show(Relation(">=", -_relation(square(x)).term), fact))


# Logic


def assume(claim: Claim) -> Fact:
    return _fact(claim, given=[claim])


def contradiction(supposed: Fact, absurd: Fact) -> Fact:
    """If a 1x1 inequality leads to 0 > 0, its opposite holds without it."""
    claim = _relation(supposed)
    require(claim.sign != "=" and claim.term.shape == SCALAR, "suppose a 1x1 inequality")
    show(Relation(">", zero(SCALAR)), absurd)
    opposite = Relation(">" if claim.sign == ">=" else ">=", -claim.term)
    return _fact(opposite, given=absurd.hypotheses - {claim})


def generalise(claim: ForAll, fact: Fact) -> Fact:
    """A conclusion holds for all values of which nothing but the premises was assumed."""
    rest = show(claim.conclusion, fact).hypotheses - set(claim.premises)
    require(claim.variables.isdisjoint(free(*rest)), "a hypothesis is about a general variable")
    return _fact(claim, given=rest)


def specialise(general: Fact, values: Mapping[Term, Operand], facts: Sequence[Fact] = ()) -> Fact:
    """Apply a for-all to some values, given a fact for each premise. Other variables stay."""
    claim, table = general.claim, {name_of(key): term(value) for key, value in values.items()}
    require(isinstance(claim, ForAll) and claim.variables >= set(table), "those are not general")
    assert isinstance(claim, ForAll)
    return _fact(substitute(claim.conclusion, table), general, *_meet(claim.premises, table, facts))


def resize(fact: Fact, sizes: Mapping[str, str]) -> Fact:
    """The same fact, with other names for its dimensions. Two may get the same."""
    table: dict[Dimension, Dimension] = dict(sizes.items())
    require(
        {*map(type, table), *map(type, table.values())} <= {str}, "a dimension's name is needed"
    )
    origins: dict[Symbol, Symbol] = {}

    def symbol(old: Symbol) -> Symbol:
        rows, columns = (table.get(size, size) for size in old.shape)
        new = replace(old, shape=(rows, columns))
        require(origins.setdefault(new, old) == old, f"two variables would become one {old}")
        return new

    def renamed(claim: Claim) -> Claim:
        if isinstance(claim, Exists):
            return Exists(symbol(claim.variable), tuple(map(renamed, claim.properties)))
        if isinstance(claim, ForAll):
            variables, premises = map(symbol, claim.variables), map(renamed, claim.premises)
            return ForAll(frozenset(variables), tuple(premises), renamed(claim.conclusion))
        for old in free(claim):
            symbol(old)
        return Relation(claim.sign, claim.term.substitute({}, table))

    require(type(fact) is Fact, "a fact is needed")
    return _fact(renamed(fact.claim), given=list(map(renamed, fact.hypotheses)))


def witness(claim: Exists, value: Term, facts: Sequence[Fact]) -> Fact:
    """Something exists, given a value and a fact for each of its properties."""
    return _fact(claim, *_meet(claim.properties, {claim.variable: value}, facts))


def obtain(existence: Fact, fact: Fact) -> Fact:
    """What follows from the properties of a thing that exists, and does not mention it, holds."""
    claim = existence.claim
    require(isinstance(claim, Exists), "an existence is needed")
    assert isinstance(claim, Exists)
    rest = show(fact.claim, fact).hypotheses - set(claim.properties)
    require(claim.variable not in free(fact.claim, *rest), "the thing obtained is still mentioned")
    return _fact(fact.claim, existence, given=rest)


def _meet(
    claims: Sequence[Claim], values: Mapping[Symbol, Term], facts: Sequence[Fact]
) -> list[Fact]:
    require(len(claims) == len(facts), f"{len(claims)} facts are needed, not {len(facts)}")
    return [show(substitute(c, values), fact) for c, fact in zip(claims, facts, strict=True)]


# Axioms


def penrose(B: Term) -> list[Fact]:
    """With X = pinv(B): BXB = B, XBX = X, (BX)' = BX and (XB)' = XB."""
    X = pinv(B)
    sides = [(B * X * B, B), (X * B * X, X), ((B * X).T, B * X), ((X * B).T, X * B)]
    return [_fact(Relation("=", left - right)) for left, right in sides]


def factor(M: Term, z: Term, A: Term, semidefinite: Fact) -> Fact:
    """There is a square A with M = A'A, if M is symmetric and z'Mz >= 0 for all columns z."""
    require(M == M.T and z.shape == (M.shape[0], 1), "M is symmetric, and z a column to match")
    require(A.shape == M.shape and name_of(A).kind == "variable", "A is a square variable")
    require({name_of(z), name_of(A)}.isdisjoint(M.symbols()), "z and A are new variables")
    premise = show(for_all([z], [], Relation(">=", z.T * M * z)), semidefinite)
    return _fact(exists(A, Relation("=", M - A.T * A)), premise)


def some_members(size: Dimension) -> Fact:
    return _fact(Relation(">", ones(size).T * ones(size)))


def nonnegative_ones(size: Dimension) -> Fact:
    return _fact(Relation(">=", ones(size)))


def diagonal(a: Term, b: Term) -> list[Fact]:
    """diag(a) b = diag(b) a, diag(a) diag(b) = diag(diag(a) b), and tr diag(a) = 1'a."""
    A, B = diag(a), diag(b)
    sides = [(A * b, B * a), (A * B, diag(A * b)), (trace(A), ones(a.shape[0]).T * a)]
    return [_fact(Relation("=", left - right)) for left, right in sides]


def on_diagonal(column: Fact) -> Fact:
    """diag(a) = 0 from a = 0, or diag(a) >= 0 from a >= 0."""
    return _fact(Relation(_relation(column).sign, diag(_relation(column).term)), column)
