"""The sections of a worked solution. Each step is an exact equation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq, fmpq_mat

from exactweights.ensemble.moments import Moments
from exactweights.ensemble.problem import Problem
from exactweights.ensemble.solution import Solution
from exactweights.errors import listing
from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector, dot
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum
from exactweights.render.pages.blocks import Block, chain, say
from exactweights.teaching import solving
from exactweights.teaching.elimination import Elimination
from exactweights.teaching.notation import FRACTIONS, Notation, approximately

Steps = Iterator[Block]
_BY_SEARCH = ". That was found by an exact search, and exactweights solve --certificate proves it"


@dataclass(frozen=True, eq=False)
class Worked:
    problem: Problem
    bounds: Bounds

    @cached_property
    def solution(self) -> Solution:
        return self.problem.solve(**self.bounds.keywords)

    @property
    def moments(self) -> Moments:
        return self.problem.moments

    @property
    def optimum(self) -> Optimum:
        return self.solution.optimum

    @cached_property
    def write(self) -> Notation:
        return Notation.suiting(self.moments.matrix)

    @cached_property
    def route(self) -> solving.Route:
        """To one optimum, with no regard to the bounds."""
        M = self.moments.matrix
        return solving.without_bounds(M, range(len(M)), self.write)

    @cached_property
    def null(self) -> list[Vector]:
        return [] if self.moments.definite else solving.null_vectors(self.moments.matrix)

    @cached_property
    def flats(self) -> list[Vector]:
        """A basis of the null vectors that sum to zero."""
        if self.moments.definite:
            return []
        return self.optimum.program.flat_directions(range(len(self.moments.matrix)))

    @cached_property
    def weights(self) -> Vector:
        """The optimum that the steps arrive at. Of several, it may not be the solver's."""
        found = self.route.weights
        if any(self.bounds.clip(i, x) != x for i, x in enumerate(found)):
            return self.optimum.point
        assert self.moments.matrix.quadratic(found) == self.optimum.value
        return found

    def second_moments(self) -> Steps:
        moments, write, given = self.moments, self.write, self.moments.given
        M, C = map(moments.without_ridge, (moments.matrix, moments.covariance))
        if "R" in given:
            D = write.matrix(Matrix.diagonal_of(given["sd"].entries()))
            yield say("Scale the correlations by the standard deviations, on both sides.")
            yield chain("C", D + write.matrix(given["R"]) + D, write.matrix(C))
        if moments.rows:
            yield from self._from_rows(M)
        elif moments.bias is not None and moments.biased:
            b = moments.bias.entries()
            outer = write.matrix(moments.bias * moments.bias.T)
            yield say(r"A mean square is variance plus squared bias, so $M$ is $C + bb^\top$.")
            yield chain(r"bb^\top", write.column(b) + write.row(b), outer)
            yield chain("M", f"{write.matrix(C)} + {outer}", write.matrix(M))
        elif moments.bias is not None:
            yield say("There is no bias, so $M$ is the covariance $C$.")
        if moments.ridge:
            ridge = write.matrix(Matrix.diagonal_of([moments.ridge] * len(M)))
            yield say("Add the ridge. From here on, $M$ and the risk include it.")
            yield chain(f"{write.matrix(M)} + {ridge}", write.matrix(moments.matrix))

    def _from_rows(self, M: Matrix) -> Steps:
        write, given, count = self.write, self.moments.given, self.moments.rows
        if "X" in given:
            X = given["X"]
            mean = Matrix(X.ints * 0 + X.ints.sum(axis=0), X.denominator * count)
            rows, count = X - mean, count - 1
            yield say(
                "Subtract each column's mean. The sample covariance then plays the part of $M$."
            )
            yield chain(f"{write.matrix(X)} - {write.matrix(mean)}", write.matrix(rows))
        elif "E" in given:
            rows = given["E"]
            if "P" in given:
                actual = write.matrix(given["P"] - rows)
                yield say("A residual is a prediction less the actual value.")
                yield chain("E", f"{write.matrix(given['P'])} - {actual}", write.matrix(rows))
            yield say("An entry of $M$ is the mean product of two members' residuals.")
        else:
            yield say(f"The {count:,} rows of data have these second moments:")
            yield chain("M", write.matrix(M))
            return
        share = FRACTIONS.number(fmpq(1, count))
        product = f"{share} {write.matrix(rows.T)}{write.matrix(rows)}"
        yield chain("M", product, f"{share} {write.matrix(rows.gram())}", write.matrix(M))

    def definiteness(self) -> Steps:
        M, write = self.moments.matrix, self.write
        rows, factors = M.rows(), Elimination.of(M.rows())
        if not all(factors.pivots):
            yield from self._semidefiniteness(factors)
        elif not factors.operations:
            yield say("$M$ is diagonal with positive entries, so it is positive definite.")
        else:
            yield say(
                "$M$ is positive definite, because its leading principal minors are positive."
            )
            yield chain("M_{11}", write.number(M[0, 0]), "> 0")
            for size in range(2, len(M) + 1):
                corner = [row[:size] for row in rows[:size]]
                expanded = rf"{write.number(M[0, 0])} \cdot {write.number(M[1, 1])} - "
                yield chain(
                    rf"\det {write.grid(corner)}",
                    expanded + write.square(M[0, 1]) if size == 2 else "",
                    write.number(fmpq_mat(corner).det()),
                    "> 0",
                )

    def _semidefiniteness(self, factors: Elimination) -> Steps:
        M, write, lower = self.moments.matrix, self.write, Matrix.of(factors.lower)
        if factors.operations:
            D = write.matrix(Matrix.diagonal_of(factors.pivots))
            yield say(r"Elimination factors $M$ as $LDL^\top$, with the pivots in $D$.")
            yield chain(write.matrix(M), write.matrix(lower) + D + write.matrix(lower.T))
        null = self.null
        yield say(
            f"No {'pivot' if factors.operations else 'diagonal entry'} is negative, so $M$ is "
            f"positive semidefinite. It is singular, with rank {len(M) - len(null)}, and its null "
            f"space is spanned by {listing([f'${write.tuple(v)}$' for v in null])}."
        )

    def optimal_weights(self) -> Steps:
        if self.bounds:
            yield say("First solve the problem without the bounds.")
        yield from self.route.blocks
        if self.weights is not self.route.weights:
            yield from solving.with_bounds(self.optimum, self.route.weights, self.write)
        elif self.bounds:
            yield say("These weights are within the bounds, so they solve the bounded problem too.")

    def risk(self, w: Vector) -> Steps:
        M, write = self.moments.matrix, self.write
        pull = M @ w
        yield chain("Mw", write.matrix(M) + FRACTIONS.column(w), write.column(pull))
        risk = dot(w, pull)
        yield chain("R", self._weighted(w, pull), FRACTIONS.number(risk), approximately(risk))

    def _weighted(self, w: Vector, values: Vector) -> str:
        pairs = zip(w, values, strict=True)
        return " + ".join(rf"{FRACTIONS.factor(a)} \cdot {self.write.factor(b)}" for a, b in pairs)

    def split(self) -> Steps:
        moments, write, w = self.moments, self.write, self.weights
        penalty = moments.ridge * dot(w, w)
        if penalty:
            yield say(f"The ridge adds ${FRACTIONS.number(penalty)}$ to the risk of these weights.")
        rest = "the rest of the risk" if penalty else "the risk"
        if moments.bias is None:
            yield say(f"Only $M$ is given, so {rest} cannot be split into variance and bias.")
        elif not moments.biased:
            yield say(f"There is no bias, so {rest} is all variance.")
        else:
            b, number = moments.bias.entries(), FRACTIONS.number
            C = moments.without_ridge(moments.covariance)
            variance, bias = C.quadratic(w), dot(b, w)
            if moments.rows:
                yield say(
                    f"The biases are the mean residuals, ${write.tuple(b)}$, and the covariance "
                    r"$C$ is $M - bb^\top$" + (", before the ridge." if penalty else ".")
                )
            yield say(
                f"{rest.capitalize()} is the combined error's variance plus its squared bias."
            )
            form = FRACTIONS.row(w) + write.matrix(C) + FRACTIONS.column(w)
            yield chain(r"w^\top C w", form, number(variance))
            yield chain(r"w^\top b", self._weighted(w, b), number(bias))
            yield chain(
                f"{number(variance)} + {FRACTIONS.square(bias)}", number(variance + bias**2)
            )

    def fitted_stack(self) -> Steps:
        given, write, w = self.moments.given, self.write, self.weights
        if "P" in given:
            yield say("The stack's predictions are the weighted sums of the members'.")
            fitted = FRACTIONS.column(given["P"] @ w)
            yield chain(write.matrix(given["P"]) + FRACTIONS.column(w), fitted)
        if "E" in given:
            left = given["E"] @ w
            squares = " + ".join(map(FRACTIONS.square, left))
            mean = dot(left, left) / len(left)
            yield say("The stack's residuals, and their mean square, are:")
            yield chain(write.matrix(given["E"]) + FRACTIONS.column(w), FRACTIONS.column(left))
            yield chain(rf"\left({squares}\right) \div {len(left)}", FRACTIONS.number(mean))

    def uniqueness(self) -> Steps:
        null, write = self.null, self.write
        if not null:
            yield say(
                "The optimum is unique: a positive definite $M$ makes the risk strictly convex."
            )
            return
        yield say("Two optima can differ only by a null vector of $M$ whose entries sum to zero.")
        if not self.flats:
            yield chain(write.total(null[0]), write.number(sum(null[0], ZERO)), r"\ne 0")
            yield say("No nonzero null vector has that sum, so the optimum is unique.")
            return
        for v in self.flats:
            zeros = write.column([ZERO] * len(v))
            yield chain(write.matrix(self.moments.matrix) + write.column(v), zeros)
            yield chain(write.total(v), "0")
        yield from self._optimal_set()

    def _optimal_set(self) -> Steps:
        flats, w, best = self.flats, self.weights, self.optimum
        letters = ["t"] if len(flats) == 1 else [f"t_{k + 1}" for k in range(len(flats))]
        moves = (f"{t} {FRACTIONS.column(v)}" for t, v in zip(letters, flats, strict=True))
        if best.other is None:
            why = self._blockers() if len(flats) == 1 else _BY_SEARCH
            yield say(f"The bounds block every such move{why}. So the optimum is unique.")
            return
        yield say(f"So the optimum is not unique. The optima are these, {self._reach()}:")
        yield chain(" + ".join([FRACTIONS.column(w), *moves]))

    def _blockers(self) -> str:
        v = self.flats[0]
        hits = (self.bounds.first_hit(self.weights, [sign * x for x in v]) for sign in (ONE, -ONE))
        forward, back = (hit[1] + 1 for hit in hits if hit)
        return f": $w_{forward}$ stops one direction, and $w_{back}$ the other"

    def _reach(self) -> str:
        if len(self.flats) > 1:
            return "as far as the bounds allow" if self.bounds else "for any multiples"
        ends = []
        for sign, word in ((-ONE, "at least"), (ONE, "at most")):
            if hit := self.bounds.first_hit(self.weights, [sign * x for x in self.flats[0]]):
                ends.append(f"{word} ${FRACTIONS.number(sign * hit[0])}$")
        return f"where $t$ is {' and '.join(ends) or 'any number'}"
