"""The code that the guide quotes is the real code.

After a change to `purerf/spec/`, `python -m tests.test_guide` brings the quotations up to date.
"""

import ast
import re
from textwrap import dedent

import pytest

from tests.test_docs import ROOT, text_of

GUIDE = ROOT / "docs" / "guide"
CHAPTERS = sorted(GUIDE.glob("[1-9]-*.md"))

# A link to a definition, the rest of its paragraph, and then a block of Python.
QUOTATION = re.compile(
    r"(?P<lead>\[`(?P<name>\w+)`\]\((?P<file>[./]+purerf/spec/\S+\.py)\).*\n(?:.+\n)*\n```python\n)"
    r"(?:(?!```).*\n)*"
)
DEFINITIONS = ast.FunctionDef | ast.ClassDef


def source_of(path, name):
    """The text of a function or a class, without its docstrings."""
    text = text_of(path)
    definitions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, DEFINITIONS)]
    (found,) = [node for node in definitions if node.name == name]
    lines = dict(enumerate(text.splitlines(keepends=True), 1))
    for docstring in [node.body[0] for node in definitions if ast.get_docstring(node)]:
        blank_after = lines.get(docstring.end_lineno + 1) == "\n"
        for number in range(docstring.lineno, docstring.end_lineno + 1 + blank_after):
            lines[number] = ""
    return dedent("".join(lines[number] for number in range(found.lineno, found.end_lineno + 1)))


def with_real_code(page):
    def quoted(match):
        return match["lead"] + source_of(page.parent / match["file"], match["name"])

    return QUOTATION.sub(quoted, text_of(page))


@pytest.mark.parametrize("page", CHAPTERS, ids=lambda page: page.name)
def test_each_block_of_python_is_quoted_from_the_specification(page):
    text = text_of(page)
    assert len(QUOTATION.findall(text)) == text.count("```python\n")
    assert text == with_real_code(page)


if __name__ == "__main__":
    for chapter in CHAPTERS:
        chapter.write_text(with_real_code(chapter), encoding="utf-8")
