"""Adapters: how the conformance kit calls a backend, and what the backend claims to do."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal, TypeAlias, TypeVar, get_args

from attrs import asdict, evolve, field, fields_dict, frozen

from purerf.api import parameters
from purerf.backends.profile import Profile, check_choices
from purerf.spec.data import Task
from purerf.spec.support.errors import ParameterError

AnyRecord = TypeVar("AnyRecord")

# It takes a data set and keywords. It returns a model, a function from rows to predictions, or
# the pair of both.
BackendFit: TypeAlias = Callable[..., Any]
ModelKind: TypeAlias = Literal["tree", "forest", "boosting", "newton_boosting"]
Precision: TypeAlias = Literal["float64", "float32"]

USUAL_CRITERIA = "gini", "entropy", "squared_error"
CRITERIA = *USUAL_CRITERIA, "absolute_error", "poisson"
USUAL_LIMITS = "max_depth", "min_samples_split", "min_samples_leaf", "min_impurity_decrease"
LIMITS = (
    *USUAL_LIMITS,
    *("max_leaf_nodes", "min_weight_fraction_leaf", "class_weight", "monotonic_cst"),
    *("reg_lambda", "reg_alpha", "min_split_gain", "min_child_weight", "max_bins"),
)
LOSSES = (
    *("squared_error", "log_loss", "absolute_error", "quantile", "huber"),
    *("poisson", "gamma", "tweedie"),
)


def record_from(kind: Callable[..., AnyRecord], given: object, what: str) -> AnyRecord:
    """Build an attrs record from a mapping of some of its fields, as a JSON object gives them."""
    if not isinstance(given, Mapping):
        raise ParameterError(f"{what} must map names to values, and not be {given!r}")
    names = fields_dict(kind)  # type: ignore[arg-type]
    for name in given.keys() - names.keys():
        raise ParameterError(f"{what} has no field {name!r}; its fields are {', '.join(names)}")
    return kind(**given)


@frozen
class Sizes:
    """How large a case is, in each way that a backend can have a limit."""

    rows: int | None = None
    features: int | None = None
    values: int | None = None
    """Distinct values in one numeric column."""
    classes: int | None = None
    categories: int | None = None
    """Categories in one column."""
    depth: int | None = None
    nodes: int | None = None
    """Nodes in one tree."""
    trees: int | None = None
    batch: int | None = None
    """Rows in one call for predictions."""

    def __attrs_post_init__(self) -> None:
        for name, size in self.known().items():
            parameters.whole(name, size, 1)

    def known(self) -> dict[str, int]:
        """The fields that are not None."""
        return {name: size for name, size in asdict(self).items() if size is not None}


def _sizes(given: Sizes | Mapping[str, int]) -> Sizes:
    return given if isinstance(given, Sizes) else record_from(Sizes, given, "largest")


@frozen
class Supports:
    """What a backend does. A law that needs more is skipped."""

    tasks: Sequence[Task] = ("classification", "regression")
    criteria: Collection[str] = USUAL_CRITERIA
    limits: Collection[str] | Mapping[ModelKind, Collection[str]] = USUAL_LIMITS
    """The limits, constraints and penalties that it takes, or those of each kind of model."""
    weights: bool | Collection[ModelKind] = True
    """True, False, or the kinds of model that take them. So are the next two fields."""
    missing: bool | Collection[ModelKind] = True
    categories: bool | Collection[ModelKind] = True
    inputs: Precision = "float64"
    outputs: Precision = "float64"
    """The precision of its targets and its predictions."""
    identical: bool = False
    """Whether it claims the specification's very models: its ties, thresholds and keys."""
    losses: Collection[str] = ("squared_error",)
    """The losses of its second-order boosting."""
    bootstrap: Literal["optional", "always", "never"] = "optional"
    further_draws: bool = True
    """Whether a node draws further features when none of the first `max_features` can split."""
    one_class: bool = True
    """Whether it accepts a table whose rows all have one label."""
    largest: Sizes = field(factory=Sizes, converter=_sizes)
    """Its limits of size. No case goes past one, and the ladder of sizes ends at it."""
    only_stumps: bool = False
    """Whether 1 is the only `max_depth` that it takes."""
    subsample: float | None = None
    """If its bags are drawn without replacement, the fraction of the rows that one holds."""
    draws_features: Literal["for each node", "for each tree"] = "for each node"
    voting: Literal["soft", "hard", None] = None
    """How its forests choose a label, if it says."""
    unseen_categories: Literal["heavier side", "either side", "stop", "error"] = "heavier side"
    """What becomes of a category that a node never saw. If it stops, it gets the node's answer."""

    def __attrs_post_init__(self) -> None:
        for name, options in ("tasks", get_args(Task)), ("criteria", CRITERIA), ("losses", LOSSES):
            _check_names(name, getattr(self, name), options)
        by_kind = self.limits if isinstance(self.limits, Mapping) else {"tree": self.limits}
        for kind, limits in by_kind.items():
            parameters.one_of("each kind in limits", kind, get_args(ModelKind))
            _check_names("limits", limits, LIMITS)
        for name in _BY_KIND:
            if not isinstance(getattr(self, name), bool):
                _check_names(name, getattr(self, name), get_args(ModelKind))
        check_choices(self)
        # A smaller bag could lack every copy of a row in the laws that repeat their rows.
        if (
            self.subsample is not None
            and parameters.between("subsample", self.subsample, 0, 1) < 0.5
        ):
            raise ParameterError(f"subsample must be at least 0.5, not {self.subsample!r}")
        if self.identical and self.outputs == "float32":
            raise ParameterError("a backend with float32 outputs cannot be identical")

    def for_kind(self, kind: ModelKind) -> "Supports":
        """What one kind of model supports, with its own limits, and True or False for each list."""
        given = {name: getattr(self, name) for name in _BY_KIND}
        lists = {name: kinds for name, kinds in given.items() if not isinstance(kinds, bool)}
        changes: dict[str, Any] = {name: kind in kinds for name, kinds in lists.items()}
        if isinstance(self.limits, Mapping):
            changes["limits"] = self.limits.get(kind, ())
        return evolve(self, **changes) if changes else self


_BY_KIND = "weights", "missing", "categories"


def _check_names(what: str, names: object, options: Collection[str]) -> None:
    if isinstance(names, str | Mapping) or not isinstance(names, Iterable):
        raise ParameterError(f"{what} must be a list of names, and not {names!r}")
    for name in names:
        parameters.one_of(f"each of {what}", name, options)


def _reasons(known: Mapping[str, str]) -> Mapping[str, str]:
    if not isinstance(known, Mapping):
        raise ParameterError(f"known and accept map names to reasons, and not be {known!r}")
    for law, reason in known.items():
        if not isinstance(reason, str) or not reason.strip():
            raise ParameterError(f"the known deviation {law!r} needs a reason")
    return MappingProxyType(dict(known))


@frozen
class Adapter:
    """A backend's fitting functions, which take the parameters of `fit_tree`, `fit_forest`,
    `fit_gradient_boosting` and `fit_newton_boosting`."""

    fit_tree: BackendFit | None = None
    fit_forest: BackendFit | None = None
    fit_boosting: BackendFit | None = None
    supports: Supports = field(factory=Supports)
    profile: Profile | None = None
    """Its conventions. By default they are those of the library that its models come from."""
    known: Mapping[str, str] = field(factory=dict, converter=_reasons)
    """The laws that it is known to break, each with the reason."""
    fit_newton_boosting: BackendFit | None = None
    accept: Mapping[str, str] = field(factory=dict, converter=_reasons)
    """Codes of the audit's findings, each with the reason. One deviation can show under any law.
    A case that shows only these is passed over, except by the laws in `known`."""

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.supports, Supports):
            raise ParameterError(f"supports must be a check.Supports, not {self.supports!r}")
        if not isinstance(self.profile, Profile | None):
            raise ParameterError(f"profile must be a backends.Profile, not {self.profile!r}")
        for kind in get_args(ModelKind):
            if not ((function := self.fit_for(kind)) is None or callable(function)):
                raise ParameterError(f"fit_{kind} must be a function, not {function!r}")

    def fit_for(self, kind: ModelKind) -> BackendFit | None:
        """The fitting function for a kind of model, if the backend has one."""
        function: BackendFit | None = getattr(self, f"fit_{kind}")
        return function
