"""The sides of a chain as expressions, with every operator and function given its reach."""

from collections.abc import Collection
from dataclasses import dataclass

from exactweights.claims.chains import Chain
from exactweights.notation import readings, tolerant
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import Call, Derivative, Iterated, Name, Tree, names, walk
from exactweights.reasoning import ellipses
from exactweights.reasoning.formal import mentions
from exactweights.reasoning.scope import LooseScopes


@dataclass(frozen=True)
class Expression:
    tree: Tree  # under the usual reading
    written: Tree  # with its slashes, marks and digits still open to other readings
    vague: bool = False


def expressions(
    chain: Chain, functions: Collection[str], values: Collection[str]
) -> list[Expression | str]:
    """For each side its expression, or the reason why it has none."""
    found = tolerant.read([side.tokens for side in chain.sides], functions, values)
    return [x if isinstance(x, str) else _expression(x) for x in found]


def _expression(reading: tolerant.Reading) -> Expression | str:
    scopes = LooseScopes(set(filter(tolerant.is_function, names(reading.tree))), set())
    try:
        written = scopes.of(ellipses.expanded(reading.tree))
        tree = readings.read(written, "")
    except UnreadableError as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    # Such as x^{(i)} in a sum over i, which a proof would take for a constant.
    bound = {x.letter for x in bound_names(tree)}
    hides = bound and any(bound & mentions(Name(x.letter)) for x in names(tree))
    return Expression(tree, written, reading.vague or scopes.vague or bool(hides))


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
