"""Settle what each name is: a function, a constant, an entry, a label, or short for a formula."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from exactweights.notation import readings
from exactweights.notation.grammar import parse_text
from exactweights.notation.macros import UnreadableError
from exactweights.notation.scalars import require
from exactweights.notation.tree import (
    Apply,
    Call,
    Constant,
    Derivative,
    Dots,
    Extent,
    Filled,
    Iterated,
    Name,
    Number,
    Power,
    Product,
    Subscripted,
    Sum,
    Transpose,
    Tree,
    is_number,
    literal,
    mapped,
    names,
    walk,
)
from exactweights.reasoning import definitions, ellipses
from exactweights.reasoning.scope import INDICES, OPERATORS, TO_THE_END, Scopes, applied, primed
from exactweights.reasoning.statement import FAMILY, MOMENTS, NONSCALAR, Relation, Statement

_FUNCTION_LETTERS = ("f", "g", "h")


@dataclass(frozen=True)
class Named:
    statement: Statement
    remarks: list[str]  # on any convention that was followed
    doubts: list[str]  # reasons why a counterexample may miss what was meant


def resolved(statement: Statement, reading: str = "") -> Named:
    statement = _with_one_style(statement).mapped(ellipses.expanded)
    functions, unsure = _functions(statement)
    variables = {name for name in statement.traits if not statement.has(name, "function")}
    scopes = Scopes(functions | unsure, variables)
    claims, givens = (
        [scopes.of_relation(x) for x in part] for part in (statement.claims, statement.givens)
    )
    statement = replace(statement, claims=claims, givens=givens)
    statement = statement.mapped(lambda tree: readings.read(tree, reading))
    namer = _Namer(statement)
    statement = namer.declarations(statement.mapped(namer.of))
    statement = _with_derivatives_for_antiderivatives(statement)
    shifted = _shifted(statement)
    heads = {side for x in statement.givens if x.sign == "=" for side in (x.left, x.right)}
    for name in sorted({x for tree in statement.trees for x in names(tree)}, key=str):
        if name not in heads and (mean := namer.mean(name)):
            statement = definitions.defined(statement, name, (), mean)
    statement = definitions.written_out(statement, namer.indices, namer.counts)
    doubts = [
        f"{x} may be a factor or a particular function; declare it" for x in sorted(unsure, key=str)
    ]
    doubts += [*sorted(namer.doubts), *shifted, *_doubts(statement)]
    return Named(statement, sorted(namer.remarks), doubts)


def _shifted(statement: Statement) -> list[str]:
    """A doubt for each name like y_t in a given, if there is a y with another subscript."""
    everywhere = {x for tree in statement.trees for x in names(tree)}
    given = {x for relation in statement.givens for x in names(relation.difference)}
    return [
        f"what is given of {x} may hold at every index, and is taken only as it stands"
        for x in sorted(given, key=str)
        if re.search(r"\b[hkmnst]\b", x.subscript)
        and any(other.letter == x.letter and other != x for other in everywhere)
    ]


def _doubts(statement: Statement) -> list[str]:
    """Usual meanings that the models do not follow."""
    parts = statement.parts
    found = [
        f"what is given of {x.function.letter} may hold everywhere, and is taken only as it stands"
        for given in statement.givens
        for x in walk(given.difference)
        if isinstance(x, Apply) and any(map(names, x.arguments))
    ]
    found += [
        "a product may end before the next sum or product; write brackets"
        for x in parts
        if isinstance(x, Iterated) and x.kind == "product" and isinstance(x.body, Product)
        for last in x.body.factors[-1:]
        if isinstance(last, Iterated) and x.index not in names(last)
    ]
    found += [
        f"a prime may be a derivative of {x.value}; write its argument, or declare it"
        for x in parts
        if isinstance(x, Transpose)
        and x.prime
        and getattr(x.value, "letter", "") in _FUNCTION_LETTERS
        and x.value not in statement.traits
    ]
    found += [
        f"{x.left} {x.sign} 0 may mean that it is definite; say so, or write it for its entries"
        for x in statement.givens
        if x.sign in (">", ">=")
        and is_number(x.right, 0)
        and is_capital(x.left)
        and isinstance(x.left, Name)
        and not statement.has(x.left, "scalar", "vector", "random")
        and any(isinstance(part, Transpose) for part in parts)
    ]
    indexes = any(
        isinstance(x, Iterated | Apply) or getattr(x, "function", "") == "entry" for x in parts
    )
    if Name("i") in parts and Name("i") not in statement.traits and not indexes:
        found.append("i may be the imaginary unit, and only real numbers are understood")
    return found


def _with_one_style(statement: Statement) -> Statement:
    """A given may leave out the bold of a name that the claim has only in bold, or add it."""
    in_claim = {
        x for claim in statement.claims for x in walk(claim.difference) if isinstance(x, Name)
    }

    in_givens = [names(x.difference) for x in statement.givens]

    def styled(tree: Tree) -> Tree:
        if not isinstance(tree, Name):
            return mapped(tree, styled)
        other = replace(tree, bold=not tree.bold)
        is_alone = tree not in in_claim and not any({tree, other} <= x for x in in_givens)
        return other if other in in_claim and is_alone else tree

    return _renamed(statement.mapped(styled), styled)


def _renamed(statement: Statement, change: Callable[[Name], Tree]) -> Statement:
    def new(name: Name) -> Name:
        found = change(name)
        return found if isinstance(found, Name) else name

    traits: dict[Name, set[str]] = {}
    for name, found in statement.traits.items():
        traits.setdefault(new(name), set()).update(found)
    shapes = {new(name): shape for name, shape in statement.shapes.items()}
    independent = [list(map(new, group)) for group in statement.independent]
    return replace(statement, traits=traits, shapes=shapes, independent=independent)


def _functions(statement: Statement) -> tuple[set[Name], set[Name]]:
    """The names that are functions, and those that may be: a bracket follows them everywhere."""
    parts = statement.parts
    calls: Counter[Tree] = Counter()
    of_one_letter: set[Name] = set()  # nobody writes a product as x(t)
    for product in (x for x in parts if isinstance(x, Product)):
        for factor, after in pairwise(product.factors):
            marked = (
                isinstance(after, Transpose | Power)
                and getattr(factor, "letter", "") not in _FUNCTION_LETTERS
            )
            calls[primed(factor)[0]] += bool(applied(after)) and not marked
            if isinstance(factor, Name) and isinstance(getattr(after, "inner", None), Name):
                of_one_letter.add(factor)
    sure = {name for name in statement.traits if statement.has(name, "function")}
    for given in statement.givens:
        match given:
            case Relation(Product((Name() as name, after)), "=", right) if found := applied(after):
                defines = {*found[0]} <= names(right) and name not in names(right)
                sure |= {name} if defines and name.letter not in OPERATORS else set()
    uses = Counter(x for x in parts if isinstance(x, Name))
    always = {
        name
        for name, count in uses.items()
        if calls[name] == count
        and name not in statement.traits
        and name.letter not in OPERATORS
        and name.letter not in (r"\partial", r"\nabla", "d")
        and not name.bold
    }
    sure |= {name for name in always if name.letter in _FUNCTION_LETTERS}
    return sure, {
        x
        for x in (always | of_one_letter) - sure - {*statement.traits}
        if x.letter not in (*OPERATORS, r"\partial", r"\nabla", "d")
        if uses[x] > 1
        or x in of_one_letter
        or x.letter in ("P", "p", "F", "B", "O", r"\Phi", r"\phi")
    }


def _indices(subscript: str, pair: bool) -> list[Tree]:
    """None for a label. `pair` says that 12 is two indices."""
    if re.fullmatch(r"[a-z\d]{2}", subscript) and (pair or not subscript.isdigit()):
        subscript = ",".join(subscript)
    if re.search(r"[a-zA-Z]{2}|[\\(]", subscript):
        return []
    try:
        return [readings.read(parse_text(part), "") for part in subscript.split(",")]
    except UnreadableError:
        return []


class _Namer:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.remarks, self.doubts = set[str](), set[str]()
        self.parts = parts = statement.parts
        self.bare = {x for x in parts if isinstance(x, Name)} | {*statement.traits}
        self.sums = sums = [x for x in parts if isinstance(x, Iterated) and x.kind != "integral"]
        self.indices = {x.index for x in sums} | {*map(Name, INDICES)}
        self.indices -= {x for s in sums for x in names(s.high)} - {s.index for s in sums}
        self.counts = {x for s in sums for x in names(s.high)} | {Name("n")}
        self.counts |= {Name(x) for shape in statement.shapes.values() for x in shape}
        self.has_ones = any(isinstance(x, Transpose) and is_number(x.value, 1) for x in parts)
        self.wide = {
            x for x in self.bare if x.bold or statement.has(x, *NONSCALAR) or x in statement.shapes
        }
        for part in parts:
            match part:
                case Transpose(Name() as name) | Call(
                    "tr" | "det" | "norm" | "diag", (Name() as name,)
                ):
                    self.wide.add(name)
                case Product(factors):
                    pairs = pairwise(factors)
                    self.wide |= {
                        b for a, b in pairs if isinstance(b, Name) and _acts_on_a_column(a)
                    }
        self.wide -= {x for x in self.bare if statement.has(x, "scalar")}
        self.families: dict[Name, list[list[Tree]]] = {}
        for name in self.bare:
            found = _indices(name.subscript, False) if name.subscript else []
            used = frozenset[Name]().union(*map(names, found))
            if used & self.indices and used <= self.indices | self.counts:
                self.families.setdefault(self._family(name, len(found)), []).append(found)

    @staticmethod
    def _family(name: Name, count: int) -> Name:
        return replace(name, subscript=FAMILY * count)

    def of(self, tree: Tree) -> Tree:
        for pair in pairwise(tree.factors) if isinstance(tree, Product) else ():
            self._require_a_factor(*pair)
        match tree:
            case Name():
                require(not self.statement.has(tree, "function"), f"write the argument of {tree}")
                return self._name(tree)
            case Transpose(Name() as name, True) if self.statement.has(name, "scalar"):
                return replace(name, letter=f"{name.letter}'")
            case Transpose(Number(text="1")):
                return Transpose(Filled("ones", None, 1))
            case Product(factors) if any(is_number(x, 1) for x in factors[1:]) or self.has_ones:
                require(
                    self.has_ones or all(isinstance(x, Number) for x in factors[:1]),
                    r"write the column of ones as \mathbf{1}",
                )
                ones = Filled("ones", None, 1)
                return Product(
                    tuple(
                        ones if self.has_ones and is_number(x, 1) else self.of(x) for x in factors
                    )
                )
            case Subscripted(Call("norm", (value,)), "F" | "1" as kind):
                return Call(f"norm {kind}", (self.of(value),))
            case Subscripted(value, subscript):
                found = _indices(subscript, True)
                require(
                    found and all(names(x) <= self.indices | self.counts for x in found),
                    f"the subscript {subscript} is not understood",
                )
                return Call("entry", (self.of(value), *found))
            case Apply(function, arguments, orders):
                return Apply(function, tuple(map(self.of, arguments)), orders)
            case Iterated(_, Name() as index) | Derivative(Name() as index):
                meant = mapped(tree, self.of)
                is_plain = isinstance(getattr(meant, "index", index), Name)
                require(is_plain, f"{index} is both an entry and a variable of integration")
                for name in sorted(names(meant), key=str):
                    below = re.sub(r"\\[a-zA-Z]+", "", str(name).partition("_")[2])
                    require(
                        name == index or index.letter not in below,
                        f"the indices of {name} are not understood",
                    )
                return meant
            case Dots():
                raise UnreadableError(ellipses.UNCLEAR)
        return mapped(tree, self.of)

    def _require_a_factor(self, first: Tree, second: Tree) -> None:
        """It is none in Delta y, dx or E^2[X], unless it is declared."""
        name = first.base if isinstance(first, Power) else first
        if not isinstance(name, Name) or name in self.statement.traits:
            return
        letter = getattr(second, "letter", "")
        differential = name == Name("d") and (
            letter in tuple("stuvxyzBW") or isinstance(second, Sum | Product)
        )
        mean = name == Name("E") and any(getattr(x, "function", "") in MOMENTS for x in self.parts)
        operator = name in (Name(r"\Delta"), Name(r"\delta")) or differential or mean
        require(not operator, f"{name} may be an operator; if it is none, declare its sort")

    def _name(self, name: Name) -> Tree:
        letter, subscript, declared = name.letter, name.subscript, name in self.statement.traits
        size = subscript if re.fullmatch(r"[a-zA-Z]|\d", subscript) else None
        require(
            letter not in (r"\partial", r"\nabla", "Var", "Cov", "Corr", "diag"),
            f"{letter} is applied to nothing",
        )
        if letter in ("0", "1", "I") and not declared:
            require(all(str(x.index) != size for x in self.sums), f"the size of {name} is an index")
        if letter in ("0", "1"):
            return Filled("ones", size, 1) if letter == "1" else literal(0)
        if letter == "I" and not declared and re.fullmatch(r"[dkmnpqrKNT\d]?", subscript):
            return Filled("identity", size, size)
        if name == Name(r"\infty"):
            return Constant("infinity")
        if name in readings.CONSTANTS and not declared and self._is_constant(name):
            return readings.CONSTANTS[name]
        return self._entry(name) if subscript else name

    def _is_constant(self, name: Name) -> bool:
        if name in self.wide or any(given.left == name for given in self.statement.givens):
            return False
        if name.letter != "e":
            return True
        raised = sum(
            isinstance(x, Power) and x.base == name and not isinstance(x.exponent, Number)
            for x in self.parts
        )
        calls = {x.function for x in self.parts if isinstance(x, Call)}
        analysis = calls & {"ln", "exp"} or any(isinstance(x, Iterated) for x in self.parts)
        closed = all(x == name for x in self.parts if isinstance(x, Name))
        return bool(raised or closed or (analysis and not calls & {"E", "Var", "Cov"}))

    def _entry(self, name: Name) -> Tree:
        whole = self._whole(name, pair=True) if name.subscript.isdigit() else None
        found = _indices(name.subscript, bool(whole) or self._family(name, 2) in self.families)
        used = frozenset[Name]().union(*map(names, found))
        family = self._family(name, len(found))
        if not found or not used <= self.indices | self.counts:
            return name
        if name.letter == r"\delta" and len(found) == 2 and used:
            return Call("entry", (Filled("identity", None, None), *found))
        alike = (x for x in self.bare if x.letter == name.letter)
        if re.fullmatch(r"\d[a-z]", name.subscript) and any(len(x.subscript) == 1 for x in alike):
            self.doubts.add(f"{name} may have one index or two")
        if name.letter == "e" and name in self.wide and name not in self.statement.traits:
            self.doubts.add(f"{name} may be a unit column; declare it, or write entries")
        whole = None if name in self.wide else self._whole(name, pair=len(found) == 2)
        if not used & self.indices and (
            self.statement.has(name, "function") or name.subscript == "0"
        ):
            whole = None
        if whole:
            if whole.letter != name.letter:
                self.remarks.add(f"{name} is an entry of {whole}")
            return Call("entry", (whole, *found))
        if family not in self.families:
            return name
        for other in self.wide - {name}:
            if other.letter.lower() == name.letter.lower() and not other.subscript:
                self.doubts.add(f"{name} may be a part of {other}, in a way that is not read")
        if (
            all(self._is_regular(use) for use in self.families[family])
            and len(self._ends(family)) < 2
        ):
            return Call("entry", (family, *found))
        return Apply(family, tuple(found), (0,) * len(found))

    def _whole(self, name: Name, pair: bool) -> Name | None:
        """The vector, or the matrix, whose entries go by this letter."""
        capital = re.sub("[a-z]", lambda x: x[0].upper(), name.letter, count=1)
        if name.bold or (pair and len(name.subscript.replace(",", "")) < 2):
            return None
        for whole in (
            Name(x, "", bold) for x in (name.letter, capital)[: 1 + pair] for bold in (False, True)
        ):
            is_vector = (
                self.statement.has(whole, "vector")
                or self.statement.shapes.get(whole, ("",))[-1] == "1"
            )
            is_matrix = not is_vector and (
                is_capital(whole) or self.statement.has(whole, "matrix", "square")
            )
            known = whole in self.wide or (
                whole in self.bare and pair and not self.statement.has(whole, "scalar")
            )
            if known and is_matrix == pair:
                return whole
        return None

    def _is_regular(self, use: list[Tree]) -> bool:
        """Whether the indices are plain, and stay between 1 and a plain count."""
        limits = [(s.low, s.high) for s in self.sums if s.index in use]
        return all(isinstance(x, Name) for x in use) and all(
            (is_number(low, 1) or names(low) & self.indices or self._is_triangular())
            and (
                isinstance(high, Name | Number | Extent)
                or names(high) & self.indices
                or self._is_triangular()
            )
            for low, high in limits
        )

    def _is_triangular(self) -> bool:
        return any((names(s.low) | names(s.high)) & self.indices for s in self.sums)

    def _ends(self, family: Name) -> set[Name | Number]:
        """The different upper limits of the sums over a family of one index."""
        over = (
            s
            for s in self.sums
            if any(x.letter == family.letter and x.subscript == str(s.index) for x in names(s.body))
        )
        return {s.high for s in over if isinstance(s.high, Name | Number)} - self.indices

    def declarations(self, statement: Statement) -> Statement:
        """What is declared of x_i holds for its family."""

        def family(name: Name) -> Name:
            found = _indices(name.subscript, False) if name.subscript else []
            if not any(x in self.indices for x in found):
                return name
            return (name not in self.wide and self._whole(name, len(found) == 2)) or self._family(
                name, len(found)
            )

        for name in (x for x in statement.traits if x.subscript.isdigit() and x.subscript != "0"):
            whole = None if name in self.wide else self._whole(name, pair=len(name.subscript) > 1)
            is_apart = whole and statement.traits[name] - {"scalar", "positive", "function"}
            require(not is_apart, f"{name} is declared apart from {whole}; give it another letter")
        entries = {
            name for name in statement.traits if not family(name).subscript and name.subscript
        }
        traits = {x: t - {"scalar"} if x in entries else t for x, t in statement.traits.items()}
        for name in [x for x in traits if family(x) != x and "independent" in traits[x]]:
            alone = [name] in statement.independent
            traits[name] = traits[name] | ({"entrywise"} if alone else set())
        for name in (
            group[0]
            for group in statement.independent
            if len(group) == 1 and group[0] == family(group[0])
        ):
            require(name in self.wide, f"it is unclear what {name} is independent of")
            traits[name] = traits[name] | {"entrywise"}
        return _renamed(replace(statement, traits=traits), family)

    def mean(self, name: Name) -> Tree | None:
        """The usual meaning of a name with a bar, if there is something to take the mean of."""
        found = re.fullmatch(r"\\bar\{(.+)\}", name.letter)
        if not found or name.subscript not in ("", "n"):
            return None
        index, plain = Name("i"), Name(found[1], "", name.bold)
        base = self._family(plain, 1) if self._family(plain, 1) in self.families else None
        base = self._whole(replace(plain, subscript="i"), False) or base
        if base is None:
            if name not in self.statement.traits and any(x.letter == found[1] for x in self.bare):
                self.doubts.add(doubt := f"{name} may be a mean; define it, or declare it")
                require(not self.statement.has_derivatives, doubt)
            return None
        self.remarks.add(f"{name} is the mean of the {plain}_i")
        total = Iterated("sum", index, literal(1), TO_THE_END, Call("entry", (base, index)))
        return Call("mean", (total,))


def _acts_on_a_column(tree: Tree) -> bool:
    is_entry = len(getattr(tree, "subscript", "")) > 1
    return isinstance(tree, Transpose) or (is_capital(tree) and not is_entry)


def is_capital(tree: Tree) -> bool:
    return isinstance(tree, Name) and bool(re.match(r"(\\[a-z]+\{)*\\?[A-Z]", tree.letter))


def _with_derivatives_for_antiderivatives(statement: Statement) -> Statement:
    def differentiated(claim: Relation) -> Relation:
        for one, other in ((claim.left, claim.right), (claim.right, claim.left)):
            match one:
                case Call("antiderivative", (body, variable)) if claim.sign == "=":
                    require(not statement.claims[1:], "an integral without limits takes one link")
                    return Relation(body, "=", Derivative(variable, other))
        return claim

    return replace(statement, claims=list(map(differentiated, statement.claims)))
