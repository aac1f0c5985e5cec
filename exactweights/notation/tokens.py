"""From LaTeX or plain arithmetic to tokens, with all that is only typography taken out."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

from exactweights.notation.macros import (
    Macro,
    Piece,
    UnreadableError,
    argument,
    expand,
    pieces,
)

MAX_DEPTH = 100  # of braces; this keeps the reading of nested arguments linear
OPERATORS = ("ADD", "MUL", "POWER")  # the kinds of token that need something after them


class Token(NamedTuple):
    kind: str  # a terminal of the grammar, or REL, BAR, STOP, GAP, TAB, ROW, TEXT, MOD or UNKNOWN
    text: str
    start: int
    end: int


def _table(kind: str, spellings: dict[str, str]) -> dict[str, tuple[str, str]]:
    return {form: (kind, text) for text, forms in spellings.items() for form in forms.split()}


_GREEK = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu
nu xi rho sigma tau upsilon phi varphi chi psi omega ell Gamma Delta Theta Lambda Xi Pi Sigma Phi
Psi Omega infty partial nabla"""
_FUNCTIONS = "exp ln log sin cos tan arcsin arccos arctan sinh cosh tanh det tr min max gcd"
# Operators that are spelled as words. They are names, which `reasoning` applies.
_WORDS = {word: word for word in ("Var", "Cov", "Corr", "diag", "E", "d", "e")}
_WORDS |= {"var": "Var", "V": "Var", "cov": "Cov", "corr": "Corr", "Cor": "Corr", "Diag": "diag"}
_SPELLED = re.compile(r"(Var|Cov|Corr|diag|det|tr|Tr|exp|ln|log|sqrt)(?=\s*(?:[(\[]|\\left))")
_SIMPLE = {
    **_table("REL", {"=": "=", "<": r"< \lt", ">": r"> \gt", "!=": r"\ne \neq != ≠"}),
    **_table("REL", {"<=": r"\le \leq \leqslant <= ≤", ">=": r"\ge \geq \geqslant >= ≥"}),
    **_table("REL", {"~": r"\approx \doteq \simeq \approxeq ≈ ≐", "==": r"\equiv ≡"}),
    **_table("REL", {":=": r":= \coloneqq \triangleq"}),
    **_table("ADD", {"+": "+", "-": "- \N{MINUS SIGN} \N{EN DASH}"}),
    **_table("MUL", {"x": "\\times \N{MULTIPLICATION SIGN}", ".": r"\cdot · ⋅", "*": r"* \* \ast"}),
    **_table("MUL", {"/": "/", "÷": r"\div ÷"}),
    **_table("OPEN", {"(": "(", "[": r"[ \lbrack", "<": r"\langle", "floor": r"\lfloor ⌊"}),
    **_table("CLOSE", {"(": ")", "[": r"] \rbrack", "<": r"\rangle", "floor": r"\rfloor ⌋"}),
    **_table("OPEN", {"{": "{", "ceil": r"\lceil ⌈", "set": r"\{ \lbrace"}),
    **_table("CLOSE", {"{": "}", "ceil": r"\rceil ⌉", "set": r"\} \rbrace"}),
    **_table("BAR", {"abs": r"| \vert \lvert \rvert", "norm": r"\| \Vert \lVert \rVert"}),
    **_table("POSTFIX", {"factorial": "!", "percent": r"% \%", "degree": r"° \degree"}),
    **_table("POSTFIX", {"prime": "'"}),
    **_table("INFIX", {"binomial": r"\choose", "divide": r"\over"}),
    **_table("POWER", {"^": "^ **"}),
    **_table("ROOT", {"root": r"\sqrt √"}),
    **_table("COMMA", {",": ","}),
    **_table("NAME", {r"\pi": r"\pi π"} | {f"\\{name}": f"\\{name}" for name in _GREEK.split()}),
    **_table("DOTS", {"...": r"\dots \ldots \cdots \dotsb \dotsc ... …"}),
    **_table("FUNCTION", {name: "\\" + name for name in _FUNCTIONS.split()}),
    **_table("MOD", {"mod": r"\mod \pmod \bmod \pod"}),
    **_table("TAB", {"&": "&"}),
    **_table("GAP", {"wide": r"\quad \qquad"}),
    **_table("STOP", {".": r". ; ? => ==> -> <=> =: == ⇒ → ⇔ \to \therefore \because \iff"}),
    **_table("STOP", {".": r"\implies \Rightarrow \Longrightarrow \rightarrow \longrightarrow"}),
    **_table(
        "STOP",
        {".": r"\Leftrightarrow \Longleftrightarrow \gets \leftarrow \qed \square \checkmark"},
    ),
}
_TYPOGRAPHY = r"""\left \right \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl \biggr \Biggl
\Biggr \, \! \: \displaystyle \textstyle \scriptstyle \nonumber \notag \qedhere \small \large
\footnotesize \limits \thinspace \allowbreak \$ $ € £ \pounds \euro
\IEEEyesnumber \IEEEnonumber \IEEEyessubnumber \xspace"""
_SILENT = set(_TYPOGRAPHY.split())
_SPACES = {"\\ ", "\\\n", "~", r"\;"}
_DROPS_ARGUMENT = {r"\label", r"\tag", r"\color", r"\phantom", r"\hphantom", r"\vphantom"}
_DROPS_ARGUMENT |= {r"\intertext", r"\vspace", r"\index", r"\footnote"}
_WRAPPERS = {r"\boxed", r"\fbox", r"\ensuremath", r"\num", r"\smash"}
_TEXTS = {r"\text", r"\textrm", r"\textbf", r"\textit", r"\mbox", r"\mathrm", r"\operatorname"}
_TEXTS |= {r"\mathsf", r"\textnormal", r"\mathbb"}
_BOLD = {r"\mathbf", r"\boldsymbol", r"\bm", r"\vec", r"\pmb", r"\mathbbm", r"\mathds"}
_ACCENTS = {r"\hat": "hat", r"\widehat": "hat", r"\bar": "bar", r"\overline": "bar"}
_ACCENTS |= {r"\tilde": "tilde", r"\widetilde": "tilde", r"\mathcal": "mathcal"}
_ACCENTS |= {r"\dot": "dot", r"\ddot": "ddot", r"\check": "check"}
_UNDERLINE = r"\underline"  # an accent on a name, and only stress on anything else
_ACCENTS |= {_UNDERLINE: "underline"}
_BIG = {r"\sum": "sum", r"\prod": "product", r"\int": "integral"}
BOLD = "bold "  # before the text of a name
_PAIRS = {r"\frac": "divide", r"\dfrac": "divide", r"\tfrac": "divide", r"\cfrac": "divide"}
_PAIRS |= {r"\nicefrac": "divide", r"\binom": "binomial", r"\dbinom": "binomial"}
_PAIRS |= {r"\tbinom": "binomial"}
_MATRIX = re.compile(r"([pbv]?)(small)?matrix\*?")
_ROWS = re.compile(
    r"(align|aligned|alignat|flalign|split|gather|gathered|(IEEE)?eqnarray|equation|multline|dmath|empheq)\*?"
)
_ALIGNED = re.compile(r"\w*matrix\*|aligned(?:at)?|gathered|array")
_ALIGNMENTS = {f"[{letter}]" for letter in "lcrtb"}  # which those take as an option
_WITH_AN_ARGUMENT = ("array", "alignat", "alignedat", "IEEEeqnarray", "empheq")
_SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", strict=True))
_TRANSPOSE = r"(?:T|\\top|\\intercal|\\prime|\\(?:mathsf|mathrm|text|rm|sf) ?(?:T|\{T\}))"
_STAR = r"(?:\*|\\ast|\\star)"
# What follows ^ and is no exponent, with the marks that it stands for.
_MARKS = [
    (re.compile(pattern), marks)
    for pattern, marks in {
        rf"{_TRANSPOSE}|\{{\s*(?:\\!)?{_TRANSPOSE}\s*\}}": ["transpose"],
        r"\\circ|\{\\circ\}": ["degree"],
        rf"{_STAR}|\{{{_STAR}\}}": ["star"],
        rf"\{{{_STAR}\s*{_TRANSPOSE}\}}": ["star", "transpose"],
        rf"\{{-\s*{_TRANSPOSE}\}}": ["inverse", "transpose"],
    }.items()
]
_IN_DISTRIBUTION = re.compile(r"(?:\\[a-z]+\W*)?(?:[dDL]|law|dist\w*)\W*")  # over an equals sign
_REPEATS = (r"\overline", r"\bar", r"\dot")
_DOTS = (r"\dots", r"\ldots", r"\cdots", "...", "…")


def tokenise(text: str, start: int, end: int, macros: Mapping[str, Macro]) -> list[Token]:
    """The tokens of text[start:end]. Whatever is not understood becomes UNKNOWN."""
    stack = expand(pieces(text, start, end), macros)
    if len(stack) > MAX_DEPTH:
        depths = accumulate((piece == "}") - (piece == "{") for piece, _, _ in stack)
        if max(map(abs, depths)) > MAX_DEPTH:
            raise UnreadableError("it is nested too deeply")
    return _Reader(stack, end).read()


class _Reader:
    def __init__(self, stack: list[Piece], end: int) -> None:
        self.stack, self.end = stack, end
        self.silent: int | None = None  # where the commands began that left no token, as \left does
        self.tokens: list[Token] = []
        self.place = 0, 0

    def read(self) -> list[Token]:
        while self.stack:
            piece, *place = self.stack.pop()
            self.place = place[0], place[1]
            if piece[0] in "0123456789" or (piece[0] == "." and piece[1:2].isdigit()):
                self._number(piece)
            elif piece in ("^", "_"):
                self._script(piece)
            elif piece in ",." and self._is_tight(piece):  # 1,5 or 2.(3): not the end of a formula
                self._emit("COMMA" if piece == "," else "UNKNOWN", "tight")
            elif piece in _SIMPLE:
                self._emit(*_SIMPLE[piece])
            elif piece.startswith((r"\begin", r"\end")) and piece.endswith("}"):
                self._environment(piece.startswith(r"\begin"), piece[:-1].partition("{")[2])
            elif not piece.isspace():
                self._other(piece)
        return self.tokens

    def _emit(self, kind: str, text: str) -> None:
        if (kind, text) == ("CLOSE", "{") and self._last()[:2] == ("OPEN", "{"):
            self.tokens.pop()  # an empty group
        else:
            start = self.place[0] if self.silent is None else self.silent
            self.tokens.append(Token(kind, text, start, self._reached()))
            self.silent = None

    def _reached(self) -> int:
        return max(self.place[1], self.stack[-1][1] if self.stack else self.end)

    def _last(self) -> tuple[str, str]:
        return self.tokens[-1][:2] if self.tokens else ("", "")

    def _next(self) -> str:
        return self.stack[-1][0] if self.stack else ""

    def _words(self) -> str:
        return "".join(piece for piece, _, _ in argument(self.stack))

    def _push_groups(self, *groups: list[Piece]) -> None:
        for group in reversed(groups):
            start, end = (group[0][1], group[-1][2]) if group else self.place
            self.stack += [("}", end, end), *group[::-1], ("{", start, start)]

    def _push_marked(self, group: list[Piece]) -> None:
        """What is braced or coloured is one part, unless it is terms that bring their own sign."""
        pieces = (piece for piece, _, _ in group if not (piece.isspace() or piece == "{"))
        lead = next((x for x in pieces if x not in (r"\underbrace", r"\overbrace")), "")
        if lead in ("+", "-") and self._last()[0] in (
            "NUMBER",
            "NAME",
            "CLOSE",
            "SUBSCRIPT",
            "POSTFIX",
        ):
            self.stack += group[::-1]
        else:
            self._push_groups(group)

    def _is_tight(self, mark: str) -> bool:
        after = self._next()[:1]
        opens = after == "(" or self._next() in _ACCENTS or self._next() in _WRAPPERS
        return self._last()[0] == "NUMBER" and (after.isdigit() or (mark == "." and opens))

    def _number(self, piece: str) -> None:
        """Repeating digits follow a _, and an ellipsis after the digits becomes …."""
        if self._next() == "." and self.stack[-2:][0][0] in _REPEATS:
            piece += self.stack.pop()[0]
        if "." in piece and self._next() in _REPEATS:
            self.stack.pop()
            piece += "_" + self._words()
        elif "." in piece and self._next() in _DOTS:
            self.stack.pop()
            piece += "…"
        self._emit("NUMBER", re.sub(r",\\!|\{,\}", ",", piece).replace(r"\,", ""))

    def _script(self, mark: str) -> None:
        if mark == "_":
            return self._emit("SUBSCRIPT", self._subscript())
        ahead = "".join(piece for piece, _, _ in self.stack[:-10:-1])
        for pattern, marks in _MARKS:
            if found := pattern.match(ahead):
                length = 0
                while length < found.end():
                    length += len(self.stack.pop()[0])
                for name in marks:
                    self._emit("POSTFIX", "prime" if found[0].strip("{}") == r"\prime" else name)
                return None
        return self._emit("POWER", "^")

    def _subscript(self) -> str:
        """Its text, which is parsed once it is known to be no label."""
        group = argument(self.stack)
        if len(group) == 1 and group[0][0] in (*_TEXTS, *_BOLD, *_ACCENTS):
            group += [("{", 0, 0), *argument(self.stack), ("}", 0, 0)]
        parts = (x + " " * x[1:].isalpha() for x, _, _ in group if not x.isspace())
        return "".join(parts).strip()

    def _big(self, kind: str) -> None:
        limits = {}
        while (mark := self._next()) in ("_", "^", r"\limits", r"\nolimits") or mark.isspace():
            if mark in limits:  # a second one, which the grammar will refuse
                break
            self.stack.pop()
            if mark in "_^":
                limits[mark] = self._subscript()
        self._emit("BIG", "\n".join([kind, limits.get("_", ""), limits.get("^", "")]))

    def _letter(self, first: str) -> None:
        word = _SPELLED.match(first + "".join(piece for piece, _, _ in self.stack[:-8:-1]))
        if word and (self._last()[0] != "NAME" or word[0] in ("Var", "Cov", "Corr")):
            del self.stack[1 - len(word[0]) :]
            self._emit(*_SIMPLE.get(f"\\{word[0].lower()}", ("NAME", word[0])))
        else:
            self._emit("NAME", first)

    def _styled(self, command: str, group: list[Piece]) -> None:
        """Bold goes to each name in the group. An accent makes one name of the group."""
        words = "".join(piece for piece, _, _ in group).strip()
        inner = _Reader(group[::-1], self.place[1]).read()
        if command in _BOLD and words in ("0", "1"):
            self._emit("NAME", BOLD + words)
        elif command in _BOLD and all(token.kind != "NAME" for token in inner):
            self.stack += group[::-1]  # a number that is stressed
        elif command in _BOLD:
            for kind, text, _, _ in inner:
                self._emit(kind, BOLD + text.removeprefix(BOLD) if kind == "NAME" else text)
        elif [token.kind for token in inner] in (["NAME"], ["NAME", "SUBSCRIPT"]):
            _, bold, letter = inner[0].text.rpartition(BOLD)
            self._emit("NAME", rf"{bold}\{_ACCENTS[command]}{{{letter}}}")
            for token in inner[1:]:
                self._emit(token.kind, token.text)
        else:
            self._emit("UNKNOWN", f"{command}{{{words}}}")

    def _environment(self, begins: bool, name: str) -> None:
        if (
            begins
            and _ALIGNED.fullmatch(name)
            and "".join(x[0] for x in self.stack[:-4:-1]) in _ALIGNMENTS
        ):
            del self.stack[-3:]
        if begins and name.rstrip("*") in _WITH_AN_ARGUMENT:
            argument(self.stack)
        if matrix := _MATRIX.fullmatch(name):
            self._emit("BEGIN" if begins else "END", "det" if matrix[1] == "v" else "matrix")
        elif not _ROWS.fullmatch(name):
            self._emit("BEGIN" if begins else "END", "array" if name == "array" else "other")

    def _other(self, piece: str) -> None:
        if piece == _UNDERLINE:
            self._underlined(argument(self.stack))
        elif piece == r"\num":
            self._siunitx(argument(self.stack))
        elif piece in _SILENT or piece in _WRAPPERS:
            self.silent = self.place[0] if self.silent is None else self.silent
            if piece in (r"\left", r"\right") and self._next() == ".":
                self.stack.pop()
        elif piece.isalpha() and piece.isascii():
            self._letter(piece)
        elif piece in _BIG:
            self._big(_BIG[piece])
        elif piece in _PAIRS:
            self._emit("PAIR", _PAIRS[piece])
            self._push_groups(argument(self.stack), argument(self.stack))
        elif piece.startswith("\\\\"):
            self._emit("ROW", "\\\\")
        elif piece in _SPACES:
            self._emit("GAP", "narrow")
        elif piece in _DROPS_ARGUMENT or piece == r"\hspace":
            argument(self.stack)
            if piece == r"\hspace":
                self._emit("GAP", "wide")
        elif piece in (r"\underbrace", r"\overbrace"):
            group = argument(self.stack)
            if self._next() in ("_", "^"):
                self.stack.pop()
                argument(self.stack)
            self._push_marked(group)
        elif piece == r"\textcolor":
            argument(self.stack)
            self._push_marked(argument(self.stack))
        elif piece in (r"\overset", r"\underset", r"\stackrel"):
            note = self._words()
            is_plain = "?" not in note and not _IN_DISTRIBUTION.fullmatch(note.strip())
            self.stack += argument(self.stack)[::-1] if is_plain else [("?" + note, *self.place)]
        elif piece in "½⅓⅔¼¾⅕⅛⅜⅝⅞":
            self._emit("PAIR", "divide")
            parts = unicodedata.normalize("NFKD", piece).split("\N{FRACTION SLASH}")
            self._push_groups(*([(part, *self.place)] for part in parts))
        elif piece in _TEXTS:
            self._text(piece, argument(self.stack))
        elif piece in _BOLD or piece in _ACCENTS:
            group = argument(self.stack)
            if len(group) == 1 and (group[0][0] in _BOLD or group[0][0] in _ACCENTS):
                group += [("{", *self.place), *argument(self.stack), ("}", *self.place)]
            self._styled(piece, group)
        elif piece in _SUPERSCRIPTS:
            digits = _SUPERSCRIPTS[piece]
            while self._next() in _SUPERSCRIPTS:
                digits += _SUPERSCRIPTS[self.stack.pop()[0]]
            self._emit("POWER", "^")
            self._push_groups([(part, *self.place) for part in re.findall(r"-|\d+", digits)])
        elif piece == r"\not":
            self._emit("UNKNOWN", piece + self._words())
        else:
            self._emit("UNKNOWN", piece)

    def _underlined(self, group: list[Piece]) -> None:
        is_name = re.fullmatch(
            r"(?:\\?[a-zA-Z]+|[ {}])+(?:_.{1,20})?", "".join(x[0] for x in group)
        )
        if "POWER" in [token.kind for token in self.tokens[-2:]]:
            self._emit("UNKNOWN", _UNDERLINE)  # a falling power
        elif is_name:
            self._styled(_UNDERLINE, group)
        else:
            self.silent = self.place[0] if self.silent is None else self.silent
            self._push_groups(group)

    def _siunitx(self, group: list[Piece]) -> None:
        """Its numbers have a syntax of their own: 0.333(2) has an uncertainty, and no factor."""
        words = "".join(piece for piece, _, _ in group).strip()
        if re.fullmatch(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?", words):
            self.silent = self.place[0] if self.silent is None else self.silent
            self._push_groups(group)
        else:
            self._emit("UNKNOWN", rf"\num{{{words}}}")

    def _text(self, command: str, group: list[Piece]) -> None:
        words = "".join(piece for piece, _, _ in group).strip()
        word = {"Tr": "tr", "trace": "tr"}.get(words, words)
        upright = command not in (r"\text", r"\mbox") or len(word) > 2 or word in "Ee"
        if word in _FUNCTIONS.split():
            self._emit("FUNCTION", word)
        elif word in _WORDS and upright and (word != "V" or command == r"\mathbb"):
            self._emit("NAME", _WORDS[word])
        elif (command, word) == (r"\mathbb", "1"):
            self._emit("NAME", BOLD + word)
        elif re.fullmatch(r"[-\d.,{}\\%$ ]*", words):
            self.stack += group[::-1]
        else:
            self._emit("UNKNOWN" if command == r"\mathbb" else "TEXT", words)
