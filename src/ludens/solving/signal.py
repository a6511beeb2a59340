"""`signal`: the equilibria of a signalling game, with their beliefs and refinements."""

from typing import Unpack

from ludens.equilibria.signalling import Signalling, signalling_equilibria
from ludens.library import load_tree
from ludens.results import Solution
from ludens.runtime.budget import limited
from ludens.verbs import args, verb


@verb("shortcuts")
def signal(
    game: args.Game, *, time_limit: args.TimeLimit = None, **_files: Unpack[args.Files]
) -> Solution[Signalling]:
    """List a signalling game's equilibria, with beliefs and refinements.

    Each equilibrium is pooling, separating or hybrid, and is tested by the intuitive criterion and
    D1.

    Args:
        game: A .toml file of types, messages and actions; a name such as `beer-quiche`; or any tree
            in which chance draws a type, one player sends a message and the other replies.

    Returns:
        A `Solution`. Each of its `equilibria` has `kind`, `sends`, `replies`, `beliefs`,
        `intuitive` and `d1`.

    Example:
        $ ludens signal beer-quiche

        >>> [(each.kind, each.intuitive) for each in signal("beer-quiche").equilibria]
        [('pooling', True), ('pooling', False)]

    References:
        Cho and Kreps (1987).
    """
    tree = load_tree(game)
    with limited(time_limit):
        return signalling_equilibria(tree)
