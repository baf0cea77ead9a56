"""The command as a process: its streams, its signals and its workers."""

import gzip
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import purerf as rf
from purerf.cli.pool import Pool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals, limits and /dev")

ROOT = str(Path(rf.__file__).parents[1])


def start(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell's background job ignores Ctrl-C, and would pass that on.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = [sys.executable, "-m", "purerf", *arguments]
    return subprocess.Popen(command, **pipes, process_group=0, preexec_fn=listen)


@pytest.fixture
def shell(run):
    """Run a line of shell, beside table.csv, a model m.json and 20,000 rows in many.csv."""
    run("fit table.csv --target y --model tree -o m.json")
    Path("many.csv").write_text("x,kind\n" + "1,a\n" * 20_000)
    environment = os.environ | {"PYTHONPATH": ROOT, "PYTHON": sys.executable}
    return lambda line: subprocess.run(
        ["sh", "-c", 'purerf() { "$PYTHON" -m purerf "$@"; }; ' + line],
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ulimit -f 8; PYTHONUNBUFFERED=1 purerf predict m.json many.csv >out", "too large"),
        ("ulimit -f 8; purerf predict m.json many.csv -o out", "out: File too large"),
        ("purerf predict m.json table.csv >/dev/full", "No space"),
        ("purerf predict m.json table.csv -o /dev/full", "/dev/full: No space"),
        ("purerf --help >/dev/full", "No space"),
        ("purerf show m.json >&-", "standard output: it is closed"),
        ("purerf predict m.json - <&-", "standard input is closed"),
        ("purerf predict m.json - -o table.csv <table.csv", "also an input"),
        ("gzip <table.csv | purerf fit - --target y", "standard input: it is packed with gzip"),
        ("gzip <m.json | purerf show -", "it is packed with gzip"),
        ("ulimit -v 300000; purerf fit /dev/zero --target y", "out of memory"),
    ],
)
def test_a_failure_gives_a_message_and_status_2(shell, line, cause):
    result = shell(line)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr


def test_a_broken_standard_error_changes_no_result(shell):
    assert shell("purerf show absent.json 2>/dev/full").returncode == 2
    result = shell("purerf fit table.csv --target y --trees 2 -o - 2>&-")
    assert (result.returncode, len(rf.loads(result.stdout).trees)) == (0, 2)


def test_a_dash_is_standard_input_or_output(shell):
    fit = "purerf fit - --target y --model tree -o - <table.csv"
    result = shell(f"{fit} | purerf predict - table.csv -o -")
    assert result.stdout.split() == ["prediction", *["'=1+1", "<b>"] * 2]
    assert not Path("-").exists()


def test_output_is_compressed_by_its_suffix(run):
    run("fit table.csv --target y --model tree -o m.json")
    run("predict m.json table.csv -o out.csv.gz")
    expected = run("predict m.json table.csv").out
    assert gzip.decompress(Path("out.csv.gz").read_bytes()).decode() == expected


def test_a_label_cannot_command_a_terminal(run, monkeypatch):
    rf.save(rf.fit_tree(rf.classification([[1], [9]], ["\x1b[2J", "b"], ["x"])), "m.json")
    assert "\x1b[2J" in run("predict m.json table.csv").out
    terminal, other_end = os.openpty()
    with os.fdopen(other_end, "w") as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        run("predict m.json table.csv --proba")
        shown = os.read(terminal, 4096)
    os.close(terminal)
    assert (b"\x1b" in shown, b"\\x1b[2J" in shown) == (False, True)


def test_a_bug_does_not_look_like_a_failed_check(run, monkeypatch):
    monkeypatch.setattr(rf, "read_csv", None)
    assert "TypeError" in run("fit table.csv --target y", status=2).err


def test_closed_pipe():
    with start("fit", "--example", "--quiet", "--trees=1") as process:
        process.stdout.close()
        err = process.stderr.read()
    assert (process.returncode, b"Error" in err) == (141, False)


@pytest.mark.slow
@pytest.mark.parametrize(
    "line", ["fit -o -", "evaluate --folds=2 --repeats=1", "importance --repeats=1"]
)
def test_jobs_change_no_byte(line):
    printed = []
    for jobs in "12":
        with start(*line.split(), "--example", "--trees=3", "--jobs", jobs) as process:
            printed.append(process.communicate()[0])
    assert printed[0] == printed[1] != b""


@pytest.mark.parametrize(
    ("jobs", "send", "number", "status"),
    [
        ("1", os.killpg, signal.SIGINT, 130),
        ("2", os.killpg, signal.SIGINT, 130),
        ("2", os.kill, signal.SIGTERM, 143),
        ("2", os.kill, signal.SIGKILL, -9),
    ],
)
def test_a_signal_ends_the_command_and_its_workers(tmp_path, jobs, send, number, status):
    output = tmp_path / "m"
    with start("fit", "--example", "--trees=500000", "--jobs", jobs, "-o", output) as process:
        while process.stderr.read(1) not in (b"%", b""):  # Wait for the progress bar.
            pass
        send(process.pid, number)
        _, err = process.communicate(timeout=60)  # A living worker would hold the pipes open.
    assert (process.returncode, b"Traceback" in err) == (status, False)
    assert list(tmp_path.iterdir()) == []


def test_workers_are_stopped_even_halfway_through_a_result():
    script = """if True:
        from purerf.cli.pool import Pool
        with Pool(2) as pool:
            for _ in pool.map(bytes, [3 * 10**7] * 9):
                raise SystemExit(7)
    """
    assert subprocess.run([sys.executable, "-c", script], timeout=60, check=False).returncode == 7


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_workers_error_or_death_reaches_the_caller():
    with Pool(1) as pool:
        with pytest.raises(rf.DataError, match="no rows"):
            pool.submit(rf.regression, [], []).result()
        with pytest.raises(ChildProcessError, match="worker process died"):
            pool.submit(os._exit, 1).result()
