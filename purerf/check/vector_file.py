"""Test vectors: cases with their right answers, for a backend that wants no Python in its tests."""

import json
from pathlib import Path

from purerf.files.models.strict_json import Document

PATH = Path(__file__).with_name("vectors.json")


def vectors() -> Document:
    """The whole document. `docs/vectors.md` describes it.

    >>> from purerf import check
    >>> check.vectors()["cases"][0]["id"]
    'key/seed'
    """
    document: Document = json.loads(PATH.read_text(encoding="utf-8"))
    return document
