"""The plain sentences that say what rational players do, and whether that is good for them."""

from collections.abc import Iterator, Sequence
from typing import Any

from ludens.analysis.character import is_trivial
from ludens.equilibria.concepts.outcomes import cell_payoffs, cell_text, few, payoff_text
from ludens.equilibria.records import Equilibrium, strategy_text
from ludens.equilibria.refinements.tags import PAYOFF_DOMINANT, PERFECT, RISK_DOMINANT
from ludens.games import NormalForm
from ludens.games.numbers import Number
from ludens.games.profiles import support
from ludens.results import Solution
from ludens.results.values import listed

_MAX_NAMED = 4
# More probabilities than this make a sentence that is better read as a table.
_MAX_PROBABILITIES = 8


def play_verdict(nash: Solution[Any], dominance: Solution[Any] | None) -> str:
    """How many equilibria there are, what is played in them, and which stand out."""
    game, equilibria = nash.game, nash.equilibria
    if is_trivial(game):
        return "Every way of playing is a Nash equilibrium."
    if len(game.players) == 1 and nash.complete:
        best = few([strategy_text(game, 0, choice.strategies[0]) for choice in equilibria])
        return f"The best choice, paying {amounts(equilibria[0].payoffs)}: {best}."
    sentences = [nash.summary()]
    if len(equilibria) == 1:
        (only,) = equilibria
        if play := _play(game, only):
            sentences.append(f"In it {play}, which pays {amounts(only.payoffs)}.")
        if dominance and dominance.solved and dominance.steps:
            sentences.append("Ruling out dominated actions is enough to find it.")
    else:
        sentences += [*_several(nash), *_standing_out(nash)]
    if equilibria and len(game.players) == 2 and game.is_constant_sum:
        value = payoff_text(equilibria[0].payoffs[0])
        sentences.append(f"The value of the game to {player_name(game.players[0])} is {value}.")
    return " ".join(sentences)


def efficiency_verdict(nash: Solution[Any], efficiency: Any) -> str:
    """Whether the players could all do as well and one of them better. Empty if it is unknown."""
    game = nash.game
    if is_trivial(game) or len(game.players) == 1:
        return ""
    if game.is_constant_sum:
        return "One player's gain is another's loss, so every outcome is Pareto efficient."
    if not efficiency or not nash.equilibria:
        return ""
    count, good = len(nash.equilibria), sum(efficiency.efficient)
    if count == 1:
        if good:
            return "That outcome is Pareto efficient: nobody can get more unless someone gets less."
        return f"That outcome is not Pareto efficient: {_improvement(efficiency, 0)}."

    noun = "extreme equilibria" if nash.complete and not _is_finite(nash) else "equilibria"
    these = f"the {noun}" if nash.complete else "the equilibria found"
    if good == count:
        return f"{'Both of' if count == 2 else 'All of'} {these} are Pareto efficient."
    if not good:
        best = max(range(count), key=lambda place: sum(nash.equilibria[place].payoffs))
        return (
            f"None of {these} is Pareto efficient. Even {_name(nash, best)}, with the greatest "
            f"total, can be bettered: {_improvement(efficiency, best)}."
        )
    which = f"{good:,}"
    if good <= _MAX_NAMED:
        places = [place for place, efficient in enumerate(efficiency.efficient) if efficient]
        which = "only " + listed([_name(nash, place) for place in places])
    return f"Of {these}, {which} {'is' if good == 1 else 'are'} Pareto efficient."


def _several(nash: Solution[Any]) -> Iterator[str]:
    pure = [place for place, equilibrium in enumerate(nash.equilibria) if equilibrium.pure]
    if 0 < len(pure) <= _MAX_NAMED:
        cells = listed([_name(nash, place) for place in pure])
        subject = "The pure one is" if len(pure) == 1 else "The pure ones are"
        yield f"{'They are' if len(pure) == len(nash.equilibria) else subject} {cells}."
    if len(nash.equilibria) == len(pure) + 1 and (_is_finite(nash) or not nash.complete):
        mixed = next(equilibrium for equilibrium in nash.equilibria if not equilibrium.pure)
        if play := _play(nash.game, mixed):
            yield f"In the mixed one {play}."


def _standing_out(nash: Solution[Any]) -> Iterator[str]:
    def only(tag: str) -> str | None:
        places = [place for place, found in enumerate(nash.equilibria) if tag in found.tags]
        doubted = any(tag in found.undecided for found in nash.equilibria)
        return _name(nash, places[0]) if len(places) == 1 and not doubted else None

    richest, safest, perfect = only(PAYOFF_DOMINANT), only(RISK_DOMINANT), only(PERFECT)
    pays, risks = "pays best (it is payoff-dominant)", "is the safest bet (it is risk-dominant)"
    if richest and richest == safest:
        yield f"Equilibrium {richest} {pays} and {risks}."
    elif claims := [f"{name} {what}" for name, what in ((richest, pays), (safest, risks)) if name]:
        yield f"Equilibrium {', but '.join(claims)}."
    # With more players a perfect equilibrium may lie inside a set, away from the listed points.
    if perfect and nash.complete and len(nash.game.players) == 2:
        yield f"Only equilibrium {perfect} survives a small chance of mistakes."


def _is_finite(nash: Solution[Any]) -> bool:
    if nash.components is None:
        return nash.method == "supports"
    return len(nash.components) == len(nash.equilibria)


def _name(nash: Solution[Any], place: int) -> str:
    """A pure equilibrium by its cell, and a mixed one by its number in the table of equilibria."""
    equilibrium = nash.equilibria[place]
    if equilibrium.pure:
        return _cell(nash.game, [support(strategy)[0] for strategy in equilibrium.strategies])
    return f"#{place + 1}"


def _cell(game: NormalForm, cell: Sequence[int]) -> str:
    labels = {own[action] for own, action in zip(game.actions, cell, strict=True)}
    crowd = len(cell) > _MAX_NAMED and len(labels) == 1
    return f"(everyone: {labels.pop()})" if crowd else cell_text(game, cell)


def _play(game: NormalForm, equilibrium: Equilibrium) -> str:
    """Who plays what, or nothing if that is too long for a sentence."""
    supports = [support(strategy) for strategy in equilibrium.strategies]
    texts = []
    for player, (strategy, played) in enumerate(zip(equilibrium.strategies, supports, strict=True)):
        text = strategy_text(game, player, strategy)
        # A bare number would read as a payoff.
        texts.append(f"({text})" if played[1:] else f"action {text}" if text.isdigit() else text)
    if len(texts) > 1 and len(set(texts)) == 1 and max(map(len, supports)) <= _MAX_PROBABILITIES:
        return f"each player {_verb(supports[0])} {texts[0]}"
    if sum(map(len, supports)) > _MAX_PROBABILITIES:
        return ""
    return listed(
        [
            f"{player_name(name)} {_verb(played)} {text}"
            for name, played, text in zip(game.players, supports, texts, strict=True)
        ]
    )


def player_name(name: str) -> str:
    return f"player {name}" if name.isdigit() else name


def _verb(played: list[int]) -> str:
    return "plays" if len(played) == 1 else "mixes"


def amounts(payoffs: Sequence[Number]) -> str:
    texts = [payoff_text(payoff) for payoff in payoffs]
    return f"{texts[0]} each" if texts[1:] and len(set(texts)) == 1 else listed(texts)


def _improvement(efficiency: Any, place: int) -> str:
    cell = efficiency.better_cells[place]
    if cell is None:
        return "a lottery over cells would pay someone more and nobody less"
    offered = cell_payoffs(efficiency.game, cell)
    earned = efficiency.equilibria[place].payoffs
    name = _cell(efficiency.game, cell)
    return f"the cell {name} would pay {amounts(offered)} instead of {amounts(earned)}"
