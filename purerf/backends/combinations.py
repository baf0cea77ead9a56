"""How a model should combine its leaves, given how it was trained."""

from collections.abc import Iterator
from math import fsum, isclose

from attrs import evolve, fields_dict

from purerf.api.objectives import CUSTOM, name_of
from purerf.spec.boosting.sums import Link, Sum
from purerf.spec.complete_models.model import Model
from purerf.spec.predict import Vote
from purerf.spec.tree import leaves


def right_sum(model: Model, held: Sum) -> Sum:
    """The specification's sum. A booster's base depends on the data, so it is judged elsewhere."""
    training, zeros = model.training, (0.0,) * len(held.base)
    if training.loss is not None:
        return evolve(held, link=_link(model, held), scale=1.0, divisor=1)
    if training.method == "adaboost":  # Only scikit-learn's is a sum, of votes times their weights.
        weight = fsum(max(leaves(tree)[0].value) for tree in model.trees)
        scale = 1 / (weight * max(len(zeros) - 1, 1)) if weight else 1.0
        return evolve(held, base=zeros, link="softmax", scale=scale, divisor=1)
    return evolve(held, base=zeros, link="identity", scale=1.0, divisor=len(model.trees))


def _link(model: Model, held: Sum) -> Link:
    """Nothing says which link a loss of the user's has, but a wrong one spoils the gradients."""
    assert model.training.loss is not None
    if name_of(model.training.loss).startswith(CUSTOM):
        return held.link
    has_one_score = len(held.base) < len(model.schema.labels)
    return "logistic" if has_one_score else model.training.loss.link


def differences(held: Sum, right: Sum) -> Iterator[tuple[str, str]]:
    """Each field in which two sums differ, as a finding's code and reason."""
    for name in fields_dict(Sum):
        ours, theirs = getattr(right, name), getattr(held, name)
        if ours != theirs and not (name == "scale" and isclose(ours, theirs)):
            reason = f"its leaves are combined with {name}={theirs!r}, and not {ours!r}"
            yield "wrong-base-score" if name == "base" else "wrong-arithmetic", reason


def wrong_voting(model: Model) -> Iterator[tuple[str, str]]:
    """A sum of class probabilities is a soft vote."""
    held = model.combination.voting if isinstance(model.combination, Vote) else "soft"
    if model.training.voting not in (None, held):
        yield "wrong-arithmetic", f"its voting is {held}, and was to be {model.training.voting}"
