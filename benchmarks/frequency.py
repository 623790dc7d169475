"""How well XLM-R's subwords tell a word's frequency, on MECO's languages that have long word lists."""

import numpy as np
import polars as pl

import cogjax
from cogjax.inputs import named
from cogjax.inputs.extraction import Extractor
from cogjax.inputs.states import EncoderStates
from cogjax.model.pretrained import Pretrained
from cogjax.text.frequency import SHORT_LISTS_END, has_long_list
from cogjax_schemas.names import DEFAULT_MODEL


def listed_words() -> pl.DataFrame:
    texts = cogjax.load_corpus("meco").texts
    encoder = EncoderStates(Pretrained(DEFAULT_MODEL), depth=1 / 4, precision="auto", cached=True)
    parts = Extractor(named.TEXTBOOK, encoder).extract(texts, in_context=False)
    words = pl.concat(part.facts for part in parts)
    words = words.with_columns(language=texts["language"].gather(words["sentence"]))
    long_lists = [code for code in texts["language"].unique() if has_long_list(code)]
    return words.filter(pl.col("language").is_in(long_lists), pl.col("readable") > 0)


def report(name: str, words: pl.DataFrame) -> None:
    inputs = words.select(pl.lit(1.0), "log_probability", "subwords", pl.col("width").log1p()).to_numpy()
    zipf, held_out = words["listed_zipf"].to_numpy(), np.zeros(words.height)
    for language in words["language"].unique():
        own = (words["language"] == language).to_numpy()
        held_out[own] = inputs[own] @ np.linalg.lstsq(inputs[~own], zipf[~own])[0]
    print(
        f"{name}: {words.height:,} words, mean Zipf {zipf.mean():.2f}, constants "
        f"{np.linalg.lstsq(inputs, zipf)[0].round(3).tolist()}. In a held-out language, r is "
        f"{np.corrcoef(held_out, zipf)[0, 1]:.2f} and the mean error {np.abs(held_out - zipf).mean():.2f}."
    )


if __name__ == "__main__":
    table = listed_words()
    report("Any word", table)
    report("Rare words", table.filter(pl.col("listed_zipf") < SHORT_LISTS_END))
