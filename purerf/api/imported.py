"""Tell a model that came from elsewhere how it was trained."""

from collections.abc import Mapping
from functools import partial
from math import inf

from attrs import evolve

from purerf.api.parameters import between, not_negative, whole
from purerf.api.settings import NAMES, Check, Settings, amended, check_names, is_boolean, optional
from purerf.spec.complete_models.model import AnyModel

# Facts about another library's training, which are kept in `Source.settings` for the audit.
LIBRARY_CHECKS: Mapping[str, Check] = {
    "bootstrap": is_boolean,
    "weighted_bags": is_boolean,
    "prunes_upward": is_boolean,
    "softmax_curvature": not_negative,
    "base_score": optional(partial(between, low=-inf, high=inf)),
    "base_in_leaves": is_boolean,
    "max_bin": optional(partial(whole, least=0)),
    "min_data_in_bin": optional(partial(whole, least=0)),
    "refused": lambda name, value: str(value),
    "assumed": lambda name, value: str(value),
}


def with_settings(model: AnyModel, settings: Settings) -> AnyModel:
    """The same model, with some settings of its training replaced.

    `gamma` is XGBoost's name for `min_split_gain`. Other libraries write 0 for "no limit" and for
    "no pruning", and that is what 0 means here if the model is theirs.
    """
    check_names(settings, [*NAMES, "gamma", *(LIBRARY_CHECKS if model.source else ())])
    given = {"min_split_gain" if name == "gamma" else name: settings[name] for name in settings}
    if model.source is None:
        return evolve(model, training=amended(model.training, model.schema, given))
    for name, no_limit in [("ccp_alpha", None), ("min_samples_leaf", 1), ("min_samples_split", 2)]:
        if given.get(name) == 0:
            given[name] = no_limit
    facts = dict(model.source.settings)
    for name, check in LIBRARY_CHECKS.items():
        if name in given:
            facts[name] = check(name, given.pop(name))
    source = evolve(model.source, settings=tuple(sorted(facts.items())))
    return evolve(model, source=source, training=amended(model.training, model.schema, given))
