"""The quick reader of saved models accepts just what the general one does, and reads it alike."""

import re

import pytest
from hypothesis import given

import purerf as rf
from purerf.files.models.loading import model_as_saved, model_from
from purerf.files.models.saving import OPENING
from purerf.files.models.strict_json import parse
from tests import strategies as some
from tests.files.test_models import KINDS, TEXT

TOKEN = re.compile(r'"\w*"|[-+.e\d]+|.', re.DOTALL)
REPLACEMENTS = [
    *("", "0", "1", "2", "01", "0.0", "-0.5", "1.5", "1.", "1e+999", "1e-999", "\u0661"),
    *("true", '"left"', '"value"', '0,"left":1', "{", "]", "},{", ",\n"),
]


@given(some.models())
def test_a_saved_model_is_read_quickly(model):
    text = rf.dumps(model)
    assert text.encode().startswith(OPENING)
    assert rf.dumps(model_as_saved(text)) == text


@pytest.mark.parametrize("text", [TEXT, rf.dumps(KINDS[-1])], ids=["own", "imported"])
def test_no_change_to_one_token_is_read_differently(text):
    start = text.index(',\n"trees"')
    if text is not TEXT:  # One tree is enough.
        text = text[: text.index("}],\n", start)] + "}]\n]\n}\n"
        text = re.sub(r'"gains":.*,\n', "", text)
    assert model_as_saved(text)
    for token in list(TOKEN.finditer(text, start))[:200]:
        for replacement in REPLACEMENTS:
            changed = text[: token.start()] + replacement + text[token.end() :]
            if model := model_as_saved(changed):
                assert rf.dumps(model) == rf.dumps(model_from(parse(changed))), changed


def test_categories_that_look_like_the_layout():
    names = ["},{", ',"left":1', "a", ',\n"trees":[\n']
    model = rf.fit_tree(rf.classification([[name] for name in names], "wxyz"))
    assert rf.loads(rf.dumps(model)) == model
