from tests.scoreboard.faults import ORDINARY, SETTINGS, fault
from tests.scoreboard.faults.models import lightgbm
from tests.scoreboard.faults.of_catboost import exported
from tests.scoreboard.faults.of_onnxmltools import outputs


@fault(ORDINARY, right="the likelier class")
def label_contradicts_probabilities():
    """If no leaf of two classes is negative, the label can contradict the probabilities.

    LightGBM at a rate of 0.1 on x = 0, 0, 1, 1, 1 with the labels 0, 1, 1, 1, 0, at 0
    """
    model = lightgbm([0, 0, 1, 1, 1], [0, 1, 1, 1, 0], classes=True, learning_rate=0.1)
    (label,), (chances,) = outputs(model, [0])
    is_right = chances[label] >= 0.5
    return "the likelier class" if is_right else f"class {label} at {chances[label]:.2f}"


@fault(SETTINGS, right=[3, 3, 4, 4])
def labels_are_lost():
    """For two classes that are numbers, it can answer 0 or 1 in place of the graph's labels.

    CatBoost's export of x = 0, 1, 2, 3 with the labels 3, 3, 4, 4
    """
    return exported([3, 3, 4, 4])[0]
