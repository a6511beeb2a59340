"""A tournament and its matches, in a bounded size however many take part."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.repeated.tournaments.episodes import Agents
from ludens.repeated.tournaments.matches import Transcript
from ludens.repeated.tournaments.round_robin import Tournament
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import HeatMap, RankingChart
from ludens.results.values import counted, listed, number_text
from ludens.runtime.budget import AGENT_FAILED, CALL_LIMIT
from ludens.views import View
from ludens.views.calls import caution, margin
from ludens.views.repeated.conditions import naming

_MAX_WINNERS_NAMED = 4
_RANKED_ROWS = 60
_TABULATED_ENTRANTS = 12
_MAX_ROWS = 200


class TournamentView(View[Tournament]):
    def heading(self) -> str:
        return f"Tournament: {self.shown.entrants.game.heading()}"

    def length(self) -> str:
        """Of a match, as in ``over 200 rounds``."""
        if conditions := self.shown.conditions:
            return conditions.text()
        agents = self.shown.entrants
        assert isinstance(agents, Agents)
        each = "step" if agents.environment.endless else "play"
        return f"over {counted(agents.rounds, 'round')}, each one {each} of the game"

    def content(self) -> Mapping[str, Any]:
        result, matrices = self.shown, ["payoffs", "standard_errors", "cooperation"]
        return {
            "names": result.names,
            "left_out": result.left_out,
            **{key: getattr(result, key) for name in matrices for key in (name, f"column_{name}")},
            "cooperative_actions": result.conditions and result.conditions.cooperative_actions,
            "exact": result.exact,
            "samples": result.samples,
            "matches": result.matches,
            "complete": result.complete,
            "ranking": [asdict(standing) for standing in result.ranking],
        }

    def describe(self) -> list[Block]:
        result = self.shown
        found = [_lead(result), Text(" ".join(_method(result, self.length())))]
        found += naming(result.conditions) if result.conditions else []
        found.append(_ranking_table(result))
        if result.stopped and result.settings["log"]:
            text = f"The log was not written: {result.stopped}."
            has_moves = result.samples or (result.conditions and result.exact.any())
            if result.stopped in (AGENT_FAILED, CALL_LIMIT) and has_moves:
                text = "The log holds only the pairs that finished."
            found.insert(1, Text(text, "warning"))
        if result.left_out and result.conditions:
            found.append(Text(result.conditions.omissions(result.left_out), "note"))
        if len(result.names) > _TABULATED_ENTRANTS:
            return [
                *found,
                Text("Each pair's scores are in the JSON and the page's heat maps.", "note"),
            ]
        order = _order(result)
        numbers = [f"({number})" for number in range(1, len(order) + 1)]
        for name, title, matrix in _matrices(result):
            places = 2 if name.endswith("cooperation") else _places(result, 3)
            errors = {
                "payoffs": result.standard_errors,
                "column-payoffs": result.column_standard_errors,
            }.get(name, 0 * matrix)
            rows = [
                [
                    f"{number} {result.names[i]}",
                    *(_fixed(matrix[i, j], places, errors[i, j]) for j in order),
                ]
                for number, i in zip(numbers, order, strict=True)
            ]
            found.append(Table(title, ["", *numbers], rows))
        return found

    def figures(self) -> list[Figure]:
        result = self.shown
        if result.shown:  # The page is then the transcript's.
            return []
        found: list[Figure] = []
        if ranked := [standing for standing in result.ranking if standing.rank][:_RANKED_ROWS]:
            reach = "two" if _margin(result) == 2 else f"{_margin(result):g}"
            bars = f" Bars reach {reach} standard errors either way." if result.samples else ""
            part = f": the first {len(ranked)} of {len(result.names):,}"
            found.append(
                RankingChart(
                    name="ranking",
                    title="Ranking" + part * (len(ranked) < len(result.names)),
                    caption=_score_meaning(result) + bars,
                    measure="Mean payoff per round",
                    labels=[standing.name for standing in ranked],
                    values=[standing.score for standing in ranked],
                    margins=[_margin(result) * standing.standard_error for standing in ranked],
                )
            )
        order = _order(result)
        labels = [result.names[entrant] for entrant in order]
        for name, title, matrix in _matrices(result):
            found.append(
                HeatMap(
                    name=name,
                    title=title,
                    caption="Entrants are in the order of the ranking.",
                    rows=labels,
                    columns=labels,
                    values=matrix[np.ix_(order, order)],
                    scale=(0, 1) if name.endswith("cooperation") else None,
                )
            )
        return found


def _lead(result: Tournament) -> Block:
    if not result.complete:
        done = len(result.entrants.pairs(np.isfinite(result.payoffs)))
        pairs = counted(len(result.entrants.pairs(result.meetings)), "pair")
        text = f"Stopped ({result.stopped}) after {done:,} of {pairs}, so nobody is ranked."
        return Text(text, "warning")
    best, *others = result.ranking
    winners = [standing.name for standing in result.ranking if standing.rank == 1]
    who = f"{listed(winners)} {'share first place' if winners[1:] else 'comes first'}"
    if len(winners) > _MAX_WINNERS_NAMED:
        who = f"{len(winners):,} entrants share first place"
    text = f"{who}, with {_fixed(best.score, _places(result, 5), best.standard_error)} per round."
    if len(winners) == 1 and others:
        # The errors are added, which bounds that of the difference however they are correlated.
        doubt = _margin(result) * (best.standard_error + others[0].standard_error)
        if best.score - others[0].score < doubt:
            text += f" Its lead over {others[0].name} is within sampling error."
    return Text(text, "lead")


def _method(result: Tournament, length: str) -> Iterator[str]:
    entrants = result.entrants
    verb = "plays" if len(result.names) == 1 else "play"
    yield f"{counted(len(result.names), 'entrant')} {verb} {length}."
    if result.samples:
        groups = [
            f"{counted(len(entrants.pairs(result.matches == count)), 'pair is', 'pairs are')} "
            f"sampled {counted(count, 'time')}"
            for count in _counts(result)
        ]
        rest = "; the rest are exact" if result.exact.any() else ""
        yield f"{listed(groups)} with seed {result.seed}{rest}."
        # A deterministic agent's matches against a deterministic opponent leave no doubt.
        agents = result.calls.agents.values() if result.calls else ()
        is_certain = all(own.deterministic for own in agents) and not np.any(result.standard_errors)
        if agents and not is_certain and (text := caution(_counts(result)[0])):
            yield text
    elif result.exact.any():
        yield f"{'Scores' if result.complete else 'The payoffs so far'} are exact expectations."


def _counts(result: Tournament) -> list[int]:
    """The numbers of matches that sampled pairs played, from the least."""
    return np.unique(result.matches[result.matches > 0]).tolist()


def _margin(result: Tournament) -> float:
    return margin(_counts(result)[0]) if result.calls and result.samples else 2


def _score_meaning(result: Tournament) -> str:
    whom = "all opponents, itself included" if result.meetings.all() else "its neighbours"
    roles = "" if result.entrants.symmetric else ", in both roles"
    return f"A score is an entrant's mean payoff per round against {whom}{roles}."


def _ranking_table(result: Tournament) -> Table:
    places, shown = _places(result, 5), result.ranking[:_RANKED_ROWS]
    # Scores that were rounded differently could seem to be out of order.
    least = min((own.standard_error for own in shown if own.standard_error > 0), default=0)
    columns = {
        "Rank": [str(standing.rank or "") for standing in shown],
        "Strategy": [standing.name for standing in shown],
        "Score": [_fixed(own.score, places, least) for own in shown],
    }
    if result.samples:
        columns["Standard error"] = [
            _fixed(own.standard_error, places, own.standard_error / 10) for own in shown
        ]
    if result.cooperation is not None:
        columns["Cooperation"] = [_fixed(standing.cooperation or 0, 3) for standing in shown]
    note = _score_meaning(result)
    if hidden := len(result.ranking) - len(shown):
        note += f" The other {hidden:,} are in the JSON."
    return Table("Ranking", list(columns), list(zip(*columns.values(), strict=True)), 2, note)


def _places(result: Tournament, digits: int) -> int:
    """The decimal places that show this many digits of the payoffs' unit."""
    spread = max(result.entrants.units)
    return digits - 1 - math.floor(math.log10(spread or 1))


def _fixed(number: float, places: int, error: float = 0) -> str:
    """A number to so many decimal places, but to none past the first digit of its error."""
    if math.isnan(number):
        return "-"
    if error > 0 and (known := -math.floor(math.log10(error))) < places:
        number, places = round(number, known), known
    if places > 9 or abs(number) >= 1e15:
        return number_text(float(number))
    return f"{number:z.{max(places, 0)}f}"


def _order(result: Tournament) -> list[int]:
    positions = {name: position for position, name in enumerate(result.names)}
    return [positions[standing.name] for standing in result.ranking]


def _matrices(result: Tournament) -> Iterator[tuple[str, str, Floats]]:
    """Each matrix that has something of its own to say, with a name and a title."""
    first, second = result.entrants.game.players
    for name, title, own, other in (
        ("payoffs", "Payoff per round", result.payoffs, result.column_payoffs),
        ("cooperation", "Cooperation", result.cooperation, result.column_cooperation),
    ):
        if own is None or other is None:
            continue
        if result.entrants.symmetric:
            yield name, f"{title} of the row", own
        else:
            yield name, f"{title} of the row, as {first}", own
            yield f"column-{name}", f"{title} of the column, as {second}", other


class TranscriptView(View[Transcript]):
    def content(self) -> Mapping[str, Any]:
        keys = ("names", "chosen", "played", "seen", "payoffs", "complete")
        return {
            **{key: getattr(self.shown, key) for key in keys},
            "cooperative_actions": self.shown.conditions.cooperative_actions,
        }

    def heading(self) -> str:
        return " against ".join(self.shown.names)

    def describe(self) -> Sequence[Block]:
        cells = [
            [_cell(*move) for move in zip(*stages, strict=True)]
            for stages in zip(self.shown.chosen, self.shown.played, self.shown.seen, strict=True)
        ]
        # A run of like rounds takes one row.
        starts = [
            0,
            *(1 + np.flatnonzero(np.diff(self.shown.moves, axis=0).any(axis=(1, 2)))).tolist(),
        ]
        runs, payoffs = (
            list(zip(starts, [*starts[1:], len(self.shown.moves)], strict=True)),
            self.shown.payoffs,
        )
        rows = [
            [
                f"{start + 1}-{stop}" if stop > start + 1 else str(stop),
                *(own[start] for own in cells),
                _pair(payoffs[:, start]),
            ]
            for start, stop in runs[:_MAX_ROWS]
        ]
        length = counted(len(self.shown.moves), "round")
        lead = f"In {'this match of' if self.shown.complete else 'the first'} {length} they earn"
        note = (
            f"Their scores in the tournament are {_pair(self.shown.expected, ' and ')} per round."
        )
        if len(runs) > _MAX_ROWS:
            note += f" The table stops after round {starts[_MAX_ROWS]:,}; the JSON has the rest."
        return [
            Text(f"{lead} {_pair(payoffs.sum(axis=1), ' and ')}.", "lead"),
            *naming(self.shown.conditions),
            Table("", ["Rounds", *self.shown.names, "Payoffs"], rows, note=note),
        ]


def _cell(chosen: str, played: str, seen: str) -> str:
    slips = [f"meant {chosen}"] * (chosen != played) + [f"seen as {seen}"] * (seen != played)
    return f"{played} ({', '.join(slips)})" if slips else played


def _pair(numbers: Any, between: str = ", ") -> str:
    return between.join(number_text(float(number)) for number in numbers)
