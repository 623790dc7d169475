"""The corpora's R data files. Reading one takes up to half a minute, so its columns are kept in the cache."""

import io
import warnings

import numpy as np
import polars as pl

from cogjax.corpora.sources import fetch, sources
from cogjax.files.cache import Entry, cache_folder, remembered
from cogjax.files.reading import from_pandas


def read_r_table(name: str, columns: list[str], encoding: str = "utf-8") -> pl.DataFrame:
    path = fetch(name)

    def as_parquet() -> Entry:
        import rdata

        with warnings.catch_warnings(action="ignore"):  # about classes such as tibble, which still convert
            (frame,) = rdata.read_rda(path, default_encoding=encoding, force_default_encoding=True).values()
        file = io.BytesIO()
        from_pandas(frame[columns]).write_parquet(file)
        return Entry({"parquet": np.frombuffer(file.getvalue(), np.uint8)})

    entry = remembered(cache_folder("tables"), (sources()[name].sha256, columns, encoding), as_parquet)
    return pl.read_parquet(entry.arrays["parquet"].tobytes())
