"""The cases of the attack. Half are models to audit, and half are deployments to compare."""

from itertools import count

from tests.peers.attack import deployments, models


def _subject(seed):
    return deployments if seed % 2 else models


def damaged(seed):
    """Damage is drawn until it is material."""
    cases = (_subject(seed).damaged((seed, attempt)) for attempt in count(1))
    return next(case for case in cases if case.is_material)


def sound(seed):
    return _subject(seed).sound((seed, 1))
