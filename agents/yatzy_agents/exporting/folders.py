"""Writes generated files into a folder, and replaces none that is somebody else's."""

import gzip
from collections.abc import Mapping
from pathlib import Path

from yatzy_env import YatzyError
from yatzy_env.files import atomic

#: One file of each generated folder holds these words.
MARK = "written by yatzy-env"


def sizes(files: Mapping[str, bytes]) -> dict[str, int]:
    gzipped = sum(len(gzip.compress(data)) for data in files.values())
    return {"bytes": sum(map(len, files.values())), "gzipped_bytes": gzipped}


def write_folder(folder: Path, files: Mapping[str, bytes], marked: str) -> None:
    """In their order. Other files in the folder stay. `marked` names the file with the `MARK`."""
    if folder.is_file():
        raise YatzyError(f"{folder} is a file: name a folder")
    if not ((folder / marked).is_file() and MARK.encode() in (folder / marked).read_bytes()):
        for name, data in files.items():
            if (path := folder / name).is_dir() or (path.exists() and path.read_bytes() != data):
                raise YatzyError(f"{path} exists, and would be lost: name a new or empty folder")
    for name, data in files.items():
        with atomic(folder / name) as file:
            file.write(data)
