"""The classroom's work for a worker process. Each task gives one event."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ludens.browser.events import Events
from ludens.games import NormalForm
from ludens.library import load
from ludens.playing.classes import answers
from ludens.playing.classes.dealing import Dealer
from ludens.playing.classes.robots import EQUILIBRIUM, RANDOM
from ludens.playing.classes.seats import environment_of, is_at_once, is_real, openings, roles_of
from ludens.report import fragment_of
from ludens.results import Block
from ludens.runtime.errors import InputError
from ludens.runtime.limits.classroom import MAX_CLASS_SEATS
from ludens.views.playing.instructions import instructions, payoff_rules, rules_in_brief

_STRATEGIES = ["tit-for-tat", "grim", "always-cooperate", "always-defect"]


def _described(game: Any, source: str) -> dict[str, Any]:
    environment = environment_of(game)
    MAX_CLASS_SEATS.require(len(environment.players))
    roles = roles_of(game)
    seats = {role: roles.index(role) for role in roles}
    is_table = isinstance(game, NormalForm) and len(roles) == 2
    is_small = is_table and game.shape == (2, 2)
    named = _STRATEGIES * is_small + ["regret-matching"] * is_table
    named += ["q-learning"] * (not is_real(environment))

    def rules(seat: int) -> Sequence[Block]:
        return payoff_rules(game, environment, seat) or rules_in_brief(game, source)

    return {
        "title": game._view.heading(),
        "players": environment.players,
        "roles": roles,
        "instructions": {r: instructions(game, environment, k, r) for r, k in seats.items()},
        "rules": {r: fragment_of(rules(k)) for r, k in seats.items()},
        "is_at_once": is_at_once(environment),
        "robots": [EQUILIBRIUM, RANDOM, *named],
        "tournament": game.actions[0] if is_small and len(seats) == 1 else None,
    }


def describe(source: str) -> Events:
    yield {"setup": _described(load(source), source)}


def set_up(source: str, terms: dict[str, Any]) -> Events:
    """All that the server needs to run a class without loading its game."""
    setup = _described(game := load(source), source)
    environment, robot = environment_of(game), terms["robot"]
    if terms["seat"] >= len(setup["roles"]):
        raise InputError("The game has no such player. Choose your role from the list.")
    if terms["activity"] == "tournament" and not setup["tournament"]:
        raise InputError("A tournament needs a symmetric table with two actions for each player.")
    if environment.endless and terms["partners"] == "changing":
        raise InputError(
            "In this game each round starts where the last one ended, so partners cannot change."
        )
    if is_real(environment) and robot not in setup["robots"]:
        raise InputError("With real numbers to choose, robots play `equilibrium` or `random`.")
    found, note = answers.equilibria(game)
    if not found and robot == EQUILIBRIUM:
        robot, note = RANDOM, f"{note} Robots play at random."
    policies = [] if is_real(environment) else found
    names = (
        [f"Equilibrium {k + 1}" for k in range(len(policies))] if policies[1:] else ["Equilibrium"]
    )
    seats = range(len(setup["roles"]))
    # A robot that cannot play is refused now, and not in front of the class.
    trial = Dealer(game, robot, found[0] if found else None).deal(
        0, [[[] for _ in seats]], seats, 1
    )
    if "void" in trial and not is_real(environment):
        raise InputError(trial["void"])
    setup |= {
        "robot": robot,
        "policy": policies[0] if policies and robot == EQUILIBRIUM else None,
        "is_solved": bool(found),
        "is_endless": environment.endless,
        "robots_remember": robot not in (EQUILIBRIUM, RANDOM),
        "answers": [answers.answer(game, *own) for own in zip(names, policies, strict=False)],
        "note": note,
        "openings": openings(game),
    }
    yield {"setup": setup}


def compare(source: str) -> Events:
    yield {"answers": list(answers.other_answers(load(source)))}


@lru_cache(maxsize=4)
def _dealer(code: str, source: str, robots: str) -> Dealer:
    """The class's `code` is in the key because two classes' files may share a name."""
    game, (robot, equilibrium, is_solved) = load(source), json.loads(robots)
    if is_solved and is_real(environment_of(game)):  # Its formulas are not stored.
        equilibrium = next(iter(answers.equilibria(game)[0]), None)
    return Dealer(game, robot, equilibrium)


def deal(source: str, code: str, robots: list[Any], groups: list[dict[str, Any]]) -> Events:
    dealer = _dealer(code, source, json.dumps(robots))
    yield {"deals": [dealer.deal(**group) for group in groups]}


def check(source: str, entry: dict[str, Any], terms: dict[str, Any]) -> Events:
    from ludens.playing.classes.entries import check_entry

    check_entry(load(source), entry, terms)
    yield {"checked": True}


def rank(source: str, entries: list[Any], terms: dict[str, Any], seed: int) -> Events:
    from ludens.playing.classes.entries import ranked

    yield {"ranking": ranked(load(source), entries, terms, seed)}
