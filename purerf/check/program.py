"""A backend in any language: a child process that reads lines and answers with lines.

It is started without a shell, and every wait for it has a time limit. Its standard error is
left alone, so the user sees its own messages.
"""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from subprocess import PIPE, Popen, TimeoutExpired
from threading import Thread
from time import monotonic
from typing import IO

LONGEST_REPLY = 2**26  # In bytes, so that a program that prints without end cannot fill the memory.


class ProcessError(Exception):
    """The program crashed, or its reply was malformed."""


def ending(status: int) -> str:
    """How a process ended. A negative status is the number of a signal."""
    if -status in signal.valid_signals():
        return f"it was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"it ended with status {status}"


class Program:
    """A command that is started when it is first needed, and again after a crash or a hang."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self.command, self.timeout = command, timeout
        self._process: Popen[bytes] | None = None

    def ask(self, line: bytes) -> bytes:
        """Send one line and return the next line of output. The process keeps running."""
        return self._exchange(line + b"\n", to_the_end=False)

    def run(self, text: bytes) -> bytes:
        """Send the whole input, close it, and return all the output of a successful run."""
        return self._exchange(text, to_the_end=True)

    def _exchange(self, request: bytes, *, to_the_end: bool) -> bytes:
        if self._process is None:
            self._process = Popen(self.command, stdin=PIPE, stdout=PIPE, start_new_session=True)
        try:
            reply = _reply_of(self._process, request, self.timeout, to_the_end=to_the_end)
        except TimeoutExpired:
            self.stop()
            raise TimeoutError(f"it gave no reply within {self.timeout:g} s") from None
        except BaseException:
            self.stop()
            raise
        if to_the_end:
            self.stop()
        return reply

    def stop(self) -> None:
        """End the process, if there is one, and any that it started."""
        process, self._process = self._process, None
        if process is None:
            return
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
        # Closing waits for a read or a write in progress, which an escaped process could prolong.
        closer = Thread(target=_close, args=(process.stdin, process.stdout), daemon=True)
        closer.start()
        closer.join(1)


def _reply_of(process: Popen[bytes], request: bytes, timeout: float, *, to_the_end: bool) -> bytes:
    """A full pipe blocks its writer, so writing and reading each have a thread of their own."""
    stdin, stdout, deadline = process.stdin, process.stdout, monotonic() + timeout
    assert stdin is not None
    assert stdout is not None
    replies: list[bytes] = []

    def write() -> None:
        with suppress(OSError, ValueError):  # If the process has ended, the reader finds that out.
            stdin.write(request)
            stdin.close() if to_the_end else stdin.flush()

    def read() -> None:
        with suppress(ValueError):
            replies.append((stdout.read if to_the_end else stdout.readline)(LONGEST_REPLY))

    reader = Thread(target=read, daemon=True)
    Thread(target=write, daemon=True).start()
    reader.start()
    reader.join(timeout)
    if not replies:
        raise TimeoutExpired(process.args, timeout)
    if len(replies[0]) == LONGEST_REPLY:
        raise ProcessError(f"its reply is longer than {LONGEST_REPLY:,} bytes")
    if to_the_end or not replies[0]:
        status = process.wait(max(deadline - monotonic(), 0))
        if status or not to_the_end:
            raise ProcessError(ending(status))
    return replies[0]


def _close(*streams: IO[bytes]) -> None:
    for stream in streams:
        with suppress(OSError):
            stream.close()
