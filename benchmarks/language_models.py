"""Whether a bit of each language model's surprisal costs as much reading time as one of GPT-2's."""

import argparse

import numpy as np
import polars as pl
from wordfreq import zipf_frequency

import cogjax
from cogjax.inputs.surprisal import Surprisal
from cogjax.text.words import word_spans
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL

MODELS = [DEFAULT_LANGUAGE_MODEL, "EleutherAI/pythia-160m", "HuggingFaceTB/SmolLM2-135M"]
_SENTENCE = ["language", "text_id", "sentence_id"]


def words_with_bits(corpus_name: str, models: list[str]) -> pl.DataFrame:
    """A column of bits for each model, with each sentence read on its own."""
    corpus = cogjax.load_corpus(corpus_name)
    words = corpus.words.sort(*_SENTENCE, "word_id")
    sentences = words.group_by(_SENTENCE, maintain_order=True).agg(
        words="word", text=pl.col("word").str.join(" ")
    )
    for name in models:
        source = Surprisal(name, "float32", cached=True).source(in_context=False)
        words = words.with_columns(source(sentences, word_spans(sentences))["surprisal"].alias(name))
    return words.with_columns(
        length=pl.col("word").str.len_chars(),
        zipf=pl.Series([zipf_frequency(word, "en") for word in words["word"]]),
    )


def cost_of_a_bit(words: pl.DataFrame, model: str) -> tuple[float, float]:
    """Milliseconds of total duration and their standard error, beside the textbook's other predictors."""
    own = [model, "length", "zipf"]
    previous = pl.col(own).shift().over(_SENTENCE).name.prefix("previous ")
    table = words.select("total_duration", *own, previous, intercept=1).drop_nulls().to_numpy()
    times, inputs = table[:, 0], table[:, 1:]
    slopes, (squared_errors,), *_ = np.linalg.lstsq(inputs, times)
    variances = squared_errors / (len(times) - len(slopes)) * np.linalg.inv(inputs.T @ inputs).diagonal()
    return slopes[0], variances[0] ** 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS[1:])
    models = [DEFAULT_LANGUAGE_MODEL, *parser.parse_args().models]
    print("| Corpus | Model | Mean bits | r with GPT-2 | ms per bit |")
    print("|---" * 5 + "|")
    for corpus in ("provo", "ucl"):
        words = words_with_bits(corpus, models)
        for model in models:
            bits, usual = words[model].to_numpy(), words[DEFAULT_LANGUAGE_MODEL].to_numpy()
            cost, error = cost_of_a_bit(words, model)
            print(
                f"| {corpus} | {model} | {bits.mean():.2f} | {np.corrcoef(bits, usual)[0, 1]:.3f} "
                f"| {cost:.2f} ± {error:.2f} |"
            )


if __name__ == "__main__":
    main()
