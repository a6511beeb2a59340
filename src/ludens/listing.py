"""The names that commands accept, by category."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Unpack

from ludens.catalog.norms import ACTIONS, NORMS
from ludens.catalog.rules import RULE_TEXTS
from ludens.library.files import FORMATS
from ludens.results import Result
from ludens.runtime.names import choose
from ludens.verbs import args, verb

Records = Sequence[Mapping[str, Any]]

# Each is imported only if it is asked for, since some need the solvers.
_CATALOGUES = {
    "games": "catalog:GAMES",
    "strategies": "catalog.strategies:STRATEGIES",
    "learners": "catalog.learners:LEARNERS",
    "gradients": "learning.gradients:RULES",
    "policies": "planners.catalogue:POLICIES",
    "models": "people.first_play.models:MODELS",
    "stochastic-methods": "learning.stochastic.methods:METHODS",
    "stochastic-games": "catalog.stochastic:STOCHASTIC_GAMES",
}


@dataclass(frozen=True, kw_only=True)
class Listing(Result):
    """The names that commands accept.

    Attributes:
        categories: For each category, a record for each name, with its `name`, its `summary` and
            any `parameters`. A parameter's `symbol`, if it has one, may be typed for its name.
    """

    categories: Mapping[str, Records]


def _records(category: str) -> Records:
    if category == "rules":
        return [{"name": n, "summary": s, "rule": rule} for n, (s, rule) in RULE_TEXTS.items()]
    if category == "norms":
        return [
            {"name": name, "summary": summary, "aliases": aliases, "letters": letters}
            for (name, *aliases), letters, summary in NORMS + ACTIONS
        ]
    if category == "formats":
        keys = ("name", "summary", "extensions")
        return [{key: getattr(form, key) for key in keys} | {"readable": True} for form in FORMATS]
    records = []
    for entry in resolve_name(f"ludens.{_CATALOGUES[category]}"):
        parameters = [
            {"name": p.name, "default": p.default, "meaning": p.meaning, "symbol": p.symbol}
            for p in entry.parameters
        ]
        records.append({"name": entry.name, "summary": entry.summary, "parameters": parameters})
        if category in ("strategies", "learners"):
            records[-1] |= {"aliases": list(entry.aliases), "source": entry.source}
    return records


@verb("main", unswept="gives names and no numbers")
def list_names(category: str | None = None, **_files: Unpack[args.Files]) -> Listing:
    """Show the names that commands accept, with their parameters.

    Args:
        category: Show only this category, such as `games`, `strategies`, `learners` or `formats`.

    Returns:
        A `Listing`, whose `categories` hold a record for each name.

    Example:
        $ ludens list games

        >>> list_names("games").categories["games"][0]["name"]
        'prisoners-dilemma'
    """
    known = [*_CATALOGUES, "rules", "norms", "formats"]
    names = known if category is None else [choose("category", category, known)]
    categories = {name: _records(name) for name in names}
    return Listing(categories=categories, settings={"category": category})
