"""The solution concepts for tables other than Nash equilibrium, and efficiency."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, TypeVar

import numpy as np

from ludens.equilibria.concepts import (
    CorrelatedEquilibria,
    Efficiency,
    IteratedDominance,
    Maximin,
    Minmax,
    ParetoFront,
    Rationalizable,
    Stackelberg,
)
from ludens.equilibria.concepts.correlation import Correlated
from ludens.equilibria.elimination import Actions
from ludens.equilibria.records import allowed_gains
from ludens.games.numbers import Number
from ludens.games.profiles import Profile, cell_payoffs, pure_strategy
from ludens.results import Block, Table, Text
from ludens.results.values import (
    abridged,
    counted,
    estimate_text,
    listed,
    number_text,
    payoff_text,
    payoff_writer,
)
from ludens.views import SolutionView, View
from ludens.views.equilibria.wording import cell_text, equilibrium_content, few, strategy_text

Details = TypeVar("Details")

_MAX_ROWS = 20
_MAX_NAMED = 20


class _ConceptView(SolutionView[Details]):
    def content(self) -> Mapping[str, Any]:
        return {
            "complete": self.shown.complete,
            "exact": self.shown.exact,
            "equilibria": list(map(equilibrium_content, self.shown.equilibria)),
        }


class StackelbergView(_ConceptView[Stackelberg]):
    def heading(self) -> str:
        return (
            f"Stackelberg equilibrium with {self.shown.game.players[self.details.leader]} leading"
        )

    def describe(self) -> Sequence[Block]:
        order = self.details.leader, 1 - self.details.leader
        leader, follower = (self.shown.game.players[player] for player in order)
        rows = [
            [
                kind,
                *(strategy_text(self.shown.game, p, outcome.strategies[p]) for p in order),
                *(payoff_text(outcome.payoffs[p]) for p in order),
            ]
            for kind, outcome in (
                ("Any mixture", self.details.mixed),
                ("One action", self.details.pure),
            )
        ]
        _, plan, reply, earned, _ = rows[0]
        verb = "can commit" if self.shown.stopped else "does best to commit"
        lead = (
            f"{leader} {verb} to {plan}. {follower} replies {reply}, and {leader} earns {earned}."
        )
        columns = ["Commitment", leader, follower, f"{leader} earns", f"{follower} earns"]
        note = f"When indifferent, {follower} is taken to reply as {leader} prefers."
        blocks: list[Block] = [Text(lead, "lead"), Table("Commitments", columns, rows, 3, note)]
        if self.shown.stopped:
            warning = (
                f"The search stopped early ({self.shown.stopped}), so a better mixture may exist."
            )
            blocks.append(Text(warning, "warning"))
        return blocks

    def content(self) -> Mapping[str, Any]:
        return {
            **super().content(),
            "leader": self.details.leader,
            "pure_commitment": equilibrium_content(self.details.pure),
        }


class CorrelatedEquilibriaView(_ConceptView[CorrelatedEquilibria]):
    def heading(self) -> str:
        return "Coarse correlated equilibria" if self.details.coarse else "Correlated equilibria"

    def describe(self) -> Sequence[Block]:
        kind = f"{'coarse ' if self.details.coarse else ''}correlated equilibrium"
        most = self._written(self.details.best.welfare)
        titles = ["Greatest total payoff", "Least total payoff"]
        if not self.details.worst:
            lead = f"The best {kind} pays the players {most} in total."
        elif len(self.shown.equilibria) == 1:
            lead, titles = f"Every {kind} pays the players {most} in total.", [f"One {kind}"]
        else:
            least = self._written(self.details.worst.welfare)
            lead = f"The best {kind} pays the players {most} in total, and the worst {least}."
        when = "before hearing it" if self.details.coarse else "after hearing it"
        meaning = (
            "A mediator draws a cell and tells each player only their own action. "
            f"Nobody gains by deciding, {when}, to play something else."
        )
        blocks: list[Block] = [Text(lead, "lead"), *map(self._table, titles, self.shown.equilibria)]
        if self.shown.stopped:
            blocks.append(
                Text(f"The search for the worst stopped ({self.shown.stopped}).", "warning")
            )
        return [*blocks, Text(meaning, "note")]

    def _written(self, *payoffs: Number) -> str:
        every = (paid for own in self.shown.equilibria for paid in (own.welfare, *own.payoffs))
        return payoff_writer(every)(*payoffs)

    def _table(self, title: str, equilibrium: Correlated) -> Table:
        likeliest = sorted(equilibrium.distribution.items(), key=lambda item: -item[1])
        rows = [
            [
                cell_text(self.shown.game, cell),
                number_text(p),
                payoff_text(*cell_payoffs(self.shown.game, cell)),
            ]
            for cell, p in likeliest[:_MAX_ROWS]
        ]
        note = (
            f"Expected payoffs: {self._written(*equilibrium.payoffs)}. {_shortened(len(likeliest))}"
        )
        if not equilibrium.exact:
            regret = number_text(equilibrium.regret)
            note = f"{note.strip()} It is in floating point, with a regret of {regret}."
        return Table(title, ["Cell", "Probability", "Payoffs"], rows, note=note.strip())

    def content(self) -> Mapping[str, Any]:
        return {
            **super().content(),
            "equilibria": list(map(_lottery_content, self.shown.equilibria)),
            "coarse": self.details.coarse,
            "greatest_welfare": self.details.best.welfare,
            "least_welfare": self.details.worst.welfare if self.details.worst else None,
        }


def _lottery_content(lottery: Correlated) -> dict[str, Any]:
    joint = np.full([len(strategy) for strategy in lottery.strategies], 0 * lottery.regret)
    for cell, probability in lottery.distribution.items():
        joint[cell] = probability
    return {**equilibrium_content(lottery), "welfare": lottery.welfare, "distribution": joint}


class IteratedDominanceView(_ConceptView[IteratedDominance]):
    def heading(self) -> str:
        return f"Iterated {'weak' if self.details.weak else 'strict'} dominance"

    def describe(self) -> Sequence[Block]:
        game = self.shown.game
        blocks: list[Block] = [Text(self.summary(), "lead")]
        if self.shown.stopped:
            warning = f"Elimination stopped early ({self.shown.stopped}), so more may be dominated."
            blocks.append(Text(warning, "warning"))
        if not self.details.steps:
            return blocks
        rows = [
            [
                str(step.round),
                game.players[step.player],
                game.actions[step.player][step.action],
                strategy_text(game, step.player, step.witness),
                payoff_text(step.margin),
            ]
            for step in self.details.steps[:_MAX_ROWS]
        ]
        columns = ["Round", "Player", "Removes", "Dominated by", "By at least"]
        blocks.append(Table("Steps", columns, rows, 4, _shortened(len(self.details.steps))))
        if not self.details.solved:
            left = zip(game.players, game.actions, self.details.surviving, strict=True)
            rows = [[name, few([labels[a] for a in own])] for name, labels, own in left]
            blocks.append(Table("Surviving actions", ["Player", "Actions"], rows, 2))
        if not all(step.margin > 0 for step in self.details.steps):
            note = (
                "With weak dominance the order matters. Each round here removes every dominated "
                "action at once; another order may leave other actions, and equilibria can be lost."
            )
            blocks.append(Text(note, "note"))
        return blocks

    def summary(self) -> str:
        kind = "weakly" if self.details.weak else "strictly"
        if not self.details.steps:
            if self.shown.stopped:
                return f"No {kind} dominated action was found."
            return f"No action is {kind} dominated, even by a mixture."
        rounds = counted(self.details.steps[-1].round, "round")
        opening = f"Removing {kind} dominated actions, in {rounds}, leaves"
        if not self.details.solved:
            return f"{opening} a {'×'.join(str(len(own)) for own in self.details.surviving)} game."
        cell = cell_text(self.shown.game, [own[0] for own in self.details.surviving])
        return (
            f"{opening} only {cell}, {'the only' if self.shown.complete else 'a'} Nash equilibrium."
        )

    def content(self) -> Mapping[str, Any]:
        return {
            **super().content(),
            "weak": self.details.weak,
            "solved": self.details.solved,
            "surviving": self.details.surviving,
            "steps": [vars(step) for step in self.details.steps],
        }


class ParetoFrontView(_ConceptView[ParetoFront]):
    def heading(self) -> str:
        return "Pareto efficient outcomes"

    def describe(self) -> Sequence[Block]:
        game, count = self.shown.game, len(self.details.cells)
        shown = self.details.cells[:_MAX_ROWS].tolist()
        verb = "is" if count == 1 else "are"
        if count == prod(game.shape):
            lead = "Every cell is Pareto efficient"
        elif count <= 4:
            lead = f"Only {few([cell_text(game, cell) for cell in shown])} {verb} Pareto efficient"
        else:
            lead = f"Of {counted(prod(game.shape), 'cell')}, {count:,} are Pareto efficient"
        rows = []
        for cell in shown:
            payoffs = cell_payoffs(game, cell)
            rows.append([cell_text(game, cell), payoff_text(*payoffs), payoff_text(sum(payoffs))])
        return [
            Text(f"{lead}: no other cell pays someone more and nobody less.", "lead"),
            Table("Efficient cells", ["Cell", "Payoffs", "Total"], rows, note=_shortened(count)),
        ]

    def content(self) -> Mapping[str, Any]:
        return {
            **super().content(),
            "cells": self.details.cells,
        }


class MinmaxView(_ConceptView[Minmax]):
    def heading(self) -> str:
        return "Minmax values"

    def describe(self) -> Sequence[Block]:
        game = self.shown.game
        error = max(
            float(v - low)
            for v, low in zip(self.details.values, self.details.lower_bounds, strict=True)
        )
        values = [self._value_text(player) for player in range(len(game.players))]
        held = listed([f"{name} to {v}" for name, v in zip(game.players, values, strict=True)])
        if len(set(values)) == 1:
            held = f"each player to {values[0]}"
        columns = ["Player", "Minmax value", "Punishment", "Pure value", "Pure punishment"]
        rows = [
            [
                name,
                values[player],
                self._punishment(player, self.shown.equilibria[player].strategies),
                payoff_text(self.details.pure_values[player]),
                self._punishment(player, tuple(map(pure_strategy, cell, game.shape))),
            ]
            for player, (name, cell) in enumerate(
                zip(game.players, self.details.pure_cells, strict=True)
            )
        ]
        notes = ["The punished player knows the punishment and makes a best reply."]
        if len(game.players) > 2:
            lower = payoff_text(*self.details.correlated_values)
            notes.append(
                "The others mix independently. Correlating their actions in secret would "
                + (
                    "not help."
                    if self.details.correlated_values == self.details.values
                    else f"give {lower}."
                )
            )
        if error > 0:
            notes.append(f"No punishment is harsher by more than {1.05 * error:.2g}.")
        others = "The other player" if len(game.players) == 2 else "The others"
        return [
            Text(f"{others} can hold {held} on average.", "lead"),
            Table("Punishments", columns, rows, note=" ".join(notes)),
        ]

    def _value_text(self, player: int) -> str:
        value, low = self.details.values[player], self.details.lower_bounds[player]
        allowed = allowed_gains(
            self.shown.game, None, play=self.shown.equilibria[player].strategies
        )[player]
        if value - low > 2 * allowed:
            return f"at most {payoff_text(value)}"
        if isinstance(value, float):
            return estimate_text(value, float(value - low))
        return payoff_text(value)

    def _punishment(self, player: int, profile: Profile) -> str:
        plans = {
            name: strategy_text(self.shown.game, other, profile[other])
            for other, name in enumerate(self.shown.game.players)
            if other != player
        }
        if len(plans) > 1 and len(set(plans.values())) == 1:
            return f"each: {plans.popitem()[1]}"
        return "; ".join(f"{name}: {plan}" for name, plan in plans.items())

    def content(self) -> Mapping[str, Any]:
        return {
            **super().content(),
            "values": self.details.values,
            "lower_bounds": self.details.lower_bounds,
            "correlated_values": self.details.correlated_values,
            "pure_values": self.details.pure_values,
            "pure_cells": self.details.pure_cells,
        }


class RationalizableView(_ConceptView[Rationalizable]):
    def heading(self) -> str:
        return "Rationalizable actions"

    def describe(self) -> Sequence[Block]:
        game, sizes = self.shown.game, tuple(map(len, self.details.surviving))
        kept = f"{sum(sizes):,} of the {sum(game.shape):,} actions"
        if not self.details.settled:
            lead = f"At most {kept} are rationalizable."
        elif sizes == game.shape:
            lead = "Every action is rationalizable."
        elif max(sizes) == 1:
            cell = [own[0] for own in self.details.surviving]
            lead = f"Only {cell_text(game, cell)} is rationalizable."
        else:
            lead = f"{kept} are rationalizable."
        undominated = self.details.dominance.surviving
        columns = {
            "Rationalizable" if self.details.settled else "Not ruled out": self.details.surviving,
            "Undecided": self.details.undecided,
            "Only with correlated beliefs": _without(undominated, self.details.surviving),
            "Dominated": _without([range(size) for size in game.shape], undominated),
        }
        columns = {title: actions for title, actions in columns.items() if any(actions)}
        rows = [
            [
                name,
                *(abridged([labels[a] for a in own[p]], _MAX_NAMED) for own in columns.values()),
            ]
            for p, (name, labels) in enumerate(zip(game.players, game.actions, strict=True))
        ]
        note = "A rationalizable action is a best reply to some mixture of rationalizable actions."
        if len(game.players) > 2:
            note += " The others are believed to mix independently."
        blocks: list[Block] = [Text(lead, "lead")]
        if self.shown.stopped:
            blocks.append(Text(f"The work stopped early ({self.shown.stopped}).", "warning"))
        return [*blocks, Table("Actions", ["Player", *columns], rows, 1 + len(columns), note)]

    def content(self) -> Mapping[str, Any]:
        return {
            "players": self.shown.game.players,
            "actions": self.shown.game.actions,
            **super().content(),
            "settled": self.details.settled,
            "surviving": self.details.surviving,
            "undecided": self.details.undecided,
            "correlated": self.details.dominance.surviving,
        }


def _without(actions: Sequence[Sequence[int]], gone: Actions) -> Actions:
    return tuple(tuple(sorted({*own} - {*less})) for own, less in zip(actions, gone, strict=True))


class MaximinView(_ConceptView[Maximin]):
    def heading(self) -> str:
        return "Maximin strategies"

    def describe(self) -> Sequence[Block]:
        game = self.shown.game
        if len(set(self.details.values)) == 1:
            sure = f"each player can make sure of {payoff_text(self.details.values[0])}"
        else:
            pairs = zip(game.players, self.details.values, strict=True)
            sure = listed([f"{name} can make sure of {payoff_text(v)}" for name, v in pairs])
        others = "the other does" if len(game.players) == 2 else "the others do"
        rows = [
            [
                name,
                strategy_text(game, player, self.details.strategies[player]),
                payoff_text(self.details.values[player]),
                game.actions[player][self.details.pure_actions[player]],
                payoff_text(self.details.pure_values[player]),
            ]
            for player, name in enumerate(game.players)
        ]
        note = f"If all play safe they earn {payoff_text(*self.details.outcome.payoffs)}"
        if not self.details.outcome.exact:
            note += ". The strategies are rounded, and safest to 1e-6 of the payoffs at stake."
        elif self.details.outcome.regret:
            gain = payoff_text(self.details.outcome.regret)
            note += f", and a player could gain {gain} by deviating."
        else:
            note += ", and that is a Nash equilibrium."
        columns = ["Player", "Safest strategy", "Guarantees", "Safest action", "Its worst case"]
        return [
            Text(f"Whatever {others}, {sure} on average.", "lead"),
            Table("Playing safe", columns, rows, 2, note),
        ]

    def content(self) -> Mapping[str, Any]:
        return {
            **super().content(),
            "values": self.details.values,
            "pure_actions": self.details.pure_actions,
            "pure_values": self.details.pure_values,
        }


class EfficiencyView(View[Efficiency]):
    def heading(self) -> str:
        return "Efficiency"

    def describe(self) -> Sequence[Block]:
        cell = cell_text(self.shown.game, self.shown.optimal_cell)
        optimum = f"The greatest total payoff is {payoff_text(self.shown.optimum)}, at {cell}."
        if self.shown.game.is_constant_sum:
            total = payoff_text(self.shown.optimum)
            return [Text(f"Every cell pays {total} in total, so all are Pareto efficient.", "lead")]
        if not self.shown.equilibria:
            return [Text(optimum, "lead")]
        rows = []
        for place, equilibrium in enumerate(self.shown.equilibria[:_MAX_ROWS]):
            better = self.shown.better_cells[place]
            rival = cell_text(self.shown.game, better) if better else "a lottery over cells"
            verdict = "yes" if self.shown.efficient[place] else f"no: {rival} is better"
            payoffs = equilibrium.payoffs
            rows.append([str(place + 1), payoff_text(*payoffs), payoff_text(sum(payoffs)), verdict])
        columns = ["Equilibrium", "Payoffs", "Total", "Pareto efficient"]
        return [
            Text(f"{self._verdict()} {optimum}", "lead"),
            Table(
                "What each equilibrium pays",
                columns,
                rows,
                note=_shortened(len(self.shown.equilibria)),
            ),
            Text(self._prices()),
        ]

    def _verdict(self) -> str:
        count, good = len(self.shown.efficient), sum(self.shown.efficient)
        found = "" if self.shown.complete else " found"
        if count == 1:
            return f"The equilibrium{found} is {'' if good else 'not '}Pareto efficient."
        share = "None" if not good else "Each" if good == count else f"{good:,}"
        verb = "are" if 1 < good < count else "is"
        return f"{share} of the {count:,} equilibria{found} {verb} Pareto efficient."

    def _prices(self) -> str:
        sentences = []
        for name, price, which, bound in (
            ("anarchy", self.shown.price_of_anarchy, "worst", "at least "),
            ("stability", self.shown.price_of_stability, "best", "at most "),
        ):
            if price is not None:
                sentences.append(
                    f"The price of {name} (the greatest total over the {which} equilibrium's) "
                    f"is {'' if self.shown.complete else bound}{payoff_text(price)}."
                )
        if self.shown.price_of_anarchy is None:
            sentences.append(
                "There is no price of anarchy: an equilibrium's total is not positive."
            )
        return " ".join(sentences)

    def content(self) -> Mapping[str, Any]:
        entries = zip(
            self.shown.equilibria, self.shown.efficient, self.shown.better_cells, strict=True
        )
        return {
            "complete": self.shown.complete,
            "exact": all(equilibrium.exact for equilibrium in self.shown.equilibria),
            "equilibria": [
                {
                    **equilibrium_content(equilibrium),
                    "pareto_efficient": efficient,
                    "better_cell": better,
                }
                for equilibrium, efficient, better in entries
            ],
            "optimum": self.shown.optimum,
            "optimal_cell": self.shown.optimal_cell,
            "price_of_anarchy": self.shown.price_of_anarchy,
            "price_of_stability": self.shown.price_of_stability,
        }


def _shortened(count: int) -> str:
    """The note under a table that shows only the first of `count` rows."""
    return f"The first {_MAX_ROWS} of {count:,} are shown." if count > _MAX_ROWS else ""
