"""Lay out the evidence for an optimum in the form that `exactweights.verify` checks."""

import json
from collections.abc import Iterable
from itertools import product
from typing import Any

from flint import fmpq, fmpz

from exactweights.ensemble.moments import Moments
from exactweights.ensemble.targets import mean_multiplier, unit
from exactweights.errors import quote
from exactweights.exact.definite import Proof, prove
from exactweights.exact.matrix import Matrix, Vector, block, dot, times
from exactweights.progress import announce
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum
from exactweights.tables.table import default_names
from exactweights.verify import InvalidCertificateError, number


def _statement(moments: Moments, bounds: Bounds) -> dict[str, Any]:
    """The part of a certificate that says which problem it is about."""
    given, size = moments.without_ridge(moments.matrix), len(moments.members)
    entries = _strings(given.entries())
    names = moments.members.names
    return {
        "names": None if names == default_names(size) else list(names),
        "matrix": [entries[i * size : (i + 1) * size] for i in range(size)],
        "ridge": str(moments.ridge),
        **bounds.as_json(),
    }


def require_about(
    certificate: dict[str, Any],
    moments: Moments,
    bounds: Bounds,
    aim: tuple[Vector, fmpq] | None = None,
) -> None:
    """Raise `InvalidCertificateError` unless a valid certificate is about this very problem.

    `aim` holds the means and the target mean, if there is one.
    """
    ours, size = _statement(moments, bounds), len(moments.members)

    def same(place: str, stated: Any, wanted: Any, remedy: str = "") -> None:
        if stated != wanted and (
            None in (stated, wanted) or number(stated, place) != number(wanted, place)
        ):
            stated, wanted = ("none" if x is None else quote(x) for x in (stated, wanted))
            raise InvalidCertificateError(
                f"the certificate is about another problem: {place} is {stated} there, "
                f"but {wanted} here{remedy}"
            )

    same("the number of members", str(len(certificate["weights"])), str(size))
    for i, j in product(range(size), repeat=2):
        same(f"M[{i}, {j}]", certificate["matrix"][i][j], ours["matrix"][i][j])
    remedy = "; if `solve` was given options, repeat them"
    same("the ridge", certificate["ridge"], ours["ridge"], remedy)
    for side, i in product(("lower", "upper"), range(size)):
        same(f"the {side} bound of member {i + 1}", certificate[side][i], ours[side][i], remedy)
    target = certificate.get("target", {})
    same(
        "the target mean", target.get("mean"), aim and str(aim[1]), "; repeat --means and --target"
    )
    for i, mean in enumerate(aim[0] if aim else ()):
        same(f"the mean of member {i + 1}", target["means"][i], str(mean))
    if None not in (certificate["names"], ours["names"]) and certificate["names"] != ours["names"]:
        raise InvalidCertificateError(
            f"the certificate is about other members: {quote(certificate['names'])} there, "
            f"but {quote(ours['names'])} here"
        )


def certify(moments: Moments, optimum: Optimum, means: Vector | None = None) -> dict[str, Any]:
    """Only a target mean needs version 2, so the rest stay readable by the first verifier."""
    announce("writing the certificate")
    program, denominator = optimum.program, moments.matrix.denominator
    proof = moments.proof or prove(moments.matrix)
    return {
        "version": 1 if means is None else 2,
        **_statement(moments, program.bounds),
        **({} if means is None else {"target": _target(optimum, means, denominator)}),
        "weights": _strings(optimum.point),
        "risk": str(optimum.value),
        "unique": optimum.other is None,
        "multiplier": str(2 * optimum.multipliers[0]),
        "bound_multipliers": _strings(2 * x for x in optimum.bound_multipliers),
        "semidefinite": _evidence(proof, denominator),
        "ties": None if proof.definite else _ties(optimum, denominator),
    }


def _target(optimum: Optimum, means: Vector, denominator: int) -> dict[str, Any]:
    return {
        "means": _strings(means),
        "mean": str(dot(means, optimum.point)),
        "multiplier": str(mean_multiplier(optimum, means)),
        "penalty": str(fmpq(optimum.program.penalty * unit(means) ** 2, denominator)),
    }


def as_text(certificate: dict[str, Any]) -> str:
    """JSON with one line for each key: readable at the top, and not swollen by indentation."""
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in certificate.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _ties(optimum: Optimum, denominator: int) -> dict[str, Any]:
    """Why a singular matrix has no other optimum, or why this one has the least norm."""
    ties: dict[str, Any] = {
        "penalty": str(fmpq(optimum.program.penalty, denominator)),
        "separator": _strings(optimum.separator),
    }
    if optimum.other is not None:
        return ties | {"second_optimum": _strings(optimum.other)}
    S = optimum.program.augmented_hessian(optimum.loose)
    Sy = times(S, [optimum.separator[i] for i in optimum.loose])
    movable = [k for k, entry in enumerate(Sy) if not entry]
    return ties | {"definite": _evidence(prove(Matrix(block(S, movable))), denominator)}


def _evidence(proof: Proof, denominator: int) -> dict[str, Any]:
    evidence = proof.evidence()
    return {
        "basis": [_strings(map(fmpz, column)) for column in evidence.basis],
        "scale": str(evidence.scale * denominator),
        "factor": [list(map(str, row)) for row in evidence.factor],
    }


def _strings(values: Iterable[fmpq | fmpz]) -> list[str]:
    """FLINT prints integers of any length; Python refuses beyond 4,300 digits."""
    return list(map(str, values))
