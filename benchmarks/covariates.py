"""What the prediction adds to a mixed model that has its inputs, on UCL, which the model never trained on.

Writes results/covariates.csv, which docs/predicting.md quotes. Needs R with lme4, and `Rscript` on the path.
"""

import subprocess
import tempfile
from pathlib import Path

import polars as pl

import cogjax
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL, WORD_KEY

_HERE = Path(__file__).parent


def readings_with_covariates() -> pl.DataFrame:
    """One row per reader and word, without each sentence's first and last word."""
    corpus = cogjax.load_corpus("ucl")
    assert corpus.words is not None and corpus.word_readings is not None
    words = cogjax.load().predict(
        corpus.words.select(*WORD_KEY, "word"), lm=DEFAULT_LANGUAGE_MODEL, skips="exclude"
    )
    place = pl.col("word_id")
    words = words.with_columns(words_left=place.max().over("text_id") - place)
    inner = words.filter(place > place.min().over("text_id"), pl.col("words_left") > 0)
    return corpus.word_readings.join(inner.with_row_index("token"), WORD_KEY)


def main() -> None:
    results = _HERE / "results" / "covariates.csv"
    with tempfile.TemporaryDirectory() as folder:
        readings = Path(folder, "readings.csv")
        readings_with_covariates().write_csv(readings)
        subprocess.run(["Rscript", _HERE / "covariates.R", readings, results], check=True)
    print(results.read_text(encoding="utf-8"))


if __name__ == "__main__":
    main()
