"""A table with a row per reader repeats each sentence, which needs predicting only once."""

from collections.abc import Callable

import numpy as np
import polars as pl

from cogjax.model.spans import TooLongError
from cogjax.prediction.predictors import Estimates

_DECIDING = ("text", "language", "words", "surprisal")  # all that counts for a sentence that is read alone


def once_each(predict: Callable[[pl.DataFrame], Estimates], sentences: pl.DataFrame) -> Estimates:
    """What `predict` would give for sentences without context."""
    key = [name for name in _DECIDING if name in sentences.columns]
    first_alike = sentences.with_row_index("place").select(pl.col("place").first().over(key))["place"]
    distinct, places = np.unique(first_alike.to_numpy(), return_inverse=True)
    try:
        found = predict(sentences[distinct])
    except TooLongError as error:
        error.index = int(distinct[error.index])
        raise
    if len(distinct) == sentences.height:
        return found
    repeated = Estimates(found.sentences[places], found.subwords[places])
    if found.words is None or found.facts is None:
        return repeated
    wanted = pl.DataFrame({"sentence": np.arange(len(places)), "place": places})
    words = found.facts.rename({"sentence": "place"}).with_row_index("row")
    facts = wanted.join(words, "place", maintain_order="left_right")
    return repeated._replace(words=found.words[facts["row"]], facts=facts.drop("place", "row"))
