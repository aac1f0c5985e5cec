"""A chain as it was read, with the words before it and the verdicts on its links."""

from dataclasses import dataclass, field

from exactweights.claims.chains import Chain
from exactweights.claims.expressions import Expression
from exactweights.claims.finding import Outcome
from exactweights.claims.prose import Role


@dataclass
class Passage:
    chain: Chain
    sides: list[Expression | str]  # or the reason why a side has no expression
    lead: str  # its sentence, up to it
    role: Role
    gap: str  # the source since the chain before
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    in_words: tuple[str, Outcome] | None = None  # what the lead says of its first side

    def side(self, k: int) -> Expression | None:
        found = self.sides[k] if 0 <= k < len(self.sides) else None
        return found if isinstance(found, Expression) and not self.chain.sides[k].doubt else None

    @property
    def last(self) -> Expression | None:
        return self.side(len(self.sides) - 1)
