"""The certificate for weights.

With bounds and a target at most, it keeps to version 1 or 2, which name the weights and the risk,
and which every verifier reads. Anything more is stated as a general program.
"""

from dataclasses import replace
from typing import Any

from flint import fmpq

from exactweights.ensemble.moments import Moments
from exactweights.ensemble.reduction import statement
from exactweights.ensemble.region import Region
from exactweights.exact.definite import prove
from exactweights.exact.matrix import Matrix
from exactweights.progress import announce
from exactweights.qp import certificate
from exactweights.qp.certificate import evidence, require_same, rows_of, strings
from exactweights.qp.optimum import Optimum
from exactweights.qp.statement import Statement
from exactweights.tables.table import default_names

ABOUT = {False: "weights", True: "weights, and then an intercept"}


def certify(
    moments: Moments, region: Region, stated: Statement, optimum: Optimum
) -> dict[str, Any]:
    if _is_general(region):
        return certificate.certify(stated, optimum, ABOUT[region.intercept])
    announce("writing the certificate")
    unit, proof = fmpq(moments.matrix.denominator), moments.proof or prove(moments.matrix)
    found = certificate.answer(stated, optimum)
    whole = _statement(moments, region)
    if region.target:
        penalty = optimum.program.penalty * stated.units[1] ** 2 / unit
        whole["target"] |= {"multiplier": found["multipliers"][1], "penalty": str(penalty)}
    return whole | {
        "weights": found["x"],
        "risk": found["value"],
        "unique": found["unique"],
        "multiplier": found["multipliers"][0],
        "bound_multipliers": found["bound_multipliers"],
        "semidefinite": evidence(proof, unit),
        "ties": None if proof.definite else _ties(optimum, unit),
    }


def _is_general(region: Region) -> bool:
    """Whether it has more than bounds and a target."""
    return not replace(region, target=None).is_box


def _statement(moments: Moments, region: Region) -> dict[str, Any]:
    """The part of a certificate that says which problem it is about."""
    names, target = moments.members.names, region.target
    return {
        "version": 2 if target else 1,
        "names": None if names == default_names(len(names)) else list(names),
        "matrix": rows_of(moments.without_ridge(moments.matrix)),
        "ridge": str(moments.ridge),
        **region.bounds.as_json(),
        **(
            {"target": {"means": strings(target.means), "mean": str(target.mean)}} if target else {}
        ),
    }


def _ties(optimum: Optimum, unit: fmpq) -> dict[str, Any]:
    """Why a singular matrix has no other optimum, or why this one has the least norm."""
    ties = {"penalty": str(optimum.program.penalty / unit), "separator": strings(optimum.separator)}
    if optimum.other is not None:
        return ties | {"second_optimum": strings(optimum.other)}
    S = optimum.program.augmented_hessian(optimum.unseparated())
    return ties | {"definite": evidence(prove(Matrix(S)), unit)}


def require_about(found: dict[str, Any], moments: Moments, region: Region) -> None:
    """Raise `InvalidCertificateError` unless a valid certificate is about this very problem."""
    if _is_general(region):
        certificate.require_about(found, statement(moments, region), ABOUT[region.intercept])
        return
    ours = _statement(moments, region)
    require_same("the version", found["version"], ours["version"])
    require_same("the number of members", len(found["weights"]), len(moments.members))
    require_same("M", found["matrix"], ours.pop("matrix"))
    for side in ("lower", "upper"):
        for i, bound in enumerate(ours.pop(side)):
            require_same(f"the {side} bound of member {i + 1}", found[side][i], bound)
    if None in (found["names"], ours["names"]):
        del ours["names"]
    for key, wanted in ours.items():
        require_same(f"the {key}", found[key], wanted)
