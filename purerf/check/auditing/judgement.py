"""The verdict on one node, with its grounds."""

from collections.abc import Iterable
from fractions import Fraction

from attrs import frozen

from purerf.check.auditing.alternatives import Alternative
from purerf.check.auditing.approximations import View
from purerf.check.auditing.report import Verdict


@frozen
class Judgement:
    """The result of holding a node to one rule."""

    verdict: Verdict
    reason: str = ""
    code: str = ""
    better: Alternative | None = None
    """The split that the node should have made."""
    lost: Fraction = Fraction(0)
    """The gain that casts, gaps and rounding cost here."""
    view: View | None = None
    """The approximation that excuses the node, if one does."""
    lost_to_shortcuts: Fraction = Fraction(0)


OPTIMAL, TIED, SKIPPED = Judgement("optimal"), Judgement("tied"), Judgement("skipped")

_GRAVITY = ("optimal", "tied", "rounding", "convention", "skipped", "unchecked", "wrong")


def wrong(code: str, reason: str, better: Alternative | None = None) -> Judgement:
    """A fault."""
    return Judgement("wrong", reason, code, better)


def wrong_or_rounded(
    code: str, reason: str, *, is_near: bool, shortfall: Fraction = Fraction(0)
) -> Judgement:
    """A broken rule, which is no fault if rounding could have broken it.

    If the rule asks for some gain, the `shortfall` then counts as lost.
    """
    return Judgement("rounding", reason, code, lost=shortfall) if is_near else wrong(code, reason)


def gravest(judgements: Iterable[Judgement]) -> Verdict:
    """A node's verdict is the worst of its judgements'."""
    return max((one.verdict for one in judgements), key=_GRAVITY.index)
