"""The paper's three tables."""

import dataclasses

import polars as pl

from cogjax.paper import published as paper
from cogjax.paper.features.published import corpus_features
from cogjax.report.labels import label, number
from cogjax.report.results import SentenceStudy
from cogjax.report.score_tables import text_table
from cogjax_schemas.measures import SENTENCE_MEASURES
from cogjax_schemas.names import FEATURES, SENTENCE_KEY, WORD_PATTERN


def _beside(ours: str, theirs: float | None) -> str:
    return ours if theirs is None else f"{ours} [{theirs if isinstance(theirs, int) else number(theirs, 2)}]"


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
        theirs = paper.EXAMPLE[first["language"]]
        ours = [number(value, 2).removesuffix(".00") for value in (first["percent"], *values)]
        columns[label(first["language"])] = [first["text"], *map(_beside, ours, theirs)]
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
                theirs = paper.ENGLISH_SCORES[corpus, metric][SENTENCE_MEASURES.index(measure)]
                spread = "" if deviation is None else f" ± {deviation:.2f}"
                cells.append(f"{_beside(number(value, 2) + spread, theirs)}; length {number(baseline, 2)}")
            columns[f"{label(corpus)}, {label(code)}: {label(metric)}"] = cells
    return pl.DataFrame(columns)


def sizes(study: SentenceStudy) -> pl.DataFrame:
    rows = []
    for corpus in (study.own, study.target):
        words, letters = (pl.col("text").str.count_matches(pattern) for pattern in (WORD_PATTERN, r"\S"))
        counts = corpus.sentences.group_by("language", maintain_order=True).agg(
            words.sum(), pl.len(), per_sentence=words.mean(), per_word=(letters / words).mean()
        )
        for language, word_count, sentence_count, *means in counts.iter_rows():
            theirs = paper.SIZES.get((corpus.name, language), (None, None))
            ours = map(_beside, (str(word_count), str(sentence_count)), theirs)
            rows.append([label(corpus.name), label(language), *ours, *(number(mean, 2) for mean in means)])
    return text_table(
        ["Corpus", "Language", "Words", "Sentences", "Words per sentence", "Characters per word"], rows
    )
