"""Writing a file whole or not at all, and telling whether content has changed."""

import hashlib
import os
import uuid
from collections.abc import Callable
from pathlib import Path


def write(path: Path, content: bytes | str, place: Callable = os.replace) -> None:
    """Replace a file in one step, so that an interruption leaves the old one or the new one."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(data)
        place(draft, path)
    except PermissionError:
        raise ValueError(
            f"{path} cannot be written. If another program has it open, close it and try again."
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def place_if_absent(draft: Path, path: Path) -> None:
    """For `write`. The system itself refuses, with FileExistsError, so no check can be outrun."""
    try:
        os.link(draft, path)
    except OSError:  # a USB stick or a cloud drive has no links, and "x" refuses as a link does
        file = path.open("xb")
        try:
            with file:
                file.write(draft.read_bytes())
        except BaseException:
            path.unlink()
            raise


def fingerprint(content: bytes | str, length: int) -> str:
    """The first digits of a hash. Users' files hold these, so the recipe must never change."""
    data = content.encode() if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:length]
