"""`play`: seat a person in any game, against its solution or against agents."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any, Unpack

from ludens.formats.logs import LOG
from ludens.games import NormalForm
from ludens.games.continuous import ContinuousGame
from ludens.games.environments import Environment, Monitoring, TreePlay
from ludens.games.trees import Tree
from ludens.games.trees.policies import assess_policy
from ludens.games.trees.sequences import ImperfectRecall, recall_fault
from ludens.kinds import as_form
from ludens.library import load
from ludens.library.policies import load_policy, tree_policy
from ludens.library.strategies import (
    load_agent,
    load_agents,
    load_field,
    load_strategies,
)
from ludens.playing.dialogue import Dialogue
from ludens.playing.events import Hand, HandEnds, Seating, SitsDown
from ludens.playing.hands import Dealer, noun_for, sensible_play
from ludens.playing.matches import turns
from ludens.playing.sitting import Sitting, sit
from ludens.repeated.conditions import DEFAULT_GAME, Conditions, stage_table
from ludens.results import Solution
from ludens.runtime.budget import INTERRUPTED, Stopped, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.playing import MAX_MATCHES
from ludens.runtime.names import choose
from ludens.runtime.options import one_or_several, refuse_options, whole_number
from ludens.runtime.outputs import expanded
from ludens.runtime.streams import settled_seed
from ludens.solving.solve import solve
from ludens.strategies.adapters import StrategyAgent, admitted
from ludens.strategies.agents import Agent
from ludens.strategies.functions import FunctionAgent
from ludens.strategies.strategy import blaming
from ludens.verbs import args, verb

# A person's play cannot be made again, so no log counts as one to replace.
PLAYED = replace(LOG, name="an empty log", is_own=lambda path: False)
_POINTS = 15


@verb("games", writes={"log": PLAYED}, unswept="waits for a person")
def play(
    game: args.Game = None,
    *,
    against: args.Names = None,
    hidden: bool = False,
    matches: int | None = None,
    subject: str | None = None,
    rounds: args.Rounds = None,
    continuation: args.Continuation = None,
    noise: args.Noise | None = None,
    log: args.File | None = None,
    policy: args.Source = None,
    seat: args.Player = 1,
    hands: int | None = None,
    dialogue: Dialogue | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Sitting:
    """Play any game yourself, against its solution or against a strategy, learner or policy.

    Args:
        game: A file or a name. Against a strategy it is by default the prisoner's dilemma.
        against: A strategy, learner or policy. In a repeated two-player table, name several, or
            `all`, and each match draws one in secret. In other games, name one for all the other
            players or one for each.
        hidden: Name the opponent only at the end.
        matches: How many matches of a repeated two-player table to play; by default one.
        subject: Your name in the log.
        rounds: The length of a match, by default 200, or `inf` to play until you quit.
        log: A new .csv or .parquet file for your moves, saved as play goes on. The command's
            default is play-N.csv. In Python, there is no default.
        policy: Play against a saved policy instead of solving the game. In Python, also a solution.
        seat: Your player, by name or by number from 1.
        hands: Stop after this many plays of a game that is not a repeated match.
        dialogue: Where to ask questions and print; by default standard input and output.
        seed: The same seed repeats the deals, however you play. By default a new one is reported.
        time_limit: Seconds for solving the game. Your own moves are not timed.

    Returns:
        A `Sitting`, with your `total` and `mean` payoff, and the `log` of your moves.

    Example:
        $ ludens play --against tit-for-tat --rounds 10

        >>> play(against="tit-for-tat", rounds=10).total  # doctest: +SKIP
    """
    if game is None and against is None:
        raise InputError(
            "Name a game to play against its solution, such as kuhn, or an opponent for a "
            "repeated game, as in --against tit-for-tat."
        )
    seed, talk = settled_seed(seed), dialogue or Dialogue()
    game = load(DEFAULT_GAME if game is None else game, kind=kind)
    if isinstance(game, ContinuousGame):
        # Its title, which opens the sitting and the answer, says which grid it is.
        game = _on_grid(game)
    sitting = Sitting(
        game=game,
        seat=_position(game.players, seat),
        subject=str(subject or "").strip() or "you",
        seed=seed,
        settings={"log": None if log is None else expanded(log)},
    )
    terms: dict[str, Any] = {"rounds": rounds, "continuation": continuation, "noise": noise}
    most = None if hands is None else whole_number("The number of hands", hands, 1)
    if against is None:
        refuse_options(
            "needs an opponent, given by --against", **terms, matches=matches, hidden=hidden or None
        )
        return _against_solution(sitting, policy, most, talk, time_limit, workers)
    solving = {"policy": policy, "time_limit": time_limit, "workers": workers}
    refuse_options("is for playing against a solution, not a strategy", **solving)
    sources = one_or_several(against)
    asks_for_match = any(value is not None for value in (*terms.values(), matches))
    if (asks_for_match or _needs_table(game, sources)) and (table := stage_table(game)):
        refuse_options("is for other games; a match of a table for two has --rounds", hands=hands)
        conditions = Conditions.of(
            table, rounds=rounds, continuation=continuation, noise=noise or 0
        )
        return _in_matches(sitting, conditions, sources, matches, talk, hidden=hidden)
    refuse_options(
        "is for a table for two players; this game takes --hands", **terms, matches=matches
    )
    return _against_agents(sitting, load_agents(sources), most, talk, hidden=hidden)


def _on_grid(game: ContinuousGame) -> Any:
    """One that is coarse enough to show as a menu, and to solve while a person waits."""
    from ludens.kinds.continuous import stand_in_grid, usual_points

    return stand_in_grid(game, min(_POINTS, usual_points(game)))


def _position(players: Sequence[str], seat: int | str) -> int:
    """The position of a player, given by name or by number from 1."""
    if seat in players:
        return players.index(seat)
    known = [*(str(number + 1) for number in range(len(players))), *players]
    return known.index(choose("seat", seat, known)) % len(players)


def _needs_table(game: Any, sources: Sequence[Any]) -> bool:
    """Whether the game is a table, or an opponent can play only the table of its plans."""
    if isinstance(game, NormalForm) or len(load_strategies(sources)) > len(sources):
        return True
    return any(isinstance(own, StrategyAgent | FunctionAgent) for own in load_agents(sources))


def _in_matches(
    sitting: Sitting,
    conditions: Conditions,
    sources: Sequence[Any],
    matches: int | None,
    talk: Dialogue,
    *,
    hidden: bool,
) -> Sitting:
    count = whole_number("The number of matches", 1 if matches is None else matches, 1, MAX_MATCHES)
    # A person can leave an endless match, so an opponent need not be a machine.
    field, _ = load_field(sources, replace(conditions, continuation=0).admits)
    if not field:
        raise InputError("Name at least one strategy to play against.")
    for strategy in field:
        with blaming(strategy):
            strategy.start(conditions.seat(1 - sitting.seat))
    settings = {**conditions.settings(), "matches": count, **sitting.settings}
    sitting = replace(sitting, game=conditions.game, conditions=conditions, settings=settings)
    plays = turns(
        conditions, field, sitting.seat, sitting.seed or 0, talk, hidden=hidden, matches=count
    )
    return sit(sitting, plays, talk)


def _against_agents(
    sitting: Sitting, agents: list[Agent], most: int | None, talk: Dialogue, *, hidden: bool
) -> Sitting:
    sitting, environment = _seated(sitting, sitting.game, most)
    others = _others(environment, sitting.seat, agents)
    sitting = replace(sitting, opponents=tuple(agent.name for agent in others))
    return _in_hands(sitting, environment, others, talk, [] if hidden else [a.name for a in agents])


def _against_solution(
    sitting: Sitting,
    policy: Any,
    most: int | None,
    talk: Dialogue,
    time_limit: float | None,
    workers: int | None,
) -> Sitting:
    """Solve the game within the time limit, unless there is a policy, and deal until the end."""
    in_tree = isinstance(policy, str | os.PathLike) or isinstance(getattr(policy, "game", 0), Tree)
    game = as_form(sitting.game, Tree) if in_tree else sitting.game
    sitting, environment = _seated(sitting, game, most)
    try:
        with limited(time_limit, workers) as budget:
            solution, worth = _solution(environment, policy)
            if budget.stopped == INTERRUPTED:
                raise Stopped(INTERRUPTED)
    except Stopped as stop:
        return replace(sitting, stopped=str(stop))
    others = _others(environment, sitting.seat, [load_agent(solution)])
    # Play starts again with chance 1 - γ, so this much of a discounted sum falls to each step.
    share = 1 - environment.discount or 1
    value, regret = float(worth.payoffs[sitting.seat]) * share, float(worth.regret) * share
    sitting = replace(sitting, value=value, regret=regret)
    return _in_hands(sitting, environment, others, talk, [])


def _solution(environment: Environment, policy: Any) -> tuple[Any, Any]:
    """What the others play, and something that has its payoffs and regret."""
    game = environment.game
    if not isinstance(environment, TreePlay):
        solution = _solved(game) if policy is None else policy
        if not getattr(solution, "equilibria", None):
            raise InputError("Give a solution as the policy here, or any agent as against.")
        return solution, solution.equilibria[0]
    if fault := recall_fault(game):
        raise ImperfectRecall(fault)
    if policy is None:
        policy = _solved(game, **sensible_play(environment))
    chosen = (
        load_policy(policy, game) if isinstance(policy, str | os.PathLike) else tree_policy(policy)
    )
    if chosen.game is not game and chosen.game != game:
        raise InputError("The policy is for another game.")
    return chosen, assess_policy(game, chosen.policy.astype(float))


def _solved(game: Any, **options: Any) -> Solution[Any]:
    try:
        solution = solve(game, **options)
    except InputError as error:
        raise InputError(
            f"{error} To play without a solution, name an opponent with against."
        ) from None
    if solution.equilibria:
        return solution
    if solution.stopped:
        raise Stopped(solution.stopped)
    raise InputError("No equilibrium was found to play against. Give a policy or an opponent.")


def _seated(sitting: Sitting, game: Any, most: int | None) -> tuple[Sitting, Environment]:
    environment = as_form(game, Environment)
    if isinstance(environment, TreePlay) and not environment.game.sets_of(sitting.seat):
        raise InputError(f"{quoted(game.players[sitting.seat])} never moves. Take another seat.")
    settings = {"hands": most, **sitting.settings}
    return replace(sitting, noun=noun_for(environment), settings=settings), environment


def _others(environment: Environment, own: int, agents: Sequence[Agent]) -> list[Agent]:
    """An agent for each seat but the person's."""
    seats = [player for player in range(len(environment.players)) if player != own]
    if len(agents) not in (1, len(seats)):
        each = f", or one for each of the {len(seats):,} other seats" * (len(seats) > 1)
        raise InputError(f"Name one opponent{each}, not {len(agents):,}.")
    others = [admitted(a, environment, k, Monitoring.PERFECT) for k, a in zip(seats, cycle(agents))]
    if readers := [agent.name for agent in others if agent.needs is Monitoring.MIXTURES]:
        raise InputError(f"{quoted(readers[0])} needs the probabilities behind your moves.")
    return others


def _in_hands(
    sitting: Sitting,
    environment: Environment,
    others: list[Agent],
    talk: Dialogue,
    named: list[str],
) -> Sitting:
    """`named` has the opponents that the person is told of."""
    seating = Seating(environment.players, sitting.seat, sitting.noun)

    def plays() -> Iterator[tuple[Hand, HandEnds]]:
        talk.tell(SitsDown(seating, sitting.game, sitting.regret, named))
        dealer = Dealer(environment, others, seating, sitting.seed or 0, talk)
        yield from dealer.hands(sitting.settings["hands"], sitting.value)

    return sit(sitting, plays(), talk)
