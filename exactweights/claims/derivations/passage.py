"""A chain as it was read, with the words before it and the verdicts on its links."""

from dataclasses import dataclass, field
from typing import NamedTuple

from exactweights.claims.chains import Chain
from exactweights.claims.derivations.expressions import Expression
from exactweights.claims.finding import Outcome
from exactweights.claims.prose import Role


class InWords(NamedTuple):
    claim: str  # what the words say that a formula is
    outcome: Outcome


@dataclass
class Passage:
    chain: Chain
    sides: list[Expression | str]  # or the reason why a side has no expression
    lead: str  # its sentence, up to it
    after: str  # and from it on
    role: Role
    gap: str  # the source since the chain before
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    in_words: InWords | None = None  # what the lead says of its first side

    def side(self, k: int) -> Expression | None:
        found = self.sides[k] if 0 <= k < len(self.sides) else None
        return found if isinstance(found, Expression) and not self.chain.sides[k].doubt else None

    @property
    def last(self) -> Expression | None:
        return self.side(len(self.sides) - 1)

    @property
    def first_verdict(self) -> str:
        return self.outcomes[0].verdict if 0 in self.outcomes else ""

    @property
    def is_open(self) -> bool:
        """Whether it has a first link that nothing has judged."""
        return self.first_verdict in ("given", "unchecked")
