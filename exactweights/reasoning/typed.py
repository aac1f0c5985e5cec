"""A statement in which every name has its shape."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from exactweights.notation import limits
from exactweights.notation.tree import Name, Size, Unit, names, walk
from exactweights.reasoning.statement import Relation


@dataclass(frozen=True)
class Variable:
    rows: Size
    columns: Size
    traits: frozenset[str]
    arguments: int = 0  # of an unknown function


@dataclass(frozen=True)
class Typed:
    claims: Sequence[Relation]
    givens: Sequence[Relation]
    variables: Mapping[Name, Variable]
    indices: Mapping[Name, Size]  # that are free, and so stand for all their values
    sizes: Sequence[str]
    untied: Sequence[str]  # the sizes that the text has no name for
    independent: Sequence[Sequence[Name]]
    kinked: frozenset[Name] = frozenset()  # names at some values of which a part has no slope
    is_blind: bool = False  # the rules for derivatives may fail on a whole region

    def indices_of(self, relation: Relation) -> list[Name]:
        return [x for x in self.indices if x in names(relation.difference)]

    def is_condition(self, given: Relation) -> bool:
        """Such as i != j: it limits the indices of the other relations."""
        picks_entries = any(isinstance(x, Unit) for x in walk(given.difference))
        return bool(self.indices_of(given)) and not picks_entries

    def conditions_on(self, relation: Relation) -> list[Relation]:
        own = {*self.indices_of(relation)}
        return [x for x in self.givens if self.is_condition(x) and {*self.indices_of(x)} <= own]

    @property
    def is_estimated(self) -> bool:
        return any(limits.is_estimated(x.difference) for x in (*self.claims, *self.givens))
