"""Whether damage matters, decided from predictions alone and with no code of the judge's."""

from typing import NamedTuple

import numpy as np

# Damage is material if it moves the predictions, or raises the loss, by this fraction.
FRACTION = 0.05


class Case(NamedTuple):
    description: str
    status: str
    """The report's status. It is "refused" if the check raised an error for bad input, and
    "confirmed" if it failed for a fault that the library itself then showed."""
    is_material: bool = False
    is_ordinary: bool = True
    """False for a sound model with a setting that its library does not record."""

    @property
    def is_false(self):
        """Whether material damage passed, or a sound model was blamed."""
        return self.status == "passed" if self.is_material else self.status in ("failed", "refused")

    @property
    def group(self):
        if self.is_material:
            return "damaged"
        return "sound" if self.is_ordinary else "sound, with a setting that is not recorded"


def _columns(outputs):
    return np.asarray(outputs, dtype=float).reshape(len(outputs), -1)


def typical_spread(outputs):
    """The range of the middle 80% of the outputs, which no offset or outlier changes."""
    low, high = np.quantile(_columns(outputs), [0.1, 0.9], axis=0)
    return float(np.max(high - low))


def distance(one, other):
    """The root mean square of the change, in the column that changes most."""
    with np.errstate(all="ignore"):
        changes = np.nan_to_num(_columns(one) - _columns(other), nan=1e150)
        return float(np.max(np.sqrt(np.mean(np.clip(changes, -1e150, 1e150) ** 2, axis=0))))


def moves(sound, damaged):
    """If nearly all outputs are the same, their whole range stands in for their spread."""
    spread = typical_spread(sound) or float(np.max(np.ptp(_columns(sound), axis=0)))
    return spread > 0 and distance(sound, damaged) > FRACTION * spread


def loss(table, outputs):
    """The mean absolute error, or for classes the mean probability of being wrong."""
    outputs = _columns(outputs)
    if table.classes:
        return float(np.mean(1 - outputs[np.arange(len(outputs)), table.targets]))
    return float(np.mean(np.abs(outputs[:, 0] - table.targets)))
