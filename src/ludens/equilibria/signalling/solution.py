"""One equilibrium of a signalling game, and a continuum of them."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from ludens.equilibria.signalling.criteria import Refutation
from ludens.equilibria.spans import Span
from ludens.equilibria.tree_records import TreeEquilibrium
from ludens.games.numbers import Number
from ludens.games.trees.policies import Behaviour

Shares = dict[str, Fraction]


@dataclass(frozen=True)
class BeliefRegion:
    """Under any mixture of `corners`, `replies` are best and some mix of them deters all types."""

    replies: tuple[str, ...]
    corners: tuple[Shares, ...]


@dataclass(frozen=True, kw_only=True)
class SignallingEquilibrium:
    """One way to play on the path, with all the beliefs off it that support it.

    Attributes:
        kind: ``"pooling"`` if all types send the same mixture, ``"separating"`` if no two share a
            message, and otherwise ``"hybrid"``. With one type, ``"pure"`` or ``"mixed"``.
        sends: Each type's messages.
        replies: The receiver's actions at each signal. Off the path they are one example.
        beliefs: At each signal. Off the path they are one example, which meets D1 if any does.
        off_path: For each signal that is never heard, every belief under which some best reply
            deters all types, as polytopes given by their corners.
        type_payoffs: What each type of sender gets.
        intuitive: Whether it passes the intuitive criterion; if not, `intuitive_failure` says why.
        d1: Whether it passes D1; if not, `d1_failure` says why.
        assessment: The same play as a policy on the tree, with recomputed payoffs and regret.
    """

    kind: str
    sends: dict[str, Shares]
    replies: dict[str, Shares]
    beliefs: dict[str, Shares]
    off_path: dict[str, tuple[BeliefRegion, ...]]
    type_payoffs: Shares
    intuitive_refutation: Refutation | None
    d1_refutation: Refutation | None
    assessment: TreeEquilibrium = field(repr=False)

    @property
    def intuitive(self) -> bool:
        """Whether it survives the intuitive criterion."""
        return self.intuitive_refutation is None

    @property
    def d1(self) -> bool:
        """Whether it survives D1."""
        return self.d1_refutation is None

    @property
    def intuitive_failure(self) -> str | None:
        """Why it fails the intuitive criterion, in words."""
        return self.intuitive_refutation.reason if self.intuitive_refutation else None

    @property
    def d1_failure(self) -> str | None:
        """Why it fails D1, in words."""
        return self.d1_refutation.reason if self.d1_refutation else None

    @property
    def strategies(self) -> Behaviour:
        return self.assessment.strategies

    @property
    def payoffs(self) -> tuple[Number, ...]:
        return self.assessment.payoffs

    @property
    def regret(self) -> Number:
        return self.assessment.regret


@dataclass(frozen=True)
class Survival:
    """How much of a continuum meets a criterion.

    Attributes:
        extent: ``"all"``, ``"none"`` or ``"part"``. If the replies have more than two extreme
            points and the verdict is neither proved constant nor seen to vary, ``"undecided"``.
        intervals: For part of a segment, the weights on its second reply that survive.
    """

    extent: Literal["all", "none", "part", "undecided"]
    intervals: tuple[Span, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Continuum:
    """Any mixture of `sends` with any mixture of `replies` is the path of an equilibrium.

    The kind and the verdicts are those of mixtures that use all of `sends`.

    Attributes:
        corners: The positions of its extreme points among the equilibria.
    """

    kind: str
    sends: tuple[dict[str, Shares], ...]
    replies: tuple[dict[str, Shares], ...]
    corners: tuple[int, ...]
    intuitive: Survival
    d1: Survival


@dataclass(frozen=True, kw_only=True)
class Signalling:
    """The details of a solution that lists the isolated equilibria and the corners of `continua`.

    They are sequential equilibria, and those with the same path count as one.
    """

    sender: str
    receiver: str
    prior: Shares
    continua: tuple[Continuum, ...]
