"""The fields of XGBoost's documents that the reader uses, or knows not to affect predictions."""

from typing import Any

from purerf.backends.building import refuse_unknown

# The known fields of each object, under the name of the field that holds that object.
# `attributes` are the user's own notes, and an objective's parameters only affect training.
_KNOWN = {
    "document": "learner version",
    "learner": "attributes feature_names feature_types gradient_booster learner_model_param"
    " objective",
    "learner_model_param": "base_score boost_from_average num_class num_feature num_target",
    "objective": "name aft_loss_param expectile_loss_param lambda_rank_param lambdarank_param"
    " poisson_regression_param pseudo_huber_param pseduo_huber_param quantile_loss_param"
    " reg_loss_param softmax_multiclass_param tweedie_regression_param ti+ tj-",
    "gradient_booster": "name model gbtree weight_drop",
    "gbtree": "name model",
    "model": "cats gbtree_model_param iteration_indptr tree_info trees weight_drop",
    "gbtree_model_param": "num_parallel_tree num_trees size_leaf_vector",
    "cats": "enc feature_segments sorted_idx",
    "enc": "offsets type values",
    "trees": "base_weights categories categories_nodes categories_segments categories_sizes"
    " default_left id leaf_weights left_children loss_changes parents right_children"
    " split_conditions split_indices split_type sum_hessian tree_param",
    "tree_param": "num_deleted num_feature num_nodes size_leaf_vector",
}
_FIELDS = {name: frozenset(fields.split()) for name, fields in _KNOWN.items()}


def refuse_unknown_fields(value: Any, name: str = "document") -> None:
    """Check an object, or a list of objects, and every listed object inside."""
    for fields in value if isinstance(value, list) else [value]:
        refuse_unknown(fields, _FIELDS[name], f"in XGBoost's {name}, the field")
        for inner in sorted(fields.keys() & _FIELDS[name] & _FIELDS.keys()):
            refuse_unknown_fields(fields[inner], inner)
