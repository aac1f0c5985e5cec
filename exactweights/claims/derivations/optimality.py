"""What a text says of an optimum in letters: its first-order conditions, and its weights."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import TYPE_CHECKING

from flint import fmpq

from exactweights.claims.derivations.expressions import Expression, from_text
from exactweights.claims.derivations.link import Link
from exactweights.claims.derivations.memory import Fact, Memory, is_head, parameters
from exactweights.claims.derivations.passage import InWords, Passage
from exactweights.claims.derivations.steps import against
from exactweights.claims.finding import Outcome
from exactweights.notation.macros import UnreadableError
from exactweights.notation.spelling import spelled
from exactweights.notation.tree import (
    Apply,
    Derivative,
    Fraction,
    Name,
    Negate,
    Power,
    Product,
    Sum,
    Tree,
    is_number,
    literal,
    names,
    substituted,
    walk,
)
from exactweights.reasoning.formal import is_unit, vocabulary
from exactweights.reasoning.naming import is_capital
from exactweights.reasoning.sketch import Sketch
from exactweights.reasoning.statement import Relation

if TYPE_CHECKING:
    from exactweights.claims.declared import Declared

_STATIONARY = re.compile(r"stationar|first[- ]order|differentiat|derivative|gradient|\bfocs?\b")
_OPTIMAL = re.compile(r"minimi[sz]|optim|minimum[- ](?:variance|risk)|differentiating the quadr")
_OTHER_AIM = re.compile(r"tangency|target|return|sharpe|ridge|shrink|regulari")
_SCALES = (1, 2, -1, -2, fmpq(1, 2), fmpq(-1, 2))  # an equation may have been divided through
_ANY_SIZE = r"\frac{A^{-1} u}{u^T A^{-1} u}"
_FIRST_OF_TWO = r"\frac{b - c}{a + b - 2c}"
_RISK_OF_TWO = r"a w^2 + 2 c w (1 - w) + b (1 - w)^2"
# The entries a, b and c of the matrix of two members, in each of the usual notations.
_PAIRS = [
    *((r"\sigma_1^2", r"\sigma_2^2", c) for c in (r"\sigma_{12}", r"\rho\sigma_1\sigma_2", "0")),
    *((f"{M}_{{11}}", f"{M}_{{22}}", f"{M}_{{12}}") for M in ("M", "C", r"\Sigma", r"\sigma")),
]


def _of_two(formula: str, entries: Sequence[Tree]) -> Tree:
    return substituted(from_text(formula), dict(zip(map(Name, "abc"), entries, strict=True)))


def first_order_condition(
    link: Link, lead: str, by: Tree | None, is_next: bool, memory: Memory
) -> Outcome | None:
    """An equation that is called one, against the derivatives of the function last defined.

    `by` is the variable, if the text names it, and `is_next` whether no number stands before it.
    """
    equation = Relation(link.left.tree, "=", link.right.tree).difference
    objective = next(filter(_is_objective, reversed(memory.equations)), None)
    if not (objective and _STATIONARY.search(lead)) or link.is_vague or is_head(link.left.tree):
        return None
    is_explicit = not any(isinstance(x, Derivative | Apply) for x in walk(equation))
    if not is_explicit or not vocabulary(equation) <= vocabulary(objective.body):
        return None
    own = parameters(objective.head) or sorted(names(objective.body), key=str)[:6]
    variables = [by] if by in names(objective.body) else list(own)
    for variable, stated in _readings(variables, equation, _SCALES):
        with suppress(UnreadableError):
            if Sketch(slope := Derivative(variable, objective.body), stated.tree).holds():
                found = against(slope, stated, memory, is_certain=False)
                return _explained(found, f"It is the derivative by {variable}.", objective)
    # Any other function may be only a part of what is optimised.
    is_objective = spelled(objective.head)[0] == "L" or len(own) > 1
    tried = _readings(variables * (is_objective or is_next), equation, _SCALES[:3])
    outcomes = [
        (x, against(Derivative(x, objective.body), stated, memory, False)) for x, stated in tried
    ]
    for verdict, remark in (("exact", "It is"), ("wrong", "It is not")):
        for variable, found in (x for x in outcomes if x[1].verdict == verdict):
            return _explained(found, f"{remark} the derivative by {variable}.", objective)
    return None


def _is_objective(fact: Fact) -> bool:
    is_lagrangian = isinstance(fact.head, Name) and fact.head.letter in ("L", r"\mathcal{L}")
    return is_lagrangian or (is_head(fact.head) and bool(parameters(fact.head)))


def _readings(
    variables: Sequence[Tree | None], equation: Tree, scales: Sequence[int | fmpq]
) -> Iterator[tuple[Tree, Expression]]:
    for scale, variable in product(scales, filter(None, variables)):
        yield (
            variable,
            Expression.of(equation if scale == 1 else Product((literal(scale), equation))),
        )


def _explained(found: Outcome, remark: str, objective: Fact) -> Outcome:
    if found.verdict == "unchecked":
        return found
    return found._replace(message=f"{remark[:-1]} of {objective.place}. {found.message}".strip())


def optimal_weights(link: Link, lead: str, earlier: str, memory: Memory) -> Outcome | None:
    """A formula for the weights that the text calls optimal, against the closed form.

    `earlier` is the source before it, which may say that the errors are uncorrelated.
    """
    head, body = link.left.tree, link.right.tree
    is_weight = isinstance(head, Name) and head.letter[0] == "w" and head.subscript in ("", "1")
    if not (is_weight and _OPTIMAL.search(lead)) or _OTHER_AIM.search(lead.rpartition(")")[2]):
        return None
    totals = [x.body for x in memory.equations if any(y.letter == "1" for y in names(x.head))]
    is_normalised = any(isinstance(x, Fraction) for x in walk(body))
    if link.is_vague or not is_normalised or not all(is_number(x, 1) for x in totals[-1:]):
        return None
    if not _is_about_the_errors(body, memory):
        return None
    forms = _closed_forms(head, body, bool(re.search("independent|uncorrelated", earlier)))
    found = [against(x, link.right, Memory(sorts=memory.sorts)) for x in forms]
    if not found or "unchecked" in (x.verdict for x in found):
        return None
    best = min(found, key=lambda x: x.verdict == "wrong")
    remark = "It is not the optimum. " * (best.verdict == "wrong")
    return best._replace(message=f"{remark}{best.message}".strip())


def _is_about_the_errors(body: Tree, memory: Memory) -> bool:
    """Not if its matrix may be a precision, or only a part of another, as C is of M = C + bb'."""
    own = {x for x in names(body) if is_capital(x)}
    facts = [x for name in own for x in memory.about(name) if x.head == name]
    is_inverse = any(isinstance(x.body, Power) for x in facts)
    is_part = any(own & names(x.body) for x in memory.about(Name("M")) if x.head not in own)
    return not (is_inverse or is_part or Name("P") in own)


def _closed_forms(head: Tree, body: Tree, are_uncorrelated: bool) -> list[Tree]:
    """In the letters of `body`. A w with no subscript may be the weight of either member."""
    ones = [x for x in names(body) if x.letter == "1"]
    letters = [x for x in names(body) if not is_unit(x)]
    if len(ones) == len(letters) == 1:
        return [substituted(from_text(_ANY_SIZE), {Name("A"): letters[0], Name("u"): ones[0]})]
    pairs = (x for x in _PAIRS if are_uncorrelated or x[2] != "0")
    firsts = (_of_two(_FIRST_OF_TWO, list(map(from_text, entries))) for entries in pairs)
    found = [x for x in firsts if names(x) == names(body)]
    seconds = [Sum((literal(1), Negate(x))) for x in found]
    return found if getattr(head, "subscript", "") else found + seconds


def risk_curve(passage: Passage, problem: "Declared") -> InWords | None:
    """The risk of two members as a formula in one weight, which may be that of either."""
    head = passage.side(0)
    is_named = head and spelled(head.tree) in ("R(w)", "R(w_1)")
    words = re.search(r"\b(risk|variance)(?: is| equals)?:? \$$", passage.lead)
    stated = passage.side(1) if is_named else head
    if not (stated and (is_named or words)) or len(problem.moments.members) != 2:
        return None
    letters = [*names(stated.tree)]
    if [x.letter for x in letters] != ["w"] or not isinstance(stated.tree, Sum):
        return None
    kind = words[1] if words else "risk"
    matrix = problem.moments.matrix if kind == "risk" else problem.moments.covariance
    (a, c), (_, b) = (map(literal, row) for row in matrix.rows())
    curves = (_of_two(_RISK_OF_TWO, x) for x in ((a, b, c), (b, a, c)))
    meant = (substituted(x, {Name("w"): letters[0]}) for x in curves)
    found = min(
        (against(x, stated, Memory(), False) for x in meant), key=lambda x: x.verdict != "exact"
    )
    return InWords(
        kind, found._replace(message=f"{found.message} This relies on {problem.place}.".strip())
    )
