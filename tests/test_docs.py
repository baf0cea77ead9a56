"""The docs are true: their examples run, and what they point to exists."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import purerf
from purerf.cli.main import parser

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def run_console(block):
    """Each `$` line runs in a shell. Any lines under it are its standard output."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        done = subprocess.run(
            command, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        assert done.returncode == 0, done.stderr
        if expected:
            assert doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS), (
                f"{command}\n{done.stdout}"
            )


def run_examples(page, languages):
    """Run a page's blocks in order, in one namespace and the current folder."""
    names, runner = {}, doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for language, block in re.findall(r"^```([\w ]+)\n(.*?)^```", text_of(page), re.M | re.S):
        if language in languages and language.startswith("console"):
            run_console(block)
        elif language in languages:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert runner.run(test, clear_globs=False).failed == 0
            names = test.globs


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@each_page
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page, ["pycon", "console"])


@each_page
def test_links(page):
    """A link whose text is a name in backticks must lead to the file that defines it."""
    for label, target in re.findall(r"\[([^]]*)\]\((?!https?:)([^)# ]+)[^)]*\)", text_of(page)):
        path = page.parent / target
        assert path.exists(), target
        if path.suffix == ".py" and re.fullmatch(r"`\w+`", label):
            assert re.search(rf"(def|class) {label.strip('`')}\b", text_of(path)), label


@each_page
def test_links_to_sections(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", text_of(page)):
        headings = re.findall(r"^#+ (.*)", text_of(page.parent / target if target else page), re.M)
        anchors = [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
        assert anchor in anchors, f"{target}#{anchor}"


def test_the_contents_list_every_page():
    listed = set(re.findall(r"\]\(([\w-]+\.md)\)", text_of(ROOT / "docs" / "README.md")))
    assert listed | {"README.md"} == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_every_public_name_is_documented():
    manual = "".join(map(text_of, PAGES))
    assert [name for name in purerf.__all__ if not re.search(rf"`(rf\.)?{name}\b", manual)] == []


def test_every_option_is_documented():
    commands = parser()._subparsers._group_actions[0].choices.values()
    options = {option for command in commands for option in command._option_string_actions}
    manual = "".join(map(text_of, PAGES))
    assert [option for option in options - {"-h"} if option not in manual] == []
