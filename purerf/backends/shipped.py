"""The adapters that ship with purerf, and what they have in common.

A library's folder has its adapters in `adapter.py`, as `ADAPTERS`, and names the Python package
that they import as `PACKAGE`. `MENDED` has the release that ended a known deviation, if one has.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from math import nan
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from attrs import evolve

from purerf.backends.adapter import Adapter
from purerf.spec.data import Dataset, Row
from purerf.spec.support.errors import UnsupportedError

# A library's fitted object, and a function that gives its own predictions.
FittedEstimator: TypeAlias = tuple[object, Callable[[Sequence[Row]], object]]


def _modules() -> list[ModuleType]:
    folders = sorted(path.parent.name for path in Path(__file__).parent.glob("*/adapter.py"))
    return [import_module(f"purerf.backends.{folder}.adapter") for folder in folders]


def every_adapter() -> dict[str, Adapter]:
    """By the names that `purerf conform --backend` takes. No library is imported for this."""
    return {name: adapter for module in _modules() for name, adapter in module.ADAPTERS.items()}


def shipped_adapter(name: str) -> Adapter:
    """The adapter of that name, if its library is installed."""
    (module,) = [module for module in _modules() if name in module.ADAPTERS]
    if find_spec(module.PACKAGE) is None:
        raise UnsupportedError(f"{module.PACKAGE} is not installed here")
    adapter: Adapter = module.ADAPTERS[name]
    release = tuple(map(int, re.findall(r"\d+", import_module(module.PACKAGE).__version__)[:2]))
    mended = {law for law, since in getattr(module, "MENDED", {}).items() if release >= since}
    return evolve(
        adapter, known={law: why for law, why in adapter.known.items() if law not in mended}
    )


def fitted_estimator(estimator: Any, data: Dataset) -> FittedEstimator:
    """Fit an estimator that has scikit-learn's interface. Return it with its own predictions."""
    weights = None if set(data.weights) == {1} else list(data.weights)
    estimator.fit(_with_nan(data.rows), list(data.targets), sample_weight=weights)
    return estimator, partial(_predictions, estimator)


def _predictions(estimator: Any, rows: Sequence[Row]) -> object:
    return estimator.predict(_with_nan(rows))


def _with_nan(rows: Sequence[Row]) -> list[list[float]]:
    return [[nan if value is None else float(value) for value in row] for row in rows]
