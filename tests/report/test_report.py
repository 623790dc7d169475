"""What the report shows for each kind of run."""

import dataclasses
import re

import polars as pl
import pytest

import cogjax
from cogjax.corpora.registry import PUBLIC
from cogjax.report.results import Results
from cogjax.runs.folder import Run
from word_runs import train_words, with_every_measure

pytestmark = pytest.mark.slow


def headings(page):
    return re.findall(r"<h2[^>]*>(.*?)</h2>", page)


def figures(run):
    return {path.stem for path in run.glob("figures/*.png") if path.with_suffix(".pdf").exists()}


def report(run):
    """Without its images, whose code may spell any word."""
    return re.sub(r"base64,[^\"]+", "", cogjax.write_report(run).read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def mine(tmp_path_factory, tiny, english, translations):
    """A run that was then scored on readers of whom one is slow, and who all stumble over one word."""
    run = train_words(
        tmp_path_factory.mktemp("mine"), with_every_measure(english), model=tiny, ridge_penalty=10
    )
    stumbles = (pl.col("language") == "es") & (pl.col("text_id") == "1") & (pl.col("sentence_id") == 1)
    stumbles &= pl.col("word_id") == 2
    words = translations.words.with_columns(
        total_duration=pl.when(stumbles).then(9000).otherwise("total_duration")
    )
    pace = pl.when(pl.col("reader") == "simulated_3").then(3).otherwise(1)
    readings = translations.readings.with_columns(pl.col("total_duration") * pace)
    cogjax.evaluate(run, dataclasses.replace(translations, name="mine", words=words, readings=readings))
    return run, report(run), words.filter(stumbles)["word"].item()


def test_the_users_corpus_comes_first_and_has_its_own_figures(mine):
    run, page, _ = mine
    assert headings(page) == ["Mine", "Simulated english", "This run"]
    assert {"mine_predicted", "mine_speeds", "mine_gains", "mine_languages"} <= figures(run)
    assert 'lang="he" dir="rtl"' in page and 'lang="es" dir="ltr"' in page
    assert "textbook regression" in page and "Simulated data" in page


def test_the_worst_word_and_the_slowest_reader_are_named(mine):
    run, _, word = mine
    assert pl.read_csv(run / "tables/mine_worst.csv")["Word", "Recorded"].row(0) == (word, 9000)
    slowest = pl.read_csv(run / "tables/mine_readers.csv").group_by("Language").last()
    assert set(slowest["Reader"]) == {"simulated_3"}


def test_recorded_and_predicted_values_are_those_that_were_scored(mine):
    results = Results(Run(mine[0]))
    own = results.corpora[1]
    for level in own.measures:
        r2 = own.fit(level).select(pl.corr("recorded", "predicted") ** 2).item()
        scored = own.r2(level, model="encoder", language="en", measure="total_duration")["value"].item()
        assert r2 == pytest.approx(scored, abs=1e-4)


def test_a_run_that_is_not_comparable_shows_nothing_of_the_paper(mine):
    run, page, _ = mine
    assert not [name for name in figures(run) if name.startswith("figure")]
    assert "Pouw" not in page and "Not run" not in page and "MECO" not in page


def test_a_model_of_several_corpora_has_no_paper_scaling(tmp_path, tiny, english, translations):
    run = train_words(tmp_path, [english, translations], model=tiny, ridge_penalty=10)
    cogjax.scramble(run, 1)
    page = report(run)
    assert "word_order" in figures(run) and "under native scaling" in page
    assert "paper scaling" not in page.lower()


def test_a_corpus_with_only_a_word_measure_is_reported(tmp_path, tiny, english):
    full = with_every_measure(english)
    keys = ["language", "text_id", "sentence_id"]
    words = full.words.select(*keys, "word_id", "word", "skip_rate")
    corpus = dataclasses.replace(
        full, sentences=full.sentences.select(*keys, "text"), readings=None, words=words, word_readings=None
    )
    assert "a word&#39;s skip rate (never fixated)" in report(
        train_words(tmp_path, corpus, model=tiny, ridge_penalty=10)
    )
    assert figures(tmp_path) == {"simulated_english_predicted", "simulated_english_gains"}


def test_text_stays_text(run, translations):
    hostile = translations.sentences.with_columns(text="=<script>alert(1)</script> $x^$ " + pl.col("text"))
    cogjax.evaluate(run, dataclasses.replace(translations, sentences=hostile, words=None, word_readings=None))
    page = report(run)
    assert "<script>" not in page and "&lt;script&gt;" in page
    assert "<link" not in page and 'src="http' not in page
    assert ",'=<script>" in (run / "tables/simulated_translations_worst.csv").read_text(encoding="utf-8")


def test_a_comparable_run_has_the_papers_figures_or_the_commands_for_them(
    tmp_path, monkeypatch, tiny, english, translations
):
    """Simulated corpora stand in under the public names."""
    codes = pl.col("language").replace({"es": "en", "he": "tr"})
    relabelled = {part: table.with_columns(codes) for part, table in translations.tables().items()}
    stand_ins = {"geco": english, "meco": dataclasses.replace(translations, **relabelled)}
    for name, corpus in stand_ins.items():
        named = dataclasses.replace(corpus, name=name)
        entry = dataclasses.replace(PUBLIC[name], load=lambda own=named: own, structural_features=None)
        monkeypatch.setitem(PUBLIC, name, entry)
    cogjax.train(tmp_path, model=tiny, recipe="transfer", folds=2, precision="float32")
    cogjax.scramble(tmp_path, 1)
    page = report(tmp_path)
    assert headings(page)[:2] == ["MECO", "GECO"] and "Pouw" in page
    assert {f"figure_{number}" for number in (1, 2, 6, 7, 8, 10)} <= figures(tmp_path)
    assert len(list(tmp_path.glob("tables/table_*.csv"))) == 3
    assert set(re.findall(r"cogjax (\w+) --run", page)) == {"baselines", "probe"}
