"""Claims that a text makes in words: "its derivative is", "the stationary equation is", and so on.

Each is turned into the link that it means, and that is judged as any other.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from flint import fmpq

from exactweights.claims.expressions import Expression, from_text
from exactweights.claims.finding import Outcome
from exactweights.claims.link import Link
from exactweights.claims.memory import Memory, is_head, parameters
from exactweights.claims.passage import Passage
from exactweights.claims.steps import Step, relying
from exactweights.notation import tolerant
from exactweights.notation.macros import UnreadableError
from exactweights.notation.readings import CONSTANTS
from exactweights.notation.spelling import spelled
from exactweights.notation.tree import (
    Apply,
    Call,
    Derivative,
    Fraction,
    Layout,
    Name,
    Power,
    Product,
    Sum,
    Times,
    Tree,
    literal,
    names,
    substituted,
    walk,
)
from exactweights.reasoning.formal import is_unit, vocabulary
from exactweights.reasoning.sketch import Sketch
from exactweights.reasoning.statement import Relation

if TYPE_CHECKING:
    from exactweights.claims.declared import Declared

NEAR = 400  # characters back to what "its" refers to
_BY = r"(?P<by> (?:with respect to|in) \$)?"
_DERIVATIVE = re.compile(
    rf"(?:(?:its|the) (?P<second>second |first )?(?:derivative|gradient)(?P<of> of \$)?{_BY} (?:is|equals)"
    rf"|differentiating(?: this(?: \w+)?| it|(?P<what> \$))?{_BY.replace('<by>', '<by2>')},? (?:gives|yields|we (?:get|obtain)))"
    r":? \$$"
)
_OF_A_MATRIX = re.compile(
    r"\b(?P<own>its|whose|the) (?P<what>determinant|trace|inverse)(?P<of> of \$)? (?:is|equals):? \$$"
)
_STATIONARY = re.compile(
    r"stationar|first[- ]order|differentiat|derivative|gradient|\bfocs?\b|\bkkt\b"
)
_OPTIMAL = re.compile(
    r"minimi[sz]|optim|minimum[- ](?:variance|risk)|differentiating the quadratic"
)
_SCALES = (1, 2, -1, -2, fmpq(1, 2), fmpq(-1, 2))
# The optimal first weight of two, in each of the usual notations.
_PAIRS = [
    r"\frac{\sigma_2^2 - \sigma_{12}}{\sigma_1^2 + \sigma_2^2 - 2\sigma_{12}}",
    r"\frac{\sigma_2^2 - \rho\sigma_1\sigma_2}{\sigma_1^2 + \sigma_2^2 - 2\rho\sigma_1\sigma_2}",
    r"\frac{\sigma_2^2}{\sigma_1^2 + \sigma_2^2}",
    *(
        rf"\frac{{{M}_{{22}} - {M}_{{12}}}}{{{M}_{{11}} + {M}_{{22}} - 2{M}_{{12}}}}"
        for M in ("M", "C", r"\Sigma", r"\sigma")
    ),
]


def _of(tree: Tree) -> Expression:
    return Expression(tree, tree)


def _judged(meant: Tree, stated: Expression, memory: Memory, is_certain: bool = True) -> Outcome:
    link = Link(
        _of(meant), "=", stated, "concluded", "announced" if is_certain else "", is_continued=True
    )
    return Step(link, memory).outcome()


def in_words(
    passage: Passage, earlier: Sequence[Passage], memory: Memory
) -> tuple[str, Outcome] | None:
    """What the words before the chain say that its first side is, and the verdict on that."""
    if not (stated := passage.side(0)) or stated.vague:
        return None
    near = [x for x in earlier if passage.chain.start - x.chain.end < NEAR][::-1]
    if found := _DERIVATIVE.search(passage.lead):
        is_named = any(isinstance(x, Apply | Derivative) for x in walk(stated.tree))
        is_equation = (
            passage.chain.relations
            and passage.outcomes.get(0, Outcome("unchecked")).verdict != "exact"
        )
        if (
            names(stated.tree)
            and not is_named
            and not is_equation
            and (meant := _derivative(found, near))
        ):
            return "derivative", _judged(meant, stated, memory)
    if (found := _OF_A_MATRIX.search(passage.lead)) and not names(stated.tree):
        outcomes = [_judged(x, stated, memory) for x in _of_matrices(found, near, memory)]
        confirmed = [x for x in outcomes if x.verdict in ("exact", "rounded")]
        if outcomes and (confirmed or len({*outcomes}) == 1 or found["own"] != "the"):
            return found["what"], (confirmed or outcomes)[0]
    return None


def risk_curve(passage: Passage, problem: "Declared", memory: Memory) -> tuple[str, Outcome] | None:
    """The risk of two members as a formula in one weight, which may be that of either."""
    head = passage.side(0)
    is_named = head and spelled(head.tree) in ("R(w)", "R(w_1)")
    words = re.search(r"\b(risk|variance)(?: is| equals)?:? \$$", passage.lead)
    stated = passage.side(1) if is_named else head
    if not (stated and (is_named or words)) or len(problem.moments.members) != 2:
        return None
    if [x.letter for x in names(stated.tree)] != ["w"] or not isinstance(stated.tree, Sum):
        return None
    kind = words[1] if words else "risk"
    (a, c), (_, b) = (
        problem.moments.matrix if kind == "risk" else problem.moments.covariance
    ).rows()
    formula = from_text("a w^2 + 2 c w (1 - w) + b (1 - w)^2")
    outcomes = []
    for first, second in ((a, b), (b, a)):
        values = dict(zip(map(Name, "abc"), map(literal, (first, second, c)), strict=True))
        meant = substituted(formula, {**values, Name("w"): next(iter(names(stated.tree)))})
        outcomes.append(_judged(meant, stated, Memory(), is_certain=False))
    found = next((x for x in outcomes if x.verdict == "exact"), outcomes[0])
    return kind, found._replace(message=f"{found.message} This relies on {problem.place}.".strip())


def _derivative(words: re.Match[str], near: list[Passage]) -> Tree | None:
    by = near.pop(0).last if near and (words["by"] or words["by2"]) else None
    if not near or not (function := near[0].last) or function.vague:
        return None
    letters = names(function.tree) - {*CONSTANTS}
    head = near[0].side(0)
    own = parameters(head.tree) if head else ()
    variables = [by.tree] if by else own or sorted(letters, key=str)
    is_plain = not any(tolerant.is_function(x) for x in letters) and not isinstance(
        function.tree, Name
    )
    if len(variables) != 1 or variables[0] not in letters or not is_plain:
        return None
    once = Derivative(variables[0], function.tree)
    return Derivative(variables[0], once) if words["second"] == "second " else once


def _of_matrices(words: re.Match[str], near: list[Passage], memory: Memory) -> Iterator[Tree]:
    if words["of"]:
        matrices = [x.last.tree for x in near[:1] if x.last]
    else:
        matrices = [
            x.head for x in memory.equations[::-1] if _is_matrix(x.body) and is_head(x.head)
        ]
        matrices[:0] = [
            x.last.tree
            for x in near[:1]
            if x.last and not x.chain.relations and _is_matrix(x.last.tree)
        ]
    for matrix in matrices[:4]:
        function = {"determinant": "det", "trace": "tr"}.get(words["what"])
        yield Call(function, (matrix,)) if function else Power(matrix, literal(-1))


def _is_matrix(tree: Tree) -> bool:
    return not names(tree) and any(
        isinstance(x, Layout) and x.rows[1:] and x.rows[0][1:] for x in walk(tree)
    )


def first_order_condition(link: Link, lead: str, memory: Memory) -> Outcome | None:
    """An equation that is called one, against the derivatives of the function last defined."""
    equation = Relation(link.left.tree, "=", link.right.tree).difference
    objectives = [x for x in memory.equations if _is_objective(x.head) and x.words[1]]
    if not (objectives and _STATIONARY.search(lead)) or link.is_vague:
        return None
    if any(isinstance(x, Derivative | Apply) for x in walk(equation)) or is_head(link.left.tree):
        return None
    objective, wrong = objectives[-1], None
    for variable in parameters(objective.head) or sorted(names(objective.body), key=str)[:6]:
        slope = Derivative(variable, objective.body)
        for scale in _SCALES:
            stated = equation if scale == 1 else Product((literal(scale), equation))
            with suppress(UnreadableError):
                if Sketch(slope, stated).holds():
                    found = _judged(slope, _of(stated), memory, False)
                    return found._replace(
                        message=relying(
                            f"It is the derivative by {variable}. {found.message}", [objective]
                        )
                    )
        if not wrong and parameters(objective.head) and _has_the_names_of(slope, equation):
            tried = (
                _judged(
                    slope,
                    _of(Product((literal(x), equation)) if x != 1 else equation),
                    memory,
                    False,
                )
                for x in _SCALES[:3]
            )
            if found := next((x for x in tried if x.verdict == "wrong"), None):  # type: ignore[assignment]
                message = f"It is not the derivative by {variable}. {found.message}"
                wrong = Outcome("wrong", relying(message, [objective]))
    return wrong


def _is_objective(head: Tree) -> bool:
    is_lagrangian = isinstance(head, Name) and head.letter in ("L", r"\mathcal{L}")
    return is_lagrangian or bool(parameters(head))


def _has_the_names_of(slope: Derivative, equation: Tree) -> bool:
    return len(vocabulary(equation)) > 1 and vocabulary(equation) <= vocabulary(slope)


def optimal_weights(link: Link, lead: str, memory: Memory) -> Outcome | None:
    """A formula for the weights that the text calls optimal, against the one that is proved."""
    head, body = link.left.tree, link.right.tree
    if not (isinstance(head, Name) and head.letter[0] == "w" and _OPTIMAL.search(lead)):
        return None
    if link.is_vague or re.search(
        r"tangency|target|return|sharpe|ridge|shrink|regulari", lead.rpartition(")")[2]
    ):
        return None
    if not isinstance(body, Fraction | Product | Times) or not any(
        isinstance(x, Fraction) for x in walk(body)
    ):
        return None
    letters = [x for x in names(body) if not is_unit(x)]
    ones = [x for x in names(body) if x.letter == "1"]
    if len(letters) == len(ones) == 1 and not head.subscript.isdigit():
        formula = from_text(r"\frac{A^{-1} u}{u^T A^{-1} u}")
        meant = substituted(formula, {Name("A"): letters[0], Name("u"): ones[0]})
    else:
        formulas = map(from_text, _PAIRS if head.subscript in ("", "1") else ())
        if not (same := [x for x in formulas if names(x) == names(body)]):
            return None
        meant = same[0]
    found = _judged(meant, link.right, memory)
    is_second = not head.subscript and found.verdict == "wrong" and not ones  # w may be its weight
    return (
        None
        if is_second or found.verdict == "unchecked"
        else found._replace(
            message=f"{'It is not the optimum. ' * (found.verdict == 'wrong')}{found.message}".strip()
        )
    )
