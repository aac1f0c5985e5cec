"""The sides of a chain as expressions, with every operator and function given its reach."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from exactweights.claims.chains import Chain
from exactweights.notation import readings, tolerant
from exactweights.notation.grammar import parse_text
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import (
    Call,
    Derivative,
    Iterated,
    Name,
    Negate,
    Power,
    Subscripted,
    Sum,
    Transpose,
    Tree,
    children,
    mapped,
    names,
    walk,
)
from exactweights.reasoning import ellipses
from exactweights.reasoning.formal import mentions
from exactweights.reasoning.naming import is_capital
from exactweights.reasoning.scope import LooseScopes


@dataclass(frozen=True)
class Expression:
    tree: Tree  # under the usual reading
    written: Tree  # with its slashes, marks and digits still open to other readings
    vague: bool = False

    @staticmethod
    def of(tree: Tree) -> "Expression":
        return Expression(tree, tree)


def expressions(
    chain: Chain, functions: Container[str], values: Container[str]
) -> list[Expression | str]:
    """For each side its expression, or the reason why it has none."""
    found = tolerant.read([side.tokens for side in chain.sides], functions, values)
    sides = [x if isinstance(x, str) else _expression(x) for x in found]
    parts = (x for side in sides if not isinstance(side, str) for x in walk(side.tree))
    variables = {x.index for x in parts if isinstance(x, Iterated) and x.kind == "integral"}
    sides = [x if isinstance(x, str) else _with_ends(x, variables) for x in sides]
    if _has_derivatives([x.tree for x in sides if isinstance(x, Expression)]):
        return [x if isinstance(x, str) else _with_primed_names(x) for x in sides]
    return sides


def _has_derivatives(trees: list[Tree]) -> bool:
    """Whether primes are such, as in y'' + 2y' = 0. A transpose of a small letter is no term."""
    parts = [part for tree in trees for part in walk(tree)]
    primed = [x for x in parts if isinstance(x, Transpose) and x.prime]
    if any(isinstance(x.value, Transpose) for x in primed):
        return True
    if not primed or any(is_capital(x) or getattr(x, "bold", False) for x in parts):
        return False
    terms = [
        *trees,
        *(x for part in parts if isinstance(part, Sum | Negate) for x in children(part)),
    ]
    return any(x in primed and isinstance(children(x)[0], Name) for x in terms)


def _with_primed_names(side: Expression) -> Expression | str:
    def of(tree: Tree) -> Tree:
        match tree := mapped(tree, of):
            case Transpose(Name() as name, True):
                return replace(name, letter=f"{name.letter}'")
        return tree

    tree = of(side.tree)
    is_left = any(isinstance(x, Transpose) and x.prime for x in walk(tree))
    return "a prime stands on a formula" if is_left else replace(side, tree=tree)


def _with_ends(side: Expression, variables: set[Name]) -> Expression:
    """[F]_a^b is F between two ends. Its variable is that of the chain's integral, or else x."""

    def of(tree: Tree) -> Tree:
        match tree := mapped(tree, of):
            case Power(Subscripted(function, below), high) if own := variables or {Name("x")}:
                if len(inside := own & names(function)) == 1 and not isinstance(
                    function, Call | Name
                ):
                    with suppress(UnreadableError):
                        low = from_text(below.rpartition("=")[2])
                        return Iterated("between", next(iter(inside)), low, high, function)
        return tree

    has_ends = any(isinstance(x, Subscripted) for x in walk(side.tree))
    return replace(side, tree=of(side.tree)) if has_ends else side


def _expression(reading: tolerant.Reading) -> Expression | str:
    scopes = LooseScopes(set(filter(tolerant.is_function, names(reading.tree))), set())
    try:
        (written,) = scopes.together([ellipses.expanded(reading.tree)])
        tree = readings.read(written, "")
    except UnreadableError as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    # Such as x^{(i)} in a sum over i, which a proof would take for a constant.
    bound = {x.letter for x in bound_names(tree)}
    hides = bound and any(bound & mentions(Name(x.letter)) for x in names(tree))
    return Expression(tree, written, reading.vague or scopes.vague or bool(hides))


@lru_cache(maxsize=2**8)
def from_text(text: str) -> Tree:
    """A formula that stands by itself, such as a limit."""
    return readings.read(parse_text(text), "")


def bound_names(tree: Tree) -> set[Name]:
    """The indices, and the variables of integrals and derivatives."""
    found: set[Name] = set()
    for part in walk(tree):
        match part:
            case Iterated(_, index) | Call("antiderivative", (_, Name() as index)):
                found.add(index)
            case Derivative(variable):
                found |= names(variable)
    return found
