"""The paper's three tables."""

import dataclasses

import polars as pl

from cogjax.paper import published as paper
from cogjax.paper.features.published import corpus_features
from cogjax.paper.study import SentenceStudy
from cogjax.report.labels import label, number
from cogjax.report.score_tables import text_table
from cogjax.text.words import with_words
from cogjax_schemas.measures import SENTENCE_MEASURES
from cogjax_schemas.names import FEATURES, SENTENCE_KEY


def _beside(ours: str, published: float | None) -> str:
    return (
        ours
        if published is None
        else f"{ours} [{published if isinstance(published, int) else number(published, 2)}]"
    )


def example(study: SentenceStudy) -> pl.DataFrame:
    truth = pl.col("truth")
    percent = (100 * (pl.col("paper") - truth.min()) / (truth.max() - truth.min())).over("language")
    firsts = study.sentences.with_columns(percent=percent.fill_nan(None)).unique(
        "language", keep="first", maintain_order=True
    )
    firsts = firsts.filter(pl.col("language").is_in(list(paper.EXAMPLE)))
    sentences = study.target.sentences.join(firsts, SENTENCE_KEY, how="semi", maintain_order="left")
    features = corpus_features(
        dataclasses.replace(study.target, sentences=sentences, readings=None, words=None, word_readings=None)
    )
    names = [f"Predicted {label(study.lead).lower()}, 0–100", *map(label, FEATURES)]
    columns = {"Property": ["Sentence", *names]}
    for first, values in zip(
        firsts.iter_rows(named=True), features.select(FEATURES).iter_rows(), strict=True
    ):
        published = paper.EXAMPLE[first["language"]]
        ours = [number(value, 2).removesuffix(".00") for value in (first["percent"], *values)]
        columns[label(first["language"])] = [first["text"], *map(_beside, ours, published)]
    return pl.DataFrame(columns)


def domains(study: SentenceStudy) -> pl.DataFrame:
    code, columns = "en", {"Measure": list(map(label, study.measures))}
    for corpus in (study.target.name, study.own.name):
        for metric in ("explained_variance", "r2"):
            cells = []
            for measure in study.measures:
                (value, deviation), (baseline, _) = (
                    study.by_language(measure, metric, corpus=corpus, model=model).get(code, (None, None))
                    for model in ("encoder", "length")
                )
                published = paper.ENGLISH_SCORES[corpus, metric][SENTENCE_MEASURES.index(measure)]
                spread = "" if deviation is None else f" ± {deviation:.2f}"
                cells.append(f"{_beside(number(value, 2) + spread, published)}; length {number(baseline, 2)}")
            columns[f"{label(corpus)}, {label(code)}: {label(metric)}"] = cells
    return pl.DataFrame(columns)


def sizes(study: SentenceStudy) -> pl.DataFrame:
    rows = []
    for corpus in (study.own, study.target):
        words, letters = pl.col("words").list.len(), pl.col("text").str.count_matches(r"\S")
        counts = (
            with_words(corpus.sentences["language", "text"])
            .group_by("language", maintain_order=True)
            .agg(words.sum(), pl.len(), per_sentence=words.mean(), per_word=(letters / words).mean())
        )
        for language, word_count, sentence_count, *means in counts.iter_rows():
            published = paper.SIZES.get((corpus.name, language), (None, None))
            ours = map(_beside, (str(word_count), str(sentence_count)), published)
            rows.append([label(corpus.name), label(language), *ours, *(number(mean, 2) for mean in means)])
    return text_table(
        ["Corpus", "Language", "Words", "Sentences", "Words per sentence", "Characters per word"], rows
    )
