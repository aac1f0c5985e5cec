"""Problems stated in TOML or JSON."""

from typing import Any

from exactweights.errors import InputError, quote, suggestion
from exactweights.storage import structured

FORMS = ("second_moment", "covariance", "correlation", "residuals")
KEYS = (
    *(*FORMS, "sd", "bias", "names", "nonnegative", "lower", "upper"),
    *("means", "riskless", "target", "constraints"),
)


def parse(text: str, language: str) -> dict[str, Any]:
    """The keys of a problem."""
    return checked(structured.load(text, language))


def checked(data: dict[str, Any]) -> dict[str, Any]:
    keys = structured.unique(
        [(key.strip().lower(), value) for key, value in data.items() if value is not None]
    )
    _check_keys(keys)
    return keys


def form(keys: dict[str, Any]) -> str:
    """The one key that holds the problem's matrix or data."""
    forms = [key for key in FORMS if key in keys]
    if len(forms) != 1:
        found = f"both {forms[0]} and {forms[1]} are given" if forms else "no matrix is given"
        raise InputError(f"{found}; give exactly one of {', '.join(FORMS)}")
    return forms[0]


def _check_keys(keys: dict[str, Any]) -> None:
    for key in keys:
        if key not in KEYS:
            raise InputError(f"unknown key {quote(key)}; {suggestion(key, KEYS)}")
    given = form(keys)
    if ("correlation" in keys) != ("sd" in keys):
        raise InputError(
            "correlation and sd (the standard deviations) go together; give both or neither"
        )
    if "means" not in keys and (needy := keys.keys() & {"riskless", "target"}):
        raise InputError(f"{min(needy)} is given, but means is not; give a mean for each member")
    if "bias" in keys and given in ("second_moment", "residuals"):
        raise InputError(
            f"bias is given, but {given} includes the bias already; remove it, or give the "
            "covariance instead"
        )
