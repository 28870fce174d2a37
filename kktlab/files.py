"""Reading users' text files, and writing files so that a failure loses nothing."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kktlab.errors import DataError


def read_bytes(path: str | os.PathLike[str], limit: int = -1) -> bytes:
    """Return a file's contents, or the first `limit` bytes of them."""
    try:
        with open(path, "rb") as file:
            return file.read(limit)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def decode(raw: bytes, source: str) -> str:
    """Return the text that `raw` holds, in one of the encodings that editors and Excel write."""
    from charset_normalizer import from_bytes

    # Mathematics looks like noise to the library's measure of mess, so that measure is off.
    encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
    matches = from_bytes(raw, cp_isolation=encodings, threshold=float("inf"))
    # Its favourite can turn a minus sign into "âˆ’". Bytes that are valid UTF-8 are UTF-8.
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise DataError(f"{source} is not text in a known encoding. Save it as UTF-8.")
    return str(match)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once it has been written whole."""
    target = Path(path).resolve()
    if os.path.exists(target) and not target.is_file():  # never put a file in a device's place
        raise DataError(f"Cannot write {path}: it is not an ordinary file. Choose another path.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".kktlab-") as folder:
            scratch = Path(folder) / target.name
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)  # a private file stays private
            scratch.replace(target)
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
