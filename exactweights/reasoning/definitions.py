"""Write out each given that defines a name, a function or a family such as x_i."""

import re
from dataclasses import replace
from itertools import islice

from exactweights.notation.scalars import require
from exactweights.notation.tree import (
    Apply,
    Call,
    Derivative,
    Iterated,
    Name,
    Tree,
    children,
    mapped,
    names,
    substituted,
    walk,
)
from exactweights.reasoning.statement import (
    FAMILY,
    NONSCALAR,
    PARAMETERS,
    Relation,
    Statement,
    outside_moments,
)

MAX_NODES = 5_000  # in a side, with its definitions written out

Use = tuple[Name, tuple[Tree, ...]]  # a name, with its arguments or indices


def written_out(statement: Statement, indices: set[Name], counts: set[Name]) -> Statement:
    """`indices` and `counts` are the letters that may be an index, and the end of its range."""
    parts = statement.parts
    fixed = {x for part in parts if isinstance(part, Derivative) for x in names(part.variable)}
    fixed |= counts - {Name("n")} | {x.index for x in parts if isinstance(x, Iterated)}
    k = 0
    while k < len(statement.givens):
        given = statement.givens[k]
        rest = replace(statement, givens=[*statement.givens[:k], *statement.givens[k + 1 :]])
        sides = [(given.left, given.right), (given.right, given.left)] * (given.sign == "=")
        for head, body in sides:
            use = _use(head)
            if use and use[0] not in fixed and _defines(use, body, rest, indices, counts):
                name, parameters = use[0], tuple(x for x in use[1] if isinstance(x, Name))
                left_over = [] if parameters else _left_over(name, body, rest)
                statement = replace(rest, givens=[*rest.givens, *left_over])
                statement = defined(statement, name, parameters, body)
                break
        else:
            k += 1
    return statement


def _use(tree: Tree) -> Use | None:
    match tree:
        case Name():
            return tree, ()
        case Apply(name, arguments, orders) if not any(orders):
            return name, arguments
        case Call("entry", (Name() as name, *indices)) if FAMILY in name.subscript:
            return name, tuple(indices)
    return None


def _defines(use: Use, body: Tree, rest: Statement, indices: set[Name], counts: set[Name]) -> bool:
    name, parameters = use
    plain = {x for x in parameters if isinstance(x, Name)}
    entries = (x for x in walk(body) if isinstance(x, Call) and x.function == "entry")
    stray = names(body) & {x for entry in entries for x in children(entry)[1:]}
    if not parameters and not _use(body):
        # An index in a moment, as in m = E[X_i], says that the moment is the same for all.
        varying = outside_moments(body) & stray - counts
        for run in (x for tree in rest.trees for x in walk(tree) if isinstance(x, Iterated)):
            _require_apart(name, run, varying)
    # What is declared of it in these ways would be lost with the name.
    special = rest.has(name, "independent", "integer", "natural", "constant")
    if name in names(body) or len(plain) < len(parameters) or stray - plain - counts or special:
        return False
    if FAMILY in name.subscript and not plain <= indices:
        return False
    if plain and FAMILY not in name.subscript and not all(_varies(x, body) for x in plain):
        return False
    if rest.has(name, "random"):
        chance = any(x.letter not in PARAMETERS or rest.has(x, "random") for x in names(body))
        require(chance, f"{name} is random; declare what is random in its formula")
    return not _is_conditional(plain, rest) or _is_used_only_as(use, rest)


def _varies(argument: Name, body: Tree) -> bool:
    """f(x) = x^2 defines f. But f(x) = 0, f(a) = a and f(x_0) = x_0 are about one point."""
    plain = re.fullmatch(r"[d-zA-Z]|\\[a-zA-Z]+", argument.letter) and not argument.subscript
    return bool(plain) and argument in names(body)


def _require_apart(name: Name, run: Iterated, varying: frozenset[Name]) -> None:
    require(
        run.index not in varying or name not in names(run.body),
        f"{name} may vary with {run.index}; give it that argument or subscript",
    )


def _is_conditional(parameters: set[Name], rest: Statement) -> bool:
    """Whether another given says something of the parameters themselves, as i != j does."""

    def speaks_of_one(tree: Tree) -> bool:
        if isinstance(tree, Apply) or getattr(tree, "function", "") == "entry":
            return False
        bound = isinstance(tree, Iterated) and not parameters & names(tree)
        return tree in parameters or (not bound and any(map(speaks_of_one, children(tree))))

    defines_another = (x for x in rest.givens if x.sign == "=" and (_use(x.left) or (0, 0))[1])
    others = {*rest.givens} - {*defines_another}
    declared = any(rest.has(x, "integer", "natural") and x.letter not in "ijkl" for x in parameters)
    return declared or any(speaks_of_one(x.difference) for x in others)


def _is_used_only_as(use: Use, rest: Statement) -> bool:
    name, parameters = use
    for part in (x for tree in rest.trees for x in walk(tree)):
        if isinstance(part, Iterated) and part.index in parameters and name in names(part):
            return False
        if name in children(part)[:1] and tuple(children(part)[1:]) != parameters:
            return False
    return True


def _left_over(name: Name, body: Tree, rest: Statement) -> list[Relation]:
    """What still holds when the name is gone: its shape, and that its formula has a value."""
    shaped = rest.has(name, *NONSCALAR, "scalar") or name in rest.shapes
    unused = not any(name in names(tree) for tree in rest.trees)
    return [Relation(body, "shaped", name)] * shaped + [Relation(body, "defined", body)] * unused


def defined(
    statement: Statement, name: Name, parameters: tuple[Name, ...], body: Tree
) -> Statement:
    outer = names(body) - {*parameters}

    def applied(tree: Tree) -> Tree:
        match tree := mapped(tree, applied):
            case Apply(function, arguments, orders) if function == name:
                require(
                    len(arguments) == len(parameters), f"{name} has another number of arguments"
                )
                plain = not any(orders) or arguments == parameters
                require(plain, f"write d/dx for the prime of {name}")
                derives = any(isinstance(x, Derivative) for x in walk(body))
                require(arguments == parameters or not derives, f"{name} holds a derivative")
                value = body
                for _ in range(orders[0]):
                    value = Derivative(parameters[0], value)
                return substituted(value, dict(zip(parameters, arguments, strict=True)))
            case Call("entry", (base, *indices)) if base == name:
                return substituted(body, dict(zip(parameters, indices, strict=True)))
        return tree

    def replaced(tree: Tree) -> Tree:
        for part in walk(tree):
            match part:
                case Derivative(variable, Apply(function, arguments)) if function == name:
                    is_both = variable in arguments and variable in outer
                    require(
                        not is_both, f"{variable} is the argument of {name} and a constant in it"
                    )
        for run in (x for x in walk(tree) if isinstance(x, Iterated)):
            _require_apart(name, run, outer)
        called = any(isinstance(x, Apply) and x.function == name for x in walk(tree))
        require(parameters or not called, f"{name} is used in two ways")
        tree = applied(tree) if parameters else substituted(tree, {name: body})
        too_long = any(islice(walk(tree), MAX_NODES, None))
        require(not too_long, "it is too long, with its definitions written out")
        return tree

    own = Relation(body, "shaped", name)
    givens = [x if x == own else x.mapped(replaced) for x in statement.givens]
    return replace(statement, claims=[x.mapped(replaced) for x in statement.claims], givens=givens)
