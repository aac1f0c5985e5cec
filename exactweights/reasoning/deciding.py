"""Decide a claim under each way to read it, and say only what holds for them all."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, permutations

from flint import fmpq

from exactweights.errors import InputError, listing, quote
from exactweights.notation import readings
from exactweights.notation.arrays import Array, Value
from exactweights.notation.evaluate import Model, evaluate
from exactweights.notation.macros import UnreadableError
from exactweights.notation.tree import (
    Iterated,
    Number,
    Unit,
    names,
    walk,
)
from exactweights.reasoning import decision, naming, proving, repair, sorts, statement, trials
from exactweights.reasoning.decision import Decision
from exactweights.reasoning.dimensions import MisfitError, UnclearError
from exactweights.reasoning.domains import restrictions
from exactweights.reasoning.knowledge import UntranslatableError
from exactweights.reasoning.naming import Named
from exactweights.reasoning.sorts import Assignment
from exactweights.reasoning.statement import Statement
from exactweights.reasoning.typed import Typed

ONE_REPAIR = 5_000  # steps of the evaluator
MAX_REPAIRS = 36_000  # characters of all the changed claims that are tried
COUNTS = "nNmpkd"  # letters that may stand for a size


@dataclass(frozen=True)
class Effort:
    """The models that are wanted, each with the steps of the evaluator that they may take."""

    before_proof: tuple[int, int] = (21, 60_000)
    without_proof: tuple[int, int] = (300, 120_000)
    shrinking: int = 30_000
    proof: proving.Work = proving.AMPLE


THOROUGH = Effort()


def prove(claim: str, given: Sequence[str] | str = ()) -> Decision:
    r"""Decide a claim in LaTeX, for all values that meet the givens and at which it is defined.

    >>> prove(r"(AB)^T = B^T A^T").verdict, prove("AB = BA", ["A, B: symmetric"]).verdict
    ('exact', 'wrong')
    """
    givens = [given] if isinstance(given, str) else list(given)
    for text in (claim, *givens):
        if not isinstance(text, str):
            raise InputError(f"{quote(text)} is not text; give the claim and each given as LaTeX")
    try:
        found = decide(statement.read(claim, givens))
    except MisfitError as error:
        mended = None if isinstance(error, UnclearError) else _repaired(claim, givens)
        return Decision("wrong" if mended else "unchecked", str(error), repair=mended)
    except UnreadableError as error:
        return Decision("unchecked", str(error))
    except RecursionError:
        return Decision("unchecked", "it is nested too deeply")
    return replace(found, repair=_repaired(claim, givens)) if found.verdict == "wrong" else found


def decide(stated: Statement, effort: Effort = THOROUGH) -> Decision:
    """Without a repair. Raises `UnreadableError` where `prove` would say "unchecked" at once."""
    found = _under_every_sort(naming.resolved(stated), effort)
    for reading in readings.others(stated.trees):
        # A slash or a degree can mislead either way. Other readings are unusual, and only excuse.
        if reading in ("slash", "mixed", "radians") or found.verdict == "wrong":
            with suppress(MisfitError):
                other = _under_every_sort(naming.resolved(stated, reading), effort).verdict
                if other != found.verdict and (other != "unchecked" or found.verdict != "wrong"):
                    reason = f"{readings.DOUBTS[reading]}, and the verdict depends on it"
                    return Decision("unchecked", reason)
    return found


def _under_every_sort(named: Named, effort: Effort = THOROUGH) -> Decision:
    assignments, transposed = _fitting(named)
    found = [_with_sorts(x, transposed, effort, len(assignments)) for x in assignments]
    verdicts = {x.verdict for x in found}
    first = replace(found[0], reading=(*found[0].reading, *named.remarks))
    if "wrong" in verdicts and named.doubts:
        return Decision("unchecked", named.doubts[0])
    if len(verdicts) == 1:
        return first
    if "wrong" not in verdicts:
        return next(x for verdict in ("unchecked", "tested") for x in found if x.verdict == verdict)
    refuted, wrong = next(
        x for x in zip(found, assignments, strict=True) if x[0].verdict == "wrong"
    )
    other = next(a for x, a in zip(found, assignments, strict=True) if x.verdict != "wrong")
    open_ = [name for name in wrong.sorts if wrong.sort(name) != other.sort(name)]
    how = listing([f"{decision.label(name)} is a {wrong.sort(name)}" for name in open_])
    sort = "constant" if open_[0] in wrong.random - other.random else other.sort(open_[0])
    remedy = f"say what is meant, as in --given '{decision.label(open_[0])}: {sort}'"
    reason = f"it is false if {how}, and may be true otherwise; {remedy}"
    return replace(refuted, verdict="unchecked", reason=reason)


def _fitting(named: Named) -> tuple[list[Assignment], bool]:
    """The sorts, and whether the shapes fit only with derivatives laid out the other way."""
    try:
        return sorts.fitting(named.statement), False
    except MisfitError:
        if not named.statement.has_derivatives:
            raise
        return sorts.fitting(named.statement, transposed=True), True


def _conventions(assignment: Assignment, transposed: bool) -> Iterator[tuple[Typed, list[str]]]:
    """The plain reading, and then others that an author might mean if that one is refuted."""
    typed = assignment.typed(transposed=transposed)
    yield typed, ["derivatives are laid out the other way"] * transposed
    parts = [x for claim in (*typed.claims, *typed.givens) for x in walk(claim.difference)]
    counted = any(
        isinstance(x, Iterated)
        or getattr(x, "kind", "") == "ones"
        or getattr(x, "function", "") in ("tr", "det")
        for x in parts
    )
    letters = [
        str(x)
        for x, v in typed.variables.items()
        if str(x) in tuple(COUNTS) and v.rows == v.columns == 1 and "random" not in v.traits
    ]
    numbers = [x.index.value for x in parts if isinstance(x, Unit) and isinstance(x.index, Number)]
    options = letters if counted else []
    if numbers and max(numbers) > 1:
        options.append(str(max(numbers)))
    ties = (
        dict(zip(sizes, picked, strict=True))
        for k in (1, 2)
        for picked in permutations(options, k)
        for sizes in permutations(typed.untied, k)
    )
    for tie in islice(ties, 12):
        with suppress(UnreadableError):
            yield (
                assignment.typed(tie, transposed),
                [f"{listing(list(tie.values()))} gives the size"],
            )
    if not transposed and assignment.statement.has_derivatives:
        with suppress(UnreadableError):
            if (turned := assignment.typed(transposed=True)) != typed:
                yield turned, ["a Jacobian has a column for each entry that is differentiated"]


def _with_sorts(assignment: Assignment, transposed: bool, effort: Effort, share: int) -> Decision:
    """`share` is the number of assignments among which the work is divided."""
    refuted = None
    for typed, remarks in _conventions(assignment, transposed):
        reading = (*decision.described(typed), *remarks)
        trial = _tried(typed, *effort.before_proof, share)
        guessed = len(typed.untied) > 1 or (typed.untied and not typed.sizes)
        if refuted and trial.models and not trial.failure and guessed:
            reason = "it holds only for some readings of its sizes; give them, as in 'X: n x 2'"
            return Decision("unchecked", reason, reading)
        if trial.models and not trial.failure:
            if typed.is_blind:
                reason = "it differentiates what may vanish or jump on a whole region"
                return Decision("unchecked", reason, reading)
            try:
                return _proved(typed, trial, reading, effort)
            except UntranslatableError as obstacle:
                trial = _tried(typed, *effort.without_proof, share)
                if trial.models and not trial.failure:
                    return _unproved(typed, trial, reading, str(obstacle))
        if trial.failure and typed.is_estimated:
            with suppress(UntranslatableError):
                proving.proof(typed, effort.proof)
                return Decision("unchecked", "its closed form and an estimate disagree", reading)
        if trial.failure:
            refuted = refuted or (typed, trial.failure, reading)
        elif not refuted:
            return Decision("unchecked", trial.obstacle, reading)
    assert refuted
    typed, failure, reading = refuted
    example = decision.listed(trials.smallest(typed, failure, effort.shrinking // share), typed)
    reason = "it fails for these values" if len(example) > 2 else "the sides are these"
    return Decision("wrong", reason, reading, counterexample=example)


def _tried(typed: Typed, models: int, steps: int, share: int) -> trials.Trial:
    return trials.tried(typed, models if typed.variables or typed.sizes else 1, steps // share)


def _proved(
    typed: Typed, trial: trials.Trial, reading: tuple[str, ...], effort: Effort
) -> Decision:
    steps = proving.proof(typed, effort.proof).steps
    reason = "proved" + " for every size" * bool(typed.sizes)
    if typed.kinked:
        reason += ", wherever each part is defined and has a derivative"
    elif _is_partial(typed):
        reason += ", wherever both sides are defined"
    return Decision("exact", reason, reading, steps, models=trial.models, sizes=trial.sizes)


def _is_partial(typed: Typed) -> bool:
    """Whether a variable stands under a division, a root, or the like, or limits a sum."""
    sides = [claim.difference for claim in typed.claims]
    runs = (x for side in sides for x in walk(side) if isinstance(x, Iterated))
    return any(any(restrictions(side)) for side in sides) or any(
        names(x.low) | names(x.high) for x in runs
    )


def _unproved(
    typed: Typed, trial: trials.Trial, reading: tuple[str, ...], obstacle: str
) -> Decision:
    if not (typed.variables or typed.sizes or typed.is_estimated):
        sides = [evaluate(claim.difference, Model()) for claim in typed.claims]
        if all(_is_settled(claim.sign, x) for claim, x in zip(typed.claims, sides, strict=True)):
            return Decision(
                "exact",
                "proved",
                proof=("Both sides are worked out exactly, or enclosed in intervals",),
            )
    random = {name for name, x in typed.variables.items() if "random" in x.traits}
    if any(random - {*group} for group in typed.independent):
        return Decision(
            "unchecked", f"its models are more independent than is given; and {obstacle}", reading
        )
    sizes = (
        f", of size{'s' * (len(trial.sizes) > 1)} {listing(list(map(str, trial.sizes)))}"
        if trial.sizes
        else ""
    )
    how = ", with its integrals and series estimated to seven digits" * typed.is_estimated
    how += f", and without a value in {trial.undefined} more" * bool(trial.undefined)
    reason = f"true in {trial.models} model{'s' * (trial.models > 1)}{sizes}{how}; but {obstacle}"
    return Decision("tested", reason, reading, models=trial.models, sizes=trial.sizes)


def _is_settled(sign: str, difference: Value) -> bool:
    """Whether a claim in numbers that was not refuted is certain: no ball hides the answer."""
    return all(
        isinstance(x, fmpq) or (sign != "=" and not x.contains(0))
        for x in Array.of(difference).entries()
    )


def _repaired(claim: str, givens: list[str]) -> str | None:
    """The first change of one symbol that makes the claim hold, other than by making it empty."""
    work = MAX_REPAIRS // (15 if re.search(r"\\in(t|fty)", claim) else 1)  # estimates are slow
    for text in islice(dict.fromkeys(repair.edited(claim)), work // max(len(claim), 60)):
        with suppress(UnreadableError, RecursionError):
            named = naming.resolved(stated := statement.read(text, givens))
            if any(readings.read(x.left, "") == readings.read(x.right, "") for x in stated.claims):
                continue
            assignments, transposed = _fitting(named)
            quick = trials.tried(assignments[0].typed(transposed=transposed), 2, ONE_REPAIR)
            if (
                quick.models
                and not quick.failure
                and _under_every_sort(named).verdict in ("exact", "tested")
            ):
                return text
    return None
