"""An outcome of learning in sentences and tables."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from ludens.games import NormalForm
from ludens.learning.profiles import by_player
from ludens.learning.tally import decimals_known, standard_error
from ludens.learning.verdicts import (
    CONVERGED,
    CYCLING,
    FEWEST_ROUNDS,
    PURE,
    UNDECIDED,
    End,
    Verdict,
)
from ludens.results import Block, Table, Text
from ludens.results.values import counted, estimate_text, listed
from ludens.runtime.budget import TIME_LIMIT

if TYPE_CHECKING:
    from ludens.learning.outcome import Learning

# A share of the stakes, within which joint play counts as a correlated equilibrium.
_TOLERANCE = 0.03
_MAX_ACTIONS = 6
_MAX_ENDS_NAMED = 3
_MAX_ENDS_SHOWN = 10
_VERBS = {CONVERGED: "converged", CYCLING: "kept cycling"}
_DISTANCES = {
    "nash": ("Average strategies", "Nash"),
    "nash_final": ("Final strategies", "Nash"),
    "coarse_correlated": ("Joint play", "coarse correlated"),
    "correlated": ("Joint play", "correlated"),
}


def mixture_text(actions: Sequence[str], chances: Sequence[float], digits: int = 3) -> str:
    """The likeliest actions in the game's order, such as ``C 0.05, D 0.95``."""
    played = [action for action, chance in enumerate(chances) if round(chance, digits)]
    shown = sorted(sorted(played, key=lambda action: -chances[action])[:_MAX_ACTIONS])
    parts = [f"{actions[action]} {round(chances[action], digits):g}" for action in shown]
    return ", ".join(parts + ["…"] * (len(played) != len(shown) or not shown))


def end_text(game: NormalForm, end: End) -> str:
    """A cell such as ``(D, D)``, or everyone's mixture."""
    if end.cell:
        return f"({', '.join(own[a] for own, a in zip(game.actions, end.cell, strict=True))})"
    pairs = zip(game.actions, end.strategies, strict=True)
    return f"({'; '.join(mixture_text(*pair, 2) for pair in pairs)})"


def standing(end: End) -> str:
    if not end.equilibrium:
        return "not a Nash equilibrium"
    return "a Nash equilibrium" if end.cell else "nearly a Nash equilibrium"


def summary(result: "Learning") -> str:
    current, average = result.current_runs, result.average_runs
    near = partial(result.is_near, tolerance=_TOLERANCE)
    if result.rounds < FEWEST_ROUNDS:
        return f"Play is undecided: a verdict takes at least {FEWEST_ROUNDS} rounds."
    sentences = [f"Play {_course(current, result.runs)}."]
    if current.word != CONVERGED:
        course = _course(average, result.runs)
        alike = current.undecided == average.undecided == result.runs
        sentences.append(
            "So is its average over time." if alike else f"Its average over time {course}."
        )
    if CONVERGED in (current.word, average.word):
        sentences.append(_places(result))
    elif current.word == CYCLING and near("coarse_correlated") and not near("nash"):
        kind = "" if near("correlated") else "coarse "
        sentences.append(
            f"The joint play is nearly a {kind}correlated equilibrium, but the average strategies "
            "are not a Nash equilibrium."
        )
    if average.word == CYCLING and result.runs > 1:
        sentences.append("Means over runs hide the cycle.")
    if current.word != CONVERGED and result.allowed.forbidden:
        sentences.append(f"{result.allowed.reason()}, which can slow learners down.")
    return " ".join(sentences)


def _course(verdict: Verdict, runs: int) -> str:
    counts = {CONVERGED: verdict.converged, CYCLING: verdict.cycling}
    if runs in counts.values():
        return _VERBS[verdict.word] + " in every run" * (runs > 1)
    if verdict.word != UNDECIDED:
        return f"{_VERBS[verdict.word]} in {counts[verdict.word]:,} of {runs:,} runs"
    if parts := [f"{_VERBS[word]} in {count:,}" for word, count in counts.items() if count]:
        parts += [f"is still moving in {verdict.undecided:,}"] * bool(verdict.undecided)
        return f"is undecided: of {runs:,} runs it {listed(parts)}"
    return "is still moving"


def _places(result: "Learning") -> str:
    game, ends = result.game, result.ends
    # Runs can end at one cell, some of them only on average.
    runs: Counter[str] = Counter()
    for end in ends:
        runs[end_text(game, end)] += end.runs
    if len(runs) == 1:
        end = ends[0]
        chances = [own[action] for own, action in zip(end.strategies, end.cell or (), strict=False)]
        where = "at" if min(chances, default=1) >= PURE else "near"
        return f"It ended {where} {end_text(game, end)}, which is {standing(end)}."
    standings = {end.equilibrium for end in ends}
    noun = "equilibria" if standings == {True} else "places"
    caveat = "so the means below blend them"
    if len(runs) > _MAX_ENDS_NAMED or not all(end.cell for end in ends):
        return f"Runs ended at different {noun}, {caveat}."
    places = listed([f"{count:,} at {place}" for place, count in runs.most_common()])
    return f"Runs ended at different {noun}, {caveat}: {places}."


def blocks(result: "Learning") -> list[Block]:
    game = result.game
    found: list[Block] = [Text(summary(result), "lead")]
    if result.stopped:
        cause = "The time limit" if result.stopped == TIME_LIMIT else "An interruption"
        found.append(
            Text(f"{cause} ended play after {counted(result.rounds, 'round')}.", "warning")
        )
    average, final = (
        [decimals_known(own.max(), 3) for own in by_player(standard_error(play[-1]), game.shape)]
        for play in (result.record.average, result.record.current)
    )
    rows = [
        [
            name,
            result.names[player],
            mixture_text(game.actions[player], result.average[player], average[player]),
            mixture_text(game.actions[player], result.final[player], final[player]),
            estimate_text(result.payoffs[player], result.errors[0, player]),
            estimate_text(float(f"{result.regret[player]:.3g}"), result.errors[1, player]),
        ]
        for player, name in enumerate(game.players)
    ]
    title = f"After {counted(result.rounds, 'round')}"
    found.append(
        Table(
            title + f", mean of {result.runs:,} runs" * (result.runs > 1),
            ["Player", "Learner", "Average", "Final", "Payoff", "Regret"],
            rows,
            4,
            "Regret is how much more per round the best fixed action would have paid. "
            f"Seed {result.seed}.",
        )
    )
    if len(result.ends) > 1 or (
        result.ends and result.verdict == result.average_verdict == UNDECIDED
    ):
        found.append(_ends_table(result))
    distances = [[*_DISTANCES[key], f"{gain:.2g}"] for key, gain in result.distances.items()]
    note = "The most that anyone gains by deviating, as a share of their payoff range"
    note += f" without {listed(forbidden)}." if (forbidden := result.allowed.forbidden) else "."
    found.append(Table("Distance from equilibrium", ["Of", "From", "Distance"], distances, 2, note))
    return found


def _ends_table(result: "Learning") -> Table:
    shown = result.ends[:_MAX_ENDS_SHOWN]
    rows = [
        [
            end_text(result.game, end) + " on average" * end.only_on_average,
            standing(end),
            f"{end.runs:,}",
        ]
        for end in shown
    ]
    rest = result.runs - sum(end.runs for end in shown)
    note = f"{counted(rest, 'run')} ended elsewhere or did not converge." if rest else ""
    return Table("Where runs ended", ["Near", "Which is", "Runs"], rows, 2, note)
