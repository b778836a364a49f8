import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from reqlens.errors import ReqlensError


def replace_file(path: Path, data: bytes) -> None:
    """Other processes, and a crash, see the old file or the new one and never a mix."""
    draft = path.with_name(f".{secrets.token_hex(6)}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise ReqlensError(f"{path} was not written: {error.strerror}") from error
