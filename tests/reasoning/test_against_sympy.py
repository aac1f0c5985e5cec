"""Random claims, each side written twice: in LaTeX, and as a function that SymPy evaluates."""

import random
import re
from contextlib import suppress

import sympy as sp
from hypothesis import example, given, settings
from hypothesis import strategies as st

import exactweights as ew
from exactweights.reasoning import naming, proving, sorts, statement
from exactweights.reasoning.knowledge import UntranslatableError

GIVENS = ["A, B: n \\times n", "S: n \\times n", "S: symmetric"]
FORMS = {
    "+": ("({} + {})", lambda a, b: a + b),
    "-": ("({} - {})", lambda a, b: a - b),
    "*": ("({} {})", lambda a, b: a * b),
    "tr": (r"(\operatorname{{tr}}({}) {})", lambda a, b: a.trace() * b),
    "T": ("({}^T)", lambda a: a.T),
    "inv": ("({}^{{-1}})", lambda a: a.inv()),
}
trees = st.recursive(
    st.sampled_from("ABS"),
    lambda parts: (
        st.tuples(st.sampled_from(["+", "-", "*", "*", "tr"]), parts, parts)
        | st.tuples(st.sampled_from(["T", "inv"]), parts)
    ),
    max_leaves=4,
)


def latex(tree):
    return tree if isinstance(tree, str) else FORMS[tree[0]][0].format(*map(latex, tree[1:]))


def value(tree, model):
    if isinstance(tree, str):
        return model[tree]
    return FORMS[tree[0]][1](*(value(part, model) for part in tree[1:]))


def rewritten(tree, source):
    """By rules of which some are true and some are common mistakes."""
    match tree:
        case str():
            return source.choice([tree, tree, tree, ("T", tree)])
        case ("T" | "inv" as mark, ("+" | "-" | "*" as sign, a, b)):
            return (sign, *source.sample([(mark, a), (mark, b)], 2))
        case ("*", a, ("+" | "-" as sign, b, c)):
            return (sign, ("*", a, b), ("*", *source.sample([a, c], 2)))
        case ("tr", ("*", a, b), c):
            return ("tr", ("*", b, a), c)
    return (tree[0], *(rewritten(part, source) for part in tree[1:]))


def holds_in_models(left, right):
    source = random.Random(1)
    for n in (1, 2, 3, 3):
        A, B, C = (sp.Matrix(n, n, lambda *_: source.randint(-50, 50)) for _ in range(3))
        model = {"A": A, "B": B, "S": C + C.T}
        with suppress(ValueError):  # a singular matrix
            if value(left, model) != value(right, model):
                return False
    return True


def matrix(text):
    entries = list(map(sp.Rational, re.findall(r"[-\d/]+", text)))
    return sp.Matrix(entries).reshape(*[sp.sqrt(len(entries))] * 2)


@settings(max_examples=settings().max_examples // 2)
@given(trees, st.randoms(use_true_random=True))
def test_matrix_verdicts(left, source):
    right = rewritten(left, source)
    found = ew.prove(f"{latex(left)} = {latex(right)}", GIVENS)
    if found.verdict == "wrong":
        model = {x: matrix(text) for x, text in found.counterexample.items() if x in "ABS"}
        assert "S" not in model or model["S"].is_symmetric()
        assert value(left, model) == matrix(found.counterexample["left side"])
        assert value(left, model) != value(right, model)
    else:
        assert holds_in_models(left, right)


def is_proved(claim, givens=()):
    """By the prover alone, without the models that would otherwise catch a false claim first."""
    [assignment] = sorts.fitting(naming.resolved(statement.read(claim, givens)).statement)
    try:
        return bool(proving.proof(assignment.typed()).facts)
    except UntranslatableError:
        return False


@given(trees, st.randoms(use_true_random=True))
def test_the_prover_proves_nothing_false_of_matrices(left, source):
    right = rewritten(left, source)
    if not holds_in_models(left, right):
        assert not is_proved(f"{latex(left)} = {latex(right)}", GIVENS)


x, y = sp.symbols("x y", real=True)
SCALAR_FORMS = {
    "+": ("({} + {})", lambda a, b: a + b),
    "-": ("({} - {})", lambda a, b: a - b),
    "*": (r"({} \cdot {})", lambda a, b: a * b),
    "/": (r"\frac{{{}}}{{{}}}", lambda a, b: a / b),
    "root": (r"\sqrt{{{}}}", sp.sqrt),
    "square": ("({}^2)", lambda a: a**2),
    "exp": (r"(\exp({}))", sp.exp),
    "ln": (r"(\ln({}))", sp.log),
    "sin": (r"(\sin({}))", sp.sin),
}
formulas = st.recursive(
    st.sampled_from([("x", x), ("x", x), ("y", y), ("2", sp.Integer(2))]),
    lambda parts: (
        st.tuples(st.sampled_from("+-*/"), parts, parts)
        | st.tuples(st.sampled_from(["root", "square", "exp", "ln", "sin"]), parts)
    ).map(
        lambda t: (
            SCALAR_FORMS[t[0]][0].format(*(text for text, _ in t[1:])),
            SCALAR_FORMS[t[0]][1](*(value for _, value in t[1:])),
        )
    ),
    max_leaves=4,
)


@settings(max_examples=settings().max_examples // 3)
@given(formulas)
@example((r"\sqrt{(x^2)}", sp.Abs(x)))
def test_derivatives(formula):
    """The side of a counterexample is the derivative there."""
    text, meant = formula
    found = ew.prove(rf"\frac{{d}}{{dx}}\left[{text} + x\right] = 1000", ["x, y: scalar"])
    assert found.verdict in ("wrong", "unchecked")
    if found.counterexample:
        point = {s: sp.Rational(found.counterexample.get(s.name, 1)) for s in (x, y)}
        shown = sp.Rational(found.counterexample["left side"].lstrip("~"))
        assert abs((meant + x).diff(x).subs(point) - shown).n() <= 1e-6 * (1 + abs(shown))
