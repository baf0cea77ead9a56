"""The scoreboard's faults are real, and the kit finds the worst of them by itself."""

import re
import shutil
import subprocess
import sys

import pytest
from attrs import evolve

from purerf import check
from purerf.backends.shipped import every_adapter, shipped_adapter
from purerf.cli.main import main
from tests.scoreboard.adapters.boosters_as_forests import LIGHTGBM
from tests.scoreboard.libraries import ADAPTERS, LIBRARIES, ROOT, conformance, file_of_faults
from tests.scoreboard.page import PATH, entry, heading

pytestmark = pytest.mark.filterwarnings("ignore")

BY_NAME = {library.name: library for library in LIBRARIES}


@pytest.mark.parametrize("name", [name for name in BY_NAME if BY_NAME[name].faults()])
def test_each_fault_gives_the_answer_that_the_page_shows(name):
    library, page = BY_NAME[name], PATH.read_text(encoding="utf-8")
    if f"### {heading(library)}\n" not in page:
        pytest.skip("the scoreboard has another version")
    section = page.partition(f"### {heading(library)}\n")[2].partition("\n#")[0]
    assert section.strip().splitlines()[2:] == [entry(library, one) for one in library.faults()]


def test_the_faults_are_confirmed_without_purerf():
    files = [file_of_faults(one.package) for one in LIBRARIES if not one.builds_on]
    imports = "; ".join(f"import {name[:-3].replace('/', '.')}" for name in files)
    program = f"import sys; sys.modules['purerf'] = None; {imports}"
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
    assert not any("purerf" in (ROOT / name).read_text(encoding="utf-8") for name in files)


def test_a_fault_explains_each_law_that_a_shipped_adapter_breaks():
    for name, adapter in every_adapter().items():
        (library,) = [one for one in LIBRARIES if ("--backend", name) in one.backends]
        assert adapter.known.keys() <= library.explained()


def test_the_readme_has_the_count():
    (count,) = re.findall(r"the (\d+) faults", PATH.read_text(encoding="utf-8"))
    assert int(count) == sum(len(library.faults()) for library in LIBRARIES)
    assert f"{count} faults" in (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["rpart", "ml-cart"])
def test_a_library_keeps_to_its_baseline(name):
    baseline = f"{ADAPTERS}/{name}.baseline.json"
    report = conformance("--baseline", baseline, "--timeout", "60", *BY_NAME[name].backends[0])
    assert [one for one in report["results"] if one["status"] in ("failed", "fixed")] == []
    assert report["ok"], report["unchecked"]


@pytest.mark.parametrize(("suffix", "runner"), [("R", "Rscript"), ("js", "node")])
def test_the_manuals_starter_program(suffix, runner, tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8")
    (program,) = re.findall(rf"```{suffix.lower()}\n(.*?)```", manual, re.S)
    (tmp_path / f"backend.{suffix}").write_text(program)
    shutil.copy(ROOT / "docs" / "starters" / f"serve.{suffix}", tmp_path)
    monkeypatch.setenv("NODE_PATH", str(ROOT / ADAPTERS / "node_modules"))
    monkeypatch.chdir(tmp_path)
    laws = ["--law", "new_values_go_with_a_neighbour", "--law", "many_features"]
    assert main(["conform", "--quiet", *laws, "--", runner, f"backend.{suffix}"]) == 0


@pytest.mark.parametrize(
    ("name", "law"), [("ranger", "missing_values"), ("mlpack", "greedy_growth")]
)
def test_an_ordinary_fault_is_listed_before_one_at_extreme_values(name, law):
    laws = "--law", "huge_values", "--law", law
    report = conformance("--timeout", "5", *laws, *BY_NAME[name].backends[0])
    assert report["findings"] == [law, "huge_values"]


def test_lightgbms_uneven_draws_are_listed_before_its_faults_at_extreme_values():
    adapter = evolve(LIGHTGBM, fit_tree=shipped_adapter("lightgbm").fit_tree, profile=None)
    laws = ["huge_values", "pairs_of_features_are_drawn_evenly"]
    assert [finding.law for finding in check.conform(adapter, laws=laws).findings] == laws[::-1]
