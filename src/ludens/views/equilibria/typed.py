"""The equilibria of a typed game, and the dominant strategies of a table."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.equilibria.typed import TypedDetails, TypedEquilibrium, WithOneState
from ludens.equilibria.typed.concepts import long_list
from ludens.equilibria.typed.criteria import BAYES, DOMINANT, EX_POST, RATIO, REGRET, SAFETY, agents
from ludens.equilibria.typed.listing import ALL_PURE
from ludens.results import Block, Table, Text
from ludens.results.values import abridged, counted, number_text
from ludens.views import SolutionView
from ludens.views.equilibria.wording import equilibrium_content, positions_text, strategy_text

_MAX_NAMED = 12
_MAX_TYPES_NAMED = 4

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


class TypedView(SolutionView[TypedDetails]):
    def content(self) -> dict[str, Any]:
        return {
            "concept": self.shown.concept,
            "players": self.shown.game.players,
            "actions": self.shown.game.actions,
            "types": self.shown.game.type_names,
            "states": self.shown.game.states,
            "complete": self.shown.complete,
            "exact": self.shown.exact,
            "method": self.shown.method,
            "gap": None if self.shown.complete else self.shown.gap,
            "summary": self.summary(),
            "equilibria": [{**vars(each), "exact": each.exact} for each in self.shown.equilibria],
            "segments": self.details.segments,
        }

    def summary(self) -> str:
        """How many equilibria there are, as far as that is proved."""
        name, count = WORDING[self.shown.concept][0], len(self.shown.equilibria)
        name = f"symmetric {name}" if self.shown.settings.get("symmetric") else name
        if not count and self.shown.complete:
            return f"No {name} equilibrium exists. {self._obstacle()}"
        found = counted(count, f"{name} equilibrium", f"{name} equilibria")
        if (
            not self.shown.complete
            and self.details.all_pure
            and not any(own.pure for own in self.shown.equilibria)
        ):
            mixed = f"Found {count:,} in mixed strategies; there may be more."
            none = "No mixed one was found, which does not show that there is none."
            return f"No pure {name} equilibrium exists. {mixed if count else none}"
        if not count:
            return f"No {name} equilibrium was found, which does not show that there is none."
        if not self.shown.complete:
            return f"Found {found}; there may be more."
        if self.details.segments:
            return f"The game has infinitely many {name} equilibria, with {count:,} extreme ones."
        if self.details.segments is None and count > 1:
            return f"The game has {count:,} extreme {name} equilibria."
        return f"The game has exactly {found}."

    def _obstacle(self) -> str:
        game = self.shown.game
        if not self.details.lacking:
            return "No profile, pure or mixed, is a Nash equilibrium of every state at once."
        who = abridged([game.name_of(*own) for own in self.details.lacking], _MAX_TYPES_NAMED, "or")
        where = " in every state that it thinks possible" if len(game.states) > 1 else ""
        return f"No action of {who} is always a best reply{where}."

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead")]
        if not self.shown.complete:
            gap = self.shown.gap
            if not any(each.pure for each in self.shown.equilibria):
                gap = gap.removeprefix(ALL_PURE).strip()
            blocks.append(Text(gap, "warning"))
        if self.shown.equilibria:
            blocks.append(self._table())
        if self.details.segments:
            groups = [positions_text(own, _MAX_NAMED) for own in self.details.segments[:_MAX_NAMED]]
            more = "; and more, which --json lists" * (len(self.details.segments) > _MAX_NAMED)
            blocks.append(
                Text(
                    f"The equilibria include every mixture of {'; of '.join(groups)}{more}.", "note"
                )
            )
        return blocks

    def _table(self) -> Table:
        game, everyone = self.shown.game, agents(self.shown.game)
        shown = self.shown.equilibria[: long_list(game)]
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
        name, guarantee, aim = WORDING[self.shown.concept]
        notes = [f"Each {'type' if len(game.states) > 1 else 'player'} {aim}."]
        if any(None in own for own in shown[0].guarantees):
            notes.append("A type of probability zero may play anything; one choice is shown.")
        if game.prior and self.shown.concept != BAYES:
            notes.append("The prior plays no part.")
        if len(shown) < len(self.shown.equilibria):
            outcomes = counted(len({each.outcome for each in self.shown.equilibria}), "outcome")
            notes.append(
                f"The first {len(shown)} of {len(self.shown.equilibria):,}; --json has all. "
                f"Counting those with equal payoffs as one, they have {outcomes}. The list starts "
                "with one equilibrium for each outcome, and any symmetric ones come first."
            )
        if not self.shown.exact:
            regret = max(float(each.regret) for each in self.shown.equilibria)
            notes.append(f"Decimals are approximate; no type gains over {regret:.1g} by deviating.")
        title = f"{name[0].upper()}{name[1:]} equilibria"
        return Table(title, ["#", "Who", "Plays", guarantee], rows, 3, " ".join(notes))


class DominantView(SolutionView[WithOneState]):
    def content(self) -> Mapping[str, Any]:
        entries = self.details.typed.content().items()
        shared = {key: entry for key, entry in entries if key not in ("types", "states")}
        return {**shared, "equilibria": list(map(equilibrium_content, self.shown.equilibria))}

    def describe(self) -> Sequence[Block]:
        return self.details.typed.describe()


def guarantee_text(equilibrium: TypedEquilibrium, player: int, kind: int) -> str:
    worth = equilibrium.guarantees[player][kind]
    return "never occurs" if worth is None else number_text(worth)
