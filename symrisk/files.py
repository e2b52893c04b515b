"""Writing output files."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path


def write_whole(path: str | Path, content: str | bytes) -> Path:
    """Write a file all at once: an interruption leaves the old file, never half of the new one."""
    target = Path(path).resolve()
    data = content.encode() if isinstance(content, str) else content
    if target.exists() and not target.is_file():
        target.write_bytes(data)  # a device or a pipe must not be replaced
        return target
    if not target.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {target.parent} to write {target.name} in")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".symrisk-") as folder:
        draft = Path(folder, target.name)
        draft.write_bytes(data)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        os.replace(draft, target)
    return target
