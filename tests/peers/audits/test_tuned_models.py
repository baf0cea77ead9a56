"""Models as people really configure them get a verdict on every node, and no false alarm."""

import pytest

from purerf import check
from tests.peers.audits.confirming import CONFIRMATIONS
from tests.peers.audits.matrix import MATRIX
from tests.peers.audits.searching import SPLITS_CATEGORIES, configuration
from tests.peers.audits.tuned import TAKE_CATEGORIES, codes, trained

pytestmark = pytest.mark.filterwarnings("ignore")


def assert_passed_or_truly_faulty(arguments):
    model, data = trained(**arguments)
    report = check.audit(model, data)
    assert not report.counts["unchecked"], report
    for shortcut in [one for one in report.deviations if one.code != "precision-loss"][:1]:
        assert CONFIRMATIONS[shortcut.code](model, arguments, shortcut), report
    if not report.ok:
        assert len(codes(report)) == 1, report
        assert CONFIRMATIONS[report.findings[0].code](model, arguments, report.findings[0]), report


@pytest.mark.parametrize(("heading", "kind", "classes", "parameters"), MATRIX)
def test_the_matrix(heading, kind, classes, parameters):
    takes_categories = kind in TAKE_CATEGORIES or (
        SPLITS_CATEGORIES and kind in ("tree", "forest") and classes < 3
    )
    table = {"gaps": kind not in ("boosting", "adaboost"), "categories": takes_categories}
    assert_passed_or_truly_faulty({"kind": kind, "classes": classes} | table | parameters)


@pytest.mark.parametrize(
    "seed", [*range(51), *(pytest.param(seed, marks=pytest.mark.seeds) for seed in range(51, 600))]
)
def test_a_random_search_raises_no_false_alarm(seed):
    assert_passed_or_truly_faulty(configuration(seed))
