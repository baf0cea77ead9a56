"""Models to explain: fitted ones of every kind, and trees of any shape."""

from attrs import evolve
from hypothesis import strategies as st

import purerf as rf
from purerf.spec.questions import AtMost, IsMissing, OneOf
from purerf.spec.tree import Branch, Leaf
from tests import strategies

FEATURES = 4

cells = st.sampled_from([0, 1, 2, 3, None])
rows = st.tuples(*[cells] * FEATURES)
features = st.integers(0, FEATURES - 1)
questions = st.one_of(
    st.builds(AtMost, features, st.sampled_from([0, 0.5, 1, 2]), st.booleans()),
    st.builds(OneOf, features, st.frozensets(st.integers(0, 3), min_size=1), st.booleans()),
    st.builds(IsMissing, features),
)
leaves = st.builds(
    Leaf,
    st.tuples(st.integers(-9, 9).map(float)),
    st.just(1),
    st.sampled_from([0.0, 1e-9, 0.01, 0.02, 0.05]),
)
# These repeat features on a path, and have leaves that no row reaches and subtrees with no cover.
trees = st.recursive(
    leaves, lambda sides: st.builds(Branch, questions, sides, sides), max_leaves=16
)


def forest_of(members, feature_count=FEATURES):
    """A regression forest that has these trees."""
    data = rf.regression([[0] * feature_count], [0])
    return evolve(rf.fit_forest(data, rf.Key(0), n_estimators=len(members)), trees=tuple(members))


def chain(depth, cover):
    """Question i asks about feature i, and leaf i holds (i / depth) squared."""
    tree = Leaf((1.0,), 1, cover(depth))
    for i in reversed(range(depth)):
        tree = Branch(AtMost(i, 0.5, True), tree, Leaf(((i / depth) ** 2,), 1, cover(i)))
    return forest_of([tree], depth)


@st.composite
def fitted_with_rows(draw):
    """A fitted model of any kind, and two lists of rows for it."""
    model = draw(strategies.models())
    return model, draw(strategies.new_rows(model.schema)), draw(strategies.new_rows(model.schema))
