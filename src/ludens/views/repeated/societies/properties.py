"""The properties of rules, with their counterexamples."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from ludens.repeated.societies.properties.counterexamples import Counterexample
from ludens.repeated.societies.properties.verdicts import PROPERTIES, Character, Properties, Verdict
from ludens.results.blocks import Block, Table, Text
from ludens.results.values import counted, listed
from ludens.views import View

_ANSWERS = {True: "yes", False: "no", None: "?"}
_DEFECTS, _COOPERATES = "me defects on you", "me cooperates with you"
_BREACHES = {
    "individually nice": f"{_DEFECTS}, who has never defected on me",
    "communally nice": f"{_DEFECTS}, who has never defected on anyone",
    "meta-individually nice": f"{_DEFECTS}, whose rule is individually nice",
    "meta-communally nice": f"{_DEFECTS}, whose rule is communally nice",
    "individually retaliatory": f"{_COOPERATES}, who has just defected on me",
    "communally retaliatory": f"{_COOPERATES}, who has just defected on someone",
    "individually forgiving": f"{_DEFECTS}, who has stopped defecting on me",
    "communally forgiving": f"{_DEFECTS}, who has stopped defecting on anyone",
    "loyal": f"{_DEFECTS}, who follows the same rule",
}
_MAX_SIDE_BY_SIDE = 5


class PropertiesView(View[Properties]):
    def content(self) -> Mapping[str, Any]:
        rules = {
            name: {
                "rule": own.text,
                "announcement": own.announcement,
                "bound": own.bound and own.bound._asdict(),
                "properties": {key: _entry(verdict) for key, verdict in own.verdicts.items()},
            }
            for name, own in self.shown.rules.items()
        }
        return {"rules": rules, "against": self.shown.against}

    def heading(self) -> str:
        name, *others = self.shown.rules
        return f"Properties of {1 + len(others)} rules" if others else f"Properties of {name}"

    def describe(self) -> Sequence[Block]:
        (name, own), *others = self.shown.rules.items()
        blocks = list(self._comparison() if others else _portrait(name, own))
        if self.shown.stopped:
            blocks.append(Text(f"Stopped early ({self.shown.stopped}); ? is undecided.", "warning"))
        blocks.append(
            Text(f"Meta properties are judged against {listed(self.shown.against)}.", "note")
        )
        return blocks

    def _comparison(self) -> Iterator[Block]:
        families: dict[str, list[str]] = {}
        for name in PROPERTIES:
            families.setdefault(name.split()[-1], []).append(name)

        def cell(own: Character, names: list[str]) -> str:
            if len(names) == 1:
                return _ANSWERS[own.holds[names[0]]]
            marks = {name: "".join(word[0] for word in name.upper().split("-")) for name in names}
            kept = (name for name in names if own.holds[name] is not False)
            return " ".join(marks[n] + "?" * (not own.holds[n]) for n in kept) or "no"

        def bound(own: Character) -> str:
            return "{}, {}".format(*own.bound) if own.bound else "?"

        rules = self.shown.rules
        if len(rules) <= _MAX_SIDE_BY_SIDE:
            rows = [[key, *(cell(own, [key]) for own in rules.values())] for key in PROPERTIES]
            rows.append(["Bound", *map(bound, rules.values())])
            yield Table("", ["Property", *rules], rows, label_columns=1 + len(rules))
        else:
            yield Table(
                "",
                ["Rule", *map(str.capitalize, families), "Bound"],
                [
                    [name, *(cell(own, names) for names in families.values()), bound(own)]
                    for name, own in rules.items()
                ],
                note="A cell lists the senses in which the rule has the property. I: individually. "
                "C: communally. MI, MC: meta-individually, meta-communally.",
            )
        yield Text(
            "A rule has a property if it holds in every history up to the bound's numbers of "
            "players and rounds; larger ones were not searched. Name one rule alone to see its "
            "counterexamples."
        )


def _entry(verdict: Verdict) -> dict[str, Any]:
    example = None
    if history := verdict.counterexample:
        example = {"players": history.names, "rounds": history.rounds, "partner": verdict.partner}
        for key, relation in (("defections", "D"), ("announcements", "S")):
            example[key] = [
                {"round": when, "by": history.names[actor], "on": history.names[target]}
                for when, own, actor, target in sorted(history.deeds)
                if own == relation
            ]
    return {
        "holds": verdict.holds,
        "counterexample": example,
        "spares": verdict.spares,
        "attacks": verdict.attacks,
    }


def _portrait(name: str, own: Character) -> Iterator[Block]:
    if own.text not in (None, name):
        yield Text(f"It defects when: {own.text}")
    if own.announcement:
        yield Text(f"It announces a defection when: {own.announcement}")
    rows = [[key, _ANSWERS[v.holds], _remark(key, v)] for key, v in own.verdicts.items()]
    yield Table("", ["Property", "Holds", "Evidence"], rows, label_columns=3)
    if own.bound and any(own.holds.values()):
        yield Text(
            f"Yes means that it holds in every history of up to {own.bound.players} players and "
            f"{counted(own.bound.rounds, 'round')}; larger ones were not searched."
        )
    for key, verdict in own.verdicts.items():
        if history := verdict.counterexample:
            partner = f" ({verdict.partner})" if verdict.partner else ""
            yield Table(
                f"Not {key}",
                ["Round", *(f"{player} defects on" for player in history.names)],
                list(_rounds(history)),
                label_columns=1 + history.players,
                note=f"In round {history.rounds}, {_BREACHES[key]}{partner}.",
            )


def _remark(name: str, verdict: Verdict) -> str:
    if verdict.attacks:
        return f"defects on {listed(verdict.attacks)}"
    if history := verdict.counterexample:
        return f"fails in round {history.rounds}, among {history.players} players"
    if verdict.holds and (sense := PROPERTIES[name].partners) in PROPERTIES:
        return f"spares {counted(len(verdict.spares), f'{sense} rule')}"
    return ""


def _rounds(history: Counterexample) -> Iterator[list[str]]:
    """A row for each round, with a run of equal rounds as one."""

    def cell(when: int, actor: int) -> str:
        done, said = (
            ", ".join(
                n for k, n in enumerate(history.names) if (when, r, actor, k) in history.deeds
            )
            for r in "DS"
        )
        return (done or "nobody") + (f"; announces {said}" if said else "")

    numbers = range(1, history.rounds + 1)
    for cells, run in groupby(numbers, lambda t: [cell(t, k) for k in range(history.players)]):
        first, *rest = run
        yield [f"{first}–{rest[-1]}" if rest else str(first), *cells]
