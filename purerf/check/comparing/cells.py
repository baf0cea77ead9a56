"""One list of values for each feature that serves all the trees of one model, or of two.

The thresholds cut a feature's values into cells, within which no question can tell two values
apart. Each cell that holds an accepted input has at least one value in the list.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import inf, nextafter

from attrs import evolve

from purerf.backends.float32 import lowered
from purerf.check.comparing.boxes import Box, BoxedTree, merged
from purerf.check.comparing.domain import Domain
from purerf.check.comparing.reference import Reference
from purerf.check.comparing.values import Values, in_order, neighbours, special_values, unseen_name
from purerf.spec.data import Row, Value
from purerf.spec.tree import Leaf, Tree, from_preorder

# The most work that is spent on writing a whole model as one tree.
MOST_MERGING_STEPS = 20_000


def joint_domain(domains: Sequence[Domain]) -> Domain:
    """One feature's domain for two models. Whatever is special to either is special in it."""
    first = min(domains, key=lambda domain: (domain.is_numeric, not domain.reading.missing_between))
    if len(domains) == 1:
        return first
    thresholds = sorted({threshold for domain in domains for threshold in domain.thresholds})
    return evolve(first, thresholds=thresholds)


def listed_values(joint: Domain, domains: Sequence[Domain]) -> list[Value]:
    """A value from each cell that all the domains accept, and the special values."""
    if joint.is_text:
        names = [name for domain in domains for name in domain.feature.categories]
        return in_order([*names, unseen_name(names)], *domains)
    found = [value for domain in domains for value in special_values(domain)]
    cuts = sorted({cut for domain in domains for cut in _cuts(domain)})
    for low, high in pairwise([-inf, *cuts, inf]):
        ordinary = joint.ordinary_between(low, high) if joint.is_numeric else None
        if ordinary is not None and all(domain.accepts(ordinary) for domain in domains):
            found.append(ordinary)
        else:
            found += (v for v in (*neighbours(low), *neighbours(high)) if low < v <= high)
    return in_order([*found, joint.usual], *domains)


def _cuts(domain: Domain) -> Iterator[float]:
    """The numbers t such that the trees may tell `x <= t` from `x > t`."""
    yield from domain.thresholds
    if between := domain.reading.missing_between:
        yield from (nextafter(between[0], -inf), between[1])
    for category in domain.feature.categories:
        assert not isinstance(category, str)
        # A library may round a value to float32, or truncate it, before it looks for the category.
        for code in category - 1, category, category + 1:
            yield from (code, nextafter(code, -inf))
            yield from (lowered(code, strict=strict, cast=True) for strict in (False, True))


def values_of(model_domains: Sequence[Domain]) -> dict[int, Values]:
    """The values of each feature of one model."""
    return {
        feature: Values(domain, listed_values(domain, [domain]), domain.read)
        for feature, domain in enumerate(model_domains)
    }


def plainest_row(values: Mapping[int, Values], box: Box) -> Row:
    """The row of a box that is easiest to read."""
    return tuple(one.plainest(box.get(feature) or one.every) for feature, one in values.items())


def one_tree(reference: Reference, values: Mapping[int, Values]) -> Tree | None:
    """One tree whose leaves hold a model's very outputs, or None if it would be too large."""
    nodes = merged((BoxedTree(nodes, values) for nodes in reference.nodes), {}, MOST_MERGING_STEPS)
    if nodes is None:
        return None
    rows = [plainest_row(values, node) for node in nodes if isinstance(node, dict)]
    outputs = iter(reference.outputs(rows))
    return from_preorder([Leaf(next(outputs), 0, 0.0) if isinstance(n, dict) else n for n in nodes])
