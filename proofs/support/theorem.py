"""State a theorem, have the kernel check its proof, and show that the check could have failed."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from exactweights.kernel.rules import (
    Claim,
    Fact,
    ForAll,
    assume,
    free,
    generalise,
    resize,
    show,
    specialise,
)
from exactweights.kernel.terms import Operand, ProofError, Term, term
from proofs.support.model import Model, search

Proof = Callable[..., Fact | Sequence[Fact]]


@dataclass(frozen=True)
class Theorem:
    home: str  # the module that proves it
    name: str
    statement: str
    scope: str
    given: dict[str, Claim]
    shows: Sequence[Claim]
    but_not: Claim
    hint: Model | None
    facts: Sequence[Fact]  # one for each conclusion: for all values, the hypotheses imply it

    def __call__(
        self,
        *facts: Fact,
        where: Mapping[Term, Operand] | None = None,
        sizes: Mapping[str, str] | None = None,
    ) -> list[Fact]:
        """The conclusions for some values of the variables, given a fact for each hypothesis.

        Dimensions take the names that they have in those values. `sizes` renames any others.
        """
        where = where or {}
        pairs = (zip(x.shape, term(value).shape, strict=True) for x, value in where.items())
        names = {a: b for a, b in chain(*pairs) if a != 1 and b != 1 and a != b} | dict(sizes or {})
        values = {x.substitute({}, dict(names.items())): value for x, value in where.items()}
        generals = [resize(fact, names) for fact in self.facts] if names else self.facts
        return [specialise(general, values, facts) for general in generals]

    def controls(self) -> dict[str, Model]:
        """An exact counterexample to the near miss, and to the theorem less each hypothesis."""
        for proved in self(*map(assume, self.given.values())):
            with suppress(ProofError):
                show(self.but_not, proved)
                raise AssertionError(f"{self.name}: the kernel accepts the near miss")
        if model := search(list(self.given.values()), self.shows, tries=10):
            raise AssertionError(f"{self.name} is false for {model}")
        # The first of these also shows that the hypotheses can all be met.
        cases = {"a near miss fails": (list(self.given.values()), [self.but_not])}
        for name in self.given:
            others = [claim for key, claim in self.given.items() if key != name]
            cases[f"without '{name.replace('_', ' ')}'"] = others, list(self.shows)
        found = {}
        for label, (given, refuting) in cases.items():
            hinted = self.hint and self.hint.refutes(given, refuting)
            model = self.hint if hinted else search(given, refuting)
            if model is None:
                raise AssertionError(f"{self.name}: no counterexample for: {label}")
            found[label] = model
        return found


def theorem(
    *,
    given: Sequence[Claim] = (),
    shows: Sequence[Claim],
    but_not: Claim,
    scope: str = "every m",
    hint: Model | None = None,
) -> Callable[[Proof], Theorem]:
    """Check a proof: a function from a fact for each hypothesis to a fact for each conclusion.

    Its docstring states the theorem. `but_not` is a conclusion that is nearly right. `hint` is a
    counterexample for `controls` that the search would be slow to find.
    """

    def check(proof: Proof) -> Theorem:
        outcome = proof(*map(assume, given))
        variables = frozenset(free(*given, *shows))
        facts = [
            generalise(ForAll(variables, tuple(given), claim), fact)
            for claim, fact in zip(
                shows, [outcome] if isinstance(outcome, Fact) else outcome, strict=True
            )
        ]
        if any(fact.hypotheses for fact in facts):
            raise ProofError(f"{proof.__name__} assumes more than it is given")
        names = dict(zip(inspect.signature(proof).parameters, given, strict=True))
        statement = " ".join((proof.__doc__ or "").split())
        return Theorem(
            proof.__module__, proof.__name__, statement, scope, names, shows, but_not, hint, facts
        )

    return check
