"""The directives that MyST and reStructuredText share. One that is not known holds prose."""

import re
from typing import Literal

from exactweights.claims.documents.surface import Include

Content = Literal["prose", "code", "math", "include", "toctree"]

OPTION = re.compile(r"[ \t>]*:(?!caption:)[\w-]+:(?:\s|$)")
_BUILT_IN = ("", "self", "genindex", "modindex", "search")
_CODE = re.compile(
    r".*(?:(?<!pseudo)code|literal|python|jupyter|doctest|(?<!epi)graph|tikz|uml|plot).*"
    r"|test(?:setup|output|cleanup)"
    r"|raw|highlight|mermaid|only-code|program-output|console|prompt|autosummary|index|meta|image"
    r"|r|rcpp|julia|ojs|bash|sh|sql|stan|js|css|dot|octave|matlab|sage"  # knitr's, in a .md file
)


def content(name: str, argument: str = "") -> Content:
    name = name.lower()
    if name in ("math", "include", "toctree"):
        return name  # type: ignore[return-value]
    is_latex = name == "raw" and argument.strip() in ("latex", "tex")
    return "code" if _CODE.fullmatch(name) and not is_latex else "prose"


def includes(kind: Content, argument: str, body: list[str], offset: int) -> list[Include]:
    """The documents that an `include` or a `toctree` names."""
    if kind == "include":
        is_code = any(re.match(r"\s*:(?:literal|code|lang\w*):", line) for line in body)
        is_built_in = argument.startswith("<")
        return [] if is_code or is_built_in else [Include(offset, argument)]
    entries = (line.strip() for line in body if kind == "toctree" and not OPTION.match(line))
    targets = (x.rpartition("<")[2].removesuffix(">") for x in entries)
    return [Include(offset, x) for x in targets if x not in _BUILT_IN and "://" not in x]
