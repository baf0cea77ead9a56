"""The comparison: probe the backend, and report what differs."""

from collections.abc import Iterator
from typing import Any, Literal

from purerf.api import parameters
from purerf.api.datasets import Rows
from purerf.api.predict import plain_rows
from purerf.backends.loading import load
from purerf.backends.single import single
from purerf.check.comparing.answers import Backend, Predict
from purerf.check.comparing.causes import Pair
from purerf.check.comparing.grouping import findings_of
from purerf.check.comparing.matching import asked, mismatches
from purerf.check.comparing.probes import Probe, probes_for
from purerf.check.comparing.reference import Reference
from purerf.check.comparing.report import CompareReport
from purerf.check.comparing.values import Domain
from purerf.show.words import counted
from purerf.spec.data import Row
from purerf.spec.errors import ParameterError


def compare(
    model: Any,
    predict: Predict,
    *,
    inputs: Literal["float64", "float32"] = "float64",
    rows: Rows = (),
    tolerance: float | None = None,
    **given: Any,
) -> CompareReport:
    """Does `predict` agree with a model, on rows built to reach and to test every node?

    `model` is anything that `backends.load` reads. `predict` takes a list of tuples, with NaN
    for a missing number, and gives for each a number, class shares or a label, or else the pair
    of all labels and all shares. `inputs="float32"` keeps to values that such a runtime can
    receive. `rows` are compared too. `tolerance` is an absolute one, in place of the default.

    >>> tree = rf.fit_tree(rf.regression([[0], [1]], [5, 7]))
    >>> compare(tree, lambda rows: [7 if x >= 0.5 else 5 for (x,) in rows]).findings[0].cause
    '`<` is used for `<=`'
    """
    model = load(model, **given)
    if not callable(predict):
        raise ParameterError(
            f"predict must be a function of a list of rows, not a {type(predict).__name__}"
        )
    single_only = parameters.one_of("inputs", inputs, ("float64", "float32")) == "float32"
    limit = None if tolerance is None else parameters.not_negative("tolerance", tolerance)
    reference, backend = Reference(model), Backend(predict, model.schema)
    built = probes_for(model, single_only)
    own = [_in_single(row) if single_only else row for row in plain_rows(model, rows)]
    probes = built.probes + list(map(Probe, own))
    pairs = asked(reference, backend, probes)
    wrong = _made_plainer(reference, backend, mismatches(reference, pairs, limit), limit)
    return CompareReport(
        findings=findings_of(reference, built.domains, pairs, wrong),
        rows=len(pairs),
        nodes=built.nodes,
        reached=built.reached,
        unchecked=tuple(_unchecked(reference, built.domains[0], pairs, len(probes))),
        names=model.schema.names,
    )


def _in_single(row: Row) -> Row:
    return tuple(
        value if value is None or isinstance(value, str) else single(value) for value in row
    )


def _made_plainer(
    reference: Reference, backend: Backend, wrong: list[Pair], limit: float | None
) -> list[Pair]:
    """If a probe's control differs too, its special value is not to blame, so that stands in."""
    controls = {
        probe.control: probe._replace(row=probe.control, control=None)
        for probe, _, given in wrong
        if probe.control and not given.failure
    }
    also = mismatches(reference, asked(reference, backend, list(controls.values())), limit)
    plainer: dict[Row | None, Pair] = {one.probe.row: one for one in also if not one.answer.failure}
    return [plainer.get(one.probe.control, one) for one in wrong]


def _unchecked(
    reference: Reference, domain: Domain, pairs: list[Pair], probes: int
) -> Iterator[str]:
    if len(pairs) < probes:
        yield f"{counted(probes - len(pairs), 'row')} in batches that failed"
    if reference.model.schema.labels:
        if not any(pair.answer.output for pair in pairs):
            yield "class shares, and any wrong turn that does not change the label"
        elif all(pair.answer.label is None for pair in pairs):
            yield "labels, since the backend gave only shares"
    if not domain.source.accepts_missing:
        yield "missing values, which the model's library refuses"
    if domain.single_only:
        yield "inputs that float32 cannot hold"
