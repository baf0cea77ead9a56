"""`purerf audit`."""

import json
from pathlib import Path


def test_a_sound_model_passes_with_any_number_of_jobs(run):
    run("fit --example --trees 2 -o m.json")
    out, err = run("audit m.json --example")
    assert (out.startswith("OK: "), "2/2" in err) == (True, True)
    in_parallel = run("audit m.json --example --jobs 2")
    assert (in_parallel.out, "2/2" in in_parallel.err) == (out, True)


def test_a_fault_fails_unless_it_is_accepted(run):
    run("fit table.csv --target y --model tree -o m.json")
    report = json.loads(run("audit m.json table.csv --json").out)
    assert (report["status"], report["counts"]) == ("passed", {"optimal": 3})
    assert "NOT OK" in run("audit m.json table.csv --set max_depth=0", status=1).out
    out = run("audit m.json table.csv --set max_depth=0 --accept broken-limit=known").out
    assert (
        out.startswith("OK: the model was trained right, apart from"),
        "Accepted broken-limit" in out,
    ) == (True, True)
    assert "better-split" in run("audit m.json table.csv --accept typo=known", status=2).err


def test_doubt_has_an_exit_status_of_its_own(run):
    model = {"format": "purerf", "version": 1, "model": "imported", "features": ["x"]}
    Path("m.json").write_text(json.dumps(model | {"trees": [[{"value": [1]}]]}))
    Path("t.csv").write_text("x,y\n1,1\n2,1\n")
    assert "bags" in run("audit m.json t.csv --target y --set max_samples=2", status=3).out
