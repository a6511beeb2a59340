"""The view of a prediction of first play."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.people.first_play.default.network import USUAL_ACTIONS, USUAL_STAKE_RATIO
from ludens.people.first_play.predict import DEFAULT, Prediction, Predictions, leaders
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series, ShareChart, Shares
from ludens.results.values import counted, listed, number_text, percent
from ludens.views import View, no_answer

_MAX_LISTED = 12
_MAX_DRAWN, _MAX_AS_BARS = 7, 15
_MAX_NAMED = 3
# Among more amounts than this, one with a smaller share says less than their mean and spread.
_FEW_AMOUNTS, _LARGE_SHARE = 10, 0.25
_MAX_ROWS, _MAX_DECISIONS, _MAX_PANELS = 40, 10, 4
# Kinds of game of which there were no experiments, so that not even the intervals were tested.
_UNTESTED = {
    "hidden": "players have private information",
    "no prior": "it has no prior, so its states are taken to be equally likely",
    "auction": "it is an auction",
    "traffic": "it has a continuum of drivers",
    "states": "it is a stochastic game",
}
_ODDITIES = {
    "many actions": f"a player has more than {USUAL_ACTIONS} actions",
    "one action": "a player has only one action",
    "losses": "it has losses",
    "unequal stakes": (
        f"one player has over {USUAL_STAKE_RATIO} times as much at stake as the other"
    ),
    "unequal payoffs": "one player is far better off than the other, whatever they do",
    "outlier": "one gap between payoffs dwarfs all the others",
    **_UNTESTED,
}


# Other play to set beside the prediction, by name, with a mixture for each decision.
Others = Mapping[str, Sequence[Floats]]


class PredictionView(View[Prediction]):
    def roles(self, others: Others) -> dict[int, str]:
        """The decisions to speak of, with their names. Players who are all alike count as one."""
        decisions, profiles = self.shown.decisions, [self.shown.chances, *others.values()]
        is_symmetric = getattr(self.shown.game, "is_symmetric", not self.shown.open_actions)
        if (
            len(decisions) > 1
            and is_symmetric
            and all(not own.place and own.actions == decisions[0].actions for own in decisions)
            and all(np.allclose(own, each[0]) for each in profiles for own in each)
        ):
            return {0: "Either player" if len(decisions) == 2 else "Each player"}
        return {at: named(decisions[at].who, decisions[at].place) for at in self._likeliest}

    @cached_property
    def _likeliest(self) -> list[int]:
        """Of many decisions, those that are met most often. Among equals they are spread out."""
        reached = np.round(self.shown.reached, 9)
        scattered = np.arange(len(reached)) * 0.618 % 1
        return sorted(np.lexsort((scattered, -reached))[:_MAX_DECISIONS].tolist())

    def content(self) -> Mapping[str, Any]:
        shown, decisions = self.shown, self.shown.decisions
        best = [
            [own.actions[k] for k in at] for own, at in zip(decisions, shown.replies, strict=True)
        ]
        return {
            "model": shown.model,
            "parameters": shown.parameters,
            "players": shown.game.players,
            "actions": shown.arranged([own.actions for own in decisions]),
            "probabilities": shown.probabilities,
            "intervals": shown.intervals,
            "coverage": shown.coverage,
            "expected_payoffs": shown.expected_payoffs,
            "best_replies": shown.arranged(best),
            "unfamiliar": shown.unfamiliar,
        }

    def heading(self) -> str:
        return self.shown.game.heading()

    def summary(self) -> str:
        """A sentence on the likeliest actions, or on the mean of a number that varies widely."""

        def likeliest(at: int) -> str:
            chances, amounts = self.shown.chances[at], self.shown.decisions[at].amounts
            top = leaders(chances)
            if len(top) == len(chances) > 1:
                return "each action equally often"
            if amounts and len(amounts) > _FEW_AMOUNTS and chances.max() < _LARGE_SHARE:
                return _spread(np.array(amounts), chances)
            share = percent(chances.max()) + " each" * (len(top) > 1)
            mean = (
                f"; {_rough(np.dot(chances, amounts), np.ptp(amounts))} on average"
                if amounts
                else ""
            )
            return f"{self._named(at, top, 'and')} most often ({share}{mean})"

        if not self.shown.decisions:
            return "Nobody has a choice to make."
        return f"The first time, people are predicted to play {self._by_role(likeliest)}."

    def advice(self) -> str:
        """A sentence on the best replies to people."""

        def reply(at: int) -> str:
            best = self.shown.replies[at]
            free = len(best) == len(self.shown.chances[at]) > 1
            return "any action" if free else self._named(at, best, "or")

        return f"The best reply to them is {self._by_role(reply)}." * bool(self.shown.decisions)

    def unfamiliar(self) -> tuple[str, ...] | None:
        return self.shown.oddities and tuple(_ODDITIES[key] for key in self.shown.oddities)

    def cautions(self) -> list[Text]:
        """A warning, if no experiment has tested the model on this kind of game."""
        if not (clauses := [_UNTESTED[k] for k in self.shown.oddities or () if k in _UNTESTED]):
            return []
        opening = "The model and its intervals have not been tested on a game like this one"
        return [Text(f"{opening}: {'; '.join(clauses)}.", "warning")]

    def describe(self) -> Sequence[Block]:
        if self.shown.stopped:
            return no_answer(self.shown)
        lead = Text(f"{self.summary()} {self.advice()}".strip(), "lead")
        return [lead, *self.cautions(), self.table({})]

    def figures(self) -> Sequence[Figure]:
        return [self.chart({})] if self.shown.decisions else []

    def table(self, others: Others) -> Table:
        """The prediction beside other profiles, by name."""
        shown, roles, rows = self.shown, self.roles(others), []
        most = min(_MAX_LISTED, _MAX_ROWS // max(len(roles), 1))
        for at, role in roles.items():
            span = self._span(at)
            for k in self._notable(at, others, most):
                shares = [percent(own[at][k]) for own in (shown.chances, *others.values())]
                shares += [" to ".join(map(percent, shown.bounds[at][k]))] if shown.bounds else []
                earned = _rough(shown.earnings[at][k], span) + " *" * (k in shown.replies[at])
                rows.append([role, shown.decisions[at].actions[k], *shares, earned])
        notes = ["* marks a best reply to people."]
        if shown.coverage:
            notes.append(
                f"In experiments that the model had not seen, {shown.coverage:.0%} of the shares "
                "fell within the likely range."
            )
        if values := [f"{name} {value:.3g}" for name, value in shown.parameters.items()]:
            notes.append(f"The model has {listed(values)}.")
        if "precision" in shown.parameters and "lambda" not in shown.parameters:
            notes.append(
                "The precision is per range of each player's payoffs. For a factor on one unit of "
                "payoff, give lambda instead."
            )
        if len(roles) > 1 and len(shown.decisions) > len(roles):
            notes.append(f"These are {len(roles)} of the {len(shown.decisions):,} decisions.")
        if any(len(shown.chances[at]) > most for at in roles):
            notes.append(f"At most {most} actions of each player are listed; --json has them all.")
        ranges = ["Likely range"] * bool(shown.bounds)
        columns = ["Player", "Action", "People", *others, *ranges, "Earns against people"]
        model = "the default model" if shown.model == DEFAULT else shown.model
        return Table(f"First play, according to {model}", columns, rows, 2, " ".join(notes))

    def _span(self, at: int) -> float:
        if self.shown.open_actions:
            return np.ptp(self.shown.game.floats[at][np.ix_(*self.shown.open_actions)])
        return float(np.abs(self.shown.earnings[at][self.shown.chances[at] > 0]).max())

    def chart(self, others: Others) -> Figure:
        """The prediction above other profiles, or over the amounts if there are many."""
        roles, title = (
            self._foremost(self.roles(others), _MAX_PANELS),
            "What people play the first time",
        )
        if numeric := [
            at for at in roles if len(self.shown.decisions[at].amounts or ()) > _MAX_AS_BARS
        ]:
            lines = [self._over_amounts(at, roles[at], others) for at in numeric]
            return LineChart(name="people", title=title, panels=lines)
        profiles, panels = {"People": self.shown.chances, **others}, []
        for at, role in roles.items():
            kept = self._notable(at, others, _MAX_DRAWN)
            parts = [self.shown.decisions[at].actions[k] for k in kept]
            values = np.array([profile[at][kept] for profile in profiles.values()])
            if rest := len(self.shown.chances[at]) - len(kept):
                parts.append(f"{rest:,} more")
                values = np.column_stack([values, np.maximum(1 - values.sum(axis=1), 0)])
            panels.append(Shares(role, parts, values.tolist()))
        return ShareChart(name="people", title=title, bars=list(profiles), panels=panels)

    def _over_amounts(self, at: int, role: str, others: Others) -> Panel:
        amounts = np.array(self.shown.decisions[at].amounts)
        order = amounts.argsort()
        low, high = self.shown.bounds[at][order].T.tolist() if self.shown.bounds else ((), ())
        shares = self.shown.chances[at][order].tolist()
        series = [Series("People", amounts[order].tolist(), shares, low=low, high=high)]
        for name, own in others.items():
            played = np.flatnonzero(own[at])
            series.append(Series(name, amounts[played].tolist(), own[at][played].tolist(), "dots"))
        return Panel(role, "Amount", "Share of people", series)

    def _foremost(self, roles: Mapping[int, str], most: int) -> dict[int, str]:
        """The decisions that are met most often, with one of each player before a second of any."""
        turns, order = dict[int, int](), {}
        # A bidder's highest values say the most.
        ranked = sorted(roles, reverse=any(self.shown.decisions[at].values for at in roles))
        for at in sorted(ranked, key=lambda at: -round(self.shown.reached[at], 9)):
            player = self.shown.decisions[at].player
            turns[player] = order[at] = turns.get(player, 0) + 1
        return {at: roles[at] for at in sorted(sorted(order, key=order.__getitem__)[:most])}

    def _notable(self, at: int, others: Others, most: int) -> list[int]:
        """A best reply and the actions that are played most, in the game's order."""
        weight = np.max([own[at] for own in (self.shown.chances, *others.values())], axis=0)
        weight[self.shown.replies[at][0]] = np.inf
        return sorted(np.argsort(-weight, kind="stable")[:most].tolist())

    def _named(self, at: int, positions: Sequence[int], conjunction: str) -> str:
        if len(positions) > _MAX_NAMED:
            return f"{'any of ' * (conjunction == 'or')}{len(positions):,} actions"
        return listed([self.shown.decisions[at].actions[k] for k in positions], conjunction)

    def _by_role(self, phrase: Callable[[int], str]) -> str:
        roles, decisions = self.roles({}), self.shown.decisions
        spoken = self._foremost(roles, min(len({own.player for own in decisions}), _MAX_NAMED))
        phrases = {role: phrase(at) for at, role in spoken.items()}
        if len(distinct := set(phrases.values())) == 1 and len(spoken) == len(roles):
            return distinct.pop()
        return listed([f"{text} as {role}" for role, text in phrases.items()])


def named(who: str, place: str) -> str:
    return f"{who} ({place})" if place else who


def _spread(amounts: Floats, chances: Floats) -> str:
    """The mean, and the central range that holds at least two thirds of people."""
    order, span = amounts.argsort(), np.ptp(amounts)
    low, high = amounts[order[np.searchsorted(chances[order].cumsum(), [1 / 6, 5 / 6])]]
    share = percent(chances[(low <= amounts) & (amounts <= high)].sum())
    return (
        f"{_rough(np.dot(chances, amounts), span)} on average ({share} of them between "
        f"{_rough(low, span)} and {_rough(high, span)})"
    )


def _rough(value: float, span: float) -> str:
    """An estimate deserves about three figures of its range."""
    decimals = 2 - int(np.floor(np.log10(span or 1)))
    return number_text(round(float(value), decimals) + 0.0)


class PredictionsView(View[Predictions]):
    def heading(self) -> str:
        return f"First play in {counted(len(self.shown), 'game')}"

    def describe(self) -> Sequence[Block]:
        if self.shown.stopped:
            return no_answer(self.shown)
        first = enumerate(self.shown.each[:_MAX_LISTED])
        rows = [[str(place), PredictionView(own).summary()] for place, own in first]
        note = "Index the answer for any one game's prediction in full."
        return [Table("The first games", ["Game", "Prediction"], rows, note=note)]

    def content(self) -> Mapping[str, Any]:
        return {"predictions": [PredictionView(own).content() for own in self.shown.each]}
