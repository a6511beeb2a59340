"""The result of `evolve`."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.forbidden import Allowed
from ludens.evolution.counts import Counts
from ludens.evolution.critical_ratio import CriticalRatio
from ludens.evolution.graph_fixation import GraphFixation
from ludens.evolution.graphs import Graph
from ludens.evolution.long_run import LongRun
from ludens.evolution.moves import MoveShares
from ludens.evolution.populations import Populations
from ludens.evolution.portraits import Portrait
from ludens.evolution.rare_mutation import RareMutation
from ludens.evolution.simulation import Sample
from ludens.games.numbers import Floats
from ludens.games.stakes import stakes
from ludens.library.grids import OnGrid

if TYPE_CHECKING:
    from ludens.repeated.conditions import Conditions

# A share of the stakes, beyond which a gain is not small.
_GAIN = 0.01
# Shares that change by less than this in a generation hardly move.
_CRAWL = 0.001
# Regret that keeps this share of its size over half of the generations hardly falls.
_STALLED = 0.8


class Gap(Enum):
    """Why an exact result for a finite population is missing."""

    SLOW_CHAIN = auto()
    LARGE_CHAIN = auto()
    STIFF_CHAIN = auto()
    DISCONNECTED = auto()
    LARGE_GRAPH = auto()
    STIFF_GRAPH = auto()
    NO_TRIALS = auto()


def _from_part(part: str, name: str) -> Any:
    """An attribute of a part of the result, which is None where the part is."""
    return property(lambda self: (own := getattr(self, part)) and getattr(own, name))


@dataclass(frozen=True, kw_only=True)
class Evolution(Counts):
    """How populations change. A part that does not apply or was not worked out is None.

    The keys of the JSON are also attributes. After a time limit or Ctrl-C it has the generations
    that were reached; for a simulation, the finished runs, or the furthest one if none finished.

    The figures are ``populations`` (the counts over time), ``flow`` (the replicator dynamics for
    two or three strategies, or two populations of two), ``stationary`` (the exact distribution of
    each count), ``lattice`` (six generations of the first run, with a strategy that starts alone in
    the middle) and, move by move, ``distance`` (the regret over time).

    Attributes:
        counts, final: Each strategy's count in every generation, and in the last. In a simulation
            they are means over `runs`, with `standard_errors`.
        takeovers: For each strategy, the share of simulated runs that ended with it alone.
        generations: The number of each row of `history`. A long simulation keeps evenly spaced
            ones.
        slow: Whether the shares hardly move although there is much to gain.
        cooperation: The share of moves that cooperate, in each generation. In a repeated 2×2 game
            these are the moves played as C, except on a network. In a symmetric game that is played
            once, in groups or with two actions, they are the `cooperative_actions` of the JSON,
            which pay most when everybody takes them.
        rest_points: Those of the replicator dynamics, each with its `shares` (or the `corners` of a
            continuum), its `stability` and its `basin`. `complete` says that there are no others.
        starts, unsettled: How many starting states were followed to estimate the basins, and the
            share of them that cycle, move slowly or end somewhere that is not listed.
        cycles: True only if it is proved that no mixed start settles.
        fixation: ``[resident][mutant]``, the chance that one mutant takes over. `log_fixation` also
            holds chances too small for a float.
        stationary: When mutations are rare, the share of time in each of the `states`.
            `stationary_cooperation` is the mean rate of cooperation then.
        long_run: The exact stationary distribution at the given rate of mutation: each strategy's
            mean `shares`, the time for which it is `alone`, the mean `cooperation`, and the
            `chances` of all `counts`. The JSON lists the last two for up to 100,000 states.
        critical_ratio: On a network, the ratio of benefit to cost above which weak selection
            favours a donor. An infinite one is null in JSON. `critical_fraction` is the exact
            number, on a regular network or one of up to 16 nodes. Otherwise a ratio beyond a
            billion counts as infinite.
        fixation_intervals: On a network, the 95% intervals of chances estimated from `trials`.
        lattices: The arrays that the figure ``lattice`` draws.
        strategies, payoffs, regret: Move by move, the last generation's shares in the shape of an
            equilibrium's, what they earn, and what a best reply would add.
        omissions: Why a part that would apply is missing.
        conditions: The terms on which `game` is repeated at each meeting, if it is.
        populations: Their table of payoffs, if they hold whole strategies.
        by_move: Otherwise how well they do. The `names` are then moves.
        sampled_payoffs: Whether some payoffs are means of sampled matches.
        sample, portrait, rare_mutation: The parts that hold the simulated runs, the rest points,
            and the results for rare mutations.
        graph: The network, if there is one. `threshold` and `graph_fixation` are about it.
        too_large: Whether the `portrait` or `rare_mutation` is missing only for the game's size.
        passed_over: The catalogue's entries that ``"all"`` left out, as they cannot play here.
        allowed: If nobody was counted and some actions are forbidden, the others.
        left_out: Forbidden actions that nobody plays. They are not in `names`, and count 0.
        on_grid: The grid that took the place of real choices, if one did.
    """

    game: Any
    dynamics: str
    generations: NDArray[np.int64]
    conditions: "Conditions | None" = None
    populations: Populations | None = None
    by_move: MoveShares | None = None
    sampled_payoffs: bool = False
    sample: Sample | None = None
    portrait: Portrait | None = None
    rare_mutation: RareMutation | None = None
    long_run: LongRun | None = None
    graph: Graph | None = None
    threshold: CriticalRatio | None = None
    graph_fixation: GraphFixation | None = None
    too_large: bool = False
    gaps: Sequence[Gap] = ()
    passed_over: Sequence[str] = ()
    allowed: Allowed | None = None
    left_out: Sequence[str] = ()
    on_grid: OnGrid | None = None

    @property
    def standard_errors(self) -> dict[str, list[float]] | None:
        """Those of `counts`, in a simulation."""
        return self._by_name(self.sample.standard_errors) if self.sample else None

    @property
    def takeovers(self) -> dict[str, float] | None:
        """For each strategy, the share of simulated runs that ended with it alone."""
        return self._by_name(self.sample.takeovers) if self.sample else None

    @property
    def takeover_errors(self) -> dict[str, float] | None:
        """The standard errors of `takeovers`."""
        return self._by_name(self.sample.takeover_errors) if self.sample else None

    @property
    def cooperation(self) -> list[float] | None:
        """The share of moves that cooperate in each generation, if the game has cooperation."""
        if not self.populations:
            return None
        single = self.populations.single
        if self.sample:
            rates = self.sample.cooperation
        elif self.rare_mutation and len(self.history) > 1:
            # These counts are means over states in which everybody meets only its like.
            alike = self.populations.cooperation_in(np.eye(len(self.names))) if single else None
            rates = None if alike is None else self.history @ alike / self.history[0].sum()
        else:
            rates = self.populations.cooperation_in(self.history, finite=bool(self.rare_mutation))
        return None if rates is None else rates.tolist()

    @property
    def fixation(self) -> Floats | None:
        """``[resident state, mutant strategy]``: the chance that one mutant takes over."""
        if self.graph_fixation:
            return self.graph_fixation.chances
        return self.rare_mutation.fixation if self.rare_mutation else None

    @cached_property
    def slow(self) -> bool:
        """Whether the shares hardly change in the later generations, though there is much to gain.

        Chance or mutation can hold a table's shares still for good, so it is then not judged.
        """
        span = int(self.generations[-1])
        if not span or self.sample or self.graph or self.rare_mutation:
            return False
        late = self.history[span // 2 :]
        crawl = _CRAWL * (len(late) - 1)
        if self.by_move:
            moves, distances = self.by_move.moves, self.by_move.distances
            change = np.mean(np.ptp(late, axis=0) / moves.totals(late[-1]))
            if change >= crawl or distances[-1] <= _STALLED * distances[len(distances) // 2]:
                return False
            small = _GAIN * moves.stakes(moves.in_proportion(late[-1])) * moves.ranges
            return bool((self.by_move.regret > small).any())
        if not self.populations or self.settings["mutation"]:
            return False
        if (np.ptp(late, axis=0) / self.populations.totals(late[-1])).max() >= crawl:
            return False
        present = self.history[0] > 0
        return _is_selecting(self.populations.among(present), late[-1, present])

    # The keys of JSON that belong to a part.
    runs = _from_part("sample", "runs")
    strategies = _from_part("by_move", "strategies")
    payoffs = _from_part("by_move", "payoffs")
    regret = _from_part("by_move", "regret")
    rest_points = _from_part("portrait", "rest_points")
    complete = _from_part("portrait", "complete")
    cycles = _from_part("portrait", "cycles")
    unsettled = _from_part("portrait", "unsettled")
    starts = _from_part("portrait", "starts")
    states = _from_part("rare_mutation", "states")
    stationary = _from_part("rare_mutation", "stationary")
    log_fixation = _from_part("rare_mutation", "log_fixation")
    stationary_cooperation = _from_part("rare_mutation", "cooperation")
    critical_ratio = _from_part("threshold", "value")
    critical_fraction = _from_part("threshold", "fraction")
    fixation_intervals = _from_part("graph_fixation", "intervals")
    trials = _from_part("graph_fixation", "trials")
    lattices = _from_part("sample", "lattices")

    @property
    def omissions(self) -> list[str]:
        """Why a part that would apply is missing."""
        return list(self._view.omissions())

    def summary(self) -> str:
        """Who leads in the end, in a sentence."""
        return self._view.summary()

    def _by_name(self, values: Floats) -> dict[str, Any]:
        absent = {name: np.zeros(values.shape[:-1]).tolist() for name in self.left_out}
        return super()._by_name(values) | absent


def _is_selecting(populations: Populations, counts: Floats) -> bool:
    """Whether the members of some population earn very different payoffs."""
    state, earned = counts / populations.totals(counts), populations.earnings(counts) / 2
    shares = [state[part] for part in populations.parts]
    if populations.single:
        shares.append(populations.meetings(0, state))
    chances = reduce(np.multiply.outer, shares)
    for part, table in zip(populations.parts, populations.game.floats, strict=False):
        gains = earned[part] - state[part] @ earned[part]
        if state[part] @ np.abs(gains) > _GAIN * stakes(table / 2, chances) > 0:
            return True
    return False
