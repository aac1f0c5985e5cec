"""Take kernel terms apart, in a fixed order, and put the pieces together again."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from operator import mul

from flint import fmpq

from exactweights.kernel import terms
from exactweights.kernel.terms import Dimension, Factor, Letter, Monomial, Shape, Term, Word


def monomials(value: Term) -> list[tuple[Monomial, Fraction]]:
    """Sorted, since the order of a set changes from run to run, and a verdict must not."""
    return sorted(value.monomials, key=lambda item: terms.spelled(item[0], value.shape))


def factors(monomial: Monomial) -> list[tuple[Factor, int]]:
    return sorted(monomial[0], key=lambda item: name(item[0]))


@lru_cache(maxsize=2**14)
def name(factor: Factor) -> str:
    return terms.spelled((frozenset({(factor, 1)}), ()))


@lru_cache(maxsize=2**14)
def spellings(factor: Factor) -> list[Word]:
    return sorted(factor, key=lambda word: [(str(symbol), flip) for symbol, flip in word])


@lru_cache(maxsize=2**16)
def degree(monomial: Monomial) -> int:
    return len(monomial[1]) + sum(len(next(iter(f))) * power for f, power in monomial[0])


def of_letter(letter: Letter) -> Term:
    symbol, transposed = letter
    if symbol.argument is not None:
        value = (terms.pinv if symbol.kind == "pinv" else terms.diag)(symbol.argument)
    elif symbol.kind == "variable":
        value = terms.variable(symbol.name, *symbol.shape)
    else:
        size = symbol.shape[0]
        value = terms.ones(size) if symbol.kind == "ones" else terms.symmetric(symbol.name, size)
    return value.T if transposed else value


@lru_cache(maxsize=2**16)
def of_word(word: Word, size: Dimension = 1) -> Term:
    """`size` is that of the identity, if the word is empty."""
    if len(word) < 2:
        return of_letter(word[0]) if word else terms.identity(size)
    return of_word(word[:-1]) * of_word(word[-1:])


@lru_cache(maxsize=2**14)
def of_factor(factor: Factor) -> Term:
    return terms.trace(of_word(spellings(factor)[0]))


def of_factors(powers: Mapping[Factor, int] | Iterable[tuple[Factor, int]]) -> Term:
    return _of_factors(frozenset(item for item in dict(powers).items() if item[1]))


@lru_cache(maxsize=2**16)
def _of_factors(powers: frozenset[tuple[Factor, int]]) -> Term:
    return reduce(mul, (of_factor(factor) ** power for factor, power in powers), terms.term(1))


def of_monomial(monomial: Monomial, shape: Shape = terms.SCALAR) -> Term:
    return of_factors(monomial[0]) * of_word(monomial[1], shape[0])


def parts(value: Term) -> Iterator[tuple[Fraction, Term]]:
    return ((c, of_monomial(monomial, value.shape)) for monomial, c in monomials(value))


def total(values: Iterable[Term], shape: Shape = terms.SCALAR) -> Term:
    """Added in pairs, as each sum copies both its sides."""
    items = list(values) or [terms.zero(shape)]
    while items[1:]:
        items = [reduce(Term.__add__, items[k : k + 2]) for k in range(0, len(items), 2)]
    return items[0]


def coefficient(number: fmpq) -> Fraction:
    """The kernel counts in the standard library's fractions."""
    return Fraction(int(number.p), int(number.q))


def constant(value: Term) -> Fraction | None:
    """The number that a scalar is, if it is one."""
    if value.shape != terms.SCALAR or any(monomial[0] for monomial, _ in value.monomials):
        return None
    return sum((c for _, c in value.monomials), Fraction(0))
