"""The public data files: where they come from, and the cache that holds them."""

import csv
import functools
import os
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

import platformdirs

from cogjax.files.atomic import atomic_path
from cogjax_schemas.errors import CogjaxError

_RETRIES = 3  # after 1, 2 and 3 seconds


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


def files_in(folder: str) -> list[str]:
    return [name for name in sources() if name.startswith(f"{folder}/")]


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
    try:
        with atomic_path(path) as partial:
            _download(source, partial)
    except _DownloadError as error:
        raise CogjaxError(
            f"Could not download {name} ({error}).\nGet it from {source.url}\nand save it as {path}\n"
            "or set COGJAX_DATA to a folder that has it."
        ) from None
    return path


class _DownloadError(CogjaxError):
    """Only the cause."""


def _download(source: Source, path: Path) -> None:
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    store = pooch.Pooch(
        path.parent, "", {path.name: source.sha256}, {path.name: source.url}, retry_if_failed=_RETRIES
    )
    try:
        store.fetch(path.name, downloader=pooch.HTTPDownloader(progressbar=True, timeout=30))
    except requests.HTTPError as error:
        assert error.response is not None
        status = error.response.status_code
        advice = (
            ": too many requests, so wait a few minutes" if status == HTTPStatus.TOO_MANY_REQUESTS else ""
        )
        raise _DownloadError(f"the server answered {status}{advice}") from None
    except requests.Timeout:
        raise _DownloadError("the server did not answer in time") from None
    except requests.RequestException:
        raise _DownloadError("the connection failed") from None
    except ValueError:
        raise _DownloadError("its checksum is wrong") from None


def fetch_all() -> Path:
    """Download and check every file, and return the folder that holds them."""
    for name in sources():
        fetch(name)
    return data_folder()
