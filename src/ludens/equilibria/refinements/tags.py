"""Tagging equilibria with the refinements that they are proved to meet."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ludens.equilibria.records import Equilibrium
from ludens.equilibria.reduction import Reduction, matching_actions
from ludens.equilibria.refinements.perfection import Perfection
from ludens.equilibria.refinements.play import Play, Reader
from ludens.equilibria.refinements.selection import is_risk_dominant, payoff_dominant
from ludens.equilibria.refinements.stability import is_evolutionarily_stable
from ludens.games import NormalForm
from ludens.games.profiles import Assessor, pure_equilibria
from ludens.runtime.budget import Stopped, current_budget

STRICT = "strict"
PERFECT = "trembling-hand perfect"
STABLE = "evolutionarily stable"
PAYOFF_DOMINANT = "payoff-dominant"
RISK_DOMINANT = "risk-dominant"
_MAX_SCREENING = 16


def tag_equilibria(
    game: NormalForm,
    equilibria: Sequence[Equilibrium],
    complete: bool,
    *,
    assessor: Assessor | None = None,
    part: Reduction | None = None,
) -> tuple[Equilibrium, ...]:
    """The equilibria with their `tags`, and in `undecided` whatever was not settled either way.

    Args:
        complete: Whether these are all the (extreme) equilibria. Payoff dominance compares an
            equilibrium with every other, so it is judged only then.
        assessor: The one that checked them, which already knows their best replies.
        part: The game's `undominated` part, if that is known.
    """
    if not equilibria:
        return ()
    budget = current_budget()
    reader, two = Reader(game, assessor, part), len(game.players) == 2
    symmetric = symmetric_part(reader.undominated) if two else None
    order = dict(zip(*symmetric.kept, strict=True)) if symmetric else None
    # Equilibria use no dominated action, so a test that fails among theirs spares the search for
    # dominance by mixtures.
    cells = pure_equilibria(game).tolist() if two else []
    if contested := len(cells) > 1:
        played = [reader.supports(e) for e in equilibria[-_MAX_SCREENING:]]
        used = [
            sorted(set(own).union(*(e[p] for e in played)))
            for p, own in enumerate(zip(*cells, strict=True))
        ]
        screen = Reduction(game, used)
    every = equilibria if complete else ()
    perfection, richest = Perfection(reader, every), payoff_dominant(game, every)
    applicable: dict[str, bool | None] = {
        STRICT: None,
        PERFECT: None,
        STABLE: None if order else False,
        PAYOFF_DOMINANT: False,
        RISK_DOMINANT: None if two else False,
    }
    tagged = []
    for place, equilibrium in enumerate(equilibria):
        verdicts = {**applicable, PAYOFF_DOMINANT: richest.get(place, False)}
        with suppress(Stopped):
            budget.check()
            play = Play(reader, equilibrium)
            cell = play.strict_cell
            verdicts[STRICT] = cell is not None
            verdicts[RISK_DOMINANT] = bool(
                cell
                and contested
                and is_risk_dominant(screen, cell)
                and is_risk_dominant(reader.core, cell)
            )
            verdicts[PERFECT] = perfection(play)
            if order:
                verdicts[STABLE] = is_evolutionarily_stable(play, order)
        tags = tuple(name for name, verdict in verdicts.items() if verdict)
        undecided = tuple(name for name, verdict in verdicts.items() if verdict is None)
        tagged.append(replace(equilibrium, tags=tags, undecided=undecided))
    return tuple(tagged)


def symmetric_part(part: Reduction) -> Reduction | None:
    """The undominated part in matching order, if all have the same choice there or throughout."""
    labels = {
        frozenset(own[a] for a in kept)
        for own, kept in zip(part.whole.actions, part.kept, strict=True)
    }
    alike = len(labels) == 1 and len(part.kept[0]) > 1
    return part.symmetric() if alike or matching_actions(part.whole) else None
