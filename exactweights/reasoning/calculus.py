"""Differentiate a tree whose shapes are settled."""

from collections.abc import Iterator, Set
from dataclasses import replace

from flint import fmpq

from exactweights.notation.macros import UnreadableError
from exactweights.notation.scalars import require
from exactweights.notation.tree import (
    Apply,
    Call,
    Expectation,
    Fraction,
    Iterated,
    Layout,
    Name,
    Negate,
    Number,
    Power,
    Product,
    Sum,
    Times,
    Transpose,
    Tree,
    Unit,
    children,
    is_number,
    literal,
    mapped,
    names,
    substituted,
    walk,
)
from exactweights.reasoning.domains import has_roots, is_piecewise, restrictions
from exactweights.reasoning.statement import Statement

ONE, MINUS_ONE = literal(1), literal(-1)


def differential(tree: Tree, variable: Name, step: Tree) -> Tree | None:
    """The rate at which the tree changes as the variable moves along the step. None is zero."""

    def d(part: Tree) -> Tree | None:
        return differential(part, variable, step)

    def nonzero(part: Tree) -> Tree:
        return d(part) or Product((literal(0), part))

    if variable not in names(tree):
        return None
    match tree:
        case Name():
            return step
        case Sum(terms):
            return Sum(tuple(filter(None, map(d, terms))))
        case Negate(value) | Transpose(value) | Expectation(value):
            return type(tree)(nonzero(value))
        case Product(factors):
            rates = [(k, rate) for k, factor in enumerate(factors) if (rate := d(factor))]
            return Sum(tuple(Product((*factors[:k], x, *factors[k + 1 :])) for k, x in rates))
        case Times(left, _, right):
            return d(Product((left, right)))
        case Fraction(top, bottom):
            return d(Product((top, Power(bottom, MINUS_ONE))))
        case Power(base, exponent) if is_number(exponent, -1):  # the only power of a matrix
            return Negate(Product((tree, nonzero(base), tree)))
        case Power(base, exponent) if variable not in names(exponent):
            if isinstance(exponent, Number):  # folded, or x^2 would lead on to 0 x^-1
                lower = exponent.value - 1
                rest = [Power(base, literal(lower))] * (lower != 0 and exponent.value != 0)
                return Product((exponent, *rest, nonzero(base)))
            return Product((exponent, Power(base, Sum((exponent, MINUS_ONE))), nonzero(base)))
        case Power(base, exponent):
            return Product((tree, nonzero(Product((exponent, Call("ln", (base,)))))))
        case Layout(rows):
            return Layout(tuple(tuple(map(nonzero, row)) for row in rows))
        case Apply(_, arguments, orders):
            raised = ([n + (j == k) for j, n in enumerate(orders)] for k in range(len(orders)))
            pairs = zip(raised, map(d, arguments), strict=True)
            return Sum(tuple(Product((replace(tree, orders=tuple(n)), x)) for n, x in pairs if x))
        case Call("tr" | "diag" as function, (value,)):
            return Call(function, (nonzero(value),))
        case Call("det", (value,)):
            return Product(
                (tree, Call("tr", (Product((Power(value, MINUS_ONE), nonzero(value))),)))
            )
        case Call(function, (value,)) if slope := _slope(function, value):
            return Product((slope, nonzero(value)))
        case Iterated(kind, index, low, high, body):
            require(index not in names(step) and index != variable, f"{index} has two meanings")
            inside = replace(tree, body=nonzero(body))
            if kind == "integral":  # by Leibniz's rule
                top, bottom = (
                    Product((substituted(body, {index: x}), nonzero(x))) if d(x) else literal(0)
                    for x in (high, low)
                )
                return Sum((inside if d(body) else literal(0), top, Negate(bottom)))
            require(not d(low) and not d(high), "the limit of a sum is differentiated")
            if kind == "sum":
                return inside
            return Product((tree, replace(tree, kind="sum", body=Fraction(nonzero(body), body))))
    raise UnreadableError("it holds a derivative that is not known")


def with_differences(tree: Tree) -> Tree:
    """With F(b) - F(a) for each F between two ends."""
    match tree := mapped(tree, with_differences):
        case Iterated("between", x, low, high, function):
            require(Name(r"\infty") not in names(low) | names(high), "it holds a limit")
            return Sum((substituted(function, {x: high}), Negate(substituted(function, {x: low}))))
    return tree


def kinks(tree: Tree, variable: Name) -> Iterator[Tree]:
    """The parts for which the rules may give no value though there is a derivative, as in x|x|."""
    for part in walk(tree):
        match part:
            case Power(_, Number(exponent)) if exponent.q == 1:
                pass
            case Power(base, exponent) if variable in names(exponent) and names(base):
                yield part  # the rule takes the logarithm of the base, which may be zero
            case Iterated("integral", _, low, high, body) if variable in names(low) | names(high):
                yield from [part] * any(restrictions(body))  # it may have a pole at an end
            case (
                Power(inner)
                | Call("abs" | "arcsin" | "arccos" | "det", (inner,))
                | Iterated("product", body=inner)
            ) if variable in names(inner):
                yield part


def is_blind(
    tree: Tree, variable: Name, whole: Set[Name], random: Set[Name], stated: Statement
) -> bool:
    """Whether the rules may give no value, or a false one, on a whole region that has a derivative.

    At a kink alone, continuity settles the matter.
    """
    for part in kinks(tree, variable):
        match part:
            case Power(base, exponent) if variable in names(exponent):
                # Where the exponent is constant, the base may be negative.
                plain = [x for x in walk(exponent) if isinstance(x, Name)] == [variable]
                if not (
                    Call("ln", (base,)) in stated.parts or (plain and not is_piecewise(exponent))
                ):
                    return True
                inner = base
            case Power(inner) | Call(_, (inner,)) | Iterated(body=inner):
                pass
        if is_piecewise(inner, whole) or (has_roots(inner) and not _is_positive(inner)):
            return True
        if isinstance(part, Power) and not _varies(inner, variable, stated):
            return True  # the root of cx is defined for a negative x too, if c is zero
    # A mean or an integral of what jumps at a moving place has a slope that no part of it has.
    for whole_of in walk(tree):
        match whole_of:
            case Expectation(body):
                over = random
            case Iterated("integral", index, body=body):
                over = {index}
            case _:
                continue
        if any(variable in names(x) and names(x) & over for _, x in restrictions(body)):
            return True
    return False


def _varies(tree: Tree, variable: Name, stated: Statement) -> bool:
    """Whether no values of the other names can make it constant. It is True if there are none."""
    if names(tree) <= {variable} or variable not in names(tree):
        return True
    moving = [x for x in children(tree) if variable in names(x)]
    if isinstance(tree, Product | Fraction):
        sure = {
            x.left
            for x in stated.givens
            if x.sign in (">", "!=", "definite") and is_number(x.right, 0)
        }
        fixed = (x for x in children(tree) if x not in moving and not isinstance(x, Unit))
        if not all(
            x in sure or not names(x) or isinstance(getattr(x, "value", 0), Unit) for x in fixed
        ):
            return False
    is_single = len(moving) == 1 or not isinstance(tree, Sum)
    return is_single and all(_varies(x, variable, stated) for x in moving)


def _is_positive(tree: Tree) -> bool:
    """By its form alone, as 1 + sqrt(x) is."""
    terms = tree.terms if isinstance(tree, Sum) else ()
    numbers = [x for x in terms if isinstance(x, Number) and x.value > 0]
    roots = [x for x in terms if isinstance(x, Power) and x.exponent == literal(fmpq(1, 2))]
    return bool(numbers) and len(numbers) + len(roots) == len(terms)


def _slope(function: str, x: Tree) -> Tree | None:
    def call(name: str) -> Tree:
        return Call(name, (x,))

    square = Power(x, literal(2))
    arcsin = Power(Sum((ONE, Negate(square))), literal(fmpq(-1, 2)))
    return {
        "exp": call("exp"),
        "ln": Power(x, MINUS_ONE),
        "abs": Fraction(x, call("abs")),
        "sin": call("cos"),
        "cos": Negate(call("sin")),
        "tan": Power(call("cos"), literal(-2)),
        "sinh": call("cosh"),
        "cosh": call("sinh"),
        "tanh": Power(call("cosh"), literal(-2)),
        "arcsin": arcsin,
        "arccos": Negate(arcsin),
        "arctan": Power(Sum((ONE, square)), MINUS_ONE),
    }.get(function)
