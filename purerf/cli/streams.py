"""Make every failure to write standard output an error that the command can report."""

import errno
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TextIO


class _Closed(io.StringIO):
    def write(self, text: str) -> int:
        raise OSError(errno.EBADF, "it is closed", "standard output")


def prepare_streams() -> None:
    """Replace the standard streams that would lose text silently."""
    if sys.stderr is None:  # `print` would send the notes to standard output.
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    if sys.stdout is None:
        sys.stdout = _Closed()
    elif isinstance(raw := getattr(sys.stdout, "buffer", None), io.RawIOBase):
        # With PYTHONUNBUFFERED, the rest of a write that a full disk cuts short is dropped.
        encoding, errors = sys.stdout.encoding, sys.stdout.errors
        sys.stdout = open(raw.fileno(), "w", 1, encoding, errors, closefd=False)  # noqa: SIM115


def settle(stream: TextIO) -> None:
    """Flush a stream or discard its text. Otherwise Python would fail on it again as it exits."""
    try:
        stream.flush()
    except OSError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
