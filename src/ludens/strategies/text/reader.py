"""An agent that is given the rules and the history as text, and answers in text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ludens.games.environments import Feedback, Monitoring, Observation, TreePlay
from ludens.results.values import counted, listed
from ludens.strategies.agents import BuiltIn, Move, Role
from ludens.strategies.calls.agent import OutsideAgent
from ludens.strategies.calls.caller import Caller
from ludens.strategies.calls.ledger import current_ledger
from ludens.strategies.text.replies import read_move
from ludens.strategies.text.rules import choices, gains, name_only, names, rules_of, terms_of

_MAX_NAMED = 4
_REMINDER = "\n\nYour last answer could not be read. Write one of the actions, and nothing else."


class Prompt(str):
    """The whole text that an agent is given, with its parts for those who word their own.

    Attributes:
        history: A line for each past round that it is told of.
        observation: What it knows at this move, such as its cards, or nothing in a table.
        actions: The labels of the actions that are open.
    """

    rules: str
    history: Sequence[str]
    observation: str
    actions: tuple[str, ...]

    def reworded(self, text: str) -> "Prompt":
        vars(twin := Prompt(text)).update(vars(self))
        return twin


@dataclass
class _Memory:
    """`seen` is the observation of its latest move, and `moves` are those of the present round."""

    role: Role
    rules: str
    who: list[str]
    function: Callable[..., Any]
    rounds: list[str] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)
    seen: Any = None
    steps: int = 0


class Reader(BuiltIn):
    needs = Monitoring.PERFECT
    has_dice = True

    def __init__(self, agent: OutsideAgent) -> None:
        self.caller, self.name = Caller(agent, read_move), agent.name
        self.is_memoryless = agent.history == 0

    def start(self, role: Role) -> _Memory:
        agent, seat = self.caller.agent, (role.environment, role.player)
        if not (rules := agent.rules):
            others = counted(len(role.environment.players) - 1, "other player")
            rules = f"You are playing a game with {others}. Earn as many points as you can.\n"
            rules += rules_of(*seat) or name_only(*seat)
            if not rules_of(*seat) and (account := current_ledger().accounts.get(agent)):
                untold = {*account.counts.untold, role.environment.game.heading()}
                account.counts.untold = tuple(sorted(untold))
        terms = terms_of(role.environment, is_once=role.is_once)
        return _Memory(role, f"{rules}\n{terms}", names(*seat), self.caller.seated())

    def probabilities(self, memory: _Memory, observation: Observation) -> Move:
        memory.seen = observation
        if len(observation.actions) == 1:
            return 0
        prompt, moment = self._prompt(memory, observation), (memory.role.seed, memory.steps)
        again = prompt.reworded(prompt + _REMINDER)
        return self.caller.move(
            memory.function, (prompt,), observation.actions, moment, again=(again,)
        )

    def _prompt(self, memory: _Memory, observation: Observation) -> Prompt:
        most, played = self.caller.agent.history, len(memory.rounds)
        history = memory.rounds[0 if most is None else max(0, played - most) :]
        seen, parts = _known(memory.role, observation), [memory.rules]
        if history:
            parts.append("\n".join(["So far:", *history]))
        now = [f"This is round {played + 1}."] * (most != 0 and not memory.role.is_once)
        now += [f"You know: [{seen}]"] * bool(seen)
        now.append(f"Your actions: {' | '.join(observation.actions)}")
        is_brief = len(observation.actions) <= _MAX_NAMED
        which = (
            f"Do you choose {listed(observation.actions, 'or')}" if is_brief else "Which is yours"
        )
        now.append(f"{which}? Reply with the action alone.")
        prompt = Prompt("\n\n".join([*parts, "\n".join(now)]))
        prompt.rules, prompt.history = memory.rules, history
        prompt.observation, prompt.actions = seen, observation.actions
        return prompt

    def update(self, memory: _Memory, feedback: Feedback) -> _Memory:
        memory.steps += 1
        if feedback.action is not None:
            seen = _known(memory.role, memory.seen)
            memory.moves.append(f"at [{seen}] " * bool(seen) + _moves(memory, feedback))
        # The moves of a table show, and each of its steps is a round.
        if feedback.ended or feedback.actions:
            who, paid = memory.who, feedback.payoffs
            outcome = gains(who, paid, "got") if paid else gains(["you"], [feedback.payoff], "got")
            number = len(memory.rounds) + 1
            memory.rounds.append(f"Round {number}: {'; '.join([*memory.moves, outcome])}.")
            memory.moves = []
        return memory


def _known(role: Role, observation: Observation) -> str:
    if not isinstance(role.environment, TreePlay):
        return observation.label
    tree = role.environment.game
    return tree.set_name(tree.sets_of(role.player)[observation.number])


def _moves(memory: _Memory, feedback: Any) -> str:
    if not feedback.actions:
        return f"you chose {memory.seen.actions[feedback.action]}"
    labels = []
    for player, action in enumerate(feedback.actions):
        # The actions of those who move together differ only with a state that all of them see.
        theirs = memory.role.environment.observations(player)
        labels.append(theirs[min(memory.seen.number, len(theirs) - 1)].actions[action])
    # A move that noise has changed is not the one that was chosen.
    is_noisy = getattr(memory.role.environment, "noise", 0)
    return choices(memory.who, labels, "played" if is_noisy else "chose")
