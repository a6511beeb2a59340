"""The solution of a game with real numbers to choose."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.equilibria.continuous.exact import ALGEBRA, CAUTIOUS, NASH, PERFECT, PERFECT_BAYESIAN
from ludens.equilibria.continuous.nash import INTERVALS, Findings
from ludens.equilibria.continuous.plays import INTUITIVE
from ludens.equilibria.continuous.reply_functions import Reply
from ludens.results import Block, Figure, Table, Text
from ludens.results.phrases import Phrase, phrase_listed
from ludens.results.values import abridged, counted, listed
from ludens.views import SolutionView
from ludens.views.equilibria.continuous.records import (
    amount_text,
    choice_texts,
    equilibria_table,
    equilibrium_content,
    signal_in,
    typeset,
)

ADJECTIVES = {
    NASH: "Nash",
    "bayes-nash": "Bayes-Nash",
    PERFECT: "subgame-perfect",
    PERFECT_BAYESIAN: "perfect Bayesian",
    **{name: name for name in CAUTIOUS},
}
_LONGEST_TOLD = 90


def alike_clause(groups: Sequence[str]) -> str:
    return f" in which the {listed(groups)} play alike" if groups else ""


class FindingsView(SolutionView[Findings]):
    def _count(self) -> str:
        solution, found = self.shown, self.details
        pure, name = [own for own in solution.equilibria if own.pure], ADJECTIVES[solution.concept]
        name = f"stationary {name}" if solution.game.description.is_endless else name
        alike = alike_clause(
            found.alike or ["interchangeable players"] * bool(solution.settings.get("symmetric"))
        )
        scope = f"in pure strategies{alike}"
        later = ", since after some choices the rest of the game has none" * found.fails_later
        if found.grid:
            steps = found.grid.title.rpartition(", on a grid")[2]
            obstacle = found.obstacle or "its search for a pure equilibrium found none"
            why = f"ludens cannot solve the game itself, since {obstacle}"
            why = (
                f"The game itself has no {name} equilibrium {scope}{later}"
                if found.all_pure
                else why
            )
            return f"This answer rests on a grid{steps}. {why}.{self._on_grid()}"
        if not found.all_pure:
            many = any(own.continuum for own in solution.equilibria)
            count = counted(len(solution.equilibria), f"{name} equilibrium", f"{name} equilibria")
            found_text = f"infinitely many {name} equilibria" if many else count
            return f"ludens found {found_text}{alike}, and there may be others."
        outcome = "outcome" if solution.concept == PERFECT else ""
        nouns = (
            (f"{name} outcome", f"{name} outcomes")
            if outcome
            else (f"{name} equilibrium", f"{name} equilibria")
        )
        count = f"exactly {counted(len(pure), *nouns)}" if pure else f"no {nouns[0]}"
        count = f"infinitely many {nouns[1]}" if any(own.continuum for own in pure) else count
        mixed = " It has a mixed one, and perhaps others." * (len(pure) < len(solution.equilibria))
        return f"The game has {count} {scope}{later}.{mixed}"

    def _on_grid(self) -> str:
        shown, count = len(self.shown.equilibria), self.details.pure_on_grid
        if count > shown:
            return (
                f" The grid has {count:,} pure equilibria, of which the {shown} with the highest "
                "total payoff are listed."
            )
        return f" The grid may have {'mixed' if count else 'other'} equilibria too." * bool(shown)

    def summary(self) -> str:
        if len(self.shown.equilibria) == 1 and not (found := self.shown.equilibria[0]).continuum:
            signal = signal_in(self.shown.game.description, self.shown.concept)
            told = phrase_listed(choice_texts(found.choices, signal))
            if len(told) <= _LONGEST_TOLD and found.pure and not self.details.grid:
                return Phrase(f"{self._count()} In it, ", told, ".")
        return self._count()

    def describe(self) -> Sequence[Block]:
        solution, found = self.shown, self.details
        blocks: list[Block] = [Text(self.summary(), "lead")]
        if solution.equilibria:
            title = "Equilibria of the grid" if found.grid else "Equilibria"
            game = solution.game.description
            blocks.append(equilibria_table(title, solution.equilibria, game, solution.concept))
        if found.replies:
            blocks.append(self._replies())
        return [*blocks, *(Text(own, "note") for own in self._notes())]

    def _replies(self) -> Table:
        """Of a group only the first member's, and one row where the history makes no difference."""
        moves: dict[tuple[str, str], list[Reply]] = {}
        for own in self.details.replies:
            if own.move.partition(" ")[2] in ("", "1"):
                moves.setdefault((own.owner, own.move.partition(" ")[0]), []).append(own)
        rows = []
        for (owner, move), replies in moves.items():
            is_same = len(replies) > 1 and len({own.choice for own in replies}) == 1
            for own in replies[:1] if is_same else replies:
                after = (f"{k.replace(' ', '_')} = {amount_text(v)}" for k, v in own.after.items())
                rows.append([owner, move, "" if is_same else ", ".join(after), typeset(own.choice)])
        columns = [0, 1, 2, 3] if any(row[2] for row in rows) else [0, 1, 3]
        title = "Replies that go with #1" if len(self.shown.equilibria) > 1 else "Replies"
        headings = [["Player", "Move", "After", "Choice"][k] for k in columns]
        return Table(title, headings, [[row[k] for k in columns] for row in rows], len(columns))

    def _notes(self) -> Iterator[str]:
        solution, found = self.shown, self.details
        tags = {tag for own in solution.equilibria for tag in own.tags}
        if found.grid and solution.equilibria:
            where = (
                "by any choice, on the grid or off it" if found.regret_off_grid else "on the grid"
            )
            yield f"Regret is the most that a player gains {where}."
            for move, own in zip(solution.game.description.moves, found.grid.moves, strict=True):
                if move.is_real and len(move.among.formulas) < 2:
                    low, high = own.among.formulas[:2]
                    yield f"The grid covers {move.name} only from {low} to {high}."
        elif solution.method == INTERVALS and not found.exact:
            yield (
                f"The answer is numerical, since {found.obstacle}. Interval arithmetic proves "
                "that no player gains more than the regret by any other choice."
            )
        elif solution.method != ALGEBRA and not found.grid:
            yield (
                f"The search for others ended, since {found.obstacle}. This one was checked "
                "against every choice of every player."
            )
        if found.has_holes:
            yield (
                "After one particular choice the later players have no equilibrium, as when one "
                "of them has no best reply. That choice was left out."
            )
        if (
            solution.game.description.groups
            and not found.alike
            and any(
                isinstance(own, list) for e in solution.equilibria for own in e.choices.values()
            )
        ):
            yield "Members of a group can trade places, which gives the other equilibria."
        if found.alike and not solution.settings.get("symmetric"):
            yield (
                f"Equilibria in which the {abridged(found.alike, 3)} play differently were not "
                "looked for."
            )
        if tags & {"pooling", "separating"}:
            yield (
                "After a signal that no type sends, the receiver holds a belief that deters "
                "every type from sending it."
            )
        if INTUITIVE in tags:
            yield (
                "The intuitive criterion rules out the belief that an unexpected signal came "
                "from a type that could not gain by sending it."
            )
        if "babbling" in tags:
            yield "Any other distinct messages would do as well."
        if solution.concept in CAUTIOUS:
            yield (
                "Each payoff shown is the player's least over all the values that chance can "
                "draw. Where payoffs are concave in a player's own choice, mixing would gain "
                "nothing."
            )

    def figures(self) -> Sequence[Figure]:
        from ludens.views.equilibria.continuous.curves import curves

        return list(curves(self.shown))

    def content(self) -> Mapping[str, Any]:
        solution, found = self.shown, self.details
        return {
            "concept": solution.concept,
            "method": solution.method,
            "complete": solution.complete,
            "exact": found.exact,
            "all_pure_listed": found.all_pure and not found.grid,
            "symmetric": bool(found.alike or solution.settings.get("symmetric")),
            "players": solution.game.players,
            "equilibria": list(map(equilibrium_content, solution.equilibria)),
            "summary": self.summary(),
        }
