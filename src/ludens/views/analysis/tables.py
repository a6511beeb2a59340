"""The analysis of a table: its classic name, its equilibria, and whether they are good ones."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ludens.analysis.parts import essential, is_trivial
from ludens.equilibria.records import Equilibrium
from ludens.equilibria.refinements import classic_game
from ludens.equilibria.refinements.tags import PAYOFF_DOMINANT, PERFECT, RISK_DOMINANT
from ludens.games import NormalForm
from ludens.games.profiles import cell_payoffs, support
from ludens.results import Block, Result, Section, Solution, Table, Text
from ludens.results.values import counted, listed, payoff_text
from ludens.views.analysis.parts import amounts, details
from ludens.views.analysis.treatment import Treatment
from ludens.views.equilibria.wording import cell_text, few, strategy_text

_MAX_NAMED = 4
# More probabilities than this make a sentence that is better read as a table.
_MAX_PROBABILITIES = 8
_NAMES = {
    "nash": "Nash equilibria",
    "efficiency": "efficiency",
    "pareto": "Pareto efficient cells",
    "dominance": "strict dominance",
    "weak_dominance": "weak dominance",
    "maximin": "maximin",
    "correlated": "correlated equilibria",
    "coarse_correlated": "coarse correlated equilibria",
    "first_leads": "Stackelberg",
    "second_leads": "Stackelberg",
}
_EFFICIENCY_ENTRIES = (
    "efficient",
    "better_cells",
    "optimum",
    "optimal_cell",
    "price_of_anarchy",
    "price_of_stability",
)


class TableTreatment(Treatment):
    def character(self) -> str:
        """The game's classic name if it has one, or else its size and symmetry."""
        game = self.game
        kept = essential(game)
        if classic := classic_game(kept.game):
            name = classic.name.removesuffix(" game")
            this = f"Without {listed(kept.forbidden)}, this" if kept.forbidden else "This"
            article = "an" if name[0] in "aeiou" else "a"
            return f"{this} is {article} {name} game. {classic.explanation}"
        if len(game.players) == 1:
            return f"This is one player's choice among {counted(game.shape[0], 'action')}."

        if len(set(game.shape)) == 1:
            actions = f"{counted(game.shape[0], 'action')} each"
        else:
            actions = f"{listed([f'{size:,}' for size in game.shape])} actions"
        size = f"game for {len(game.players)} players, with {actions}"
        if is_trivial(game):
            return f"This is a {size}. No choice changes anyone's payoff."
        symmetric = "symmetric " if game.is_symmetric else ""
        if not game.is_constant_sum:
            return f"This is a {symmetric}{size}."
        total = sum(cell_payoffs(game, [0] * len(game.players)))
        if total:
            return (
                f"This is a {symmetric}constant-sum {size}. "
                f"The payoffs always add up to {payoff_text(total)}."
            )
        return f"This is a {symmetric}zero-sum {size}."

    def verdicts(self) -> Iterator[str]:
        if self.nash:
            yield play_verdict(self.nash, self.rational.dominance)
            yield _efficiency_verdict(self.nash, self.rational.efficiency)

    def game_blocks(self) -> Sequence[Block]:
        return self.game.describe()

    def traits(self) -> Mapping[str, Any]:
        return {"actions": self.game.actions}

    def entry(self, key: str, answer: Any) -> Mapping[str, Any]:
        """A concept's JSON, less the long lists of strategies that only repeat other entries."""
        if key == "pareto":
            return {"cells": answer.cells}
        if key == "efficiency":
            return {name: getattr(answer, name) for name in _EFFICIENCY_ENTRIES}
        return answer.content()

    def describe(self) -> Sequence[Block]:
        blocks = list(super().describe()) if self.nash else []
        if dominance := list(self._dominance()):
            blocks.append(Section("Dominance", dominance))
        # Where payoffs have a constant sum every outcome is efficient, as the opening says.
        if self.rational.efficiency and not self.game.is_constant_sum:
            blocks.append(Section("Efficiency", details(self.rational.efficiency)))
        if rows := list(self._other_concepts()):
            note = "`ludens solve GAME --concept NAME` gives each in full."
            table = Table("", ["Concept", "Answer"], rows, note=note)
            blocks.append(Section("Other solution concepts", [table]))
        return [*blocks, *self._omissions()]

    def _dominance(self) -> Iterator[Block]:
        strict, weak = self.rational.dominance, self.rational.weak_dominance
        if strict:
            yield from details(strict)
        if strict and weak and (weak.surviving != strict.surviving or weak.stopped):
            yield from details(weak)

    def _other_concepts(self) -> Iterator[list[str]]:
        game, rational = self.game, self.rational
        if rational.maximin:
            safest = [strategy_text(game, *pair) for pair in enumerate(rational.maximin.strategies)]
            plans = (
                safest[0]
                if len(set(safest)) == 1
                else "; ".join(
                    f"{plan} for {name}" for name, plan in zip(game.players, safest, strict=True)
                )
            )
            yield ["maximin", f"{_gist(rational.maximin)} Safest play: {plans}."]
        if rational.correlated:
            yield ["correlated", _gist(rational.correlated)]
        coarse = rational.coarse_correlated
        if coarse and _totals(coarse) != _totals(rational.correlated):
            yield ["coarse-correlated", _gist(coarse)]
        # In a symmetric game the second player's commitment only mirrors the first's.
        for commitment in (
            rational.first_leads,
            None if game.is_symmetric else rational.second_leads,
        ):
            if commitment:
                yield ["stackelberg", _gist(commitment)]
        if rational.pareto:
            yield ["pareto", _gist(rational.pareto)]

    def _omissions(self) -> Iterator[Text]:
        large, late = self.omitted(_NAMES)
        if large:
            advice = "`ludens solve GAME --concept NAME` takes larger games."
            yield Text(f"Left out because of the game's size: {large}. {advice}", "note")
        if late:
            yield Text(f"Not done before the work ended: {late}.", "warning")


def _totals(found: Solution[Any] | None) -> list[Fraction]:
    return [equilibrium.welfare for equilibrium in found.equilibria] if found else []


def _gist(result: Result) -> str:
    """A result's answer, with any warning about it."""
    texts = [block for block in result.describe() if isinstance(block, Text)]
    return " ".join(text.text for text in texts if text.role in {"lead", "warning"})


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
        sentences.append(f"The value of the game to {_player_name(game.players[0])} is {value}.")
    return " ".join(sentences)


def _efficiency_verdict(nash: Solution[Any], efficiency: Any) -> str:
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
            f"{_player_name(name)} {_verb(played)} {text}"
            for name, played, text in zip(game.players, supports, texts, strict=True)
        ]
    )


def _player_name(name: str) -> str:
    return f"player {name}" if name.isdigit() else name


def _verb(played: list[int]) -> str:
    return "plays" if len(played) == 1 else "mixes"


def _improvement(efficiency: Any, place: int) -> str:
    cell = efficiency.better_cells[place]
    if cell is None:
        return "a lottery over cells would pay someone more and nobody less"
    offered = cell_payoffs(efficiency.game, cell)
    earned = efficiency.equilibria[place].payoffs
    name = _cell(efficiency.game, cell)
    return f"the cell {name} would pay {amounts(offered)} instead of {amounts(earned)}"
