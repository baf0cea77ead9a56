"""cartlet's decision tree and random forest."""

import cartlet

from purerf import backends, check


def predictor(kind, data, criterion="gini", seed=0, **parameters):
    features = [
        {"name": one.name} | ({"type": "cat", "dtype": "str"} if one.categories else NUMERIC)
        for one in data.schema.features
    ]
    labels = data.schema.labels
    settings = {"criterion": criterion} if labels else {}
    model = kind(features=features, task=data.task, **settings, **parameters)
    targets = list(map(str if labels else float, data.targets))
    model.load_data(list(map(list, data.rows)), targets, list(data.weights))
    model.train(random_state=seed)
    return lambda rows: [(int if labels else float)(model.predict(list(row))) for row in rows]


NUMERIC = {"type": "num", "dtype": "float"}


def fit_tree(data, **parameters):
    return predictor(cartlet.DecisionTree, data, **parameters)


def fit_forest(data, key, max_features=None, **parameters):
    count = max_features or len(data.schema.features)
    return predictor(cartlet.RandomForest, data, seed=key.seed, max_features=count, **parameters)


ADAPTER = check.Adapter(
    fit_tree,
    fit_forest,
    supports=check.Supports(
        limits=["max_depth", "min_samples_split", "min_samples_leaf"],
        missing=False,
        unseen_categories="either side",
        further_draws=False,
        voting="hard",
        largest={"rows": 4097},
    ),
    profile=backends.Profile("cartlet", smallest_gain=0.0, subsets="one against the rest"),
)
