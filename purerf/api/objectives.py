"""The built-in criteria and losses, by the names that users pass and that saved models record."""

from collections.abc import Mapping, Sequence
from typing import NoReturn

from attrs import asdict, evolve, fields_dict, frozen

from purerf.api.parameters import one_of
from purerf.spec.advanced_trees.other_criteria import AbsoluteError, Poisson
from purerf.spec.boosting.losses import LogLoss, Loss, SquaredLoss
from purerf.spec.boosting.other_losses import (
    AbsoluteLoss,
    AdaptiveHuberLoss,
    GammaLoss,
    HuberLoss,
    PoissonLoss,
    QuantileLoss,
    TweedieLoss,
)
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.complete_models.model import Method
from purerf.spec.data import Label, Samples, Task
from purerf.spec.impurity import Criterion, Entropy, Gini, SquaredError
from purerf.spec.support.errors import ParameterError

# The first of each task is its default.
CRITERIA: Mapping[str, type[Criterion]] = {
    "gini": Gini,
    "entropy": Entropy,
    "squared_error": SquaredError,
    "absolute_error": AbsoluteError,
    "poisson": Poisson,
}
LOSSES: Mapping[str, type[Loss]] = {
    "log_loss": LogLoss,
    "squared_error": SquaredLoss,
    "absolute_error": AbsoluteLoss,
    "quantile": QuantileLoss,
    "huber": AdaptiveHuberLoss,
    "poisson": PoissonLoss,
    "gamma": GammaLoss,
    "tweedie": TweedieLoss,
}
_NAMES = {kind: name for table in (CRITERIA, LOSSES) for name, kind in table.items()}
_NAMES |= {HuberLoss: "huber", SecondOrder: "second_order"}

# A saved model holds no code, so it records a user's own criterion or loss by this and its name.
CUSTOM = "custom:"


@frozen
class SavedCriterion(Criterion):
    """Stands for a user's own criterion in a model that was saved and loaded."""

    name: str

    def impurity(self, samples: Samples) -> NoReturn:
        raise _lost_in_saving("criterion", self.name)

    def leaf_value(self, samples: Samples, labels: Sequence[Label] = ()) -> NoReturn:
        raise _lost_in_saving("criterion", self.name)


@frozen
class SavedLoss(Loss):
    """Stands for a user's own loss in a model that was saved and loaded."""

    name: str

    def gradient(self, target: float, prediction: float) -> NoReturn:
        raise _lost_in_saving("loss", self.name)

    value = gradient


def _lost_in_saving(what: str, name: str) -> ParameterError:
    return ParameterError(
        f"this model's {what} is {name.removeprefix(CUSTOM)}, whose code is not saved with it;"
        f" pass it again as {what}="
    )


def name_of(objective: Criterion | Loss) -> str:
    """The name of a criterion or a loss.

    >>> from purerf.api.objectives import name_of
    >>> from purerf.spec.impurity import Gini
    >>> name_of(Gini())
    'gini'
    """
    if isinstance(objective, SavedCriterion | SavedLoss):
        return objective.name
    return _NAMES.get(type(objective), CUSTOM + type(objective).__name__)


def checked_criterion(given: object, task: Task) -> Criterion:
    """A criterion for a task, from its name or itself. None is the task's default."""
    if isinstance(given, str) and given.startswith(CUSTOM):
        return SavedCriterion(given)
    if isinstance(given, Criterion):
        if not isinstance(given, SavedCriterion) and getattr(given, "task", None) != task:
            raise ParameterError(f"the criterion {type(given).__name__} needs task = {task!r} here")
        return given
    names = [name for name, kind in CRITERIA.items() if kind.task == task]
    return CRITERIA[
        one_of(f"criterion for {task}", names[0] if given is None else str(given), names)
    ]()


def checked_loss(given: object, task: Task, method: Method, settings: Mapping[str, object]) -> Loss:
    """A loss for a task, from its name or itself, with some of its fields replaced."""
    if isinstance(given, str) and given.startswith(CUSTOM):
        given = SavedLoss(given)
    if isinstance(given, Loss):
        if not isinstance(given, SavedLoss):
            one_of(f"the link of a loss for {task}", given.link, _LINKS[task])
        loss = given
    else:
        names = [name for name, kind in LOSSES.items() if kind.link in _LINKS[task]]
        loss = LOSSES[
            one_of(f"loss for {task}", names[0] if given is None else str(given), names)
        ]()
        if method == "residuals" and "quantile_method" in fields_dict(type(loss)):
            settings = {"quantile_method": "inverted_cdf", **settings}  # As Friedman has it.
    if name_of(loss) == "huber" and "huber_delta" in settings:
        if "alpha" in settings:
            raise ParameterError("alpha chooses the Huber loss's delta, so give it or huber_delta")
        loss = HuberLoss()
    for name in settings:
        if name not in fields_dict(type(loss)):
            raise ParameterError(f"loss={name_of(loss)!r} takes no {name}")
    return evolve(loss, **settings) if settings else loss


_LINKS = {"classification": ["softmax"], "regression": ["identity", "exp"]}


def loss_settings(loss: Loss) -> dict[str, object]:
    """The settings from which `checked_loss` makes a built-in loss again."""
    if type(loss) is AdaptiveHuberLoss:
        return {"alpha": loss.alpha}
    return asdict(loss) if type(loss) in _NAMES else {}
