"""The parts of an exercise: what each asks, its answer and working, and its known wrong answers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from exactweights.ensemble.mistakes import Mistake, misjudged_risks, mistakes, shortcuts
from exactweights.exact.matrix import ZERO, Matrix, Vector, dot
from exactweights.render.pages.blocks import Block, chain, say
from exactweights.teaching.marking import Wrong
from exactweights.teaching.notation import FRACTIONS, approximately
from exactweights.teaching.worked import Steps, Worked


@dataclass(frozen=True)
class Calculation:
    """A part whose answer is one number or several. Most candidates are dropped, so it is lazy."""

    prompt: str  # prose, with mathematics between dollar signs
    labels: Sequence[str]  # of the numbers, in LaTeX
    answer: Vector
    wrong: Callable[[], Iterable[Wrong]]
    working: Callable[[], Iterable[Block]]
    flat: Vector | None = None  # the answer plus any multiple of this is right too
    pinned: str = ""  # then, for a quiz: words that single out `answer`
    example: Vector | None = None  # and for an option: a right answer that does not stand out


@dataclass(frozen=True)
class Concept:
    """A part that asks for a reason. It is always multiple choice."""

    prompt: str
    right: tuple[str, str]  # each option has its feedback
    others: Sequence[tuple[str, str]]


Question = Calculation | Concept


@dataclass(frozen=True, eq=False)
class Questions(Worked):
    """What can be asked about one problem."""

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return [*mistakes(self.problem, self.bounds), *shortcuts(self.solution)]

    def ask_weights(
        self, prompt: str = "Find the optimal weights.", form: bool = True
    ) -> Calculation:
        def working() -> Steps:
            yield from self.second_moments() if form else ()
            yield from self.definiteness()
            yield from self.optimal_weights()
            yield from self.uniqueness()

        flat = self.flats[0] if self.flats else None
        return Calculation(
            prompt,
            [f"w_{i + 1}" for i in range(len(self.weights))],
            self.weights,
            lambda: (Wrong(m.name, m.feedback, m.weights) for m in self.mistakes),
            working,
            flat,
            f"Find the optimal weights in which $w_{len(flat)}$ is zero." if flat else "",
            self.optimum.point,
        )

    def ask_least_risk(
        self, prompt: str = "Find the least risk.", working: Callable[[], Steps] | None = None
    ) -> Calculation:
        def wrong() -> Iterable[Wrong]:
            yield from (
                Wrong(m.name, m.feedback, [m.matrix.quadratic(m.weights)]) for m in self.mistakes
            )
            yield from self._misjudged(self.weights)

        def usual() -> Steps:
            yield from self.risk(self.weights)
            yield from self.split() if self.moments.biased else ()

        return Calculation(prompt, ["R"], [self.optimum.value], wrong, working or usual)

    def _misjudged(self, w: Vector, less: fmpq = ZERO) -> list[Wrong]:
        found = misjudged_risks(self.moments, w)
        return [Wrong(name, feedback, [risk - less]) for name, feedback, risk in found]

    def ask_average(self) -> Calculation:
        M, write = self.moments.matrix, self.write
        equal = [fmpq(1, len(M))] * len(M)
        crosses = [M[i, j] for j in range(len(M)) for i in range(j)]

        def working() -> Steps:
            yield say("Add each variance once and each covariance twice. Every weight is squared.")
            terms = [(x, "") for x in M.diagonal()]
            terms += [(fmpq(2), rf" \cdot {write.factor(x)}") for x in crosses if x]
            risk = M.quadratic(equal)
            share = rf"\left({write.sum(terms)}\right) \div {len(M)}^2"
            yield chain("R", share, FRACTIONS.number(risk), approximately(risk))

        prompt = "Find the risk of the plain average."
        return Calculation(prompt, ["R"], [M.quadratic(equal)], self._wrong_average, working)

    def _wrong_average(self, less: fmpq = ZERO) -> list[Wrong]:
        M = self.moments.matrix
        total = sum(M.entries(), ZERO)
        return [
            *self._misjudged([fmpq(1, len(M))] * len(M), less),
            Wrong("left out the weights", "That is for the sum of the errors.", [total - less]),
            Wrong(
                "took the average to be optimal",
                "The optimal weights are not equal here.",
                [self.optimum.value - less],
            ),
        ]

    def ask_loss_of_average(self) -> Calculation:
        average, best = self.ask_average().answer[0], min(self.moments.matrix.diagonal())
        number, loss = FRACTIONS.number, average - best
        return Calculation(
            "Find $d$, the risk of the plain average less that of the best single member.",
            ["d"],
            [loss],
            lambda: self._wrong_average(best),
            lambda: [
                say("A single member's risk is its variance, and the best has the smallest."),
                chain("d", f"{number(average)} - {number(best)}", number(loss), "> 0"),
            ],
        )

    def ask_denominator(self) -> Calculation:
        """For independent, unbiased members."""
        variances = self.moments.matrix.diagonal()
        inverses, total = [1 / v for v in variances], sum(variances, ZERO)
        answer, each = sum(inverses, ZERO), "Invert each variance, and then add."
        return Calculation(
            r"The optimal weights are $M^{-1}\mathbf{1}$ divided by a number $s$. Find $s$.",
            ["s"],
            [answer],
            lambda: [
                Wrong("did not invert the matrix", each, [total]),
                Wrong("inverted the sum", each, [1 / total]),
                Wrong("averaged the inverses", each, [answer / len(inverses)]),
                Wrong("squared the variances", each, [dot(inverses, inverses)]),
                Wrong("inverted the mean", each, [len(inverses) ** 2 / total]),
                Wrong(
                    "gave the least risk", "The least risk is the reciprocal of s.", [1 / answer]
                ),
            ],
            lambda: [
                say(
                    r"The divisor is the sum of the entries, $\mathbf{1}^\top M^{-1}\mathbf{1}$. "
                    "It is never zero, because $M^{-1}$ is positive definite."
                ),
                chain("s", FRACTIONS.total(inverses), FRACTIONS.number(answer), "> 0"),
            ],
        )

    def ask_second_moments(self) -> Calculation:
        """For two members with bias."""
        M, C, b = self.moments.matrix, self.moments.covariance, self.moments.bias
        assert b is not None
        outer, feedback = b * b.T, "M = C + bb', and bb' holds the product of each pair of biases."

        def entries(matrix: Matrix) -> Vector:
            return [matrix[0, 0], matrix[0, 1], matrix[1, 1]]

        def working() -> Steps:
            yield from self.second_moments()
            yield say(
                r"Any such $M$ is positive semidefinite: $v^\top M v$ is the mean of the square "
                r"$(v^\top e)^2$."
            )

        others = {
            "used C for M": C,
            "added the bias to the diagonal only": C + Matrix.diagonal_of(outer.diagonal()),
            "did not square the bias": C + Matrix.diagonal_of(b.entries()),
            "subtracted the bias": C - outer,
        }
        return Calculation(
            "Find the matrix $M$ of the errors' second moments.",
            ["M_{11}", "M_{12}", "M_{22}"],
            entries(M),
            lambda: (Wrong(name, feedback, entries(matrix)) for name, matrix in others.items()),
            working,
        )

    def ask_fresh_error(self, row: Vector) -> Calculation:
        w, write = self.weights, FRACTIONS
        error = dot(w, row)

        def wrong() -> Iterable[Wrong]:
            feedback = "The error on the fitted rows says nothing certain of a new one."
            yield Wrong("gave the validation error", feedback, [self.optimum.value])
            yield Wrong("did not square the error", "Square the stack's residual.", [error])
            yield from (
                Wrong(m.name, m.feedback, [dot(m.weights, row) ** 2]) for m in self.mistakes
            )

        def working() -> Steps:
            best = min(range(len(w)), key=self.moments.matrix.diagonal().__getitem__)
            squared = rf"\left({write.products(w, row)}\right)^2"
            yield chain("S", squared, write.square(error), write.number(error**2))
            yield say(
                f"Member {best + 1}, the better one on the validation rows, does better here:"
            )
            yield chain(
                write.square(row[best]), write.number(row[best] ** 2), f"< {write.number(error**2)}"
            )

        return Calculation(
            f"On a new observation the residuals are ${write.tuple(row)}$. Find the squared error "
            "$S$ there of the stack that fits the four observations best.",
            ["S"],
            [error**2],
            wrong,
            working,
        )
