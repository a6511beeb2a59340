"""`signal`: the equilibria of a signalling game, with their beliefs and refinements."""

from typing import Unpack

from ludens.equilibria.signalling.answer import SignallingSolution
from ludens.equilibria.signalling.cones import TooManyTies
from ludens.equilibria.signalling.listing import Listing
from ludens.equilibria.signalling.shape import shape_of
from ludens.library import load_tree
from ludens.runtime.budget import Stopped, limited
from ludens.verbs import args, verb


@verb("rational")
def signal(
    game: args.Game, *, time_limit: args.TimeLimit = None, **_files: Unpack[args.Files]
) -> SignallingSolution:
    """List a signalling game's equilibria, with beliefs and refinements.

    They are pooling, separating or hybrid, and each is tested by the intuitive criterion and D1.

    Args:
        game: A .toml file of types, messages and actions; a name such as `beer-quiche`; or any tree
            in which chance draws a type, one player sends a message and the other replies.

    Example:
        $ ludens signal beer-quiche

        >>> [(each.kind, each.intuitive) for each in signal("beer-quiche").equilibria]
        [('pooling', True), ('pooling', False)]
    """
    tree = load_tree(game)
    shape = shape_of(tree)
    listing, stopped, gap = Listing(shape), None, None
    with limited(time_limit):
        try:
            listing.fill()
        except Stopped as stop:
            stopped, gap = str(stop), f"The search ended early ({stop}), so there may be more."
        except TooManyTies:
            gap = "Ties in the payoffs make too many extreme points to list, so there may be more."
    equilibria, continua = listing.result()
    return SignallingSolution(
        game=tree,
        sender=tree.players[shape.sender],
        receiver=tree.players[shape.receiver],
        prior={kind.label: kind.prior for kind in shape.types},
        equilibria=equilibria,
        continua=continua,
        gap=gap,
        stopped=stopped,
    )
