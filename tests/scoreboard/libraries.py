"""The libraries on the scoreboard, and how each is run."""

import json
import subprocess
import sys
from importlib import import_module, metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from purerf.check.conformance.conform import every_law
from tests.scoreboard.faults import faults_in, in_javascript, in_r
from tests.scoreboard.outcomes import Outcome, outcomes_in

ROOT = Path(__file__).parents[2]
ADAPTERS = "tests/scoreboard/adapters"


class Library(NamedTuple):
    name: str
    language: str
    package: str
    """What it is imported as."""
    backends: tuple[tuple[str, ...], ...] = ()
    """The arguments of each run of `purerf conform`."""
    is_compared: bool = False
    """Whether `deployments` has a run for it."""
    builds_on: str = ""
    """A package whose faults it shows too. They count only there."""

    def version(self):
        if self.language == "R":
            return in_r(f"packageDescription('{self.package}')$Version")[0]
        if self.language == "JavaScript":
            return in_javascript(f"require('{self.package}/package.json').version")
        return metadata.version(metadata.packages_distributions()[self.package][0])

    def faults(self):
        return [] if self.builds_on else faults_of(self.package)

    def explained(self):
        faults = faults_of(self.builds_on or self.package)
        return {name for fault in faults for name in fault.explains}


def file_of_faults(package):
    return f"tests/scoreboard/faults/of_{package.lower().replace('-', '_')}.py"


def faults_of(package):
    return faults_in(import_module(file_of_faults(package).removesuffix(".py").replace("/", ".")))


def python(name, package, *backends, is_compared=False):
    paths = (f"{ADAPTERS}/{one}" if ":" in one else one for one in backends)
    return Library(name, "Python", package, tuple(("--backend", one) for one in paths), is_compared)


def r(name):
    return Library(name, "R", name, (("--", "Rscript", f"{ADAPTERS}/{name}.R"),))


def javascript(name, **more):
    return Library(name, "JavaScript", name, (("--", "node", f"{ADAPTERS}/{name}.js"),), **more)


FORESTS = "boosters_as_forests.py"

LIBRARIES = [
    python("scikit-learn", "sklearn", "sklearn", "sklearn-hist"),
    python("XGBoost", "xgboost", "xgboost", "xgboost-hist", f"{FORESTS}:XGBOOST", is_compared=True),
    python("LightGBM", "lightgbm", "lightgbm", f"{FORESTS}:LIGHTGBM", is_compared=True),
    python("YDF", "ydf", "ydf"),
    python("scikit-learn-intelex", "sklearnex", "for_intelex.py:ADAPTER"),
    python("mlpack", "mlpack", "for_mlpack.py:ADAPTER"),
    python("OpenCV", "cv2", "for_opencv.py:ADAPTER"),
    python("cartlet", "cartlet", "for_cartlet.py:ADAPTER"),
    *map(r, ["ranger", "rpart", "randomForest"]),
    javascript("ml-cart"),
    javascript("ml-random-forest", builds_on="ml-cart"),
    python("CatBoost", "catboost", is_compared=True),
    python("skl2onnx", "skl2onnx", is_compared=True),
    python("onnxmltools", "onnxmltools", is_compared=True),
    python("ONNX Runtime", "onnxruntime", is_compared=True),
    python("Treelite", "treelite", is_compared=True),
    python("m2cgen", "m2cgen", is_compared=True),
    python("shap", "shap", is_compared=True),
]


def output_of(module, *arguments):
    """Each run has a process of its own, so that no library can disturb another."""
    command = [sys.executable, "-m", module, *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if not done.stdout:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def conformance(*arguments):
    """The kit's report, as JSON."""
    with TemporaryDirectory() as folder:
        options = "--json", "--quiet", "--failures", folder
        return json.loads(output_of("purerf", "conform", *options, *arguments))


def outcomes_of(library):
    outcomes = []
    for backend in library.backends:
        results = conformance(*backend)["results"]
        outcomes += (_outcome(one) for one in results if one["status"] != "skipped")
    if library.is_compared:
        outcomes += outcomes_in(output_of("tests.scoreboard.deployments", library.package))
    return outcomes


def _outcome(result):
    """A failure that an adapter declares is a failure here all the same."""
    law = every_law()[result["law"]]
    if "expected" in result:
        return Outcome(law.family, "failed", [law.name])
    has_passed = result["status"] in ("passed", "fixed")
    return Outcome(law.family, "passed" if has_passed else "inconclusive", [])
