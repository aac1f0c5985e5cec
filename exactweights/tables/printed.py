"""Matrices as NumPy, SymPy, R, MATLAB and LaTeX print them, brought to delimited text.

Lines keep their numbers where each holds one row. What is not understood stays, and is refused.
"""

import re

from exactweights.errors import InputError

_BRACKETED = re.compile(
    r"""\s* (?:\w+\s*=\s*)? (?:[\w.]+\()?  # C = np.array(
    \s* (?P<inside>\[ [^a-df-zA-DF-Z]* \])
    (?:,\s*dtype=[\w.]+)? \)? ;? \s*""",
    re.VERBOSE,
)
_LATEX_FRAME = re.compile(
    r"""^(?:\\?\w+\s*=\s*)? (?:\\left[(\[])? \\begin\{\w+\*?\} (?:\[\w+\])? (?:\{[lcr|\ ]+\})?
    | \\end\{\w+\*?\} (?:\\right[)\]])? | \\(?:hline|toprule|midrule|bottomrule|[\[\]]) | \$""",
    re.VERBOSE | re.MULTILINE,
)
_R_HEADER = r"(?m)^(?: +\[,\d+\])+ *$"
_MATLAB_SCALE = r"(?m)^ *1\.0e([-+]\d+) \* *$"


def undressed(text: str) -> str:
    r"""
    >>> undressed("[[4. 1.]\n [1. 2.]]"), undressed(r"4 & \frac{1}{2}\\")
    ('4.\t1.\n1.\t2.', '4 \t 1/2\n')
    """
    if len(re.findall(_R_HEADER, text)) > 1 or re.search(r"(?m)^ *Columns \d+ through", text):
        raise InputError(
            "the matrix is printed in several blocks of columns; save it whole, with write.csv in "
            "R or writematrix in MATLAB"
        )
    if found := _BRACKETED.fullmatch(text):
        return _from_brackets(found["inside"]) or text
    if "&" in text and "\\\\" in text:
        text = _LATEX_FRAME.sub("", text.replace("$", ""))
        text = re.sub(r"\\[dt]?frac\{([\d.]+)\}\{([\d.]+)\}", r"\1/\2", text.replace(r"\%", "%"))
        return re.sub(r"\\\\(\[\w*\.?\w+\])? *\n?", "\n", text.replace("\t", " ")).replace(
            "&", "\t"
        )
    if scale := re.search(_MATLAB_SCALE, text):
        numbers = re.sub(r"(?<!\S)-?\d+\.\d+(?!\S)", rf"\g<0>e{scale[1]}", text[scale.end() :])
        return text[: scale.start()] + numbers
    return re.sub(rf"{_R_HEADER}|^ *\[\d+,?\]", "", text) if "[" in text else text


def _from_brackets(inside: str) -> str | None:
    if re.fullmatch(r"\[\s*(\[[^][;]*\][\s,]*)+\]", inside):
        rows = re.findall(r"\[([^][]*)\]", inside)
    elif "[" not in inside[1:] and "]" not in inside[:-1]:
        rows = re.split(r";\s*|\n", inside[1:-1].strip())
    else:
        return None
    return "\n".join(re.sub(r"\s*,\s*|\s+", "\t", row.strip()) for row in rows)
