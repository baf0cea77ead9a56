"""Change one field of a saved model. The fields are found by walking it, so none is left out."""

import json
from collections import defaultdict
from typing import get_args

import purerf as rf
from purerf.spec.boosting.sums import Link
from purerf.spec.support.ties import LabelRule
from tests.peers.attack.tables import one_of

# The words that the format uses for one thing. Any other text is changed into another in the file.
WORDS = get_args(Link), get_args(LabelRule), ("left", "right"), ("soft", "hard")
NEW_READING = {"feature": 0, "missing_between": [0.0, 1.0]}


def _places(value, path=()):
    """Each value in a document, with its path."""
    yield path, value
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _places(value[key], (*path, key))


def _changed(random, value, texts):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return one_of(random, value + 1, value - 1, 2 * value, 0)
    if isinstance(value, float):
        size = one_of(random, -1, 1) * 10 ** random.uniform(-3, 2)
        return one_of(random, value + size, value * (1 + size), -value, 0.0)
    if isinstance(value, str):
        return one_of(random, *next((words for words in WORDS if value in words), texts))
    if isinstance(value, dict):
        dropped = one_of(random, *value, None)
        return {key: item for key, item in value.items() if key != dropped}
    if not value:
        return one_of(random, 1, 0.5) if value is None else [NEW_READING]
    at = int(random.integers(len(value)))
    return one_of(
        random, value[:at], value[::-1], [*value, value[at]], value[:at] + value[at + 1 :]
    )


def damaged_form(random, model):
    """The field's name and the document. Half of the time, every tree or node gets the change."""
    document, by_field = json.loads(rf.dumps(model)), defaultdict(list)
    for path, value in _places(document):
        by_field[".".join(key for key in path if isinstance(key, str))].append((path, value))
    texts = sorted({one for places in by_field.values() for _, one in places if type(one) is str})
    # Settings of training are most of the fields, and no change in them moves a prediction.
    fields = sorted(set(by_field) - {""})
    weights = [1 if name.startswith(("parameters.", "source.")) else 5 for name in fields]
    field = random.choice(fields, p=[weight / sum(weights) for weight in weights])
    path, value = one_of(random, *by_field[field])
    places = [(path, value)]
    if random.random() < 0.5 and not isinstance(value, dict | list):
        places = [one for one in by_field[field] if len(one[0]) == len(path)]
    state = random.bit_generator.state
    for (*parents, last), value in places:
        random.bit_generator.state, parent = state, document
        for key in parents:
            parent = parent[key]
        parent[last] = _changed(random, value, texts)
    return field, document
