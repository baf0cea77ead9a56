"""Call a Python adapter in a child process, so that its crash or its hang is only a finding.

The child is forked, since an adapter may be a closure or hold a C library, and cannot be pickled.
"""

import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from multiprocessing.connection import Connection, Pipe
from typing import Any, get_args

from attrs import evolve

from purerf.api.cells import as_list
from purerf.backends.adapter import Adapter, ModelKind
from purerf.check.case import Case
from purerf.check.conformance.patience import Patience
from purerf.check.conformance.subject import Fitted, fitted
from purerf.check.conformance.violations import BackendError, DeclinedError
from purerf.check.program import ProcessError, ending
from purerf.spec.data import Dataset, Row, Value

KEPT_FITS = 4  # No law goes back to a fit that is older.


@contextmanager
def isolated(adapter: Adapter, timeout: float | None) -> Iterator[Adapter]:
    """An adapter whose calls go to a child. With no timeout, or on Windows, it is the same one."""
    if timeout is None or not hasattr(os, "fork"):
        yield adapter
        return
    child = _Child(adapter, Patience(timeout))
    kinds = filter(adapter.fit_for, get_args(ModelKind))
    fits: dict[str, Any] = {f"fit_{kind}": partial(child.fit, kind) for kind in kinds}
    try:
        yield evolve(adapter, **fits)
    finally:
        child.stop()


class _Child:
    """The parent's side. The process is started when it is first needed, and after a crash."""

    def __init__(self, adapter: Adapter, patience: Patience) -> None:
        self._adapter, self._patience, self._numbers = adapter, patience, count()
        self._running: tuple[int, Connection] | None = None

    def fit(self, kind: ModelKind, data: Dataset, **parameters: object) -> Fitted:
        case = Case(data, parameters)
        ask = partial(self._ask, case, next(self._numbers))
        has_model, has_function = ask("fit", kind, case)
        return Fitted(
            partial(ask, "model") if has_model else None,
            partial(ask, "predict") if has_function else None,
        )

    def _ask(self, case: Case, number: int, method: str, *arguments: object) -> Any:
        self._running = self._running or _started(self._adapter)
        _, connection = self._running
        with self._patience.waiting(case) as seconds:
            try:
                connection.send((seconds, method, number, arguments))
                reply = connection.recv() if connection.poll(seconds) else None
            except (EOFError, OSError):
                raise ProcessError(ending(self.stop())) from None
            if reply is None:
                self.stop()
                raise TimeoutError
        error, result = reply
        if error is not None:
            raise error
        return result

    def stop(self) -> int:
        """End the process and any that it started, and give its exit status."""
        if self._running is None:
            return 0
        (pid, connection), self._running = self._running, None
        for kill in os.killpg, os.kill:
            with suppress(ProcessLookupError, PermissionError):
                kill(pid, signal.SIGKILL)
        connection.close()
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _started(adapter: Adapter) -> tuple[int, Connection]:
    ours, theirs = Pipe()

    def fork() -> int:
        if pid := os.fork():
            return pid
        try:
            ours.close()
            warnings.filters = filters
            _serve(adapter, theirs)
        finally:
            os._exit(0)

    _flush()
    filters = warnings.filters
    # A child would wait for ever on the OpenMP threads of the thread that forked it. A new thread
    # has none. Python warns of every fork beside another thread.
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(1) as thread:
        pid = thread.submit(fork).result()
    theirs.close()
    return pid, ours


def _serve(adapter: Adapter, connection: Connection) -> None:
    os.setsid()
    for number in signal.SIGTERM, signal.SIGALRM:
        signal.signal(number, signal.SIG_DFL)
    fits = _Fits(adapter)
    while True:
        seconds, method, fit_number, arguments = connection.recv()
        signal.alarm(int(seconds) + 10)  # This ends a hang if the parent was killed meanwhile.
        reply: tuple[Exception | None, object]
        try:
            reply = None, getattr(fits, method)(fit_number, *arguments)
        except DeclinedError as reason:
            reply = DeclinedError(str(reason)), None
        except BaseException as error:
            reply = BackendError(f"{type(error).__name__}: {error}"), None
        signal.alarm(0)
        _flush()
        connection.send(reply)


class _Fits:
    """The child's side: the adapter's latest fits, by number."""

    def __init__(self, adapter: Adapter) -> None:
        self._adapter, self._fits = adapter, dict[int, Any]()

    def fit(self, number: int, kind: ModelKind, case: Case) -> tuple[bool, bool]:
        self._fits.pop(number - KEPT_FITS, None)
        one = self._fits[number] = fitted(self._adapter, kind, case)
        return one.read_model is not None, one.function is not None

    def model(self, number: int) -> object:
        return self._fits[number].read_model()

    def predict(self, number: int, rows: Sequence[Row]) -> list[Value]:
        return as_list(self._fits[number].function(rows), "the predictions")


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
