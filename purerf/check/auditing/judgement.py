"""The verdict on one node, with its grounds."""

from fractions import Fraction

from attrs import evolve, frozen

from purerf.check.auditing.alternatives import Alternative
from purerf.check.auditing.report import Verdict


@frozen
class Judgement:
    """A node may get several of these, of which the gravest stands."""

    verdict: Verdict
    reason: str = ""
    code: str = ""
    better: Alternative | None = None
    lost: Fraction = Fraction(0)
    """The gain that casts, gaps and rounding cost here."""
    lost_to_bins: Fraction = Fraction(0)


OPTIMAL, TIED = Judgement("optimal"), Judgement("tied")

_GRAVITY = {"optimal": 0, "tied": 1, "rounding": 2, "convention": 3, "unchecked": 4, "wrong": 5}


def wrong(code: str, reason: str, better: Alternative | None = None) -> Judgement:
    """A fault."""
    return Judgement("wrong", reason, code, better)


def gravest(*judgements: Judgement) -> Judgement:
    """The worst of a node's judgements, with all of their losses, so that none can hide another."""
    worst = max(judgements, key=lambda one: (_GRAVITY[one.verdict], one.lost))
    losses = [one.lost for one in judgements if one.lost]
    if losses in ([], [worst.lost]):
        return worst
    return evolve(worst, lost=sum(losses, Fraction(0)))
