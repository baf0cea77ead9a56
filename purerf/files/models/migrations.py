"""Bring a document that an earlier release saved up to the present version of the format.

A migration only renames and adds fields. The result is checked like any other document.
"""

from collections.abc import Callable, Mapping

from purerf.files.models.strict_json import Document

# Version 1 left these facts about a library's inputs to be inferred from its name.
_SOURCE_FIELDS: Mapping[str, Document] = {
    "LightGBM": {"zero_within": 1.0000000180025095e-35},
    "XGBoost": {"accepts_unseen_names": False},
}
_FIELD_NAMES = {"slope": "scale", "single": "float32", "single_inputs": "float32_inputs"}
_VALUES = {"shares": "probabilities", "single": "float32", "truncated single": "truncated float32"}


def from_version_1(document: Document) -> Document:
    """Version 2 records each booster's link, and uses the field's own words for some names."""
    kind, labels = document.get("model"), document.get("labels")
    if kind == "adaboost":
        return {"tree_weights" if name == "says" else name: document[name] for name in document}
    if kind == "gradient_boosting" and isinstance(labels, list):
        return {"link": {0: "identity", 2: "logistic"}.get(len(labels), "softmax")} | document
    if kind != "imported":
        return document
    migrated = document | {
        name: _renamed(document[name])
        for name in ("arithmetic", "source", "readings")
        if name in document
    }
    if isinstance(source := migrated.get("source"), dict):
        library = str(source.get("library"))
        only = {"float32_only": source.get("float32_inputs", False)} if library == "ONNX" else {}
        migrated["source"] = _SOURCE_FIELDS.get(library, only) | source
    return migrated


def _renamed(record: object) -> object:
    if isinstance(record, list):
        return [_renamed(item) if isinstance(item, dict) else item for item in record]
    if not isinstance(record, dict):
        return record
    renamed = {_FIELD_NAMES.get(name, name): value for name, value in record.items()}
    for name in renamed.keys() & {"labels_by", "codes"}:
        renamed[name] = _VALUES.get(str(renamed[name]), renamed[name])
    return renamed


def from_version_2(document: Document) -> Document:
    """Version 3 only adds optional fields. One of them says how XGBoost reads a sparse matrix."""
    source = document.get("source")
    if isinstance(source, dict) and source.get("library") == "XGBoost":
        return document | {"source": source | {"absent_is_missing": True}}
    return document


# For each earlier version, the step to the next.
MIGRATIONS: Mapping[int, Callable[[Document], Document]] = {1: from_version_1, 2: from_version_2}
