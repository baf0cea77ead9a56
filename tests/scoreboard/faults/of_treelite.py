import treelite
from sklearn.ensemble import GradientBoostingClassifier

from tests.scoreboard.faults import (
    EXTREME,
    ORDINARY,
    SETTINGS,
    fault,
)
from tests.scoreboard.faults.models import histogram, lightgbm, rows


def served(model, x):
    if hasattr(model, "booster_"):
        converted = treelite.frontend.from_lightgbm(model.booster_)
    else:
        converted = treelite.sklearn.import_model(model)
    return treelite.gtil.predict(converted, rows(x)).ravel()


@fault(ORDINARY, right=1, explains=["histogram: unseen-category", "histogram: category-code"])
def unseen_category():
    """HistGradientBoosting takes an unseen category for missing, and Treelite does not.

    A categorical x = 0, 1, 1 with y = 0, 1, 1, at 2
    """
    return served(histogram([0, 1, 1], [0, 1, 1], categorical_features=[0]), [2])


@fault(SETTINGS, right=[0.1192, 0.8808], explains=["boosting with loss: link-factor"])
def exponential_loss():
    """GradientBoosting's exponential loss loses its factor of 2.

    The probabilities after one full round on x = 0, 1 with the labels 0, 1
    """
    model = GradientBoostingClassifier(loss="exponential", n_estimators=1, learning_rate=1)
    return served(model.fit(rows([0, 1]), [0, 1]), [0, 1])


@fault(
    SETTINGS,
    right=[1, 0, 1],
    explains=[f"lightgbm with zero_as_missing: missing-{one}" for one in ("marker", "value")],
)
def zero_as_missing():
    """LightGBM's `zero_as_missing` is ignored.

    x = 0, 1, 2 with y = 1, 0, 1
    """
    return served(lightgbm([0, 1, 2], [1, 0, 1], zero_as_missing=True), [0, 1, 2])


@fault(EXTREME, right=1, explains=["lightgbm: category-code"])
def negative_codes():
    """LightGBM reads a category code between -1 and 0 as 0, and Treelite does not.

    A categorical x = 0, 1, 2 with y = 1, 0, 0, at -0.5
    """
    return served(lightgbm([0, 1, 2], [1, 0, 0], coded=True), [-0.5])


@fault(EXTREME, right=1, explains=["lightgbm: near-zero"])
def near_zero():
    """LightGBM reads a value within 1e-35 of zero as zero, and the converted model does not.

    x = -1, 0 with y = 0, 1, at LightGBM's own threshold of -1e-35
    """
    return served(lightgbm([-1, 0], [0, 1]), [-1.0000000180025095e-35])
