"""Plain algebra, in which every name is a real number."""

from fractions import Fraction

from exactweights.notation.arrays import Array
from exactweights.notation.evaluate import ExhaustedError
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import Name, Power, Tree, names, walk
from exactweights.reasoning import search, words
from exactweights.reasoning.givens import assumed
from exactweights.reasoning.knowledge import UntranslatableError
from exactweights.reasoning.statement import Relation
from exactweights.reasoning.translate import Translator
from exactweights.reasoning.typed import Typed, Variable

Polynomial = dict[tuple[str, ...], Fraction]  # each monomial lists a name as often as its power


def _translator(*trees: Tree) -> Translator:
    variables = {
        x: Variable(1, 1, frozenset()) for tree in trees for x in sorted(names(tree), key=str)
    }
    # Whether or not it is Euler's number, an e with letters in its exponent is positive.
    e, parts = Name("e"), (x for tree in trees for x in walk(tree))
    raised = any(isinstance(x, Power) and x.base == e and names(x.exponent) for x in parts)
    return assumed(Typed([], [Relation(e, ">")] * raised, variables, {}, [], [], []))


def equal(left: Tree, right: Tree) -> bool:
    """Whether a proof is found that they are, entry by entry."""
    if left == right:
        return True
    translator = _translator(left, right)
    try:
        a, b = (Array.of(translator.of(tree, {})).entries() for tree in (left, right))
    except ExhaustedError:
        raise UnreadableError("it is too large to expand") from None
    except UntranslatableError:
        return False
    equations = list(translator.knowledge.equations.values())
    inverses = list(translator.knowledge.inverses.values())
    return all(search.vanishing(x - y, equations, inverses) for x, y in zip(a, b, strict=True))


def expanded(tree: Tree) -> Polynomial:
    parts = words.monomials(_translator(tree).of(tree, {}))
    return {
        tuple(words.name(f) for f, k in words.factors(m) for _ in range(k)): c for m, c in parts
    }


def spelled(polynomial: Polynomial) -> str:
    """
    >>> spelled({("x",): Fraction(-4), ("x", "x"): Fraction(1), (): Fraction(4)})
    'x^2 - 4*x + 4'
    """
    if len(polynomial) > 40:
        return f"{len(polynomial)} terms"
    text = ""
    for letters, c in sorted(polynomial.items(), key=lambda item: (*item[0], "~")):
        powers = [
            x + f"^{letters.count(x)}" * (letters.count(x) > 1) for x in dict.fromkeys(letters)
        ]
        factors = [str(abs(c))] * (abs(c) != 1 or not letters) + powers
        text += f" {'-' if c < 0 else '+'} {'*'.join(factors)}"
    return text[3:] if text.startswith(" +") else text.replace(" - ", "-", 1) or "0"
