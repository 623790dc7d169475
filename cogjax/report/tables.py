"""The paper's three tables, and the table of gains over the length baseline."""

import dataclasses

import polars as pl

from cogjax.features.published import corpus_features
from cogjax.report import paper
from cogjax.report.labels import label, number
from cogjax.report.results import Results
from cogjax.report.score_tables import text_table
from cogjax_schemas.measures import SENTENCE_MEASURES
from cogjax_schemas.names import FEATURES, SENTENCE_KEY, WORD_PATTERN


def _beside(ours: str, theirs: float | None) -> str:
    return ours if theirs is None else f"{ours} [{theirs if isinstance(theirs, int) else number(theirs, 2)}]"


def example(results: Results) -> pl.DataFrame:
    truth = pl.col("truth")
    percent = (100 * (pl.col("paper") - truth.min()) / (truth.max() - truth.min())).over("language")
    firsts = results.sentences.with_columns(percent=percent.fill_nan(None)).unique(
        "language", keep="first", maintain_order=True
    )
    firsts = (
        firsts.filter(pl.col("language").is_in(list(paper.EXAMPLE))) if results.has_paper else firsts.head(3)
    )
    sentences = results.target.sentences.join(firsts, SENTENCE_KEY, how="semi", maintain_order="left")
    features = corpus_features(
        dataclasses.replace(
            results.target, sentences=sentences, readings=None, words=None, word_readings=None
        )
    )
    names = [f"Predicted {label(results.lead).lower()}, 0–100", *map(label, FEATURES)]
    columns = {"Property": ["Sentence", *names]}
    for first, values in zip(
        firsts.iter_rows(named=True), features.select(FEATURES).iter_rows(), strict=True
    ):
        theirs = paper.EXAMPLE[first["language"]] if results.has_paper else [None] * len(names)
        ours = [number(value, 2).removesuffix(".00") for value in (first["percent"], *values)]
        columns[label(first["language"])] = [first["text"], *map(_beside, ours, theirs)]
    return pl.DataFrame(columns)


def domains(results: Results) -> pl.DataFrame:
    language, columns = results.own.sentences["language"][0], {"Measure": list(map(label, results.measures))}
    for corpus in dict.fromkeys([results.target.name, results.own.name]):
        code = (
            language if corpus == results.own.name or language in results.languages else results.languages[0]
        )
        for metric in ("explained_variance", "r2"):
            cells = []
            for measure in results.measures:
                (value, deviation), (baseline, _) = (
                    results.by_language(measure, metric, corpus=corpus, model=model).get(code, (None, None))
                    for model in ("encoder", "length")
                )
                theirs = (
                    paper.ENGLISH_SCORES[corpus, metric][SENTENCE_MEASURES.index(measure)]
                    if results.has_paper
                    else None
                )
                spread = "" if deviation is None else f" ± {deviation:.2f}"
                cells.append(f"{_beside(number(value, 2) + spread, theirs)}; length {number(baseline, 2)}")
            columns[f"{label(corpus)}, {label(code)}: {label(metric)}"] = cells
    return pl.DataFrame(columns)


def sizes(results: Results) -> pl.DataFrame:
    rows = []
    for corpus in results.corpora:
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


def interval(row: dict, name: str = "value") -> str:
    low, high = (row[bound if name == "value" else f"{name}_{bound}"] for bound in ("low", "high"))
    return f"{number(row[name])} ({number(low)} to {number(high)})"


def gains(results: Results) -> pl.DataFrame:
    """r² with its interval, for the mean over languages of every corpus and measure."""
    groups = pl.col("language").is_in(["all", "development", "unseen"])
    chosen = results.intervals.filter(groups, scaling="native", metric="pearson_r2")
    chosen = chosen.filter((pl.col("language") == "all") | (pl.col("measure") == results.lead))
    chosen = chosen.sort("corpus", pl.col("measure").cast(pl.Enum(SENTENCE_MEASURES)), maintain_order=True)
    rows = []
    for row in chosen.filter(pl.col("model") != "length").iter_rows(named=True):
        key = {name: row[name] for name in ("corpus", "measure")}
        ceiling = results.ceilings.filter(**key)["ceiling"].mean() if row["language"] == "all" else None
        comparable = results.scores.filter(model=row["model"], **key)["comparable"].all()
        rows.append(
            [
                label(row["corpus"])
                + ("" if row["language"] == "all" else label(row["language"]).removeprefix("Mean")),
                label(row["measure"]) + " *" * (not comparable),
                label(row["model"]),
                interval(row),
                number(chosen.filter(model="length", language=row["language"], **key)["value"][0]),
                interval(row, "gain"),
                number(ceiling),
            ]
        )
    return text_table(
        ["Corpus", "Measure", "Predictor", "r²", "Length baseline", "Gain", "Noise ceiling"], rows
    )


def first_sentences(results: Results) -> pl.DataFrame:
    firsts = results.sentences.unique("language", keep="first", maintain_order=True)
    rows = [
        [label(language), text, number(truth, 1), number(native, 1)]
        for language, text, truth, native in firsts.select("language", "text", "truth", "native").iter_rows()
    ]
    return text_table(["Language", "Sentence", "Recorded", "Predicted"], rows)
