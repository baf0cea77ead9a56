"""A user's subclass of a library's estimator is read as that estimator, if it predicts as one."""

from collections.abc import Collection

# No prediction passes through these methods.
_HARMLESS = ("fit", "score", "get_params", "set_params")


def package_of(kind: type) -> str:
    """The top-level package that defines a class."""
    return kind.__module__.partition(".")[0]


def library_class(live: object, packages: Collection[str]) -> type:
    """The object's nearest base class that one of these packages defines as a model.

    It is the object's own class if there is no such base, or if a package defines that class too.
    """
    if package_of(type(live)) in packages:
        return type(live)
    bases = (base for base in type(live).__mro__ if package_of(base) in packages)
    return next((base for base in bases if hasattr(base, "predict")), type(live))


def overridden(live: object, base: type) -> list[str]:
    """The methods and properties of `base` that the subclass replaces, and that may matter."""
    ancestry = type(live).__mro__
    added = [kind for kind in ancestry[: ancestry.index(base)] if kind not in base.__mro__]
    return [
        name
        for kind in added
        for name, value in vars(kind).items()
        if hasattr(base, name) and hasattr(value, "__get__") and not _is_harmless(name)
    ]


def _is_harmless(name: str) -> bool:
    """scikit-learn gives every subclass methods of its own, such as `set_fit_request`."""
    return name in _HARMLESS or name.startswith("__") or name.endswith("_request")
