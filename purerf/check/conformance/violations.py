"""The ways in which a check can end, other than by passing."""


class ViolationError(AssertionError):
    """A law was broken. Two violations with the same `symptom` may well have one cause."""

    def __init__(self, expected: object, given: object, symptom: str = "") -> None:
        super().__init__(f"expected {expected}, and got {given}")
        self.expected, self.given, self.symptom = expected, given, symptom


class InconclusiveError(AssertionError):
    """Something that decides a case is unknown. The message says what to supply."""


class SkipError(Exception):
    """A law does not apply to this backend."""


class UnsuitableError(SkipError):
    """One case does not apply to this backend, though others of the same law may."""


class DeclinedError(UnsuitableError):
    """An adapter raises this, with the reason, for a case that its backend does not support."""


class BackendError(Exception):
    """The backend reported an error, in a process that goes on."""


def expect(holds: object, expected: object, given: object, symptom: str = "") -> None:
    """Break the law unless something holds, and show both answers."""
    if not holds:
        raise ViolationError(expected, given, symptom)


def expect_equal(expected: object, given: object) -> None:
    """Break the law unless two things are equal."""
    expect(expected == given, expected, given)


def need(holds: object, what: str) -> None:
    """Skip a law unless the backend supports something."""
    if not holds:
        raise SkipError(f"it does not support {what}")
