"""What the views of inferences share."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from ludens.formats.lab_logs.units import unit_noun, units_text
from ludens.games.labels import number_in
from ludens.people.inference.result import Inferred
from ludens.people.inference.treatments import Comparison
from ludens.results import Text
from ludens.results.values import counted, listed
from ludens.views import View
from ludens.views.repeated.conditions import cooperation_note

MAX_GROUPS_DRAWN = 12
Answer = TypeVar("Answer", bound=Inferred)


class InferredView(View[Answer]):
    def notes(self) -> Iterator[str]:
        yield from self.shown.log_notes
        if self.shown.stage and (note := cooperation_note(self.shown.stage)):
            yield note


def group_label(answer: Inferred, name: str) -> str:
    """A number means little without its column, so the group 0.5 is shown as ``delta = 0.5``."""
    by, values = answer.settings.get("by") or (), name.split("/")
    if len(by) != len(values):
        by, values = ["/".join(by)], [name]
    if all(number_in(value) is None for value in values):
        return name
    return ", ".join(f"{column} = {value}" for column, value in zip(by, values, strict=True))


def paper_title(answer: Inferred) -> str:
    by = answer.settings.get("by")
    return f"{answer.heading()}, by {listed(by)}" if by else answer.heading()


def errors_note(method: str, units: Sequence[str]) -> str:
    names = [unit_noun(unit) for unit in dict.fromkeys(units)]
    return (
        f"They {method}, with each {listed(names, 'or')} as an independent unit." if names else ""
    )


def comparison_blocks(
    answer: Inferred, test: Comparison, size: float, statistic: str = "likelihood ratio"
) -> list[Text]:
    groups = listed([group_label(answer, name) for name in test.groups])
    question, units = f"Do {groups} differ?", units_text(test.units, test.unit)
    ways = (
        f"all {test.samples:,} permutations" if test.exact else counted(test.samples, "permutation")
    )
    lead = f"{question} The test cannot be made with {units}."
    if test.p_value is not None:
        lead = (
            f"{question} The {statistic} statistic is {test.statistic:.1f}, and "
            f"p = {test.p_value:.3g} over {ways} of {units}."
        )
    blocks = [Text(lead, "lead")]
    if test.exact and test.least_p_value > size + 1e-9:
        few = (
            f"A test at {100 * size:g}% cannot be made with so few: p cannot be below "
            f"{test.least_p_value:.3g}, however much the groups differ. "
        )
        remedy = (
            "That does not show that they are alike. If smaller units were independent, name "
            "their column with --unit, as in --unit partner or --unit subject."
        )
        blocks.append(Text(few * (test.p_value is not None) + remedy, "warning"))
    if test.paired:
        pairing = (
            f"The comparison is paired, since the log has {units_text(test.paired, test.unit)} in "
            "more than one of the groups. If a number stands for other people in each group, put "
            "the column of --by in --unit too, as in --unit treatment,session."
        )
        blocks.append(Text(pairing, "note"))
    return blocks
