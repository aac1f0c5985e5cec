"""Lay out a program and the evidence for its outcome, as `exactweights.verify` checks them."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from flint import fmpq, fmpz

from exactweights.errors import quote
from exactweights.exact.definite import Proof, prove
from exactweights.exact.matrix import ZERO, Matrix, block, times
from exactweights.progress import announce
from exactweights.qp import convexity
from exactweights.qp.convexity import Block
from exactweights.qp.optimum import Optimum
from exactweights.qp.program import Infeasible, Minimum, Unbounded
from exactweights.qp.statement import Statement
from exactweights.verify import Arithmetic, InvalidCertificateError

Outcome = Minimum | Optimum | Infeasible | Unbounded  # an `Optimum` knows whether it is unique


def certify(
    stated: Statement, outcome: Outcome, about: str, blocks: list[Block] | None = None
) -> dict[str, Any]:
    """`about` says what the variables are. `blocks` are those of `convexity`, if they are known."""
    announce("writing the certificate")
    blocks = convexity.blocks(stated) if blocks is None else blocks
    unit = fmpq(stated.hessian.denominator, stated.scale)
    P = [_block(stated, x.variables) | {"semidefinite": evidence(x.proof, unit)} for x in blocks]
    whole = {"version": 3, "about": about, **answer(stated, outcome)}
    if isinstance(outcome, Optimum) and not convexity.is_definite(blocks, len(stated)):
        whole["ties"] = _ties(stated, outcome)
    elif whole["status"] == "optimal":
        whole["ties"] = None
    return whole | _statement(stated) | {"P": P}


def answer(stated: Statement, outcome: Outcome) -> dict[str, Any]:
    size = len(stated)
    if isinstance(outcome, Unbounded):
        x, ray = strings(outcome.point[:size]), strings(outcome.ray[:size])
        return {"status": "unbounded", "x": x, "ray": ray}
    multipliers = {
        "multipliers": strings(stated.row_multipliers(outcome.multipliers)),
        "bound_multipliers": strings(stated.scale * z for z in outcome.bound_multipliers[:size]),
    }
    if isinstance(outcome, Infeasible):
        return {"status": "infeasible", **multipliers}
    return {
        "status": "optimal",
        "x": strings(outcome.point[:size]),
        "value": str(stated.value(outcome)),
        "unique": outcome.other is None if isinstance(outcome, Optimum) else None,
        **multipliers,
    }


def _statement(stated: Statement) -> dict[str, Any]:
    """All of it but P."""
    rows = [
        {
            "name": row.name,
            "variables": sorted(row.terms),
            "coefficients": [str(row.terms[j]) for j in sorted(row.terms)],
            "lower": None if row.lower is None else str(row.lower),
            "upper": None if row.upper is None else str(row.upper),
        }
        for row in stated.rows
    ]
    return {
        "names": list(stated.names),
        "q": strings(stated.scale * x for x in stated.linear or [ZERO] * len(stated)),
        "constant": str(stated.constant),
        "rows": rows,
        **stated.bounds.as_json(),
    }


def _block(stated: Statement, variables: list[int]) -> dict[str, Any]:
    part = block(stated.hessian.ints, variables) * stated.scale
    return {"variables": variables, "matrix": rows_of(Matrix(part, stated.hessian.denominator))}


def _ties(stated: Statement, optimum: Optimum) -> dict[str, Any]:
    """With the slacks taken out: what the solver's S does to one is a multiplier on its row."""
    program, size = optimum.program, len(stated)
    sign = 1 if optimum.other is None else -1
    penalty = fmpq(program.penalty, program.hessian.denominator)
    pulls = zip(times(program.equalities, optimum.separator), stated.units, strict=True)
    ties: dict[str, Any] = {
        "separator": strings(sign * y / stated.scale for y in optimum.separator[:size]),
        "multipliers": strings(-sign * penalty * x * unit for x, unit in pulls),
    }
    if optimum.other is not None:
        return ties | {"counted": stated.counted, "second_optimum": strings(optimum.other[:size])}
    left = optimum.unseparated()
    held = [k for k in range(len(stated.rows)) if stated.slacks.get(k) not in left]
    S = program.augmented_hessian([j for j in left if j < size], held)
    penalties = (stated.scale * penalty * x**2 * (k in held) for k, x in enumerate(stated.units))
    proof = evidence(prove(Matrix(S)), fmpq(program.hessian.denominator, stated.scale))
    return ties | {"penalties": strings(penalties), "definite": proof}


def evidence(proof: Proof, unit: fmpq) -> dict[str, Any]:
    """For the matrix whose product with `unit` the proof is about."""
    found = proof.evidence()
    return {
        "basis": [strings(map(fmpz, column)) for column in found.basis],
        "scale": str(found.scale * unit),
        "factor": [list(map(str, row)) for row in found.factor],
    }


def rows_of(matrix: Matrix) -> list[list[str]]:
    """Each number is put in lowest terms once, since a matrix has most of them twice or more."""
    rows = matrix.ints.tolist()
    spelled = {x: str(fmpq(x, matrix.denominator)) for x in {x for row in rows for x in row}}
    return [list(map(spelled.__getitem__, row)) for row in rows]


def strings(values: Iterable[fmpq | fmpz]) -> list[str]:
    """FLINT prints integers of any length; Python refuses beyond 4,300 digits."""
    return list(map(str, values))


def as_text(certificate: Mapping[str, Any]) -> str:
    """JSON with one line for each key: readable at the top, and not swollen by indentation."""
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in certificate.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def require_about(certificate: Mapping[str, Any], stated: Statement, about: str) -> None:
    """Raise `InvalidCertificateError` unless a valid certificate is about this very program."""
    require_same("the version", str(certificate["version"]), "3")
    ours = _statement(stated) | {
        "P": [_block(stated, x) for x in convexity.connected(stated.hessian)]
    }
    counted = (certificate.get("ties") or {}).get("counted", stated.counted)
    require_same("the number of variables in the norm", counted, stated.counted)
    for key, wanted in {"about": about, **ours}.items():
        require_same(key, certificate[key], wanted)


def require_same(place: str, found: Any, wanted: Any) -> None:
    """Numbers are compared by their values, and objects by the keys that are wanted."""
    if found == wanted:
        return
    if isinstance(wanted, dict):
        for key in wanted:
            require_same(f"{place}.{key}", found[key], wanted[key])
    elif isinstance(wanted, list):
        require_same(f"the length of {place}", len(found or ()), len(wanted))
        for k, pair in enumerate(zip(found, wanted, strict=True)):
            require_same(f"{place}[{k}]", *pair)
    elif _value(found) != _value(wanted):
        there, here = ("none" if x is None else quote(x) for x in (found, wanted))
        raise InvalidCertificateError(
            f"the certificate is about another problem: {place} is {there} there, but {here} "
            f"here; if `solve` was given options, repeat them"
        )


def _value(data: Any) -> Any:
    try:
        return Arithmetic(float("inf")).number(data, "")
    except InvalidCertificateError:
        return data
