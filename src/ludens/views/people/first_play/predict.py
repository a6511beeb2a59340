"""The view of a prediction of first play."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.people.first_play.default.network import USUAL_ACTIONS, USUAL_STAKE_RATIO
from ludens.people.first_play.predict import Prediction, Predictions, leaders
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import ShareChart, Shares
from ludens.results.values import counted, listed, number_text
from ludens.views import View
from ludens.views.sentences import if_stopped

_MAX_LISTED = 12
_MAX_DRAWN = 7
_MAX_NAMED = 3
_ODDITIES = {
    "many actions": f"a player has more than {USUAL_ACTIONS} actions",
    "one action": "a player has only one action",
    "losses": "it has losses",
    "unequal stakes": (
        f"one player has over {USUAL_STAKE_RATIO} times as much at stake as the other"
    ),
    "unequal payoffs": "one player is far better off than the other, whatever they do",
    "outlier": "one gap between payoffs dwarfs all the others",
}


class PredictionView(View[Prediction]):
    def roles(self, others: Mapping[str, Sequence[Floats]]) -> dict[int, str]:
        """The players to speak of: only one, if they are alike here and in the other profiles."""
        game = self.shown.game
        alike = game.is_symmetric and game.actions[0] == game.actions[1]
        if alike and all(np.allclose(first, second) for first, second in others.values()):
            return {0: "Either player"}
        return dict(enumerate(game.players))

    def content(self) -> Mapping[str, Any]:
        return {
            "model": self.shown.model,
            "parameters": self.shown.parameters,
            "players": self.shown.game.players,
            "actions": self.shown.game.actions,
            "probabilities": self.shown.probabilities,
            "expected_payoffs": self.shown.expected_payoffs,
            "best_replies": [
                [labels[at] for at in best]
                for labels, best in zip(
                    self.shown.game.actions, self.shown.best_replies, strict=False
                )
            ],
            "unfamiliar": self.shown.unfamiliar,
        }

    def heading(self) -> str:
        return self.shown.game.heading()

    def summary(self) -> str:
        """A sentence on the likeliest actions."""

        def likeliest(player: int) -> str:
            chances = self.shown.probabilities[player]
            top = leaders(chances)
            if len(top) == len(chances) > 1:
                return "each action equally often"
            each = " each" * (len(top) > 1)
            return f"{self._named(player, top, 'and')} most often ({percent(chances.max())}{each})"

        return f"The first time, people are predicted to play {self._by_role(likeliest)}."

    def advice(self) -> str:
        """A sentence on the best replies to people."""

        def reply(player: int) -> str:
            best = self.shown.best_replies[player]
            free = len(best) == self.shown.game.shape[player] > 1
            return "any action" if free else self._named(player, best, "or")

        return f"The best reply to them is {self._by_role(reply)}."

    def unfamiliar(self) -> tuple[str, ...] | None:
        return self.shown.oddities and tuple(_ODDITIES[key] for key in self.shown.oddities)

    def cautions(self) -> list[Text]:
        """A warning, if the game is unfamiliar."""
        if not self.shown.unfamiliar:
            return []
        opening = "Trust the prediction less, as this game is unlike those it was fitted on"
        return [Text(f"{opening}: {'; '.join(self.shown.unfamiliar)}.", "warning")]

    def describe(self) -> Sequence[Block]:
        if self.shown.stopped:
            return if_stopped(self.shown, "before there was a prediction")
        lead = Text(f"{self.summary()} {self.advice()}", "lead")
        return [lead, *self.cautions(), self.table({})]

    def figures(self) -> Sequence[Figure]:
        return [] if self.shown.stopped else [self.chart({})]

    def table(self, others: Mapping[str, Sequence[Floats]]) -> Table:
        """The prediction beside other profiles, by name."""
        profiles, rows = {"People": self.shown.probabilities, **others}, []
        payoffs, replies = self.shown.expected_payoffs, self.shown.best_replies
        for player, role in self.roles(others).items():
            # An estimate deserves about three figures of the player's range of payoffs.
            span = np.ptp(self.shown.game.floats[player][np.ix_(*self.shown.open_actions)])
            decimals = 2 - int(np.floor(np.log10(span or 1)))
            for at in self._notable(player, others, _MAX_LISTED):
                shares = [percent(profile[player][at]) for profile in profiles.values()]
                earned = number_text(round(float(payoffs[player][at]), decimals) + 0.0)
                earned += " *" * (at in replies[player])
                rows.append([role, self.shown.game.actions[player][at], *shares, earned])
        note = "* marks a best reply to people."
        if values := [f"{name} {value:.3g}" for name, value in self.shown.parameters.items()]:
            note += f" The model has {listed(values)}."
        if max(self.shown.game.shape) > _MAX_LISTED:
            note += f" At most {_MAX_LISTED} actions a player are listed; --json has them all."
        columns = ["Player", "Action", *profiles, "Earns against people"]
        return Table(f"First play, by the model {self.shown.model}", columns, rows, 2, note)

    def chart(self, others: Mapping[str, Sequence[Floats]]) -> ShareChart:
        """The prediction above other profiles, by name."""
        profiles, panels = {"People": self.shown.probabilities, **others}, []
        for player, role in self.roles(others).items():
            kept = self._notable(player, others, _MAX_DRAWN)
            parts = [self.shown.game.actions[player][at] for at in kept]
            values = np.array([profile[player][kept] for profile in profiles.values()])
            if rest := self.shown.game.shape[player] - len(kept):
                parts.append(f"{rest:,} more")
                values = np.column_stack([values, np.maximum(1 - values.sum(axis=1), 0)])
            panels.append(Shares(role, parts, values.tolist()))
        title = "What people play the first time"
        return ShareChart(name="people", title=title, bars=list(profiles), panels=panels)

    def _notable(self, player: int, others: Mapping[str, Sequence[Floats]], most: int) -> list[int]:
        """A best reply and the actions that are played most, in the game's order."""
        weight = np.max([p[player] for p in (self.shown.probabilities, *others.values())], axis=0)
        weight[self.shown.best_replies[player][0]] = np.inf
        return sorted(np.argsort(-weight, kind="stable")[:most].tolist())

    def _named(self, player: int, positions: Sequence[int], conjunction: str) -> str:
        if len(positions) > _MAX_NAMED:
            return f"{'any of ' * (conjunction == 'or')}{len(positions):,} actions"
        return listed([self.shown.game.actions[player][at] for at in positions], conjunction)

    def _by_role(self, phrase: Callable[[int], str]) -> str:
        phrases = {role: phrase(player) for player, role in self.roles({}).items()}
        if len(distinct := set(phrases.values())) == 1:
            return distinct.pop()
        return " and ".join(f"{text} as {role}" for role, text in phrases.items())


def percent(share: float) -> str:
    """A share in whole percent, which is 0% or 100% only if it is exactly so."""
    if 0 < share <= 0.005 or 0.995 <= share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


class PredictionsView(View[Predictions]):
    def heading(self) -> str:
        return f"First play in {counted(len(self.shown), 'game')}"

    def describe(self) -> Sequence[Block]:
        if self.shown.stopped:
            text = f"The work ended before there was an answer: {self.shown.stopped}."
            return [Text(text, "warning")]
        first = enumerate(self.shown.each[:_MAX_LISTED])
        rows = [[str(place), PredictionView(own).summary()] for place, own in first]
        note = "Index the answer for any one game's prediction in full."
        return [Table("The first games", ["Game", "Prediction"], rows, note=note)]

    def content(self) -> Mapping[str, Any]:
        return {"predictions": [PredictionView(own).content() for own in self.shown.each]}
