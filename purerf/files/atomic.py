"""Write a file whole, or leave it as it was."""

import os
from pathlib import Path
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]

GZIP = b"\x1f\x8b"  # How a packed file begins.


def write_atomically(path: FilePath, text: str | bytes) -> None:
    """Write beside the file and then rename, so that a failure never leaves half of one."""
    content = text.encode() if isinstance(text, str) else text
    try:
        if Path(path).exists() and not Path(path).is_file():  # A pipe or a device is not replaced.
            Path(path).write_bytes(content)
        else:
            _replace(Path(path).resolve(), content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".purerf-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
