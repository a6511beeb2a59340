"""An agent's character, and its rates beside people's."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ludens.formats.lab_logs.units import units_text
from ludens.playing.battery.character import GRACE, PROBE, Estimate
from ludens.playing.battery.examination import MEASURES, Battery
from ludens.playing.battery.one_shot import Decision
from ludens.playing.battery.people import RATES, Comparison
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.charts import HeatMap
from ludens.results.values import listed, number_text
from ludens.strategies.seat import cooperative_actions
from ludens.views import View
from ludens.views.calls import caution
from ludens.views.repeated.conditions import cooperation_note

_RATE_NAMES = ("Round 1", "Overall", "After CC", "After CD", "After DC", "After DD")
_DEFINITIONS = (
    f"Nice: its share of C against a constant cooperator. Retaliatory: how much a defection on it "
    f"in round {PROBE} raises its chance of D in the next. Forgiving: its share of C after round "
    f"{PROBE + GRACE}, if the other cooperates again. Exploitable: the share of rounds in which it "
    "alone cooperates, less that in which it alone defects, against the worst fixed opponent."
)
_MAX_ROWS = 40
_ASSUMPTIONS = {
    "payoffs": "* The log does not give all four payoffs. Give the rest with --game.",
    "length": "† Estimated from the lengths of the log's supergames.",
}


class BatteryView(View[Battery]):
    def content(self) -> dict[str, Any]:
        return {
            "agent": self.shown.agent,
            "exact": self.shown.exact,
            "dilemmas": [
                asdict(own) | {"cooperative_actions": cooperative_actions(game)}
                for own, game in zip(self.shown.dilemmas, self.shown.games, strict=False)
            ],
            "one_shot": [asdict(own) for own in self.shown.one_shot],
            "skipped": self.shown.skipped,
            "treatments": {own.treatment.name: _entry(own) for own in self.shown.treatments},
        }

    def heading(self) -> str:
        return f"The battery for {self.shown.agent}"

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = []
        if self.shown.dilemmas:
            first = self.shown.dilemmas[0]
            said = ", ".join(f"{name} {getattr(first, name).value:z.2f}" for name in MEASURES)
            rows = [
                [
                    own.game,
                    *(_estimate(getattr(own, name)) for name in MEASURES),
                    own.exploiter or "-",
                ]
                for own in self.shown.dilemmas
            ]
            columns = ["Game", *map(str.capitalize, MEASURES), "Exploited most by"]
            blocks += [
                Text(f"{first.game}: {said}.", "lead"),
                Table("Character", columns, rows, note=_DEFINITIONS),
            ]
        blocks += [
            Text(f"{game} was left out. {why}", "note") for game, why in self.shown.skipped.items()
        ]
        for own, game in zip(self.shown.dilemmas, self.shown.games, strict=False):
            rows = [
                [m.opponent, *map(_estimate, (m.cooperation, m.payoff, m.other_payoff))]
                for m in own.opponents
            ]
            title = f"{own.game}: means over {self.shown.settings['rounds']:,} rounds"
            columns = ["Opponent", "Its share of C", "Its payoff", "Theirs"]
            blocks.append(Table(title, columns, rows, note=cooperation_note(game)))
        if self.shown.treatments:
            blocks.append(Section("Beside people", self._people()))
        if self.shown.one_shot:
            blocks.append(Section("Played once, beside people", self._one_shot()))
        if self.shown.stopped:
            blocks.append(
                Text(f"Stopped ({self.shown.stopped}); the rest was not played.", "warning")
            )
        sampled = f"Sampled with seed {self.shown.seed}; ± is one standard error."
        if self.shown.calls and self.shown.dilemmas:
            sampled = f"{sampled} {caution(self.shown.settings['samples'])}".strip()
        return [
            *blocks,
            Text("The agent's figures are exact." if self.shown.exact else sampled, "note"),
        ]

    def _one_shot(self) -> list[Block]:
        games = self.shown.one_shot
        note = (
            "The distance is the share of the agent's choices that would have to change to match "
            "people's, as a mean over the game's decisions. People's play is a prediction by "
            "`ludens predict`, and not an observation. The agent was asked afresh "
            f"{self.shown.settings['one_shot_samples']:,} times at each decision. If its answers "
            "vary, few samples overstate the distance."
        )
        rows = [[own.game, f"{own.distance:.2f}"] for own in games]
        blocks: list[Block] = [Table("", ["Game", "Distance from people"], rows, note=note)]
        for own in games:
            rows = [row for decision in own.decisions for row in _choices(decision)]
            notes = [f"The other {len(rows) - _MAX_ROWS:,} rows are in the JSON."]
            notes *= len(rows) > _MAX_ROWS
            if own.unfamiliar:
                notes.append(
                    "The prediction is less reliable than usual, because this game differs from "
                    f"the experiments that the model was fitted to: {listed(own.unfamiliar)}."
                )
            columns = ["Decision", "Action", "Agent", "People"]
            blocks.append(Table(own.game, columns, rows[:_MAX_ROWS], 2, " ".join(notes)))
        return blocks

    def _people(self) -> list[Block]:
        rates, terms = [], []
        for own in self.shown.treatments:
            group, conditions = own.treatment, own.treatment.terms
            rates += [
                [group.name, "people", *map(_brief, own.humans.values())],
                ["", "agent", *map(_brief, own.agent.values())],
            ]
            payoffs = (number_text(v, decimal=True) for v in conditions.game.payoffs[0].ravel())
            length = f"continuation {conditions.continuation:.3g}"
            length = f"{conditions.rounds:,} rounds" if conditions.rounds else length
            terms.append(
                [
                    group.name,
                    ", ".join(payoffs) + " *" * ("payoffs" in group.assumed),
                    length + " †" * ("length" in group.assumed),
                    f"{conditions.noise:.3g}",
                    f"{group.tally.counts.sum():,.0f}",
                ]
            )
        assumed = {name for own in self.shown.treatments for name in own.treatment.assumed}
        unused = sorted({name for own in self.shown.treatments for name in own.treatment.unused})
        doubt = f"Not used where it is not one number throughout a treatment: {listed(unused)}."
        groups = [own.treatment for own in self.shown.treatments]
        units = [f"{units_text(len(g.tally.counts), g.unit)} in {g.name}" for g in groups]
        note = (
            "CD means that the player chose C and the partner D. The agent's partner cooperates at "
            "the people's rates, and the agent starts afresh in every match. People's ± is one "
            f"standard error, which needs at least two independent units: {listed(units)}."
        )
        return [
            Table("Share of C", ["Treatment", "Who", *_RATE_NAMES], rates, 2, note),
            Table(
                "The terms on which the agent played",
                ["Treatment", "R, S, T, P", "Length", "Noise", "People's choices"],
                terms,
                3,
                " ".join(text for name, text in _ASSUMPTIONS.items() if name in assumed),
            ),
            *[Text(doubt, "warning")] * bool(unused),
            *(
                Text(f"{c.treatment.name}: {c.refusal}", "note")
                for c in self.shown.treatments
                if c.refusal
            ),
        ]

    def figures(self) -> Sequence[Figure]:
        measures = {
            own.game: [getattr(own, name) for name in MEASURES] for own in self.shown.dilemmas
        }
        rates = {
            f"{own.treatment.name}: {who}": [side[name] for name in RATES]
            for own in self.shown.treatments
            for who, side in (("people", own.humans), ("agent", own.agent))
        }
        return [
            HeatMap(
                name=name,
                title=title,
                rows=list(table),
                columns=columns,
                values=[
                    [float("nan") if e.value is None else e.value for e in row]
                    for row in table.values()
                ],
                scale=(0, 1),
            )
            for name, title, columns, table in (
                ("character", "Character", MEASURES, measures),
                ("people", "Share of C, beside people", _RATE_NAMES, rates),
            )
            if table
        ]


def _choices(decision: Decision) -> list[list[str]]:
    """A row for each action that either side takes. Of two, the first says it all."""
    place = ": ".join(filter(None, (decision.player, decision.observation)))
    shares = zip(
        decision.actions, decision.agent, decision.standard_errors, decision.people, strict=True
    )
    rows = [
        [action, _brief(Estimate(own, error)), f"{theirs:.2f}"]
        for action, own, error, theirs in shares
        if len(decision.actions) == 2 or max(own, theirs) >= 0.005
    ]
    shown = rows[:1] if len(decision.actions) == 2 else rows
    return [[place * (number == 0), *row] for number, row in enumerate(shown)]


def _estimate(estimate: Estimate) -> str:
    if estimate.value is None:
        return "-"
    error = f" ± {estimate.standard_error:.3f}" if estimate.standard_error else ""
    return f"{round(estimate.value, 3) + 0:.3f}{error}"


def _brief(rate: Estimate) -> str:
    if rate.value is None:
        return "-"
    return f"{rate.value:.2f}" + (f"±{rate.standard_error:.2f}" if rate.standard_error else "")


def _entry(comparison: Comparison) -> dict[str, Any]:
    group, terms = comparison.treatment, comparison.treatment.terms
    return {
        "humans": {name: asdict(rate) for name, rate in comparison.humans.items()},
        "agent": {name: asdict(rate) for name, rate in comparison.agent.items()},
        "refusal": comparison.refusal,
        "choices": int(group.tally.counts.sum()),
        "unit": group.unit,
        "units": len(group.tally.counts),
        "payoffs": dict(zip("rstp", terms.game.payoffs[0].ravel().tolist(), strict=True)),
        **{name: terms.settings()[name] for name in ("rounds", "continuation", "noise")},
        "assumed": group.assumed,
        "unused_columns": group.unused,
    }
