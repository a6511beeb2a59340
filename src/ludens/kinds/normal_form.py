"""Tables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ludens.equilibria.cfr.targets import asks_for_regret
from ludens.formats.documents import TABLE_FORMAT
from ludens.games import NormalForm
from ludens.games.environments import Environment, TablePlay
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import simultaneous_tree
from ludens.kinds.base import Kind, Options, Solver
from ludens.runtime.names import deferred


@dataclass(frozen=True, kw_only=True)
class Simultaneous(Kind):
    """Regret minimisation is left to the game's tree.

    Attributes:
        symmetric: The function that finds the Nash equilibria in which like players play alike.
    """

    symmetric: str

    def solver(self, game: Callable[[], Any], concept: str, options: Options) -> Solver | None:
        if concept == "nash" and options.get("symmetric") and not asks_for_regret(options):
            return Solver(self.symmetric, ("method", "tolerance", "symmetric"))
        return None if concept == "nash" and asks_for_regret(options) else self.solvers.get(concept)


KIND = Simultaneous(
    "a table",
    NormalForm,
    conversions={Environment: TablePlay, Tree: simultaneous_tree},
    solvers={
        "nash": Solver("nash:nash_equilibria", ("method", "tolerance")),
        "correlated": Solver("concepts:correlated_equilibrium", ("tolerance",)),
        "coarse-correlated": Solver(
            "concepts:correlated_equilibrium", ("tolerance",), {"coarse": True}
        ),
        "stackelberg": Solver("concepts:stackelberg", ("leader",)),
        "maximin": Solver("concepts:maximin"),
        "minmax": Solver("concepts:minmax"),
        "rationalizable": Solver("concepts:rationalizable"),
        "ess": Solver("concepts:evolutionarily_stable"),
        "proper": Solver("concepts:proper", ("tolerance",)),
        "iterated-dominance": Solver("concepts:iterated_dominance"),
        "iterated-weak-dominance": Solver("concepts:iterated_dominance", fixed={"weak": True}),
        "pareto": Solver("concepts:pareto_efficient"),
        "nash-bargaining": Solver("bargaining.tables:nash_bargaining", ("disagreement",)),
        "dominant": Solver("typed:dominant_in"),
        "quantal-response": Solver("many_players:quantal_response", ("precision", "tolerance")),
    },
    symmetric="groups.tables:symmetric_in_table",
    writers={
        "json": deferred("formats.json_game:write_table"),
        "game": deferred("formats.language:write_game"),
        "nfg": deferred("formats.gambit:write_nfg", outcomes=False),
        "nfg-outcomes": deferred("formats.gambit:write_nfg", outcomes=True),
        "csv": deferred("formats.table_writers:write_delimited", delimiter=","),
        "tsv": deferred("formats.table_writers:write_delimited", delimiter="\t"),
        "xlsx": deferred("formats.table_writers:write_workbook"),
        "markdown": deferred("formats.table_writers:write_markdown"),
        "latex": deferred("formats.table_writers:write_latex"),
    },
    readers={TABLE_FORMAT: deferred("formats.json_game:table_in")},
)
