"""Which point of the frontier a file and its options ask for."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

from flint import fmpq

from exactweights.ensemble import certificate, tangency
from exactweights.ensemble.frontier import Frontier
from exactweights.ensemble.loading import Loaded
from exactweights.ensemble.region import Target
from exactweights.ensemble.solution import Solution
from exactweights.errors import InputError
from exactweights.exact.numbers import to_rational
from exactweights.qp.certificate import require_about


class Aim(NamedTuple):
    kind: Literal["target", "at-least", "tangency"]
    number: fmpq

    def on(self, whole: Frontier) -> Solution | tangency.Tangency:
        if self.kind == "tangency":
            return whole.tangency(self.number)
        return (whole.at if self.kind == "target" else whole.at_least)(self.number)

    def require_about(self, found: dict[str, Any], whole: Frontier) -> None:
        """Raise `InvalidCertificateError` unless a valid certificate is about this point."""
        moments, means, region = whole.moments, whole.means, whole.region
        if self.kind == "tangency":
            require_about(
                found, tangency.statement(moments, means, region, self.number), tangency.ABOUT
            )
        elif self.kind == "target":
            certificate.require_about(
                found, moments, replace(region, target=Target(means, self.number))
            )
        else:
            certificate.require_about(found, moments, region.at_least(means, self.number))


def chosen(
    found: Loaded, target: str | None, at_least: str | None, rate: str | None, whole: bool = False
) -> Aim | None:
    """That of the options, or else of the file. None for the `whole` frontier."""
    options: dict[Any, str | None] = {"target": target, "at-least": at_least, "tangency": rate}
    aims = [Aim(kind, to_rational(x, f"--{kind}")) for kind, x in options.items() if x is not None]
    if not (aims or whole):
        aims = [Aim("target", found.region.target.mean)] if found.region.target else []
        aims += [] if found.riskless is None else [Aim("tangency", found.riskless)]
    if len(aims) + whole > 1:
        raise InputError(
            "several things are asked; choose one with --target, --at-least, --tangency or "
            "--corners"
        )
    return aims[0] if aims else None


def frontier(found: Loaded) -> Frontier:
    if found.means is None:
        raise InputError("the members' means are not known; give --means, or means in the file")
    if found.region.free_sum or found.region.intercept:
        raise InputError(
            "a frontier has weights that sum to one; leave out --free-sum and --intercept"
        )
    return Frontier(found.problem.moments, found.means, replace(found.region, target=None))
