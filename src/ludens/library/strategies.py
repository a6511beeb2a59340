"""Strategies and agents from whatever the user has: names, files, functions and solutions."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ludens.catalog.learners import LEARNERS
from ludens.catalog.rules import RULE_TEXTS, RULES
from ludens.catalog.strategies import STRATEGIES
from ludens.formats.strategy_files import EXTENSIONS, read_strategy_file
from ludens.games import NormalForm
from ludens.interop.axelrod import from_axelrod
from ludens.library.modules import REFERENCE, imported
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.files import decoding, names_a_file, read_text
from ludens.runtime.names import matching, plain_name
from ludens.runtime.options import one_or_several
from ludens.strategies import Strategy
from ludens.strategies.adapters import AgentStrategy, as_agent, as_strategy
from ludens.strategies.agents import Agent
from ludens.strategies.calls.agent import OutsideAgent
from ludens.strategies.functions import Function, FunctionAgent
from ludens.strategies.learners import Learner
from ludens.strategies.outside import strategy_calling
from ludens.strategies.stateful import with_own_state
from ludens.strategies.stationary import Stationary, Uniform
from ludens.strategies.strategy import Named, blaming

_FILE = re.compile(rf"(?is)(.*?(?:{'|'.join(map(re.escape, EXTENSIONS))}))(?::(.*))?")

Defined = Mapping[str, Any] | None
Player = TypeVar("Player", bound=Named)


def read_strategies(path: str | os.PathLike[str]) -> dict[str, Strategy]:
    """The strategies in a TOML file or a table, by name and in the file's order."""
    return read_strategy_file(Path(os.path.expanduser(path)), STRATEGIES.build)


def load_strategy(source: Any, *, defined: Defined = None, encoding: str | None = None) -> Strategy:
    """Make a strategy for a repeated game from a name, a file or a Python object.

    Args:
        source: A catalogue name such as ``"joss:p=0.8"``; ``"FILE:NAME"``; a `Strategy`; a
            function of both players' histories; an `OutsideAgent`; an Axelrod player or player
            class; or ``"module:name"`` for any of these in a Python module.
        defined: Your own names for strategies, which are looked up first.
        encoding: The encoding of a text file that is not in UTF-8, such as ``"cp1252"``.

    Returns:
        A `Strategy`.

    Example:
        >>> load_strategy("memory-one:cc=1,cd=0,dc=0,dd=1")
        <Machine 'memory-one:cc=1,cd=0,dc=0,dd=1' with 2 states>
    """
    with decoding(encoding):
        found = _expanded(source, defined or {})
    if len(found) > 1:
        advice = "" if _is_all(source) else f" Pick one, as in {f'{source}:{found[0].name}'!r}."
        raise InputError(f"{quoted(source)} is {len(found)} strategies, not one.{advice}")
    return found[0]


def load_agent(source: Any, *, defined: Defined = None, encoding: str | None = None) -> Agent:
    """Make a player for any kind of game from a name, a file or a Python object.

    Args:
        source: Whatever `load_strategy` takes; an `Agent`; ``"minimax-q"`` or ``"r-max"``; a
            function of one observation; a solution or one of its equilibria; or a policy, from a
            file, `load_policy` or OpenSpiel.
        defined: Your own names for agents, which are looked up first.
        encoding: The encoding of a text file that is not in UTF-8, such as ``"cp1252"``.

    Returns:
        An `Agent`. If it cannot play a game, it is refused when that game starts.

    Example:
        >>> load_agent("q-learning:rate=0.2").name
        'q-learning:rate=0.2'
    """
    if isinstance(source, Agent):
        return with_own_state(source)
    if isinstance(source, str) and defined and (name := matching(source, defined)) is not None:
        return load_agent(defined[name], encoding=encoding).named(source)
    strategy = load_strategy(source, defined=defined, encoding=encoding)
    if isinstance(strategy, Learner):
        from ludens.planners.learners import LearnerAgent

        return LearnerAgent(strategy)
    if isinstance(strategy, Function):
        return FunctionAgent(strategy)
    if isinstance(source, str) and plain_name(source) == "random":
        return Uniform(strategy)
    return as_agent(strategy)


def load_agents(sources: Sequence[Any]) -> list[Agent]:
    """An agent for each source or each entry of a mapping, with repeated names numbered."""
    agents: list[Agent] = []
    for source in sources:
        if isinstance(source, Mapping):
            agents += [load_agent(own).named(str(name)) for name, own in source.items()]
        else:
            agents.append(load_agent(source))
    return _numbered(agents)


def load_strategies(
    sources: Any, *, defined: Defined = None, encoding: str | None = None
) -> list[Strategy]:
    """The strategies that `sources` stand for, with a repeated name numbered as ``name#2``.

    Args:
        sources: One source or several. Besides what `load_strategy` takes, a source can be a
            file, ``"all"`` for the catalogue, or a mapping of names to sources.
        defined: More names, which are looked up first.
        encoding: That of a text file that is not in UTF-8, such as ``"cp1252"``.

    Example:
        >>> [strategy.name for strategy in load_strategies(["tft", "tft", {"mine": "grim"}])]
        ['tft', 'tft#2', 'mine']
    """
    with decoding(encoding):
        return load_field(sources, lambda _: True, defined=defined)[0]


def load_field(
    sources: Any, admits: Callable[[Strategy], bool], *, defined: Defined = None
) -> tuple[list[Strategy], list[str]]:
    """`load_strategies`, with ``"all"`` for those that it `admits`, and the names of the rest."""
    found: list[Strategy] = []
    left_out: dict[str, None] = {}
    for source in one_or_several(sources):
        if isinstance(source, Mapping):
            found += [load_strategy(s, defined=defined).named(str(n)) for n, s in source.items()]
            continue
        for strategy in _expanded(source, defined or {}):
            if _is_all(source) and strategy.name != source and not admits(strategy):
                left_out[strategy.name] = None
            else:
                found.append(strategy)
    return _numbered(found), list(left_out)


def with_code_loaded(sources: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The sources with users' functions as strategies, and the players among them by themselves.

    A verb may load a source many times, and a ledger must know it for the same agent each time.
    """
    loaded: dict[Any, Any] = {}
    players = []

    def once(source: Any, name: Any = None) -> Any:
        if isinstance(source, Mapping):
            return {key: once(own, key) for key, own in source.items()}
        is_text = isinstance(source, str)
        is_code = is_text and REFERENCE.fullmatch(source) and not _FILE.fullmatch(source)
        if is_code or _is_function(source):
            if (key := source if is_text else id(source)) not in loaded:
                loaded[key] = load_strategy(source)
            source = loaded[key]
        if isinstance(source, Named):
            players.append(source if name is None else source.named(str(name)))
        return source

    return list(map(once, sources)), players


def _numbered(found: list[Player]) -> list[Player]:
    taken = {player.name for player in found}
    copies: dict[str, int] = {}
    for position, player in enumerate(found):
        name = player.name
        copies[name] = copies.get(name, 0) + 1
        if copies[name] > 1:
            while f"{name}#{copies[name]}" in taken:
                copies[name] += 1
            found[position] = player.named(f"{name}#{copies[name]}")
    return found


def left_out_note(names: Sequence[str]) -> str:
    """The sentence for what `load_field` left out."""
    return f"Left out of 'all', since they cannot play on these terms: {', '.join(names)}."


def _expanded(source: Any, defined: Mapping[str, Any]) -> list[Strategy]:
    if isinstance(source, os.PathLike):
        return _from_file(os.fspath(source), None)
    if not isinstance(source, str):
        return [_from_object(source)]
    if (name := matching(source, defined)) is not None:
        return [load_strategy(defined[name]).named(source)]
    if _is_all(source):
        return [STRATEGIES.build(own.name) for own in STRATEGIES if own.in_all and not own.required]
    if source in STRATEGIES:
        return [STRATEGIES.build(source)]
    if source in LEARNERS:
        return [LEARNERS.build(source)]
    if source in RULES:
        return [RULES.build(source).named(source)]
    if file := _FILE.fullmatch(source):
        return _from_file(*file.groups())
    if names_a_file(source):
        return _from_file(source, None)
    if re.fullmatch(r"(?i)[^:]+\.[a-z]+", source):
        raise InputError(f"There is no file {quoted(source)}.")
    from ludens.planners.catalogue import POLICIES, STOCHASTIC_LEARNERS

    names = [*defined, *STRATEGIES.names, *LEARNERS.names, *RULE_TEXTS]
    for catalog in (POLICIES, STOCHASTIC_LEARNERS):
        if source in catalog:
            return [AgentStrategy(catalog.build(source).named(source))]
        names += [entry.name for entry in catalog]
    if reference := REFERENCE.fullmatch(source):
        found, name = imported(reference)
        return [load_strategy(found).named(name)]
    raise unknown_name("strategy", source.partition(":")[0], names)


def _is_all(source: Any) -> bool:
    return isinstance(source, str) and plain_name(source) == "all"


def _from_file(path: str, wanted: str | None) -> list[Strategy]:
    if path.endswith(".py"):
        functions = re.findall(
            r"(?m)^(?:async )?def ([^\W_]\w*)", read_text(Path(path).expanduser())
        )
        raise InputError(f"Name the function, as in {path}:{[*functions, 'NAME'][0]}.")
    if wanted is None and (policy := _policy_file(Path(os.path.expanduser(path)))):
        return [AgentStrategy(policy)]
    strategies = read_strategies(path)
    if wanted is None:
        return list(strategies.values())
    if (name := matching(wanted, strategies)) is None:
        known = ", ".join(map(quoted, list(strategies)[:12])) + ", …" * (len(strategies) > 12)
        raise InputError(f"{path} has no strategy {quoted(wanted)}. It has {known}.")
    return [strategies[name]]


def _policy_file(path: Path) -> Agent | None:
    """The policy in a file that holds one. It is read once the game is known."""
    from ludens.formats.policy_files import POLICY, read_policy

    if path.suffix.lower() not in POLICY.suffixes:
        return None
    try:
        next(iter(read_policy(path).lines), None)
    except InputError:
        if path.suffix.lower() in EXTENSIONS:
            return None
        raise
    return Stationary(partial(_saved_plays, path), path.stem)


def _saved_plays(path: Path, game: Any) -> Any:
    from ludens.library.policies import load_policy

    return load_policy(path, game).strategies


def _policy(source: Any) -> Agent:
    """A profile, or the first of a solution's, as an agent for any seat."""
    profile = source
    if (listed := getattr(source, "equilibria", None)) is not None:
        if not listed:
            raise InputError("The solution holds no profile to play.")
        profile = listed[0]
    plays, game = list(profile.strategies), getattr(source, "game", None)
    if isinstance(game, NormalForm):
        # By label, since a match may put the actions in another order.
        pairs = zip(game.actions, plays, strict=False)
        plays = [{"": dict(zip(labels, own, strict=False))} for labels, own in pairs]
    if game is None and not all(isinstance(own, Mapping) or np.ndim(own[0]) for own in plays):
        raise InputError("This profile does not name its actions. Give the whole solution.")
    # Sampling leaves out the information sets that it never met.
    return Stationary(lambda _: plays, "policy", is_partial=hasattr(profile, "standard_errors"))


def _is_function(source: Any) -> bool:
    return isinstance(source, OutsideAgent) or (callable(source) and not isinstance(source, type))


def _from_object(source: Any) -> Strategy:
    if isinstance(source, type) and issubclass(source, Strategy | Agent):
        with blaming(source.__name__):
            source = source()
    if isinstance(source, Strategy):
        return with_own_state(source)
    if isinstance(source, Agent):
        return as_strategy(with_own_state(source))
    if (player := from_axelrod(source)) is not None:
        return player
    if hasattr(source, "action_probabilities"):
        from ludens.interop.openspiel import from_openspiel

        return AgentStrategy(from_openspiel(source))
    if _is_function(source):
        return strategy_calling(source)
    if hasattr(source, "equilibria") or hasattr(source, "strategies"):
        return AgentStrategy(_policy(source))
    raise InputError(
        f"An object of type {type(source).__name__} is not a strategy. Give a catalogue name, a "
        "file, a Strategy or Agent, a function, a solution, or an Axelrod player."
    )
