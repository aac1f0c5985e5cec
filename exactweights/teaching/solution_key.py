"""The answer key to one problem: worked in full if that fits on pages, or else summed up."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain as joined

from flint import fmpq

from exactweights import verify
from exactweights.errors import listing
from exactweights.exact.display import latex_decimal
from exactweights.exact.matrix import ZERO, Vector
from exactweights.progress import announce
from exactweights.qp import certificate
from exactweights.render.pages import Document
from exactweights.render.pages.blocks import (
    LINE,
    Block,
    Equation,
    Heading,
    Math,
    Paragraph,
    Span,
    Tabular,
    chain,
    say,
    width,
)
from exactweights.teaching.notation import FRACTIONS, approximately
from exactweights.teaching.worked import Steps, Worked

MOST_MEMBERS = 6
MOST_BITS = 48  # in an entry of M
MOST_LISTED = 30  # weights, in a summary
_GIVEN = {
    "P": "These are the predictions, with a row for each observation:",
    "E": "These are the residuals, with a row for each observation:",
    "X": "These are the samples, with a row for each observation:",
}


def in_full(worked: Worked) -> list[Block] | None:
    """None if the problem is too large for that."""
    M = worked.moments.matrix
    if len(M) > MOST_MEMBERS or max(x.height_bits() for x in M.entries()) > MOST_BITS:
        return None
    sections = {
        "The problem": _statement(worked),
        "The answer": _answer(worked),
        "The second moments": worked.second_moments(),
        "Definiteness": worked.definiteness(),
        "The weights": worked.optimal_weights(),
        "The risk": joined(worked.risk(worked.weights), worked.split()),
        "Uniqueness": joined(worked.uniqueness(), _least_norm(worked)),
        "The fitted stack": worked.fitted_stack(),
        "Other rules": _rules(worked),
    }
    blocks: list[Block] = []
    for title, steps in sections.items():
        if found := list(steps):
            blocks += [Heading(2, title), *found]
    return blocks if all(b.fits() for b in blocks if isinstance(b, Equation)) else None


def _statement(worked: Worked) -> Steps:
    moments, write, given = worked.moments, worked.write, worked.moments.given
    names = moments.members.names
    yield say(r"Find weights $w$ that sum to one and make the risk $w^\top M w$ least.")
    listed = joined.from_iterable((name, ", ") for name in names)
    yield Paragraph(["In order, the members are ", *list(listed)[:-1], "."])
    if shown := next((key for key in _GIVEN if key in given), None):
        yield say(_GIVEN[shown])
        yield chain(write.matrix(given[shown]))
        if shown == "P":
            actual = [row[0] for row in (given["P"] - given["E"]).rows()]
            yield say(f"The actual values are ${write.tuple(actual)}$.")
    elif "R" in given:
        deviations = write.tuple(given["sd"].entries())
        yield say(
            f"The errors have the standard deviations ${deviations}$, and these correlations:"
        )
        yield chain(write.matrix(given["R"]))
    elif not moments.rows:
        kind = "second moments $M$" if moments.bias is None else "covariance $C$"
        yield say(f"The errors have the {kind}:")
        yield chain(write.matrix(moments.without_ridge(moments.covariance)))
    if moments.bias is not None and moments.biased and not moments.rows:
        yield say(f"Their biases $b$ are ${write.tuple(moments.bias.entries())}$.")
    yield from _bounds(worked)


def _bounds(worked: Worked) -> Steps:
    number = worked.write.number
    for word, side in (("least", worked.bounds.lower), ("most", worked.bounds.upper)):
        limits = [(i + 1, number(x)) for i, x in enumerate(side) if x is not None]
        if len(limits) == len(side) and len(set(side)) == 1:
            yield say(f"Each weight must be at {word} ${limits[0][1]}$.")
        elif limits:
            listed = listing([f"$w_{{{i}}}$ at {word} ${limit}$" for i, limit in limits])
            yield say(f"The bounds keep {listed}.")


def _answer(worked: Worked) -> Steps:
    risk, kind = worked.optimum.value, "The only" if worked.optimum.other is None else "One"
    yield say(
        f"{kind} optimum has the weights ${FRACTIONS.tuple(worked.weights)}$. The least risk is "
        f"${chain(FRACTIONS.number(risk), approximately(risk)).lines[0]}$."
    )
    yield from _notes(worked)


def _notes(worked: Worked) -> Steps:
    return (Paragraph([note]) for note in worked.solution.notes)


def _least_norm(worked: Worked) -> Steps:
    if worked.optimum.other is not None:
        yield say(f"The one of least norm is ${FRACTIONS.tuple(worked.optimum.point)}$.")


def _rules(worked: Worked, with_weights: bool = True) -> Steps:
    found = worked.solution.compare()
    yield say("Each rule's risk is under $M$, and its excess is over the optimum without bounds.")
    weights = [_weights(rule.exact_weights) for rule in found.values()]
    titles = [name.replace("_", " ") for name in found]
    if worked.bounds:
        titles[titles.index("optimal")] = "optimal without bounds"
    columns: dict[str, Sequence[Span]] = {"Rule": titles}
    if with_weights and all(width(x.latex) < LINE * 0.45 for x in weights):
        columns["Weights"] = weights
    columns["Risk"] = [_value(rule.exact_risk) for rule in found.values()]
    columns["Excess"] = [_value(rule.exact_excess) for rule in found.values()]
    yield _table(columns)
    yield from (Paragraph([note]) for note in found.notes[len(worked.moments.notes) :])


def _table(columns: dict[str, Sequence[Span]]) -> Tabular:
    return Tabular(list(columns), list(zip(*columns.values(), strict=True)))


def _weights(weights: Vector) -> Math:
    if all(x.height_bits() <= 14 for x in weights):
        return Math(FRACTIONS.tuple(weights))
    rounded = (approximately(x, 3).removeprefix(r"\approx ") or str(x) for x in weights)
    return Math(r"\approx (" + r",\, ".join(rounded) + ")")


def _value(value: fmpq) -> Span:
    if value.height_bits() > 24:
        return Math(latex_decimal(value, 6))
    return Math(chain(FRACTIONS.number(value), approximately(value)).lines[0])


def summary(worked: Worked, proof: str, kept_in: str | None) -> Iterator[Block]:
    """`proof` is the text of the certificate, and `kept_in` names its file if it has one."""
    moments, best = worked.moments, worked.optimum
    names, w = moments.members.names, best.point
    yield Heading(2, "The answer")
    yield say(
        f"This problem has {len(w)} members, and is too large to work by hand. Long numbers are "
        "rounded here; the certificate has them whole. "
        + (
            "The optimum is unique."
            if best.other is None
            else "Of several optima, this has the least norm."
        )
    )
    yield from _bounds(worked)
    yield from _notes(worked)
    totals = {"risk": best.value} | moments.parts_of(best.value, w)
    yield Tabular(["Quantity", "Value"], [[name, _value(x)] for name, x in totals.items()])
    listed = sorted(sorted(range(len(w)), key=lambda i: -abs(w[i]))[:MOST_LISTED])
    if len(listed) < len(w):
        yield say(f"These are the {len(listed)} largest weights; {w.count(ZERO)} in all are zero.")
    columns: dict[str, Sequence[Span]] = {"Member": [names[i] for i in listed]}
    columns["Weight"] = [_value(w[i]) for i in listed]
    if any(sides := [("", "lower", "upper")[worked.bounds.inward(i, w[i])] for i in listed]):
        columns["At bound"] = sides
    yield _table(columns)
    yield Heading(2, "Other rules")
    yield from _rules(worked, with_weights=False)
    yield Heading(2, "The certificate")
    announce("checking the certificate")
    finding = verify.verify(verify.load(proof.encode()))
    yield say(
        "The certificate proves that $M$ is positive semidefinite, and gives the multipliers of "
        f"the optimum. An independent checker has accepted it: {finding}"
    )
    place = (
        ["It is in the file ", kept_in, "."] if kept_in else ["Save it with --certificate PATH."]
    )
    digest = hashlib.sha256(proof.encode()).hexdigest()[:16]
    yield Paragraph(
        [*place, f" Its SHA-256 hash begins {digest}, and exactweights verify rechecks it."]
    )


def certificate_text(worked: Worked) -> str:
    return certificate.as_text(worked.solution.certificate)


def titled(title: str, blocks: Iterable[Block], paper: str) -> Document:
    return Document([Heading(1, title), *blocks], paper)
