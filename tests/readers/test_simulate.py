import re

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

import cogjax
from cogjax.simulating import batches
from cogjax_cli.main import app
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import WORD_MEASURES

BRIDGE = "The committee postponed its decision until the engineers had inspected the bridge."
NETS = "After the storm, several fishermen repaired their nets."
HEBREW = "הוועדה דחתה את החלטתה של New York Times."
WORD_TABLE = pl.DataFrame({"text_id": "a", "word_id": range(1, 9), "word": NETS.split(), "region": "x"})


def simulate(source, language="en", **options):
    return cogjax.simulate(source, language, lite=True, **{"readers": 5} | options)


def run(folder, *arguments):
    paths = [str(folder / name) if re.search(r"\.(csv|html|txt)$", name) else name for name in arguments]
    return CliRunner().invoke(app, ["simulate", *paths, "--lite"], catch_exceptions=False)


def test_the_tables_have_the_users_columns_and_are_marked():
    words, fixations = simulate({"trial": [7, 8, 9], "text": [BRIDGE, None, NETS]})
    keys = ["trial", "text", "reader", "text_number", "word_number"]
    assert words.columns == [*keys, "word", *WORD_MEASURES, "simulated"]
    assert fixations.columns == [*keys, "fixation_duration", "simulated"]
    assert words["word"].to_list() == 5 * BRIDGE.split() + 5 * NETS.split()
    assert words["simulated"].all() and fixations["simulated"].all()
    totals = fixations.group_by(keys).agg(total_duration=pl.sum("fixation_duration"))
    assert_frame_equal(totals, words.filter(skip_rate=0).select(totals.columns), check_row_order=False)


def test_one_seed_gives_one_result_whatever_else_is_in_the_file(monkeypatch):
    alone = simulate([NETS], readers=3, seed=4).words.drop("text_number")
    monkeypatch.setattr(batches, "WORDS_AT_ONCE", 30)
    others = simulate([BRIDGE, NETS, "Short."], readers=7, seed=4).words.drop("text_number")
    assert_frame_equal(alone, others.filter(pl.col("reader") <= 3, text=NETS))
    assert not alone.equals(simulate([NETS], readers=3, seed=5).words.drop("text_number"))


def test_in_context_a_passage_is_one_trial():
    table = {"text_id": ["a", "b", "a"], "text": [BRIDGE, "Alone again.", NETS]}
    fixations = simulate(table, in_context=True, readers=60).fixations
    places = fixations.select("text_number", "sentence_in_text", "text").unique().sort(pl.all())
    assert places.rows() == [(1, 1, BRIDGE), (1, 2, NETS), (2, 1, "Alone again.")]
    assert fixations.select(
        (pl.col("sentence_in_text").diff().over("text_number", "reader") < 0).any()
    ).item()


def test_an_area_of_several_words_is_measured_as_a_region():
    areas = ["After the storm,", "several", "fishermen", "repaired", "their", "nets."]
    table = pl.DataFrame({"text_id": "a", "word_id": range(1, 7), "word": areas})
    by_area, by_word = simulate(table, readers=50).words, simulate([NETS], readers=50).words
    assert by_area["word"].to_list() == 50 * areas
    opening = by_word.filter(pl.col("word_number") <= 3).group_by("reader", maintain_order=True)
    expected = opening.agg(pl.sum("total_duration"), pl.min("skip_rate"))
    assert_frame_equal(by_area.filter(word_id=1).select(expected.columns), expected)


def test_measures_can_be_chosen_and_no_language_is_needed():
    words = simulate([NETS], None, measures="go_past_duration, skip_rate").words
    assert words.columns[-4:] == ["word", "go_past_duration", "skip_rate", "simulated"]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([NETS], {"readers": 0}, "--readers must be from 1"),
        ([NETS], {"readers": 10**9}, "--readers must be from 1"),
        ([NETS], {"seed": -1}, "seed must be from 0"),
        ([NETS], {"measures": "gaze"}, "no measure 'gaze'"),
        ([NETS], {"in_context": True}, "needs a text_id"),
        ({"text": [NETS], "reader": ["me"]}, {}, "already has a column reader"),
        ([" "], {}, "text|sentence"),
    ],
)
def test_bad_input_is_refused(source, options, message):
    with pytest.raises(CogjaxError, match=message):
        simulate(source, **options)


def test_the_command_writes_what_python_returns(tmp_path):
    (tmp_path / "in.txt").write_text(f"{BRIDGE}\n{NETS}\n")
    run(tmp_path, "in.txt", "--lang", "en", "--readers", "5", "--out", "w.csv", "--fixations", "f.csv")
    for name, table in zip(("w.csv", "f.csv"), simulate([BRIDGE, NETS]), strict=True):
        assert_frame_equal(pl.read_csv(tmp_path / name), table, check_dtypes=False)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["--fixations", "in.csv", "--overwrite"], "would replace the input"),
        (["--out", "x.csv", "--fixations", "x.csv"], "the same file"),
        (["--out", "old.html", "--fixations", "x.csv"], "exists"),
    ],
)
def test_nothing_is_replaced_by_accident(tmp_path, outputs, message):
    (tmp_path / "in.csv").write_text(f"text\n{BRIDGE}\n")
    (tmp_path / "old.html").write_text("old")
    with pytest.raises(CogjaxError, match=message):
        run(tmp_path, "in.csv", *outputs)
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", "old.html"}


def test_the_page_draws_the_tables_fixations_in_the_scripts_direction(tmp_path):
    pl.DataFrame({"text": [HEBREW, "A <script> tag stays text."]}).write_csv(tmp_path / "in.csv")
    run(tmp_path, "in.csv", "--readers", "2", "--out", "page.html", "--fixations", "f.csv")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Simulated data" in page and "<script>" not in page
    drawn = re.findall(r"Fixation \d+: (\d+) ms", page)
    assert list(map(int, drawn)) == pl.read_csv(tmp_path / "f.csv")["fixation_duration"].to_list()
    x = {word: float(place) for place, word in re.findall(r'class="word" x="([\d.]+)"[^>]*>([^<]+)', page)}
    assert x["הוועדה"] > x["דחתה"] > x["York"] > x["New"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "language", "options"),
    [
        ({"text": [BRIDGE, NETS, BRIDGE], "trial": [3, 3, 1]}, "en", []),
        ({"text": [BRIDGE, NETS, "Oh.", NETS], "text_id": ["a", "a", "a", "b"]}, "en", ["--in-context"]),
        ({"text": [f"{BRIDGE} {NETS}", f"{NETS} It rained."]}, "en", ["--split", "--in-context"]),
        ({"text": [f"{BRIDGE} {NETS}"]}, "en", ["--split"]),
        ({"item": [1], "sentence": ["The old | man | the | boats."]}, "en", []),
        ({"text": ["委员会推迟了决定，直到工程师检查完那座桥。"]}, "zh", []),
        (WORD_TABLE, "en", []),
    ],
    ids=["repeats", "passages", "paragraphs", "split", "marks", "unspaced", "word table"],
)
def test_simulated_fixations_imported_again_give_the_measures_that_were_written(
    tmp_path, table, language, options
):
    pl.DataFrame(table).write_csv(tmp_path / "in.csv")
    run(
        tmp_path, "in.csv", "--lang", language, "--out", "words.csv", "--fixations", "fixations.csv", *options
    )
    cogjax.import_corpus(tmp_path / "fixations.csv", tmp_path / "again.csv", language=language)
    corpus = cogjax.load_corpus(tmp_path / "again.csv")
    assert corpus.is_simulated
    assert_frame_equal(
        corpus.word_readings.select(pl.col("reader").cast(int), "word", *WORD_MEASURES),
        pl.read_csv(tmp_path / "words.csv").select("reader", "word", *WORD_MEASURES),
        check_dtypes=False,
        check_row_order=False,
    )
