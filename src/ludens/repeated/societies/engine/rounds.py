"""A society in play, round by round, and the sums of a generation.

Where nothing is left to chance the members of a kind are interchangeable, and a rule that speaks
of k players at once cannot tell k of them from more. So k players stand for each kind, and the
result is exactly that of the whole society. Otherwise every member is a player.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.repeated.societies.engine.bits import Words, flipped, identity, pack, tally, words_for
from ludens.repeated.societies.engine.costs import CALL, Cost, check_costs, rule_cost
from ludens.repeated.societies.engine.evaluator import Evaluator
from ludens.repeated.societies.engine.minds import (
    MachineMembers,
    Onlookers,
    PlainMembers,
    onlooker_cost,
)
from ludens.repeated.societies.engine.record import Frame, Record
from ludens.repeated.societies.engine.terms import Group, Kind, Terms, apportioned, groups_of
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.societies import MAX_PERIODS, MAX_REPORTED_SHARES
from ludens.runtime.streams import stream, stream_key
from ludens.strategies import Machine, Seat, Strategy
from ludens.strategies.inferring import Inferring
from ludens.strategies.rules import Rule
from ludens.strategies.rules.plan import NOTICED, WATCHES, Plan, plan
from ludens.strategies.strategy import blaming

# Without chance, play nearly always starts to repeat itself well within so many rounds.
_ROUNDS_TO_REPEAT, _WINDOWS_TO_REPEAT = 200, 12
_PLAIN_PAIR_BYTES = 1_000
_KEYS_AT_ONCE = 100

_Members = Evaluator | MachineMembers | PlainMembers | Onlookers


class Society:
    """One generation. Iterate once for its frames. Raises `Stopped` when the budget ends.

    Args:
        seat: The stage game, as strategies other than rules are told of it.
        task: Names this generation's random streams, together with the seed.
        everyone: Make every member a player, even if a few could stand for them.

    Attributes:
        sampled: Whether anything is left to chance.
        individual: Whether every member is a player.
        groups: Which players stand for whom.
        heard: Whether any rule reads announcements.
        minds: Each kind's planned rule, its machine, or else its strategy.
    """

    def __init__(
        self,
        kinds: Sequence[Kind],
        terms: Terms,
        seat: Seat | None = None,
        seed: int = 0,
        task: Sequence[str | int] = (),
        *,
        everyone: bool = False,
    ) -> None:
        self.terms = terms
        self._seed = stream_key(seed, "society", *task)
        trembles = terms.noise > 0 or terms.mistake is not None
        self.seat = replace(seat or Seat(), rounds=terms.rounds, trembles=trembles)
        sight = terms.network is not None or terms.observation == 0, 0 < terms.observation < 1
        self.minds = [_mind(kind.strategy, self.seat, *sight) for kind in kinds]
        self._plans = [mind for mind in self.minds if isinstance(mind, Plan)]
        # What nobody listens to need not be said.
        self.heard = heard = any("S" in own.relations for own in self._plans)
        self._voices = {
            position: _planned(kind.announcement, *sight)
            for position, kind in enumerate(kinds)
            if kind.announcement and heard
        }
        self._plans += self._voices.values()
        self._channel_noise = terms.channel_noise * heard
        relations = {relation for own in self._plans for relation in own.relations}
        self.sampled = (
            0 < terms.noise < 1
            or 0 < self._channel_noise < 1
            or NOTICED in relations
            or not all(isinstance(m, Plan) or _is_certain(m) for m in self.minds)
        )
        watching = WATCHES in relations or any(isinstance(m, Inferring) for m in self.minds)
        linked = watching and terms.network is not None and terms.observation > 0
        self._network = terms.network if linked else None
        self.individual = self.sampled or linked or everyone
        self.kinds = kinds = apportioned(kinds) if self.individual else kinds
        width = max((own.width for own in self._plans), default=2)
        self.groups = groups_of(kinds, terms.mistake, math.inf if self.individual else width)
        self.players = self.groups[-1].players.stop
        self._reach = max((own.reach for own in self._plans), default=1)
        self._keep = any(own.keeps_history for own in self._plans)
        self._rows: dict[int, range] = {}
        for group in self.groups:
            start = self._rows.get(group.kind, group.players).start
            self._rows[group.kind] = range(start, group.players.stop)
        self.check_cost()
        self._members: list[_Members] = []

    def rows(self, kind: int) -> range:
        """The players who stand for a kind."""
        return self._rows[kind]

    def check_cost(self, *, takeover: bool = False) -> None:
        """Refuse a society that is too costly, or with `takeover` would be if one kind spread."""
        rounds, past = self.terms.rounds, self.terms.rounds // 2 + 1
        if not self.sampled:
            start = self.terms.mistake.round if self.terms.mistake else 0
            rounds, past = min(rounds, start + _ROUNDS_TO_REPEAT), min(past, _WINDOWS_TO_REPEAT)
        matrix = float(self.players) * words_for(self.players)
        talk = bool(self._voices or self._channel_noise)
        frames = 3 * (self._reach + 2 * past * self._keep) * (1 + talk) + 5
        flips = 20 * self.players**2 * (self.terms.noise + self._channel_noise)
        costs = [Cost("", rounds * (20 * matrix + flips + 20 * CALL), 8 * matrix * frames)]
        for position, mind in (*enumerate(self.minds), *self._voices.items()):
            name, rows = self.kinds[position].name, self.rows(position)
            members = self.players if takeover else rows.stop - rows.start
            pairs = float(members) * self.players
            if isinstance(mind, Plan):
                costs.append(rule_cost(name, mind, members, self.players, rounds, past))
            elif isinstance(mind, Machine):
                costs.append(Cost(name, 8 * pairs * rounds, pairs * (1 + 3 * (len(mind) > 63))))
            elif isinstance(mind, Inferring):
                with blaming(mind):
                    suspects = mind.start(self.seat).suspects
                costs.append(onlooker_cost(name, suspects, self.terms, members, self.players))
            else:
                costs.append(Cost(name, 3 * CALL * pairs * rounds, pairs * _PLAIN_PAIR_BYTES))
        advice = "Use fewer players or rounds, or leave nothing to chance." * self.individual
        for parts in ([costs[0], cost] for cost in costs[1:]) if takeover else [costs]:
            check_costs(parts, self.players, advice)

    def __iter__(self) -> Iterator[Frame]:
        terms, budget = self.terms, current_budget()
        self.record = record = Record(
            self.players, self._reach, self._network, keep=self._keep, chance=self.sampled
        )
        deciders = [self.members_of(position, record) for position in range(len(self.kinds))]
        speakers = [Evaluator(own, self.rows(k), record) for k, own in self._voices.items()]
        self._members = [*deciders, *speakers]
        garble_moves = self._garbler(terms.noise, "moves")
        garble_talk = self._garbler(self._channel_noise, "channel")
        for number in range(1, terms.rounds + 1):
            budget.check()
            meant = np.empty_like(record.nothing)
            for members in deciders:
                members.decide(meant)
            moves = garble_moves(meant)
            if terms.mistake and terms.mistake.round == number:
                moves = moves.copy()
                sides = {group.role: group.players[0] for group in self.groups}
                word, bit = divmod(sides["wronged"], 64)
                place = sides["mistaken"], word
                # Noise that has already flipped this move must not cancel the mistake.
                moves[place] ^= ~(moves[place] ^ meant[place]) & np.uint64(1 << bit)
            key = stream_key(self._seed, "sight", number) if terms.observation < 1 else 0
            record.begin(frame := Frame(moves, record.nothing, terms.observation, key))
            frame.meant["D"] = meant
            if speakers or self._channel_noise:
                said = np.zeros_like(moves)
                for speaker in speakers:
                    speaker.preview(said)
                frame.announce(garble_talk(said), said)
            record.close()
            if number < terms.rounds:
                for members in self._members:
                    members.observe()
            yield frame

    def fingerprint(self) -> tuple[bytes | int, ...]:
        """Everything that later rounds depend on, in a society that is not sampled."""
        memories = (
            m.fingerprint() for m in self._members if isinstance(m, Evaluator | MachineMembers)
        )
        return self.record.fingerprint(), len(self.record.history), *memories

    def members_of(self, position: int, record: Record) -> _Members:
        """What decides and remembers for a kind."""
        mind, rows = self.minds[position], self.rows(position)
        if isinstance(mind, Plan):
            return Evaluator(mind, rows, record)
        if isinstance(mind, Inferring):
            return Onlookers(mind.start(self.seat).suspects, rows, record, self.terms)
        dice = stream(self._seed, "choices", self.kinds[position].name)
        if isinstance(mind, Machine):
            return MachineMembers(mind, rows, record, dice)
        return PlainMembers(mind, self.seat, rows, record, dice)

    def _garbler(self, chance: float, what: str) -> Callable[[Words], Words]:
        """Takes each round's choices in turn, and gives them as chance flips them.

        It also clears the bits of the choices that are no pair of players.
        """
        if 0 < chance < 1:
            keys = self._keys(what)
            return lambda words: flipped(words, float(chance), next(keys))

        def garble(words: Words) -> Words:
            words &= self._pairs
            return words ^ self._pairs if chance else words

        return garble

    @cached_property
    def _pairs(self) -> Words:
        return pack(np.ones(self.players, bool)) ^ identity(range(self.players), self.players)

    def _keys(self, what: str) -> Iterator[int]:
        """A key for each round. Between rounds, with cold caches, one costs four times as much."""
        rounds = range(1, self.terms.rounds + 1)
        for first in range(0, len(rounds), _KEYS_AT_ONCE):
            numbers = rounds[first : first + _KEYS_AT_ONCE]
            yield from [stream_key(self._seed, what, number) for number in numbers]


def _is_certain(mind: Strategy) -> bool:
    return isinstance(mind, Machine) and mind.deterministic


def _planned(rule: Rule, network: bool, by_chance: bool) -> Plan:
    if network or by_chance:
        return plan(rule.formula, network=network, by_chance=by_chance)
    return rule.plan


def _mind(strategy: Strategy, seat: Seat, network: bool, by_chance: bool) -> Plan | Strategy:
    if isinstance(strategy, Rule):
        return _planned(strategy, network, by_chance)
    return strategy.machine(seat) or strategy


# The search for a repeat starts afresh when it holds so much.
_TRAIL_BYTES, _BYTES_PER_ROUND = 2**27, 2_000


@dataclass(frozen=True)
class Encounters:
    """What happened between groups. Entries for a group of one with itself are zero.

    Attributes:
        edges: Period p covers the rounds after ``edges[p]`` up to ``edges[p + 1]``. Each period is
            one round, unless there are more than a thousand, or very many groups.
        defections: ``[period, g, h]``, the share of g's moves towards h that were defections.
        outcomes: ``[g, h, own move, other's move]``, as shares of all rounds.
        final: The last round, over the players of `groups`.
    """

    groups: tuple[Group, ...]
    sampled: bool
    edges: NDArray[np.int64]
    defections: Floats
    outcomes: Floats
    final: Frame

    @property
    def partners(self) -> Floats:
        """``[g, h]``: how many members of h each member of g meets."""
        counts = np.array([group.count for group in self.groups], dtype=np.float64)
        return np.maximum(counts - np.eye(len(counts)), 0)

    def scores(self, payoffs: Floats) -> Floats:
        """Each kind's mean payoff per round and partner, given ``payoffs[own move, other's]``."""
        partners = self.partners
        totals = ((self.outcomes * payoffs).sum(axis=(2, 3)) * partners).sum(axis=1)
        kinds = [group.kind for group in self.groups]
        counts = np.array([group.count for group in self.groups], dtype=np.float64)
        met = np.bincount(kinds, counts * partners.sum(axis=1))
        return np.bincount(kinds, counts * totals) / met


def play_generation(society: Society, watch: Callable[[Frame], None] | None = None) -> Encounters:
    """Play a society of at least two. Once exact play repeats itself, the rest is arithmetic.

    `watch` is shown each round that is played, which in a sampled society is every round.
    """
    rounds, groups, budget = society.terms.rounds, society.groups, current_budget()
    starts = np.array([group.players.start for group in groups] + [society.players])
    step = -(-rounds // min(MAX_PERIODS, MAX_REPORTED_SHARES // len(groups) ** 2))
    edges = np.append(np.arange(0, rounds, step), rounds)
    running = np.zeros((2, len(groups), len(groups)))
    at_edges = np.zeros((len(edges), *running.shape))
    settled = society.terms.mistake.round if society.terms.mistake else 0
    held = 0
    seen: dict[tuple[bytes | int, ...], int] = {}
    trail: list[tuple[Floats, Frame]] = []
    for number, frame in enumerate(society, 1):
        running = running + tally(frame.matrix("D"), frame.matrix("D", True), starts)
        at_edges[-(-number // step)] = running
        if watch:
            watch(frame)
        if society.individual:
            budget.report(f"Playing round {number:,} of {rounds:,}")
        if not society.sampled and settled <= number < rounds:
            if held > _TRAIL_BYTES:
                seen, trail, held = {}, [], 0
            trail.append((running, frame))
            state = society.fingerprint()
            size = sum(len(part) for part in state if isinstance(part, bytes))
            held += 2 * size + running.nbytes + _BYTES_PER_ROUND
            first = seen.setdefault(state, len(trail) - 1)
            if period := len(trail) - 1 - first:
                sums = np.array([own for own, _ in trail[first:]])
                later = edges >= number
                laps, into = np.divmod(edges[later] - number, period)
                at_edges[later] = sums[into] + np.multiply.outer(laps + 1, sums[-1] - sums[0])
                frame = trail[first + 1 + (rounds - number - 1) % period][1]
                break

    sizes = np.diff(starts)
    pairs = np.maximum(sizes[:, None] * (sizes - np.eye(len(sizes))), 1)
    defections = np.diff(at_edges[:, 0], axis=0) / pairs / np.diff(edges)[:, None, None]
    own, mutual = at_edges[-1]
    meetings = sizes[:, None] * (sizes - np.eye(len(sizes))) * rounds
    cells = [[meetings - own - own.T + mutual, own.T - mutual], [own - mutual, mutual]]
    outcomes = np.transpose(cells, (2, 3, 0, 1)) / (pairs * rounds)[:, :, None, None]
    return Encounters(tuple(groups), society.sampled, edges, defections, outcomes, frame)
