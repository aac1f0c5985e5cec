"""Typeset a formula as MathML, which a browser shows without scripts or downloads."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from exactweights.notation.macros import Macro, UnreadableError, expanded

MAX_CHARACTERS = 20_000

# Only these reach the page, so that a formula cannot bring a link or a style of its own.
_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
    *(
        "lspace",
        "mathvariant",
        "maxsize",
        "minsize",
        "movablelimits",
        "rspace",
        "stretchy",
        "width",
    ),
}
_UNSEEN = re.compile(
    r"\\[bB]igg?[lrm]?(?=\s*\\[a-zA-Z])|"  # before a named bracket, the converter prints the name
    r"\\(?:label|tag\*?|vspace\*?|index|color)\s*\{[^{}]*\}|[\0\f]"
    r"|\\(?:nonumber|notag|qedhere|ensuremath|xspace|allowbreak|IEEE\w+number)\b"
    # The converter would run these without a limit.
    r"|\\(?:[gex]?def|(?:re)?new(?:command|environment)|DeclareMathOperator)(?![a-zA-Z])"
)
_STARRED = re.compile(r"(?<=matrix)\*\}(?:\[[lcr]\])?")
_ROWS = re.compile(
    r"\\(?P<edge>begin|end)\{(?:(?P<argued>alignat|alignedat|IEEEeqnarray)|aligned|(?:fl)?align|split"
    r"|eqnarray|gather(?:ed)?|multline|equation|(?:d|display)?math)\*?\}(?(argued)(?:\{[^{}]*\})?)"
)
_SYNONYMS = {r"\bm": r"\boldsymbol", r"\mathbbm": r"\mathbb", r"\mathds": r"\mathbb", r"\num": ""}


def typeset(latex: str, is_display: bool, macros: Mapping[str, Macro]) -> str:
    """Its source is shown where it cannot be typeset."""
    try:
        found = _typeset(expanded(latex, macros), is_display) if len(latex) < MAX_CHARACTERS else ""
    except UnreadableError:
        found = ""
    return found or f"<code>{html.escape(latex.replace(chr(0), ' '))}</code>"


@lru_cache(maxsize=2**12)
def _typeset(latex: str, is_display: bool) -> str:
    latex = re.sub(r"\\[a-zA-Z]+", lambda x: _SYNONYMS.get(x[0], x[0]), _UNSEEN.sub(" ", latex))
    latex = re.sub(r"\\(?:text|mbox)\{[^{}]*\}", _with_inner_maths, latex)
    latex = re.sub(
        r"\\(?:log|ln|exp|sin|cos|tan|det)(?=\s*[a-zA-Z{\\])(?![a-zA-Z]|\s*\\(?:left|limits))",
        r"\g<0>\\,",
        latex,
    )
    try:
        return _written(
            convert_to_element(_aligned(latex), display="block" if is_display else "inline")
        )
    except Exception:  # the converter has many errors, and they have no common base
        return ""


def _with_inner_maths(text: re.Match[str]) -> str:
    return re.sub(r"(?<!\\)\$([^$]*)\$", r"}\1\\text{", text[0])


def _aligned(latex: str) -> str:
    """With one environment for rows in place of the many, and no numbers for equations."""
    latex = _STARRED.sub("}", latex.strip())
    if outer := _ROWS.match(latex):
        is_closed = latex.count(r"\begin") == latex.count(r"\end")
        latex = latex if is_closed else latex[outer.end() :]
    latex = re.sub(r"&\s*(=|<|>|\\(?:approx|equiv|[lg]eq?)\b)\s*&", r"&\1 ", latex)
    latex = _ROWS.sub(r"\\\g<edge>{align*}", latex)
    outside = re.sub(r"\\begin\{.*\\end\{", "", latex, flags=re.DOTALL)
    return (
        rf"\begin{{align*}}{latex}\end{{align*}}" if re.search(r"\\\\|(?<!\\)&", outside) else latex
    )


def _written(element: Element) -> str:
    """The converter leaves character references in its text, and no markup."""
    kept = ((key, value) for key, value in element.items() if key in _ATTRIBUTES)
    attributes = "".join(f' {key}="{html.escape(value)}"' for key, value in kept)
    text = html.escape(html.unescape(element.text or ""))
    return f"<{element.tag}{attributes}>{text}{''.join(map(_written, element))}</{element.tag}>"
