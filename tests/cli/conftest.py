from pathlib import Path

import pytest

from purerf.cli.main import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("table.csv").write_text("x,kind,y\n1,a,=1+1\n2,b,<b>\n3,a,=1+1\n4,b,<b>\n")

    def run(line, status=0):
        try:
            assert main(line.split()) == status
        except SystemExit as stop:
            assert stop.code == status  # noqa: PT017
        return capsys.readouterr()

    return run
