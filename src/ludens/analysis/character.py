"""What kind of game a table is, in a sentence or two."""

from ludens.analysis.parts import essential
from ludens.equilibria.concepts.outcomes import cell_payoffs, payoff_text
from ludens.equilibria.refinements import classic_game
from ludens.games import NormalForm
from ludens.results.values import counted, listed


def character(game: NormalForm) -> str:
    """The game's classic name if it has one, or else its size and symmetry."""
    kept = essential(game)
    if classic := classic_game(kept.game):
        name = classic.name.removesuffix(" game")
        this = f"Without {listed(kept.forbidden)}, this" if kept.forbidden else "This"
        return f"{this} is {'an' if name[0] in 'aeiou' else 'a'} {name} game. {classic.explanation}"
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


def is_trivial(game: NormalForm) -> bool:
    """Whether each player has the same payoff in every cell."""
    return all(low == high for low, high in game.bounds)
