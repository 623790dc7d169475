"""The public data files: where they come from, and the cache that holds them."""

import csv
import functools
import os
from pathlib import Path
from typing import NamedTuple

import platformdirs

from cogjax_schemas.errors import CogjaxError


class Source(NamedTuple):
    sha256: str
    url: str


@functools.cache
def sources() -> dict[str, Source]:
    """Each file's path in the cache, with its checksum and commit-pinned address."""
    with Path(__file__).with_name("sources.tsv").open(encoding="utf-8") as file:
        return {
            row["path"]: Source(row["sha256"], row["url"]) for row in csv.DictReader(file, delimiter="\t")
        }


def data_folder() -> Path:
    return Path(os.environ.get("COGJAX_DATA") or platformdirs.user_cache_path("cogjax") / "data").expanduser()


def fetch(name: str) -> Path:
    """The checked local copy of a file, downloaded if it is not there yet."""
    import pooch

    source, path = sources()[name], data_folder() / name
    if path.exists():
        # Pooch would replace the file, and with it whatever the user changed.
        if pooch.file_hash(str(path)) != source.sha256:
            raise CogjaxError(
                f"{path} is not the published file: its checksum differs. Move it away and retry."
            )
        return path
    pooch.get_logger().setLevel("WARNING")
    try:
        downloader = pooch.HTTPDownloader(progressbar=True, timeout=30)
        pooch.retrieve(source.url, source.sha256, path.name, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if "SHA256" in str(error) else type(error).__name__
        raise CogjaxError(
            f"Could not download {name} ({cause}).\nGet it from {source.url}\nand save it as {path}\n"
            "or set COGJAX_DATA to a folder that has it."
        ) from None
    return path


def fetch_all() -> Path:
    """Download and check every file, and return the folder that holds them."""
    for name in sources():
        fetch(name)
    return data_folder()
