"""The demo's sample: made-up parallel sentences with model-labelled trees, and simulated readers.

A sentence joins a subject, an action and perhaps a time from sample.tsv, where a word is written as
form/UPOS/head/relation. Heads count within the phrase, and 0 marks the phrase's own head.
"""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus, reader_means, split_words, word_sums
from cogjax_schemas.names import SENTENCE_KEY, WORD_KEY

ENGLISH, TRANSLATIONS = NAMES = ("simulated_english", "simulated_translations")
LANGUAGES = ("en", "es", "he", "ko")
_READERS, _SENTENCES_PER_TEXT = 8, 8


def _trees(language: str) -> Iterator[tuple[str, list[str]]]:
    """Each sentence's text and CoNLL-U rows, in the same order for every language."""
    table = pl.read_csv(Path(__file__).with_name("sample.tsv").read_bytes(), separator="\t")
    subjects, actions, times = (
        table.filter(language=language, role=role)["phrase"].to_list()
        for role in ("subject", "action", "time")
    )
    choices = list(itertools.product(subjects, actions, ["", *times]))
    for index in np.random.default_rng(0).permutation(len(choices))[: 12 * _SENTENCES_PER_TEXT]:
        subject, action, time = choices[index]
        words: list[tuple[str, str, int | None, str]] = []
        for phrase in (subject, time, action) if language == "ko" else (subject, action, time):
            before = len(words)
            for form, tag, head, relation in (word.split("/") for word in phrase.split()):
                words.append((form, tag, before + int(head) if int(head) else None, relation))
        words = [(words[0][0].capitalize(), *words[0][1:]), *words[1:], (".", "PUNCT", None, "punct")]
        root = [word[3] for word in words].index("root") + 1
        governors = [0 if word[3] == "root" else word[2] or root for word in words]
        rows = [
            f"{number}\t{form}\t_\t{tag}\t_\t_\t{governor}\t{relation}\t_\t_\n"
            for number, ((form, tag, _, relation), governor) in enumerate(
                zip(words, governors, strict=True), 1
            )
        ]
        yield " ".join(word[0] for word in words[:-1]) + ".", rows


def conllu_lines(languages: tuple[str, ...] = LANGUAGES) -> list[str]:
    trees = itertools.chain.from_iterable(map(_trees, languages))
    return [line for text, rows in trees for line in (f"# text = {text}\n", *rows, "\n")]


def trees_of(corpus: Corpus) -> list[str]:
    """The CoNLL-U lines for a corpus of the sample, and none for any other."""
    return conllu_lines() if corpus.name in NAMES else []


def simulated_corpus(name: str) -> Corpus:
    """Simulated readers fixate long words more often, and now and then go back."""
    sentences = pl.DataFrame(
        [
            (language, str(index // _SENTENCES_PER_TEXT + 1), index % _SENTENCES_PER_TEXT + 1, text)
            for language in (LANGUAGES[:1] if name == ENGLISH else LANGUAGES[1:])
            for index, (text, _) in enumerate(_trees(language))
        ],
        [*SENTENCE_KEY, "text"],
        orient="row",
    )
    words = split_words(sentences)
    rows = words.join(pl.DataFrame({"number": range(_READERS)}), how="cross", maintain_order="left_right")
    random = np.random.default_rng(NAMES.index(name))
    pace = random.normal(220, 25, _READERS)[rows["number"]]
    first = random.poisson(0.3 + 0.07 * rows["word"].str.len_bytes().to_numpy())
    later = random.poisson(0.04 * rows["word_id"].to_numpy())
    word_readings = rows.select(
        *WORD_KEY,
        "word",
        reader="simulated_" + pl.col("number").cast(pl.String),
        fixation_count=first + later,
        total_duration=(first + later) * pace,
        first_pass_duration=first * pace,
        regression_duration=later * pace,
    )
    readings = word_sums(word_readings, ("reader", *SENTENCE_KEY))
    sentences = sentences.join(reader_means(readings, SENTENCE_KEY), SENTENCE_KEY, maintain_order="left")
    return Corpus(name, "word_sum", sentences, readings, reader_means(word_readings, (*WORD_KEY, "word")))
