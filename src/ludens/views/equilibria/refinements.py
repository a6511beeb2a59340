"""What makes a 2x2 game a classic."""

from ludens.equilibria.refinements import Classic
from ludens.games import NormalForm
from ludens.views.equilibria.wording import cell_text
from ludens.views.sentences import ReasonView

_EXPLANATIONS = {
    "prisoner's dilemma": (
        "Each player does better with {second} whatever the other does, "
        "yet both prefer {both_first} to {both_second}."
    ),
    "deadlock": (
        "Each player does better with {second} whatever the other does, "
        "and both prefer {both_second} to {both_first}, so there is no dilemma."
    ),
    "stag hunt": (
        "Both do best at {both_first}, but {first} pays least when the other does not join in, "
        "so {both_second} is stable too."
    ),
    "assurance game": (
        "Both prefer {both_first} to {both_second} and either to a mismatch, "
        "which costs more to the one who chose {first}."
    ),
    "chicken (hawk-dove)": (
        "Each player does best with {second} if the other gives way with {first}, "
        "but {both_second} is the worst outcome for both."
    ),
    "split or steal": (
        "Choosing {second} never pays less than {first} and can pay more, "
        "yet both prefer {both_first} to {both_second}."
    ),
    "battle of the sexes": (
        "Both want to coordinate, but {one} prefers {both_first} and {two} prefers {both_second}."
    ),
    "matching pennies": (
        "{one} wants {both_first} or {both_second} and {two} wants either other cell, "
        "so neither can afford to be predictable."
    ),
    "pure coordination": (
        "Both want to meet at {both_first} or {both_second}, and neither minds which."
    ),
    "ranked coordination": (
        "Both want to meet at {both_first} or {both_second}, and both prefer the former."
    ),
    "harmony": (
        "Each player does better with {first} whatever the other does, "
        "and {both_first} is the best outcome for both."
    ),
}


class ClassicView(ReasonView[Classic]):
    def summary(self) -> str:
        game, firsts = self.shown.game, self.shown.first_actions
        seconds = 1 - firsts[0], 1 - firsts[1]
        return _EXPLANATIONS[self.shown.name].format(
            first=_each(game, firsts),
            second=_each(game, seconds),
            both_first=cell_text(game, firsts),
            both_second=cell_text(game, seconds),
            one=game.players[self.shown.first_player],
            two=game.players[1 - self.shown.first_player],
        )


def _each(game: NormalForm, cell: tuple[int, int]) -> str:
    labels = game.actions[0][cell[0]], game.actions[1][cell[1]]
    # A bare number in these sentences would read as a payoff.
    own, other = (f"action {label}" if label.isdigit() else label for label in labels)
    return own if own == other else f"{own} (for {game.players[1]}, {other})"
