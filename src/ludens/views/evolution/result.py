"""How populations changed."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from ludens.equilibria.moves import Moves
from ludens.evolution.long_run import LongRun
from ludens.evolution.moves import MoveShares
from ludens.evolution.populations import Populations
from ludens.evolution.rare_mutation import ALPHA_RANK, RareMutation
from ludens.evolution.result import Evolution, Gap
from ludens.evolution.selection import REPLICATOR
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats
from ludens.games.roads import RoadNetwork
from ludens.games.stochastic import StochasticGame
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import abridged, counted, estimate_text, listed
from ludens.views import View
from ludens.views.equilibria.moves import basis, regret_text, strategy_table
from ludens.views.equilibria.wording import forbidden_text
from ludens.views.evolution import networks
from ludens.views.evolution.counts import stacked
from ludens.views.evolution.portraits import flow_charts, portrait_content
from ludens.views.repeated.conditions import cooperation_note
from ludens.views.sentences import stop_warning

_MAX_ROWS = 40
_MAX_NAMED = 3
_MAX_STACKS = 4
_MAX_STATES, _MAX_COLUMNS = 12, 6
_CHAIN_KEYS = ("states", "stationary", "fixation", "log_fixation", "stationary_cooperation")
_MAX_LISTED_STATES = 100_000
_HEAD_TO_HEAD = (
    " With one population, alpha-rank asks only who outscores whom when they meet. Unless the game "
    "is zero-sum, it can rank a dominated strategy first."
)
_GAPS = {
    Gap.SLOW_CHAIN: "The exact long run at this rate of mutation takes some seconds, so it is "
    "worked out only with --generations 0.",
    Gap.LARGE_CHAIN: "There are too many states for the exact long run at this rate of mutation.",
    Gap.STIFF_CHAIN: "The exact long run at this rate of mutation is left out: the population "
    "passes between its stable states too seldom for floating point to weigh them.",
    Gap.DISCONNECTED: "The network is in separate parts, so no mutant can take it over, and it has "
    "no critical ratio. Give one part at a time.",
    Gap.LARGE_GRAPH: "The network is irregular and too large for the critical ratio.",
    Gap.STIFF_GRAPH: "The weights differ too widely for floating point to give the critical ratio.",
    Gap.NO_TRIALS: "For the chances of fixation on this network, give --trials, such as 10000.",
}


class EvolutionView(View[Evolution]):
    @property
    def _populations(self) -> Populations:
        assert self.shown.populations
        return self.shown.populations

    @property
    def _parts(self) -> Sequence[slice]:
        """Where each population lies in a row of the history."""
        return (self.shown.by_move.moves if self.shown.by_move else self._populations).parts

    def content(self) -> Mapping[str, Any]:
        entries = {
            "dynamics": self.shown.dynamics,
            "names": self.shown.names,
            "generations": self.shown.generations,
            "counts": self.shown.counts,
            "sampled_payoffs": self.shown.sampled_payoffs,
            "slow": self.shown.slow,
            "omissions": self.shown.omissions,
            "cooperative_actions": self.shown.settings.get("cooperative_actions"),
            "cooperation": self.shown.cooperation,
        }
        if sample := self.shown.sample:
            entries |= {
                "standard_errors": self.shown.standard_errors,
                "takeovers": self.shown.takeovers,
                "takeover_errors": self.shown.takeover_errors,
                "runs": sample.runs,
                "steps": sample.steps,
            }
        if shares := self.shown.by_move:
            entries |= {key: getattr(shares, key) for key in ("strategies", "payoffs", "regret")}
        if portrait := self.shown.portrait:
            entries |= portrait_content(portrait)
        if self.shown.rare_mutation:
            entries |= {key: getattr(self.shown, key) for key in _CHAIN_KEYS}
        if exact := self.shown.long_run:
            keys = ["shares", "alone", "cooperation"]
            keys += ["counts", "chances"] * (len(exact.chances) <= _MAX_LISTED_STATES)
            entries["long_run"] = {key: getattr(exact, key) for key in keys}
        if self.shown.graph:
            entries |= {key: getattr(self.shown, key) for key in networks.KEYS}
        return entries

    @property
    def _is_crowd(self) -> bool:
        """Whether the moves are the actions of groups or the routes of trips."""
        return bool(self.shown.by_move) and isinstance(self.shown.game, GroupGame | RoadNetwork)

    @property
    def _is_followed(self) -> bool:
        """Whether the counts are the answer, and not only an exact result beside them."""
        result = self.shown
        if result.rare_mutation and not result.sample:
            return False
        return len(result.history) > 1 or not (result.threshold or result.graph_fixation)

    @property
    def _is_head_to_head(self) -> bool:
        """Whether a mutant is compared only with the resident whom it meets."""
        return self.shown.dynamics == ALPHA_RANK and self._populations.single

    def heading(self) -> str:
        if self.shown.settings.get("update") == self.shown.dynamics:
            return f"Evolution on a network by {self.shown.dynamics} updating"
        return f"Evolution by {self.shown.dynamics.replace('moran', 'Moran')} dynamics"

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead"), Text(self._setting())]
        blocks += stop_warning(self.shown)
        # Mutation and absent moves keep populations from equilibrium however long they evolve.
        free = self.shown.history[0].all() and not self.shown.settings["mutation"]
        if self.shown.slow and (free or not self.shown.by_move):
            advice = (
                "Give more generations, or use the replicator dynamics with a higher selection."
            )
            blocks.append(Text(advice, "warning"))
        if self.shown.sampled_payoffs:
            note = "Some payoffs are means of sampled matches, and are taken as if they were exact."
            blocks.append(Text(note, "warning"))
        if self.shown.by_move and self._is_crowd:
            blocks += [self._table(), _move_tables(self.shown.by_move)[0]]
        elif self.shown.by_move:
            blocks += _move_tables(self.shown.by_move)
        elif self._is_followed:
            blocks.append(self._table())
        if self.shown.portrait:
            blocks += self.shown.portrait.describe()
            absent = [*compress(self.shown.names, self.shown.history[0] == 0)]
            if absent and not self.shown.settings["mutation"]:
                note = (
                    f"Your start lacks {abridged(absent, _MAX_NAMED)}, which cannot arise without "
                )
                blocks.append(
                    Text(
                        note + "mutation. The basins describe starts that include every strategy.",
                        "note",
                    )
                )
        if self.shown.long_run:
            blocks.append(_long_run_table(self.shown.long_run, self.shown.settings["mutation"]))
        if self.shown.graph_fixation:
            blocks.append(networks.fixation_table(self.shown.graph_fixation, self.shown.names))
        if self.shown.rare_mutation:
            blocks.append(_chain_table(self.shown.rare_mutation, self._is_head_to_head))
        return [*blocks, *(Text(omission, "note") for omission in self.shown.omissions)]

    def _setting(self) -> str:
        game, conditions = self.shown.game, self.shown.conditions
        if isinstance(game, RoadNetwork) and self._is_crowd:
            return f"The drivers of each trip are one population: {game.heading()}."
        if self._is_crowd:
            return (
                "Each group is one population, and its members meet others who are drawn at "
                f"random: {game.heading()}."
            )
        if self.shown.by_move:
            place = "state" if isinstance(game, StochasticGame) else "information set"
            return f"Populations evolve move by move, at each {place}: {game.heading()}."
        where = networks.setting(self.shown.graph) if self.shown.graph else ""
        if self._populations.single and len(game.players) > 2:
            where = f"One population meets in random groups of {len(game.players):,}."
        if not conditions:
            return f"{where} At each meeting the game is played once: {game.heading()}.".lstrip()
        text = f"At each meeting the game is repeated {conditions.text()}: {game.heading()}."
        return f"{where} {text} {cooperation_note(game)}".strip()

    def omissions(self) -> Iterator[str]:
        result = self.shown
        if result.conditions and result.passed_over:
            yield result.conditions.omissions(result.passed_over)
        if result.allowed:
            reason = forbidden_text(result.allowed.forbidden)
            yield f"{reason}, so nobody plays such an action unless you count it."
        if result.too_large and result.dynamics == REPLICATOR:
            yield "There are too many strategies to find rest points and basins."
        elif result.too_large:
            yield "There are too many states for exact fixation probabilities."
        yield from map(_GAPS.__getitem__, result.gaps)

    def figures(self) -> Sequence[Figure]:
        if self.shown.by_move:
            return [_distances(self.shown.by_move), *self._move_stacks(self.shown.by_move.moves)]
        flows = flow_charts(self.shown.portrait, self.shown.history) if self.shown.portrait else []
        exact = self.shown.long_run
        others = [*flows, *([_distribution(exact)] if exact else [])]
        if len(self.shown.history) == 1:
            return others
        game = self._populations.game
        titles = [""] if self._populations.single else game.players
        labels = dict(zip(titles, game.actions, strict=False))
        lattices = [networks.lattice_chart(self.shown)] if self.shown.lattices else []
        return [*lattices, stacked(labels, self.shown.generations, self.shown.history), *others]

    def _move_stacks(self, moves: Moves) -> Iterator[Figure]:
        """The choices that changed most."""
        history = self.shown.history
        change = np.add.reduceat(np.ptp(history, axis=0) / moves.totals(history[0]), moves.starts)
        labels, columns = {}, list[int]()
        order = np.argsort(-change, kind="stable")
        for place in np.sort(order[moves.sizes[order] > 1][:_MAX_STACKS]):
            start, seen = moves.starts[place], moves.observations[place]
            title = self.shown.names[start].removesuffix(seen.actions[0]).removesuffix("/")
            labels[title] = seen.actions
            columns += range(start, start + len(seen.actions))
        if labels and len(history) > 1:
            yield stacked(labels, self.shown.generations, history[:, columns])

    def summary(self) -> str:
        result = self.shown
        parts = [self._course()] if self._is_followed else []
        if result.rare_mutation and not parts:
            parts = [self._exact_summary(result.rare_mutation)]
        if result.threshold:
            parts.insert(0, networks.threshold_text(result.threshold))
        return " ".join([*parts, *self._cooperation()]) or "The chances of fixation are below."

    def _exact_summary(self, chain: RareMutation) -> str:
        if exact := self.shown.long_run:
            name, share = max(exact.shares.items(), key=lambda pair: pair[1])
            return f"In the long run {name} is the commonest, with {100 * share:.3g}% on average."
        each = " each" * (len(chain.favourites) > 1)
        names = abridged(chain.favourites, _MAX_NAMED, rest="others")
        time = f"{100 * chain.stationary.max():.3g}% of the time{each}"
        if self.shown.dynamics == ALPHA_RANK:
            return f"Ranked first: {names}, with {time}.{_HEAD_TO_HEAD * self._is_head_to_head}"
        return f"When mutations are rare, the residents play {names} for {time}."

    def _cooperation(self) -> Iterator[str]:
        """Left unsaid where it is only the share of one of two actions."""
        result, rates = self.shown, self.shown.cooperation
        if not rates or (not result.conditions and len(result.game.actions[0]) == 2):
            return
        part = None if self._is_followed else result.long_run or result.rare_mutation
        rate = part.cooperation if part else rates[-1]
        actions = listed(result.settings["cooperative_actions"], "or")
        meaning = "" if result.conditions else f", counting {actions}"
        yield f"The rate of cooperation is {'' if part else 'then '}{rate:.1%}{meaning}."

    def _course(self) -> str:
        average = (
            "On average, after" if self.shown.sample and self.shown.sample.runs > 1 else "After"
        )
        span = counted(int(self.shown.generations[-1]), "generation")
        if self._is_crowd and self.shown.by_move:
            leaders = listed(list(self._leaders()))
            return f"After {span} {leaders}, and {regret_text(self.shown.by_move.regret)}."
        if self.shown.by_move:
            slow = " The populations are far from equilibrium, and hardly move."
            return f"After {span} {regret_text(self.shown.by_move.regret)}.{slow * self.shown.slow}"
        slow = " The shares are still moving, very slowly, so this is not where they end."
        return f"{average} {span} {listed(list(self._leaders()))}.{slow * self.shown.slow}"

    def _leaders(self) -> Iterator[str]:
        for part in self._parts:
            shares = self.shown.history[-1, part] / self.shown.history[-1, part].sum()
            best = [
                self.shown.names[part][k] for k in np.flatnonzero(shares >= shares.max() - 1e-9)
            ]
            verb = "each hold" if best[1:] else "leads with"
            error = self._errors()[-1, part][shares.argmax()] / self.shown.history[-1, part].sum()
            share = f"{shares.max():.{0 if error >= 0.01 else 1}%}"
            yield f"{abridged(best, _MAX_NAMED, rest='others')} {verb} {share}"

    def _errors(self) -> Floats:
        """The standard errors of `history`, and 0 where there are none."""
        errors = (
            self.shown.sample.standard_errors
            if self.shown.sample
            else np.zeros(self.shown.history.shape[1])
        )
        return np.broadcast_to(np.nan_to_num(errors), self.shown.history.shape)

    def _table(self) -> Table:
        last, sample = len(self.shown.history) - 1, self.shown.sample
        shown = sorted({0, min(1, last), last // 10, last // 2, last})
        errors = self._errors()
        owners = np.repeat(range(len(self._parts)), [own.stop - own.start for own in self._parts])
        order = np.lexsort((-self.shown.history[-1], owners))
        columns = ["Generation", *(f"{self.shown.generations[row]:,}" for row in shown)]
        rows = [
            [self.shown.names[k], *map(_count_text, self.shown.history[shown, k], errors[shown, k])]
            for k in order[:_MAX_ROWS]
        ]
        notes = [f"The JSON has {len(order) - len(rows):,} more."] * (len(order) > len(rows))
        if sample and sample.runs > 1:
            columns += ["Standard error", "Took over"]
            places = 0 if sample.runs <= 100 or sample.takeover_errors.max() >= 0.01 else 1
            for row, k in zip(rows, order, strict=False):
                taken = f"{sample.takeovers[k]:.{places}%} ± {sample.takeover_errors[k]:.{places}%}"
                row += [f"{sample.standard_errors[-1, k]:.2g}", taken]
            notes.append(f"Means of {sample.runs:,} runs, with seed {self.shown.seed}.")
        elif sample:
            notes.append(f"One run, with seed {self.shown.seed}.")
        return Table("Counts", columns, rows, note=" ".join(notes))


def _move_tables(shares: MoveShares) -> list[Table]:
    moves = shares.moves
    figures = zip(moves.players, shares.payoffs, shares.regret, strict=True)
    rows = [[name, f"{payoff:.3g}", f"{regret:.3g}"] for name, payoff, regret in figures]
    note = f"Regret is the most that a mutant could gain over its population{basis(moves)}."
    return [
        Table("The last generation", ["Population", "Payoff", "Regret"], rows, note=note),
        strategy_table(moves, {"Shares": shares.strategies}),
    ]


def _distances(shares: MoveShares) -> Figure:
    line = Series("", shares.marks, shares.distances)
    panel = Panel("", "Generation", "Gain from deviating / payoff range", [line])
    return LineChart(name="distance", title="Distance from equilibrium", panels=[panel])


def _count_text(count: float, error: float) -> str:
    count = float(estimate_text(count, error)) if error else count
    return f"{count:,.0f}" if count >= 1e4 else f"{count:.4g}" if count >= 1e-3 else f"{count:.2g}"


def _long_run_table(exact: LongRun, mutation: float) -> Table:
    ranked = sorted(exact.shares.items(), key=lambda pair: -pair[1])
    rows = [[name, f"{share:.4g}", f"{exact.alone[name]:.4g}"] for name, share in ranked]
    note = f"From the exact stationary distribution over all {len(exact.chances):,} states."
    columns = ["Strategy", "Mean share", "Share of time alone"]
    return Table(f"The long run with mutation {mutation:g}", columns, rows, note=note)


def _distribution(exact: LongRun) -> Figure:
    lines = []
    for name, counts in zip(exact.populations.names, exact.counts.T, strict=True):
        chances = np.bincount(counts, exact.chances)
        shown = np.unique(np.linspace(0, len(chances) - 1, 2_000).round().astype(int))
        lines.append(Series(name, shown.tolist(), chances[shown].tolist()))
    panel = Panel("", "Count", "Share of time", lines)
    return LineChart(name="stationary", title="The stationary distribution", panels=[panel])


def _chain_table(chain: RareMutation, is_head_to_head: bool) -> Table:
    names, states, chances = chain.populations.names, chain.states, chain.fixation
    mutants = range(len(names) if len(names) <= _MAX_COLUMNS else 0)
    stays = chain.holds
    rows = [
        [
            states[state],
            f"{chain.stationary[state]:.4g}",
            *("" if stays[state, k] else f"{chances[state, k]:.4g}" for k in mutants),
        ]
        for state in np.argsort(-chain.stationary.round(12), kind="stable")[:_MAX_STATES]
    ]
    notes = []
    if mutants:
        notes.append(
            "A strategy's column gives the chance that one mutant of that strategy takes over."
        )
    if is_head_to_head:
        notes.append(
            "A mutant's payoff against a resident is compared with that resident's payoff against "
            "it. What residents earn from each other is ignored; to count it, use --dynamics "
            "pairwise-comparison."
        )
    if len(rows) < len(states) or not mutants:
        notes.append("The JSON has every state and fixation probability.")
    columns = ["Residents", "Share of time", *(names[k] for k in mutants)]
    title = "Alpha-rank, head to head" if is_head_to_head else "When mutations are rare"
    return Table(title, columns, rows, note=" ".join(notes))
