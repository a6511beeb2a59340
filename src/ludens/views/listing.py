"""The view of the names that commands accept."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.listing import Listing, Records
from ludens.results import Block, Table
from ludens.views import View

_TITLES = {
    "gradients": "Gradient play",
    "policies": "Policies for unknown games",
    "models": "Models of first play",
    "stochastic-methods": "Methods for stochastic games",
    "stochastic-games": "Stochastic games",
}


class ListingView(View[Listing]):
    def heading(self) -> str:
        return "What ludens knows by name"

    def describe(self) -> Sequence[Block]:
        return [_table(*category) for category in self.shown.categories.items()]

    def content(self) -> Mapping[str, Any]:
        return self.shown.categories


def _table(category: str, records: Records) -> Table:
    if category == "rules":
        rows = [[*record.values()] for record in records]
        return Table("Rules for societies", ["Name", "What it does", "Defects when"], rows, 3)
    if category == "norms":
        rows = [
            [", ".join([own["name"], *own["aliases"][:1]]), own["letters"], own["summary"]]
            for own in records
        ]
        note = "Write NORM or NORM/ACTION, with names or letters, as in L3/or or GBBG/CD."
        return Table("Norms and action rules", ["Name", "Letters", "What it does"], rows, 3, note)
    if category == "formats":
        rows = [[own["name"], " ".join(own["extensions"]), own["summary"]] for own in records]
        note = (
            "A table for three players or more has a row for each outcome: "
            "`ludens convert public-goods --to csv` shows one."
        )
        return Table("Formats", ["Name", "Files", "What it is"], rows, 3, note)
    rows = [
        [
            ", ".join([own["name"], *own.get("aliases", ())[:1]]),
            own["summary"],
            ", ".join(
                p["name"] + f"={p['default']}" * bool(p["default"]) for p in own["parameters"]
            ),
        ]
        for own in records
    ]
    title = _TITLES.get(category, category.capitalize())
    note = "Set parameters as in name:parameter=value,parameter=value."
    return Table(title, ["Name", "What it is", "Parameters"], rows, 3, note)
