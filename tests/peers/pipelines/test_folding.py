"""A folded pipeline has the pipeline's own scores, to the last bit."""

import pytest
from hypothesis import Phase, given, reject, settings
from hypothesis import strategies as st

import purerf as rf
from purerf import backends
from tests.peers.pipelines.drawn import at_thresholds, loans, pipelines

pytestmark = pytest.mark.filterwarnings("ignore")


@settings(max_examples=60, phases=[Phase.generate])
@given(pipelines(), st.integers(0, 2**16), st.sampled_from(["float32", "float64"]))
def test_the_scores_are_the_pipelines_at_every_threshold(pipeline, seed, dtype):
    frame, targets = loans(seed, dtype)
    try:
        pipeline.fit(frame, targets)
    except ValueError:  # A missing value reaches a step that refuses it.
        reject()
    model = backends.load(pipeline, dtypes=frame.dtypes)
    rows = at_thresholds(model, frame, seed)
    assert rf.predict(model, rows) == pipeline.predict(rows).tolist()
    assert rf.loads(rf.dumps(model)) == model
