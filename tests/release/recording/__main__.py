"""Record what a release saves, predicts and documents. Its output must never be made again.

Run `python -m tests.release.recording FOLDER` with that release and the `peers` extra installed.
`version_1/` is from commit d91f63e and `version_2/` from commit cad0024, both with
scikit-learn 1.9, XGBoost 3.2 and LightGBM 4.7. The second also used CatBoost 1.2.
"""

import doctest
import json
import re
import sys
from itertools import chain
from pathlib import Path

import purerf as rf
from tests.release import cases
from tests.release.recording import imported_cases

CASES = {
    "version_1": [cases.version_1, imported_cases.version_1],
    "version_2": [cases.version_2, cases.overshooting, imported_cases.version_2],
}


def examples(root):
    """For each page of the manual, the Python and the commands of its examples."""
    for page in [root / "README.md", *sorted(root.glob("docs/**/*.md"))]:
        blocks = re.findall(r"^```(pycon|console)( \w+)?\n(.*?)^```", page.read_text(), re.M | re.S)
        steps = []
        for language, extra, block in blocks:
            if language == "console":
                found = [{"command": line} for line in re.findall(r"^\$ (.*)", block, re.M)]
            else:
                parsed = doctest.DocTestParser().get_examples(block)
                found = [{"python": one.source, "raises": bool(one.exc_msg)} for one in parsed]
            steps += [step | {"needs": extra.strip()} for step in found]
        if steps:
            yield page.name, steps


def record(folder):
    answers = {}
    for name, model, rows in chain.from_iterable(make() for make in CASES[folder.name]):
        rf.save(model, folder / "models" / f"{name}.json")
        answers[name] = {"rows": rows, "predictions": rf.predict(model, rows)}
        if model.schema.labels:
            answers[name]["probabilities"] = rf.predict_proba(model, rows)
    manual = dict(examples(Path(rf.__file__).parent.parent))
    for name, entries in ("predictions", answers), ("examples", manual):
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
