"""The steps from M to optimal weights. The solver supplies only the optimum under bounds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flint import fmpq

from exactweights.errors import listing
from exactweights.exact.linear import null_space
from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector, dot, normalised
from exactweights.qp.optimum import Optimum
from exactweights.render.pages.blocks import Block, chain, say
from exactweights.teaching.elimination import Elimination
from exactweights.teaching.notation import FRACTIONS, Notation


@dataclass(frozen=True)
class Route:
    blocks: Sequence[Block]
    weights: Vector


def null_vectors(M: Matrix) -> list[Vector]:
    return [list(map(fmpq, vector)) for vector in null_space(M.ints).values()]


def without_bounds(M: Matrix, members: Sequence[int], write: Notation) -> Route:
    """One optimum of M, whose rows belong to these members."""
    if len(M) == 1:
        return Route([say(f"Member {members[0] + 1} has to take all the weight.")], [ONE])
    if len(M) == 2 and M[0, 0] + M[1, 1] > 2 * M[0, 1]:
        return _by_parabola(M, members, write)
    riskless = next((v for v in null_vectors(M) if sum(v, ZERO)), None)
    return (
        _by_multiplier(M, members, write)
        if riskless is None
        else _by_null_vector(M, riskless, write)
    )


def _by_parabola(M: Matrix, members: Sequence[int], write: Notation) -> Route:
    (first, cross), (_, second) = M.rows()
    i, j = (k + 1 for k in members)
    curvature, slope = first + second - 2 * cross, 2 * (cross - second)
    t = -slope / (2 * curvature)
    spelled = write.sum([(first, "t^2"), (2 * cross, "t(1 - t)"), (second, "(1 - t)^2")])
    derivative = write.sum([(2 * curvature, "t"), (slope, "")])
    blocks: list[Block] = [
        say(
            f"Give member {i} the weight $t$, and member {j} the weight $1 - t$."
            + (f" The entry $M_{{{i}{j}}}$ counts twice in the risk." if cross else "")
        ),
        chain("R(t)", spelled, write.sum([(curvature, "t^2"), (slope, "t"), (second, "")])),
        say(f"This parabola opens upward, so it is least where its slope ${derivative}$ is zero."),
        chain(f"w_{i}", write.quotient(-slope, 2 * curvature), FRACTIONS.number(t)),
        chain(f"w_{j}", f"1 - {FRACTIONS.factor(t)}", FRACTIONS.number(1 - t)),
    ]
    return Route(blocks, [t, 1 - t])


def _by_null_vector(M: Matrix, v: Vector, write: Notation) -> Route:
    blocks = [
        say(
            "No risk is below zero, and a null vector of $M$ has a risk of exactly zero. The "
            "entries of this one do not cancel, so it can be scaled to sum to one."
        ),
        chain(write.matrix(M) + write.column(v), write.column([ZERO] * len(v))),
        *_rescaling(v, write),
    ]
    return Route(blocks, normalised(v))


def _by_multiplier(M: Matrix, members: Sequence[int], write: Notation) -> Route:
    system = Elimination.of([[*row, ONE] for row in M.rows()])
    x = system.solution
    blocks = [
        say(
            r"The Lagrangian is $w^\top M w - \lambda(\mathbf{1}^\top w - 1)$, and its gradient "
            r"$2Mw - \lambda\mathbf{1}$ is zero at an optimum. So $w$ is a multiple of a vector "
            r"$x$ that solves $Mx = \mathbf{1}$."
        ),
        *(system.steps([f"x_{k + 1}" for k in members], write) if system.operations else ()),
        say("This gives $x$:" if system.operations else "Each entry of $x$ is a reciprocal:"),
        chain(write.matrix(M) + write.column(x), write.column([ONE] * len(x))),
        say("Divide $x$ by its sum, so that the weights sum to one."),
        *_rescaling(x, write),
    ]
    return Route(blocks, normalised(x))


def _rescaling(x: Vector, write: Notation) -> Iterator[Block]:
    total = sum(x, ZERO)
    yield chain(write.total(x), write.number(total), r"\ne 0" if sum(map(bool, x)) == 1 else "")
    scaled = f"{FRACTIONS.number(1 / total)} {write.column(x)}" if total != 1 else ""
    yield chain("w", scaled, FRACTIONS.column(normalised(x)))


def with_bounds(optimum: Optimum, free: Vector, write: Notation) -> Iterator[Block]:
    """From an optimum that breaks the bounds to the solver's, and the proof that it is one."""
    bounds, w = optimum.program.bounds, optimum.point
    held = [i for i, x in enumerate(w) if bounds.inward(i, x)]
    yield say("These weights are not within the bounds:")
    for i, x in enumerate(free):
        if (limit := bounds.clip(i, x)) != x:
            relation = "<" if x < limit else ">"
            yield chain(f"w_{i + 1}", FRACTIONS.number(x), f"{relation} {write.number(limit)}")
    M, shift = optimum.program.hessian, [a - b for a, b in zip(w, free, strict=True)]
    if not any(M @ shift):
        column = FRACTIONS.column
        yield say("A null vector that sums to zero moves them inside, at no cost in risk:")
        yield chain(write.matrix(M) + column(shift), column([ZERO] * len(w)))
        yield chain("w", f"{column(free)} + {column(shift)}", column(w))
        return
    if held:
        pins = listing([f"$w_{i + 1}$ at ${write.number(w[i])}$" for i in held])
        yield say(
            f"Try holding {pins}, and solve for the rest. The check that follows will show that "
            "this is the right choice of active bounds."
        )
    yield from _on_the_face(optimum, held, write)
    yield from _karush_kuhn_tucker(optimum, held, write)


def _on_the_face(optimum: Optimum, held: list[int], write: Notation) -> Iterator[Block]:
    M, w = optimum.program.hessian, optimum.point
    free = [i for i in range(len(w)) if i not in held]
    left, wanted = 1 - sum((w[i] for i in held), ZERO), [w[i] for i in free]
    if len(free) == 1:
        taken = write.total([ONE, *(-w[i] for i in held)])
        yield chain(f"w_{free[0] + 1}", taken, FRACTIONS.number(left))
    if len(free) < 2:
        return
    part = M.principal(free)
    if not any(w[i] for i in held):
        route = without_bounds(part, free, write)
        if route.weights == wanted:
            if len(free) > 2:
                yield say(
                    "For this step, $M$ keeps only the rows and columns of the other members."
                )
            yield from route.blocks
            return
    pinned = [x if i in held else ZERO for i, x in enumerate(w)]
    rights = [*(-x for i, x in enumerate(M @ pinned) if i in free), left]
    system = [*([*row, -ONE] for row in part.rows()), [*[ONE] * len(free), ZERO]]
    yield say(
        r"The free members' entries of $Mw$ all equal $\lambda/2$, and their weights make up the "
        "rest of the sum. Move the held members' terms to the right."
    )
    if not null_vectors(part):
        solved = Elimination.of([[*row, x] for row, x in zip(system, rights, strict=True)])
        yield from solved.steps([*(f"w_{i + 1}" for i in free), r"\lambda/2"], write)
    yield say(r"The free weights and $\lambda/2$ satisfy those equations:")
    solution = [*wanted, dot(M.rows()[free[0]], w)]
    yield chain(write.grid(system) + FRACTIONS.column(solution), write.column(rights))


def _karush_kuhn_tucker(optimum: Optimum, held: list[int], write: Notation) -> Iterator[Block]:
    M, w, bounds = optimum.program.hessian, optimum.point, optimum.program.bounds
    gradient, level = [2 * x for x in M @ w], 2 * optimum.multipliers[0]
    yield say("To check the Karush-Kuhn-Tucker conditions, find the gradient of the risk.")
    yield chain("2Mw", f"2 {write.matrix(M)}{FRACTIONS.column(w)}", write.column(gradient))
    common = f"${write.number(level)}$"
    yield say(
        rf"Every free member has the same entry, so the multiplier $\lambda$ is {common}."
        if len(held) < len(w)
        else rf"No member is free, and {common} will serve as the multiplier $\lambda$."
    )
    if signed := [i for i in held if not bounds.is_fixed(i)]:
        yield say(
            r"A held member's entry must be at least $\lambda$ at a lower bound, and at most "
            r"$\lambda$ at an upper bound."
        )
    for i in signed:
        difference = f"{write.number(gradient[i])} - {write.factor(level)}"
        side = r"\ge 0" if bounds.inward(i, w[i]) > 0 else r"\le 0"
        yield chain(rf"\mu_{i + 1}", difference, write.number(gradient[i] - level), side)
    yield say("So no allowed shift of weight lowers the risk, which is convex: this is an optimum.")
