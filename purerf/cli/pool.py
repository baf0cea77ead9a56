"""Worker processes that can be stopped at any moment.

`ProcessPoolExecutor` shares one pipe among its workers, and waits for ever if one of them dies
halfway through a result. Here each worker has its own pipe, which simply closes.
"""

import os
import signal
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from multiprocessing import Pipe, Process, parent_process
from multiprocessing.connection import Connection
from queue import SimpleQueue
from threading import Thread
from typing import ParamSpec, TypeVar, cast

CallArguments = ParamSpec("CallArguments")
Result = TypeVar("Result")


class Pool(ThreadPoolExecutor):
    """Each thread sends a job to an idle process and waits for the result."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._processes: list[Process] = []
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        for _ in range(size):
            ours, theirs = Pipe()
            process = Process(target=_serve, args=(theirs,), daemon=True)
            process.start()
            theirs.close()
            self._processes.append(process)
            self._idle.put(ours)

    def submit(
        self,
        job: Callable[CallArguments, Result],
        /,
        *args: CallArguments.args,
        **kwargs: CallArguments.kwargs,
    ) -> Future[Result]:
        return super().submit(self._run, partial(job, *args, **kwargs))

    def _run(self, job: Callable[[], Result]) -> Result:
        connection = self._idle.get()
        try:
            connection.send(job)
            error, result = connection.recv()
        except (EOFError, OSError):
            raise ChildProcessError("a worker process died, perhaps for lack of memory") from None
        finally:
            self._idle.put(connection)
        if error is not None:
            raise error
        return cast(Result, result)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """End the workers at once, whatever they are doing."""
        for process in self._processes:
            process.kill()
        super().shutdown(wait, cancel_futures=cancel_futures)
        for process in self._processes:
            process.join()


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which acts on it.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            connection.send((None, connection.recv()()))
        except (EOFError, ConnectionError):
            return
        except Exception as error:
            connection.send((error, None))


def _end_with_parent() -> None:
    """A parent that is killed outright has no chance to end its workers."""
    if (parent := parent_process()) is not None:
        parent.join()
        os._exit(1)
