"""How play depends on the weight of hidden motives."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from fractions import Fraction
from itertools import islice
from typing import Any

from ludens.equilibria.spans import Span
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import listed, number_text, payoff_text
from ludens.studies.motives.regimes import Antithesis, MotiveAnalysis, Play
from ludens.views import View

_MAX_ROWS = 40
_MAX_NAMED = 6
_MAX_PANELS = 4
_MAX_DRAWN = 1_000
_MAX_IN_LEGEND = 8


class MotivesView(View[MotiveAnalysis]):
    def content(self) -> dict[str, Any]:
        players = self.shown.game.tree.players
        return {
            "players": players,
            "driven": [players[player] for player in self.shown.game.driven],
            "comment": self.shown.game.tree.comment,
            "complete": self.shown.complete,
            "thresholds": self.shown.thresholds,
            "regimes": [
                {
                    "weights": asdict(regime.weights),
                    "plays": [
                        {"paths": play.paths, "stated": play.stated, "impulsive": play.impulsive}
                        for play in regime.plays
                    ],
                }
                for regime in self.shown.regimes
            ],
            "switches": list(map(asdict, self.shown.switches)),
            "antitheses": list(map(asdict, self.shown.antitheses)),
        }

    def heading(self) -> str:
        return self.shown.game.tree.title or "A game with hidden motives"

    def summary(self) -> str:
        """One sentence that says where play changes."""
        if self.shown.stopped:
            return f"The work ended early ({self.shown.stopped}), with no answer."
        subject = "Subgame-perfect play" if self.shown.complete else "Pure equilibrium play"
        if not self.shown.thresholds:
            if not self.shown.regimes[0].plays:
                return "No weight gives a pure subgame-perfect equilibrium."
            return f"{subject} is the same at every weight on impulse."
        if len(self.shown.thresholds) > _MAX_NAMED:
            return f"{subject} changes at {len(self.shown.thresholds):,} weights on impulse."
        weights = listed([number_text(weight) for weight in self.shown.thresholds])
        return f"{subject} changes when the weight on impulse is {weights}."

    def describe(self) -> Sequence[Block]:
        tree = self.shown.game.tree
        blocks: list[Block] = [Text(self.summary(), "warning" if self.shown.stopped else "lead")]
        if self.shown.stopped:
            return blocks
        if not self.shown.complete:
            warning = (
                "Some moves are unseen, so there may also be mixed equilibria, which change at "
                "other weights. Only pure ones are followed."
            )
            blocks.append(Text(warning, "warning"))
        driven = listed([tree.players[player] for player in self.shown.game.driven])
        note = f"At weight w, the payoff of {driven} is (1 - w) × stated + w × impulsive."
        columns = ["Weight", "Play", *tree.players]
        blocks.append(
            _table("Play and payoffs", columns, list(islice(self._rows(), _MAX_ROWS + 1)), note)
        )
        if self.shown.switches:
            rows = [
                [own.player, own.place, str(span), listed(actions, "or") or "no pure equilibrium"]
                for own in self.shown.switches
                for span, actions in own.actions
            ]
            title = "Decisions that depend on the weight, on the path or off it"
            blocks.append(_table(title, ["Player", "At", "Weight", "Chooses"], rows, ""))
        blocks += [
            Text(f"Antithesis: {_denial(each)}") for each in self.shown.antitheses[:_MAX_NAMED]
        ]
        if len(self.shown.antitheses) > _MAX_NAMED:
            blocks.append(
                Text(f"--json has all {len(self.shown.antitheses):,} antitheses.", "note")
            )
        if not self.shown.antitheses:
            blocks.append(Text("There is no antithesis: no other player can deny the reward."))
        return [*blocks, *([Text(tree.comment, "note")] if tree.comment else [])]

    def _rows(self) -> Iterator[list[str]]:
        for regime in self.shown.regimes:
            span = regime.weights
            if not regime.plays:
                yield [str(span), "no pure equilibrium", *[""] * len(self.shown.game.tree.players)]
            for position, play in enumerate(regime.plays):
                payoffs = map(_line, play.stated, play.impulsive)
                if span.low == span.high:
                    payoffs = map(payoff_text, play.payoffs(span.low))
                yield ["or" if position else str(span), str(play), *payoffs]

    def figures(self) -> Sequence[Figure]:
        stretches: dict[Play, list[Span]] = {}
        for regime in self.shown.regimes:
            for play in regime.plays:
                stretches.setdefault(play, []).append(regime.weights)
        if not stretches:
            return ()
        players = self.shown.game.tree.players[:_MAX_PANELS]
        panels = [
            Panel(name, "Weight on impulse", "Payoff", list(self._series(stretches, player)))
            for player, name in enumerate(players)
        ]
        caption = "Each colour is one path of play. Rings mark the weights at which play changes."
        if len(stretches) > _MAX_DRAWN:
            caption += f" Only {_MAX_DRAWN:,} of the {len(stretches):,} paths are drawn."
        return [LineChart(name="motives", title=self.heading(), caption=caption, panels=panels)]

    def _series(self, stretches: dict[Play, list[Span]], player: int) -> Iterator[Series]:
        thresholds, marks = set(self.shown.thresholds), set[tuple[Fraction, Fraction]]()
        # Plays that hold on an interval come first, so that they have the places in the legend.
        ordered = sorted(stretches.items(), key=lambda e: all(s.low == s.high for s in e[1]))
        for position, (play, own) in enumerate(ordered[:_MAX_DRAWN]):
            x, y = [], []
            for span in own:
                ends = [(w, play.payoffs(w)[player]) for w in (span.low, span.high)]
                marks.update(end for end in ends if end[0] in thresholds)
                x += [*(float(w) for w, _ in ends), float("nan")]
                y += [*(float(payoff) for _, payoff in ends), float("nan")]
            brief = all(span.low == span.high for span in own)
            label = str(play) if position < _MAX_IN_LEGEND else ""
            yield Series(label, x, y, "dots" if brief else "line", position)
        rings = sorted(marks)
        highest = dict(rings) if len(thresholds) <= _MAX_NAMED else {}
        notes = [number_text(w) * (highest.get(w) == payoff) for w, payoff in rings]
        x, y = [float(w) for w, _ in rings], [float(payoff) for _, payoff in rings]
        yield Series("", x, y, "answers", notes=notes)


def _denial(move: Antithesis) -> str:
    weights = " or ".join(map(str, move.chosen)) or "no weight"
    where = move.place if move.place.startswith("after ") else f"at {move.place}"
    return (
        f"{move.mover} can end the game with {move.action} ({where}), which cuts the best "
        f"impulsive payoff that {move.denies} can get from {payoff_text(move.reward)} to "
        f"{payoff_text(move.left)}. That move is subgame perfect for {weights}."
    )


def _table(title: str, columns: list[str], rows: list[list[str]], note: str) -> Table:
    if len(rows) > _MAX_ROWS:
        note = f"{note} These are the first {_MAX_ROWS} rows; --json has them all.".strip()
    return Table(title, columns, rows[:_MAX_ROWS], 2, note)


def _line(stated: Fraction, impulsive: Fraction) -> str:
    """A payoff as a function of the weight, such as ``2 - 2w``."""
    if not (slope := impulsive - stated):
        return payoff_text(stated)
    size = "" if abs(slope) == 1 else payoff_text(abs(slope))
    term = f"({size})w" if "/" in size else f"{size}w"
    if not stated:
        return "-" * (slope < 0) + term
    return f"{payoff_text(stated)} {'+-'[slope < 0]} {term}"
