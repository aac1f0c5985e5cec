"""A link with letters, and what is known of its place in the text."""

from collections.abc import Collection
from dataclasses import dataclass

from flint import fmpq

from exactweights.claims.derivations.expressions import Expression
from exactweights.claims.derivations.memory import Fact
from exactweights.claims.prose import Role


@dataclass(frozen=True)
class Link:
    left: Expression
    sign: str
    right: Expression
    role: Role = ""
    stance: str = ""  # as `context.stance` tells; or "announced" or "hinted", for a claim in words
    before: Expression | None = None  # the side of its chain that comes before these two
    after: Expression | None = None
    is_continued: bool = False  # it is not the first link of its chain
    previous: Fact | None = None  # the equation just before it, which it may rearrange
    is_inferred: bool = False  # from that equation, by a word or an arrow
    cites_a_reason: bool = False  # its sentence goes on with "since"
    vanishes: bool = False  # its chain says that it is zero
    exact: Collection[fmpq] = ()  # the decimals that are known not to be rounded

    @property
    def is_vague(self) -> bool:
        return self.left.vague or self.right.vague

    @property
    def is_in_chain(self) -> bool:
        return self.is_continued or self.after is not None

    @property
    def is_stipulated(self) -> bool:
        return self.role in ("assumed", "supposed", "beside", "solved") and not self.is_continued
