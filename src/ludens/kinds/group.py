"""Groups of like players with finitely many actions."""

from typing import Any

from ludens.formats.language.files import described_writers
from ludens.games import NormalForm
from ludens.games.environments import Environment
from ludens.games.groups import GroupGame, GroupPlay
from ludens.games.profiles import Assessment
from ludens.kinds.auction import ByRules
from ludens.kinds.base import Solver


def _assess(game: GroupGame, strategies: Any) -> Assessment:
    from ludens.equilibria.groups.counted import assess_groups

    return assess_groups(game, strategies)


KIND = ByRules(
    "a game of groups",
    GroupGame,
    conversions={NormalForm: GroupGame.table, Environment: GroupPlay},
    solvers={"nash": Solver("groups.counted:group_equilibria", ("method", "symmetric"))},
    assess=_assess,
    writers=described_writers(),
)
