"""What a scikit-learn model records of its training, besides its parameters."""

from attrs import frozen

from purerf.backends.facts import Facts


@frozen(kw_only=True)
class ScikitLearnFacts(Facts):
    """What an estimator's attributes show, besides its parameters."""

    kind: str = ""
    size_fractions: tuple[tuple[str, float], ...] = ()
    """The limits on size that were given as fractions of the rows."""
    weighted_bags: bool = True
    """False if the rows' weights decided how often they were drawn."""
    replace: bool | None = None
    seed: int | None = None
    held_out: float | None = None
    """The `validation_fraction` of a model that stops early."""
    patience: int = 0
    """GradientBoosting's `n_iter_no_change`, with its `tol` and `n_estimators` below."""
    tol: float = 0.0
    most_rounds: int = 0
    estimates_base: bool | None = None
    max_bin: int = 255
    was_weighted: bool = False
