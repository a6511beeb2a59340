"""The equilibria of a typed game, as users receive them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ludens.equilibria.records import Equilibrium, strategy_text
from ludens.equilibria.trees.wording import positions_text
from ludens.equilibria.typed.criteria import (
    BAYES,
    DOMINANT,
    EX_POST,
    RATIO,
    REGRET,
    SAFETY,
    TypedEquilibrium,
    agents,
)
from ludens.equilibria.typed.listing import ALL_PURE
from ludens.games import NormalForm
from ludens.games.typed import TypedGame
from ludens.results import Block, Result, Table, Text
from ludens.results.values import counted, number_text

_MAX_ROWS = 120
_MAX_NAMED = 12
# For each concept: its name in a sentence, its guarantee's name, and what it asks of a type.
WORDING = {
    BAYES: ("Bayes-Nash", "Expected payoff", "does best on average, given what it knows"),
    DOMINANT: ("dominant-strategy", "Least payoff", "does best whatever the others do"),
    EX_POST: ("ex-post", "Least payoff", "would not change its play on learning the state"),
    SAFETY: ("safety-level", "Least payoff", "makes its worst payoff as high as it can"),
    REGRET: ("minimax-regret", "Greatest regret", "makes its greatest regret as low as it can"),
    RATIO: (
        "competitive-ratio",
        "Least ratio",
        "makes its least ratio to the best payoff as high as it can",
    ),
}


@dataclass(frozen=True, kw_only=True)
class TypedSolution(Result):
    """A list of equilibria under one concept, each checked against its definition.

    Attributes:
        complete: Whether it is proved that every equilibrium is listed or lies in a segment. An
            empty list that is complete is a proof that none exists.
        remark: Why the list may be incomplete, or why a complete one is empty.
        segments: Groups of positions in the list, such that every mixture of a group's members is
            an equilibrium too. None if they were not worked out.
        all_pure: Whether it is proved that every pure equilibrium is listed.
    """

    game: TypedGame
    concept: str
    equilibria: tuple[TypedEquilibrium, ...]
    complete: bool
    method: str
    remark: str = ""
    segments: tuple[tuple[int, ...], ...] | None = None
    all_pure: bool = False

    @property
    def exact(self) -> bool:
        """Whether every number is an exact fraction."""
        return all(equilibrium.exact for equilibrium in self.equilibria)

    def content(self) -> dict[str, Any]:
        return {
            "concept": self.concept,
            "players": self.game.players,
            "actions": self.game.actions,
            "types": self.game.type_names,
            "states": self.game.states,
            "complete": self.complete,
            "exact": self.exact,
            "method": self.method,
            "gap": None if self.complete else self.remark,
            "summary": self.summary(),
            "equilibria": [equilibrium.content() for equilibrium in self.equilibria],
            "segments": self.segments,
        }

    def heading(self) -> str:
        return self.game.heading()

    def summary(self) -> str:
        """How many equilibria there are, as far as that is proved."""
        name, count = WORDING[self.concept][0], len(self.equilibria)
        if not count and self.complete:
            return f"No {name} equilibrium exists. {self.remark}"
        found = counted(count, f"{name} equilibrium", f"{name} equilibria")
        if not self.complete and self.all_pure and not any(own.pure for own in self.equilibria):
            mixed = f"Found {count:,} in mixed strategies; there may be more."
            none = "No mixed one was found, which does not show that there is none."
            return f"No pure {name} equilibrium exists. {mixed if count else none}"
        if not count:
            return f"No {name} equilibrium was found, which does not show that there is none."
        if not self.complete:
            return f"Found {found}; there may be more."
        if self.segments:
            return f"The game has infinitely many {name} equilibria, with {count:,} extreme ones."
        if self.segments is None and count > 1:
            return f"The game has {count:,} extreme {name} equilibria."
        return f"The game has exactly {found}."

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead")]
        if not self.complete:
            remark = self.remark
            if not any(each.pure for each in self.equilibria):
                remark = remark.removeprefix(ALL_PURE).strip()
            blocks.append(Text(remark, "warning"))
        if self.equilibria:
            blocks.append(self._table())
        if self.segments:
            groups = [positions_text(own, _MAX_NAMED) for own in self.segments[:_MAX_NAMED]]
            more = "; and more, which --json lists" * (len(self.segments) > _MAX_NAMED)
            blocks.append(Text(f"So is every mixture of {'; of '.join(groups)}{more}.", "note"))
        return blocks

    def _table(self) -> Table:
        game, everyone = self.game, agents(self.game)
        shown = self.equilibria[: most_shown(game)]
        rows = [
            [
                "" if player or kind else str(number),
                game.name_of(player, kind),
                strategy_text(game.tables[0], player, each.strategies[player][kind]),
                guarantee_text(each, player, kind),
            ]
            for number, each in enumerate(shown, 1)
            for player, kind in everyone
        ]
        name, guarantee, aim = WORDING[self.concept]
        notes = [f"Each {'type' if len(game.states) > 1 else 'player'} {aim}."]
        if any(None in own for own in shown[0].guarantees):
            notes.append("A type of probability zero may play anything; one choice is shown.")
        if game.prior and self.concept != BAYES:
            notes.append("The prior plays no part.")
        if len(shown) < len(self.equilibria):
            outcomes = counted(len({each.outcome for each in self.equilibria}), "outcome")
            notes.append(
                f"The first {len(shown)} of {len(self.equilibria):,}; --json has all. By their "
                f"payoffs they have {outcomes}. The list starts with one for each, and any "
                "symmetric ones come first."
            )
        if not self.exact:
            regret = max(float(each.regret) for each in self.equilibria)
            notes.append(f"Decimals are approximate; no type gains over {regret:.1g} by deviating.")
        title = f"{name[0].upper()}{name[1:]} equilibria"
        return Table(title, ["#", "Who", "Plays", guarantee], rows, 3, " ".join(notes))


def most_shown(game: TypedGame) -> int:
    """How many equilibria the table has room for."""
    return max(1, _MAX_ROWS // len(agents(game)))


def guarantee_text(equilibrium: TypedEquilibrium, player: int, kind: int) -> str:
    worth = equilibrium.guarantees[player][kind]
    return "never occurs" if worth is None else number_text(worth)


@dataclass(frozen=True, kw_only=True)
class DominantSolution(Result):
    """The dominant-strategy equilibria of an ordinary table, which is a game with one state."""

    game: NormalForm
    typed: TypedSolution

    @property
    def complete(self) -> bool:
        return self.typed.complete

    @property
    def equilibria(self) -> tuple[Equilibrium, ...]:
        return tuple(
            Equilibrium(next(zip(*each.strategies, strict=True)), payoffs, each.regret)
            for each in self.typed.equilibria
            for payoffs in zip(*each.payoffs, strict=True)
        )

    def content(self) -> dict[str, Any]:
        shared = {k: v for k, v in self.typed.content().items() if k not in ("types", "states")}
        return {**shared, "equilibria": [each.content() for each in self.equilibria]}

    def heading(self) -> str:
        return self.game.heading()

    def describe(self) -> Sequence[Block]:
        return self.typed.describe()
