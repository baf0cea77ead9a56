"""Decision regions tile the plane with the model's own answers."""

import subprocess
import sys

import pytest
from hypothesis import given

import purerf as rf
from tests import strategies as some


@pytest.mark.parametrize("fit", [rf.fit_tree, rf.fit_adaboost])
@given(key=some.keys)
def test_regions(fit, key):
    data = rf.noisy_diagonal(key, 12)
    model = fit(data, key, max_depth=3)
    cells = rf.decision_regions(model, data, "y", "x", resolution=4).cells
    centres = [(sum(x) / 2, sum(y) / 2) for y, x, _ in cells]
    assert rf.predict_proba(model, centres) == [output for _, _, output in cells]
    sides = [
        max(cell[axis][1] for cell in cells) - min(cell[axis][0] for cell in cells)
        for axis in (0, 1)
    ]
    assert sum((a[1] - a[0]) * (b[1] - b[0]) for a, b, _ in cells) == pytest.approx(
        sides[0] * sides[1]
    )


def test_without_the_extra_the_error_says_what_to_install(tmp_path):
    code = "import sys; sys.modules['altair'] = None; import purerf.cli.main as m; exit(m.main())"
    done = subprocess.run(
        [sys.executable, "-c", code, "report", "--example"], capture_output=True, cwd=tmp_path
    )
    assert (done.returncode, b"pip install altair" in done.stderr) == (2, True)
