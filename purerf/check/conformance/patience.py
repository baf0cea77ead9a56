"""How long the kit waits for a backend's reply."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from attrs import define

from purerf.check.case import Case
from purerf.check.program import ProcessError

TIMEOUT = 10  # In seconds, for a small table.
LONGEST_START = 30

# A fit gets the timeout once more for every so many cells that its trees read.
CELLS_PER_TIMEOUT = 20_000


@define
class Patience:
    """The time that a backend needs to start does not count, at first or after a crash."""

    timeout: float
    _start_up: float | None = None
    _is_running: bool = False

    @contextmanager
    def waiting(self, case: Case | None = None) -> Iterator[float]:
        """The seconds that one reply may take. The first reply shows how long a start takes."""
        limit, began = self.timeout * (1 + _cells(case) // CELLS_PER_TIMEOUT), monotonic()
        start_up = LONGEST_START if self._start_up is None else self._start_up
        allowed = limit if self._is_running else limit + start_up
        self._is_running = True
        try:
            yield allowed
        except TimeoutError:
            self._is_running, self._start_up = False, self._start_up or 0
            raise TimeoutError(f"it gave no reply within {limit:g} s") from None
        except ProcessError:
            self._is_running = False
            raise
        finally:
            if self._start_up is None:
                self._start_up = 2 * (monotonic() - began)  # A busy machine may need longer.


def _cells(case: Case | None) -> int:
    if case is None:
        return 0
    trees: int = case.parameters.get("n_estimators", 1)
    return len(case.data.rows) * len(case.data.schema.features) * trees
