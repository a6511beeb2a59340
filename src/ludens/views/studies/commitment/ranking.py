"""The orders that endorsements give."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import RankingChart
from ludens.results.values import number_text
from ludens.runtime.errors import quoted
from ludens.runtime.limits.markets import MAX_PAGERANK_NODES
from ludens.studies.commitment.ranking import Rankings
from ludens.views import View

_MAX_IN_SENTENCE = 12
_MAX_ROWS = 40


class RankingsView(View[Rankings]):
    def content(self) -> Mapping[str, Any]:
        return {
            key: getattr(self.shown, key) for key in ("pagerank", "links", "orders", "unavailable")
        }

    def heading(self) -> str:
        return "Rankings by endorsement"

    def unavailable(self) -> str | None:
        if self.shown.stopped:
            return f"The work ended before PageRank was known: {self.shown.stopped}."
        if self.shown.unlinked:
            first, second = map(quoted, self.shown.unlinked)
            return (
                "Undamped PageRank needs a strongly connected graph, and no chain of links leads "
                f"from {first} to {second}. A walk along links would get stuck, or leave some "
                "nodes for good, whatever their endorsements."
            )
        if (nodes := len(self.shown.links)) > MAX_PAGERANK_NODES:
            return f"Exact PageRank takes at most {MAX_PAGERANK_NODES:,} nodes, not {nodes:,}."
        return None

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = []
        for system, tiers in zip(
            ("PageRank", "Counting links"), self.shown.orders.values(), strict=True
        ):
            if tiers and len(self.shown.links) <= _MAX_IN_SENTENCE:
                order = " > ".join(" = ".join(tier) for tier in tiers)
                blocks.append(Text(f"{system}: {order}", "lead"))
        if self.shown.unavailable:
            blocks.append(Text(self.shown.unavailable, "warning"))
        systems: dict[str, Mapping[str, Any]] = {
            "PageRank": self.shown.pagerank,
            "Links in": self.shown.links,
        }
        systems = {title: scores for title, scores in systems.items() if scores}
        top = self._top()
        rows = [[node, *(number_text(own[node]) for own in systems.values())] for node in top]
        more = len(top) < len(self.shown.links)
        note = (
            f"The first {len(top)} of {len(self.shown.links):,}; --json has them all."
            if more
            else ""
        )
        return [*blocks, Table("Scores", ["Node", *systems], rows, note=note)] if top else blocks

    def _top(self) -> list[str]:
        tiers = self.shown.orders["pagerank" if self.shown.pagerank else "links"]
        return [node for tier in tiers for node in tier][:_MAX_ROWS]

    def figures(self) -> Sequence[Figure]:
        scores, top = self.shown.pagerank or self.shown.links, self._top()
        chart = RankingChart(
            name="ranking",
            title="The most endorsed",
            measure="PageRank" if self.shown.pagerank else "Links in",
            labels=top,
            values=[float(scores[node]) for node in top],
            margins=[0.0] * len(top),
        )
        return [chart] if top else []
