"""How play depends on the weight of hidden motives, as users receive it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from itertools import islice
from typing import Any

from ludens.equilibria.spans import Span
from ludens.games.motives import HiddenMotives
from ludens.games.numbers import exact
from ludens.games.trees import Tree
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.lines import LineChart, Panel, Series
from ludens.results.values import listed, number_text

_MAX_ROWS = 40
_MAX_NAMED = 6
_MAX_PANELS = 4
_MAX_DRAWN = 1_000
_MAX_IN_LEGEND = 8


@dataclass(frozen=True)
class Play:
    """A path of play: the leaves that it can reach, and each player's two expected payoffs."""

    tree: Tree = field(repr=False, compare=False)
    leaves: tuple[int, ...]
    stated: tuple[Fraction, ...]
    impulsive: tuple[Fraction, ...]

    @property
    def paths(self) -> list[list[str]]:
        """The actions, chance's included, that lead to each of the leaves."""
        tree, paths = self.tree, []
        for node in self.leaves:
            actions = []
            while node:
                own = int(tree.sets[tree.parents[node]])
                actions.append(tree.actions(own)[tree.moves[node] - tree.first_moves[own]])
                node = int(tree.parents[node])
            paths.append(actions[::-1])
        return paths

    def payoffs(self, weight: Fraction | float | str) -> tuple[Fraction, ...]:
        """The blended payoffs at a weight."""
        pairs = zip(self.stated, self.impulsive, strict=True)
        return tuple(stated + exact(weight) * (felt - stated) for stated, felt in pairs)

    def __str__(self) -> str:
        paths = replace(self, leaves=self.leaves[:_MAX_NAMED]).paths
        if len(paths) == 1:
            return _moves(paths[0])
        fork = next(k for k, own in enumerate(zip(*paths, strict=False)) if len(set(own)) > 1)
        rest = [_moves(path[fork:]) for path in paths] + ["…"] * (len(self.leaves) > len(paths))
        return _moves([*paths[0][:fork], f"({' or '.join(rest)})"])


@dataclass(frozen=True)
class Regime:
    """Weights at which the same plays, usually one, are subgame perfect."""

    weights: Span
    plays: tuple[Play, ...]


@dataclass(frozen=True)
class Switch:
    """A decision, on the path or off it, whose best actions depend on the weight."""

    player: str
    place: str
    actions: tuple[tuple[Span, tuple[str, ...]], ...]


@dataclass(frozen=True, kw_only=True)
class Antithesis:
    """A move that ends the game, by cutting the impulsive payoff that another can hope for.

    Attributes:
        reward: The most that the player it `denies` can get before the move; `left`, after it.
        chosen: The weights at which the move is also subgame perfect for its mover.
    """

    mover: str
    place: str
    action: str
    denies: str
    reward: Fraction
    left: Fraction
    chosen: tuple[Span, ...]

    def __str__(self) -> str:
        weights = " or ".join(map(str, self.chosen)) or "no weight"
        where = self.place if self.place.startswith("after ") else f"at {self.place}"
        return (
            f"{self.mover} can end the game with {self.action} ({where}), which cuts the "
            f"most that {self.denies} can get on impulse from {_amount(self.reward)} to "
            f"{_amount(self.left)}. That move is subgame perfect for {weights}."
        )


@dataclass(frozen=True, kw_only=True)
class MotiveAnalysis(Result):
    """Pure subgame-perfect play at every weight from 0 to 1. It is empty if the work was stopped.

    Attributes:
        antitheses: Those that leave the least reward come first.
    """

    game: HiddenMotives
    regimes: tuple[Regime, ...] = ()
    switches: tuple[Switch, ...] = ()
    antitheses: tuple[Antithesis, ...] = ()

    @property
    def thresholds(self) -> tuple[Fraction, ...]:
        """The weights at which the path of play changes."""
        return tuple(dict.fromkeys(regime.weights.low for regime in self.regimes[1:]))

    @property
    def complete(self) -> bool:
        """Whether mixed equilibria can add nothing, except by randomising where someone is tied."""
        return self.game.tree.has_perfect_information and not self.stopped

    def content(self) -> dict[str, Any]:
        players = self.game.tree.players
        return {
            "players": players,
            "driven": [players[player] for player in self.game.driven],
            "comment": self.game.tree.comment,
            "complete": self.complete,
            "thresholds": self.thresholds,
            "regimes": [
                {
                    "weights": asdict(regime.weights),
                    "plays": [
                        {"paths": play.paths, "stated": play.stated, "impulsive": play.impulsive}
                        for play in regime.plays
                    ],
                }
                for regime in self.regimes
            ],
            "switches": list(map(asdict, self.switches)),
            "antitheses": list(map(asdict, self.antitheses)),
        }

    def heading(self) -> str:
        return self.game.tree.title or "A game with hidden motives"

    def summary(self) -> str:
        """One sentence that says where play changes."""
        if self.stopped:
            return f"The work ended early ({self.stopped}), with no answer."
        subject = "Subgame-perfect play" if self.complete else "Pure equilibrium play"
        if not self.thresholds:
            if not self.regimes[0].plays:
                return "No weight gives a pure subgame-perfect equilibrium."
            return f"{subject} is the same at every weight on impulse."
        if len(self.thresholds) > _MAX_NAMED:
            return f"{subject} changes at {len(self.thresholds):,} weights on impulse."
        weights = listed([number_text(weight) for weight in self.thresholds])
        return f"{subject} changes when the weight on impulse is {weights}."

    def describe(self) -> Sequence[Block]:
        tree = self.game.tree
        blocks: list[Block] = [Text(self.summary(), "warning" if self.stopped else "lead")]
        if self.stopped:
            return blocks
        if not self.complete:
            warning = (
                "Some moves are unseen, so there may also be mixed equilibria, which change at "
                "other weights. Only pure ones are followed."
            )
            blocks.append(Text(warning, "warning"))
        driven = listed([tree.players[player] for player in self.game.driven])
        note = f"At weight w, the payoff of {driven} is (1 - w) × stated + w × impulsive."
        columns = ["Weight", "Play", *tree.players]
        blocks.append(
            _table("Play and payoffs", columns, list(islice(self._rows(), _MAX_ROWS + 1)), note)
        )
        if self.switches:
            rows = [
                [own.player, own.place, str(span), listed(actions, "or") or "no pure equilibrium"]
                for own in self.switches
                for span, actions in own.actions
            ]
            title = "Decisions that depend on the weight, on the path or off it"
            blocks.append(_table(title, ["Player", "At", "Weight", "Chooses"], rows, ""))
        blocks += [Text(f"Antithesis: {each}") for each in self.antitheses[:_MAX_NAMED]]
        if len(self.antitheses) > _MAX_NAMED:
            blocks.append(Text(f"--json has all {len(self.antitheses):,} antitheses.", "note"))
        if not self.antitheses:
            blocks.append(Text("There is no antithesis: no other player can deny the reward."))
        return [*blocks, *([Text(tree.comment, "note")] if tree.comment else [])]

    def _rows(self) -> Iterator[list[str]]:
        for regime in self.regimes:
            span = regime.weights
            if not regime.plays:
                yield [str(span), "no pure equilibrium", *[""] * len(self.game.tree.players)]
            for position, play in enumerate(regime.plays):
                payoffs = map(_line, play.stated, play.impulsive)
                if span.low == span.high:
                    payoffs = map(_amount, play.payoffs(span.low))
                yield ["or" if position else str(span), str(play), *payoffs]

    def figures(self) -> Sequence[Figure]:
        stretches: dict[Play, list[Span]] = {}
        for regime in self.regimes:
            for play in regime.plays:
                stretches.setdefault(play, []).append(regime.weights)
        if not stretches:
            return ()
        players = self.game.tree.players[:_MAX_PANELS]
        panels = [
            Panel(name, "Weight on impulse", "Payoff", list(self._series(stretches, player)))
            for player, name in enumerate(players)
        ]
        caption = "Each colour is one path of play. Rings mark the weights at which play changes."
        if len(stretches) > _MAX_DRAWN:
            caption += f" Only {_MAX_DRAWN:,} of the {len(stretches):,} paths are drawn."
        return [LineChart(name="motives", title=self.heading(), caption=caption, panels=panels)]

    def _series(self, stretches: dict[Play, list[Span]], player: int) -> Iterator[Series]:
        thresholds, marks = set(self.thresholds), set[tuple[Fraction, Fraction]]()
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


def _table(title: str, columns: list[str], rows: list[list[str]], note: str) -> Table:
    if len(rows) > _MAX_ROWS:
        note = f"{note} These are the first {_MAX_ROWS} rows; --json has them all.".strip()
    return Table(title, columns, rows[:_MAX_ROWS], 2, note)


def _moves(path: Sequence[str]) -> str:
    if len(path) > _MAX_NAMED + 1:
        path = [*path[:3], f"{len(path) - 6:,} more moves", *path[-3:]]
    return " → ".join(path)


def _amount(payoff: Fraction) -> str:
    return number_text(payoff, decimal=True)


def _line(stated: Fraction, impulsive: Fraction) -> str:
    """A payoff as a function of the weight, such as ``2 - 2w``."""
    if not (slope := impulsive - stated):
        return _amount(stated)
    size = "" if abs(slope) == 1 else _amount(abs(slope))
    term = f"({size})w" if "/" in size else f"{size}w"
    if not stated:
        return "-" * (slope < 0) + term
    return f"{_amount(stated)} {'+-'[slope < 0]} {term}"
