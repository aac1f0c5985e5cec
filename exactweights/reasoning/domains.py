"""The parts of a formula that have a value only for some values of their names."""

from collections.abc import Iterator

from exactweights.notation.tree import Call, Extent, Fraction, Name, Number, Power, Tree, walk

_TOTAL = ("tr", "det", "diag", "abs", "exp", "sin", "cos")


def restrictions(tree: Tree) -> Iterator[tuple[Tree, Tree]]:
    """Each division, root or the like, with the operand that it restricts if that can vary."""
    for part in walk(tree):
        match part:
            case Power(_, Number(exponent)) if exponent >= 0 and exponent.q == 1:
                pass
            case Call(function) if function in _TOTAL:
                pass
            case Fraction(_, inner) | Power(inner) | Call(_, (inner, *_)):
                if any(isinstance(x, Name | Extent) for x in walk(inner)):
                    yield part, inner


def is_division(part: Tree) -> bool:
    whole = isinstance(part, Power) and getattr(getattr(part.exponent, "value", 0), "q", 0) == 1
    return whole or isinstance(part, Fraction)
