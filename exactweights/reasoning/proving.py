"""Look for a proof of each claim, and write the one that the kernel accepts as steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from exactweights.kernel import rules
from exactweights.kernel.rules import Fact
from exactweights.kernel.terms import SCALAR, Term
from exactweights.notation.arrays import Array
from exactweights.notation.evaluate import ExhaustedError, Model, evaluate
from exactweights.notation.limits import degree
from exactweights.notation.tree import (
    Call,
    Iterated,
    Layout,
    Name,
    Negate,
    Number,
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
from exactweights.reasoning import givens, inequalities, search
from exactweights.reasoning.domains import is_division, pinning, restrictions
from exactweights.reasoning.knowledge import Knowledge, UntranslatableError, need
from exactweights.reasoning.search import Step
from exactweights.reasoning.statement import Relation
from exactweights.reasoning.typed import Typed

MAX_SHOWN = 600  # characters of a term


class Work(NamedTuple):
    """The steps that are allowed for writing a claim out, and for the search."""

    writing: int = givens.EFFORT
    search: int = search.EFFORT


AMPLE = Work()


@dataclass(frozen=True)
class Proof:
    facts: tuple[Fact, ...]
    steps: tuple[str, ...]


def proof(typed: Typed, effort: Work = AMPLE) -> Proof:
    """Raises `UntranslatableError`, with the reason, if none is found."""
    parts = [_of(claim, typed, effort) for claim in typed.claims]
    steps = [
        f"Part {k + 1}. " * (not j and len(parts) > 1) + step
        for k, x in enumerate(parts)
        for j, step in enumerate(x.steps)
    ]
    return Proof(tuple(fact for x in parts for fact in x.facts), tuple(steps))


def _of(claim: Relation, typed: Typed, effort: Work) -> Proof:
    at_points = claim.sign not in ("=", "<=", ">=") or any(
        typed.kinked & names(x.difference) for x in pinning(typed.givens)
    )
    need(not (at_points and typed.kinked), "what may turn on a derivative at a kink")
    failure = UntranslatableError("no proof was found")
    for lead, goals, scope in _tactics(claim, typed):
        try:
            parts = [_directly(goal, scope, effort) for goal in goals]
        except UntranslatableError as error:
            failure = failure if lead else error
        except ExhaustedError:
            raise UntranslatableError("it is too long to multiply out") from None
        else:
            steps = [*lead, *(step for x in parts for step in x.steps)]
            return Proof(tuple(fact for x in parts for fact in x.facts), tuple(steps))
    raise failure


def _tactics(claim: Relation, typed: Typed) -> Iterator[tuple[list[str], list[Relation], Typed]]:
    """Other claims from which this one follows, with a sentence that says why."""
    yield [], [claim], typed
    for one, other in (
        ((claim.left, claim.right), (claim.right, claim.left)) if claim.sign == "=" else ()
    ):
        yield from _by_induction(_bare(one), other, typed)
        match one:
            case Product((Power(Layout() as matrix, exponent),)) if is_number(exponent, -1):
                both = Relation(Product((matrix, other, matrix)), "=", matrix)
                yield (
                    ["Multiply on both sides by the matrix whose inverse is claimed."],
                    [both],
                    typed,
                )
    parts = list(walk(claim.difference))
    # Two matrices may have the same square, whatever the signs of their entries.
    has_roots = any(map(_is_root, parts)) and Layout not in map(type, parts)
    if claim.sign == "=" and has_roots:
        signs = [Relation(side, ">=") for side in (claim.left, claim.right)]
        squares = claim.mapped(lambda side: Power(side, literal(2)))
        yield ["Neither side is negative, so compare the squares."], [*signs, squares], typed
    if claim.sign in ("<=", ">=") and has_roots:
        low, high = (claim.left, claim.right)[:: 1 if claim.sign == "<=" else -1]
        squares = Relation(Power(high, literal(2)), ">=", Power(low, literal(2)))
        yield (
            ["The larger side is not negative, so compare the squares."],
            [Relation(high, ">="), squares],
            typed,
        )


def _bare(tree: Tree) -> Tree:
    match tree:
        case Sum((only,)) | Product((only,)):
            return _bare(only)
    return tree


def _is_root(tree: Tree) -> bool:
    if isinstance(tree, Power):
        return isinstance(tree.exponent, Number) and tree.exponent.value.q == 2
    return isinstance(tree, Call) and tree.function == "abs"


def _is_factorial(tree: Tree) -> bool:
    return isinstance(tree, Call) and tree.function == "factorial"


def _is_seldom_zero(tree: Tree, n: Name) -> bool:
    """At finitely many n. With 1 - (-1)^n as a divisor, no step would have both its ends."""
    match tree:
        case Product(factors):
            return all(_is_seldom_zero(x, n) for x in factors)
        case Power(Number(base)):
            return bool(base)
    return _is_factorial(tree) or degree(tree, n) is not None


def _starts_from_zero(run: Iterated, shift: Tree) -> bool:
    """Whether n is at least 0 when the run has its first term."""
    return bool(evaluate(Sum((run.low, Negate(shift))), Model()) >= 0)


def _by_induction(
    run: Tree, closed: Tree, typed: Typed
) -> Iterator[tuple[list[str], list[Relation], Typed]]:
    """For a sum or product up to n + c of terms that do not hold n."""
    if not isinstance(run, Iterated) or run.kind == "integral" or run.skipping or names(run.low):
        return
    match run.high:
        case Name() as n:
            shift: Tree = literal(0)
        case Sum((Name() as n, shift)) if not names(shift):
            pass
        case _:
            return
    if n in names(run.body) or n not in typed.variables or "random" in typed.variables[n].traits:
        return
    # What has a value at n need not have one at the steps on the way.
    for part, operand in restrictions(closed):
        about = names(operand)
        if n in about and (about != {n} or not (is_division(part) or _is_factorial(part))):
            return
        if n in about and not _is_seldom_zero(operand, n):
            return
        if isinstance(part, Power) and n in names(part.exponent):
            match part.exponent:  # any other may be negative or a fraction on the way
                case Name() if _starts_from_zero(run, shift):
                    pass
                case Sum((Name(), Number(c))) if (
                    c.q == 1 and c > 0 and _starts_from_zero(run, shift)
                ):
                    pass
                case _:
                    return

    def at(tree: Tree, name: Name, *parts: Tree) -> Tree:
        return substituted(tree, {name: Sum(parts)})

    first = Relation(at(run.body, run.index, run.low), "=", at(closed, n, run.low, Negate(shift)))
    joined = (Sum if run.kind == "sum" else Product)(
        (closed, at(run.body, run.index, run.high, literal(1)))
    )
    step = Relation(joined, "=", at(closed, n, n, literal(1)))
    goals, others = [first, step], [x for x in typed.givens if n in names(x.difference)]
    if any(map(typed.is_condition, others)):
        return  # without it, the givens that it limits would say more
    # The step leads back to an empty sum, but not through a factor that is zero, or through a
    # term that may have no value.
    limited = any(names(x) - {run.index} for _, x in restrictions(run.body))
    if others or limited or "integer" in typed.variables[n].traits or run.kind == "product":
        before = at(closed, n, run.low, Negate(shift), literal(-1))
        goals.insert(0, Relation(before, "=", literal(int(run.kind == "product"))))
    whole = replace(typed.variables[n], traits=frozenset({"whole"}))
    kept = [x for x in typed.givens if x not in others]
    yield (
        [f"By induction on {n}: first for one term, and then from {n} to {n} + 1."],
        goals,
        replace(typed, givens=kept, variables={**typed.variables, n: whole}),
    )


def _directly(claim: Relation, typed: Typed, effort: Work) -> Proof:
    translator = givens.assumed(typed, effort.writing)
    knowledge = translator.knowledge
    value = translator.of(claim.difference, translator.free)
    if any(function == "abs" for function, _ in knowledge.meanings.values()):
        value = translator.of(claim.difference, translator.free)  # more signs are known now
    facts, steps = [], list[str]()
    entries = Array.of(value).entries()
    for k, entry in enumerate(entries):
        goal, sign = _goal(entry, claim.sign, knowledge, len(entries))
        if sign == "=":
            found = search.vanishing(
                goal,
                knowledge.with_diagonals(goal),
                list(knowledge.inverses.values()),
                effort.search,
            )
        else:
            found = inequalities.nonnegative(goal, sign, translator.functions)
        if not found:
            raise UntranslatableError("no proof was found")
        fact = rules.show(rules.Relation(sign, goal), found[0])
        facts.append(fact)
        where = f"In entry {k + 1}, the" if entries[1:] else "The"
        if not goal.monomials and not entries[1:]:
            side = translator.of(claim.left, translator.free)
            steps.append(f"Each side multiplies out to {_shown(side)}")
        elif goal.monomials:
            steps += [
                f"{where} difference of the sides multiplies out to {_shown(goal)}",
                *(_written(x, knowledge) for x in found[1]),
            ]
    return Proof(
        tuple(facts),
        tuple(steps or ["In every entry, the difference of the sides multiplies out to 0"]),
    )


def _goal(
    difference: Term, sign: str, knowledge: Knowledge, entries: int
) -> tuple[Term, rules.Sign]:
    if sign == "=":
        return difference, "="
    if sign == "semidefinite" and entries == 1:
        z = knowledge.variable("any column", "z", (difference.shape[0], 1))
        return z.T * difference * z, ">="
    need(sign in ("<", "<=", ">", ">=") and difference.shape == SCALAR, "such a relation")
    return -difference if "<" in sign else difference, ">=" if "=" in sign else ">"


def _written(step: Step, knowledge: Knowledge) -> str:
    if isinstance(step.action, str):
        return f"{step.action}: {_shown(step.leaves)}"
    claim = step.action.claim
    assert isinstance(claim, rules.Relation)
    reasons = sorted({knowledge.reasons.get(x, "known") for x in step.action.hypotheses})
    why = "; ".join(reasons) or ("an axiom" if claim.sign == "=" else "a square")
    if claim.sign == "=":
        return f"Use {_shown(claim)} ({why}). That leaves {_shown(step.leaves)}"
    taken = f"Take away {_shown(claim.term)}, which is not negative ({why})"
    return f"{taken}. That leaves {_shown(step.leaves)}"


def _shown(value: object) -> str:
    text = str(value)
    return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN].rpartition(' ')[0]} ..."
