"""The names that commands accept, by category."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Unpack

from ludens.catalog import GAMES, Entry
from ludens.catalog.rules import RULE_TEXTS
from ludens.catalog.stochastic import STOCHASTIC_GAMES
from ludens.library.files import FORMATS
from ludens.results import Block, Result, Table
from ludens.runtime.names import choose
from ludens.verbs import args, verb


@dataclass(frozen=True)
class Category:
    """One category's names, as records for programs and as a table for people."""

    records: Sequence[Mapping[str, Any]]
    table: Table


@dataclass(frozen=True, kw_only=True)
class Listing(Result):
    """The names in each category that was asked for."""

    categories: Mapping[str, Category]

    def heading(self) -> str:
        return "What ludens knows by name"

    def describe(self) -> Sequence[Block]:
        return [category.table for category in self.categories.values()]

    def content(self) -> Mapping[str, Any]:
        return {name: category.records for name, category in self.categories.items()}


def _entries(title: str, catalog: Iterable[Entry[Any]]) -> Category:
    records, rows = [], []
    for entry in catalog:
        parameters = [
            {"name": p.name, "default": p.default, "meaning": p.meaning} for p in entry.parameters
        ]
        records.append({"name": entry.name, "summary": entry.summary, "parameters": parameters})
        defaults = (f"{p.name}={p.default}" if p.default else p.name for p in entry.parameters)
        rows.append([entry.name, entry.summary, ", ".join(defaults)])
    note = "Set parameters as in name:parameter=value,parameter=value."
    return Category(records, Table(title, ["Name", "What it is", "Parameters"], rows, 3, note))


def _strategies() -> Category:
    from ludens.catalog.strategies import STRATEGIES

    return _published("Strategies", STRATEGIES)


def _learners() -> Category:
    from ludens.catalog.learners import LEARNERS

    return _published("Learners", LEARNERS)


def _published(title: str, catalog: Iterable[Any]) -> Category:
    plain = _entries(title, catalog)
    records, rows = [], []
    for entry, record, row in zip(catalog, plain.records, plain.table.rows, strict=True):
        records.append({**record, "aliases": list(entry.aliases), "source": entry.source})
        rows.append([", ".join([entry.name, *entry.aliases[:1]]), *row[1:]])
    return Category(records, replace(plain.table, rows=rows))


def _rules() -> Category:
    rows = [[name, *texts] for name, texts in RULE_TEXTS.items()]
    records = [dict(zip(("name", "summary", "rule"), row, strict=True)) for row in rows]
    return Category(
        records, Table("Rules for societies", ["Name", "What it does", "Defects when"], rows, 3)
    )


def _formats() -> Category:
    records = [
        {"name": f.name, "summary": f.summary, "extensions": f.extensions, "readable": True}
        for f in FORMATS
    ]
    rows = [[f.name, " ".join(f.extensions), f.summary] for f in FORMATS]
    note = (
        "A table for three players or more has a row for each outcome: "
        "`ludens convert public-goods --to csv` shows one."
    )
    return Category(records, Table("Formats", ["Name", "Files", "What it is"], rows, 3, note))


def _gradients() -> Category:
    from ludens.learning.gradients import RULES

    return _entries("Gradient play", RULES)


def _policies() -> Category:
    from ludens.planners.catalogue import POLICIES

    return _entries("Policies for unknown games", POLICIES)


def _models() -> Category:
    from ludens.people.first_play.models import MODELS

    return _entries("Models of first play", MODELS)


def _stochastic_methods() -> Category:
    from ludens.learning.stochastic.solving import METHODS

    return _entries("Methods for stochastic games", METHODS)


@verb("start", unswept="gives names and no numbers")
def list_names(category: str | None = None, **_files: Unpack[args.Files]) -> Listing:
    """Show the names that commands accept, with their parameters.

    Args:
        category: Only this category, such as `games` or `strategies`.

    Example:
        $ ludens list games
    """
    known: dict[str, Callable[[], Category]] = {
        "games": partial(_entries, "Games", GAMES),
        "strategies": _strategies,
        "learners": _learners,
        "gradients": _gradients,
        "policies": _policies,
        "models": _models,
        "stochastic-methods": _stochastic_methods,
        "stochastic-games": partial(_entries, "Stochastic games", STOCHASTIC_GAMES),
        "rules": _rules,
        "formats": _formats,
    }
    names = known if category is None else [choose("category", category, known)]
    categories = {name: known[name]() for name in names}
    return Listing(categories=categories, settings={"category": category})
