"""The working for a costly real signal: beliefs on the path of play, and incentive constraints."""

from collections.abc import Iterator

from ludens.equilibria.continuous.records import ContinuousEquilibrium
from ludens.equilibria.steps.calculus import Omission
from ludens.equilibria.steps.choices import Decision, earnings
from ludens.equilibria.steps.claims import as_formula
from ludens.equilibria.steps.regions import Region
from ludens.equilibria.steps.trees import Bayes
from ludens.games.description import Description
from ludens.games.formulas import ONE, ZERO, Formula, substituted
from ludens.numerics.real_algebra.reals import Intractable
from ludens.results import Step


def signalling_steps(
    game: Description, found: ContinuousEquilibrium, region: Region
) -> Iterator[Step]:
    if len(game.moves) != 3 or game.moves[0].is_real or game.groups:
        raise Intractable("only a sender with a few types and one receiver are worked")
    draw, signal, reply = game.moves
    types = dict(zip(draw.choices.labels, draw.choices.values, strict=True))
    prior = dict(zip(types, draw.choices.chances or (), strict=True))
    # What each type sends, and what it gets in reply.
    plays = {
        kind: {
            move.name: substituted(as_formula(found.choices[move.name]), {draw.name: value})
            for move in (signal, reply)
        }
        for kind, value in types.items()
    }
    sent = {own[signal.name]: own for own in plays.values()}
    for message in sent:
        senders = [kind for kind, own in plays.items() if own[signal.name] is message]
        total = Formula("+", tuple(prior[kind] for kind in senders))
        quotients = {kind: Formula("/", (prior[kind], total)) for kind in senders}
        beliefs = ((f"{draw.name} = {k}", region.worked_out(own)) for k, own in quotients.items())
        yield Bayes(str(reply.owner), f"after {signal.name} = {message}", True, tuple(beliefs))
    actions = tuple(f"{signal.name} = {k} (met by {own[reply.name]})" for k, own in sent.items())
    for kind, value in types.items() if len(sent) > 1 else ():
        mixture = tuple(ONE if own is plays[kind][signal.name] else ZERO for own in sent)
        payoff = game.payoffs[str(signal.owner)]
        paid = [substituted(payoff, {draw.name: value, **own}) for own in sent.values()]
        decision = Decision(str(signal.owner), f"with {draw.name} = {kind}", actions, mixture)
        yield earnings(decision, paid, region)
    yield Omission("the signals that nobody sends", "many beliefs would deter them")
