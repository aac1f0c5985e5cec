"""From a tree back to text, for messages. It is LaTeX, with as little markup as will do."""

import re

from exactweights.notation import tolerant
from exactweights.notation.tree import (
    Apply,
    Call,
    Constant,
    Derivative,
    Extent,
    Fraction,
    Iterated,
    Layout,
    Name,
    Negate,
    Number,
    Power,
    Product,
    Subscripted,
    Sum,
    Times,
    Transpose,
    Tree,
)

_FORMS = {"abs": "|{}|", "norm": r"\|{}\|", "inner": r"\langle {} \rangle", "gamma": r"\Gamma({})"}
_SIGNS = {"sum": r"\sum", "product": r"\prod", "integral": r"\int", "limit": r"\lim"}


def spelled(tree: Tree) -> str:
    r"""
    >>> from exactweights.notation.grammar import parse_text
    >>> from exactweights.notation.readings import read
    >>> print(spelled(read(parse_text(r"\sqrt{a}\left(x_1 - \frac12\right)^{-2}"), "")))
    \sqrt{a} (x_1 - \frac{1}{2})^{-2}
    """
    match tree:
        case Number(text=text):
            return text
        case Name(letter):
            return "(...)" if letter.startswith(tolerant.OPAQUE) else str(tree)
        case Constant(name):
            return {"pi": r"\pi", "e": "e", "infinity": r"\infty"}[name]
        case Sum((first, *rest)):
            return " ".join([spelled(first), *map(signed, rest)])
        case Negate(Negate(value)) | Power(value, Number(text="1")):
            return spelled(value)
        case Negate(value):
            return "-" + _within(value, Sum, Negate)
        case Product((Number(text="1"), *rest)) if rest:
            return spelled(Product(tuple(rest)))
        case Product(factors):
            text = _within(factors[0], Sum)
            for factor in (_within(x, Sum, Negate) for x in factors[1:]):
                factor = f"({factor})" if factor[0] == "-" else factor
                text += rf" \cdot {factor}" if factor[0].isdigit() else f" {factor}"
            return text
        case Times(left, _, right):
            return rf"{_within(left, Sum)} \cdot {_within(right, Sum, Negate)}"
        case Fraction(top, bottom):
            return rf"\frac{{{spelled(top)}}}{{{spelled(bottom)}}}"
        case Power(base, Number(text="1/2")):
            return rf"\sqrt{{{spelled(base)}}}"
        case Power(base, exponent):
            return f"{_base(base)}^{_script(spelled(exponent))}"
        case Transpose(value, prime):
            return _base(value) + ("'" if prime else "^T")
        case Subscripted(value, subscript):
            return f"{_base(value)}_{_script(subscript)}"
        case Call("factorial", (value,)):
            return _base(value) + "!"
        case Call(function, arguments):
            return _FORMS.get(function, function + "({})").format(
                ", ".join(map(spelled, arguments))
            )
        case Apply(function, arguments, orders):
            marks = re.findall(r"[^ ]+", function.letter.rpartition("(")[2][:-1])
            bare = Name(tolerant.plain(function), function.subscript, function.bold)
            listed = zip(["", *marks, *"," * len(arguments)], arguments, strict=False)
            inner = "".join(f"{mark} {spelled(x)}" for mark, x in listed).strip()
            return f"{bare}{chr(39) * max(orders)}({inner})"
        case Layout(rows):
            return f"[{'; '.join(', '.join(map(spelled, row)) for row in rows)}]"
        case Iterated("integral", index, body=body):
            return rf"\int {_within(body, Sum)} d{index}"
        case Iterated(kind, index, body=body):
            return f"{_SIGNS.get(kind, kind)}_{_script(str(index))} {_within(body, Sum)}"
        case Derivative(variable, body):
            return rf"\frac{{d}}{{d{spelled(variable)}}} {_base(body)}"
        case Extent():
            return "n"
    return "..."


def signed(term: Tree) -> str:
    """As it stands in a sum."""
    if isinstance(term, Negate):
        return f"- {_within(term.value, Sum, Negate)}"
    return f"+ {_within(term, Sum)}"


def _within(tree: Tree, *looser: type[Tree]) -> str:
    return f"({spelled(tree)})" if isinstance(tree, looser) else spelled(tree)


def _base(tree: Tree) -> str:
    return _within(tree, Sum, Negate, Product, Times, Fraction, Power, Transpose, Iterated)


def _script(text: str) -> str:
    return text if len(text) == 1 else f"{{{text}}}"
