"""The model that comes with cogjax. Its lite form needs no download."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import cogjax
from cogjax import CogjaxError
from cogjax.estimators import recipes
from cogjax.runs.folder import SHIPPED
from cogjax_schemas.measures import WORD_MEASURES
from cogjax_schemas.names import DEFAULT_RUN
from tiny import sample_texts, write_tiny_language_model

TOTAL = "predicted_total_duration"
TEXT = "The curator catalogued the old manuscripts."


@pytest.fixture(scope="module")
def model():
    return cogjax.load()


@pytest.fixture(scope="module")
def english_lm(tmp_path_factory):
    return write_tiny_language_model(tmp_path_factory.mktemp("lm"), english_only=True)


def test_it_is_small_and_built_from_the_current_design(model):
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*") if file.is_file()) < 2_000_000
    assert model.run.settings().recipe == recipes.RECIPES[recipes.SHIPPED_RECIPE]
    assert model.measures == list(WORD_MEASURES)


def test_lite_needs_neither_jax_nor_a_download():
    code = "import sys, cogjax; cogjax.load().predict(['Owls hunt.'], 'en', lite=True); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"jax", "huggingface_hub"} & set(loaded.split())


@pytest.mark.parametrize("skips", ["zero", "exclude"])
@pytest.mark.parametrize("lite", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_measures_agree_and_lie_within_their_intervals(model, request, lite, skips):
    if not lite:
        request.getfixturevalue("xlmr")
    texts = [*sample_texts()[::12], "a", "— !", "x" * 60, "1984 " * 40]
    result = model.predict(texts, level="word", lite=lite, skips=skips)
    first, gaze, total, go_past = (
        result[f"predicted_{name}_duration"] for name in ("first_fixation", "first_pass", "total", "go_past")
    )
    assert ((first <= gaze) & (gaze <= total) & (gaze <= go_past)).all()
    assert result["high_skip_rate"].max() <= 1 and result["high_regression_rate"].max() <= 1
    for name in (column.removeprefix("low_") for column in result.columns if column.startswith("low_")):
        low, predicted, high = (result[f"{kind}_{name}"].to_numpy() for kind in ("low", "predicted", "high"))
        assert ((low >= 0) & (low <= predicted) & (predicted <= high) & (low < high)).all()


def test_leaving_skips_out_gives_the_conventional_means(model):
    zero, excluded = (
        model.predict([TEXT], "en", level="word", lite=True, skips=how) for how in ("zero", "exclude")
    )
    assert (zero["skips"][0], excluded["skips"][0]) == ("zero", "exclude")
    gaze = "predicted_first_pass_duration"
    assert zero.filter(word="the")[gaze].item() < 160 < 180 < excluded.filter(word="the")[gaze].item() < 250


def test_a_rare_word_takes_longer_than_a_common_one_of_its_length(model):
    result = model.predict(
        ["She saw the garden today.", "She saw the gazebo today."], "en", level="word", lite=True
    )
    common, rare = result.filter(word_number=4)[TOTAL]
    assert rare > common + 20


def test_a_table_of_words_comes_back_whole_with_each_word_in_its_sentence(model):
    words = TEXT.split()
    report = pl.DataFrame(
        {
            "RECORDING_SESSION_LABEL": reader,
            "TRIAL_INDEX": 1,
            "IA_ID": place,
            "IA_LABEL": word,
            "IA_DWELL_TIME": 200,
        }
        for reader in ("a", "b")
        for place, word in enumerate(words, 1)
    )
    expected = model.predict([TEXT], "en", level="word", lite=True)[TOTAL].to_list()
    result = model.predict(report, "en", lite=True)
    assert result[report.columns].equals(report)
    assert result[TOTAL].to_list() == expected * 2
    assert result["word_length"].to_list() == [len(word) for word in words] * 2


def test_unspaced_scripts_are_segmented_or_refused(model):
    assert model.predict(["我们喜欢阅读。"], "zh", level="word", lite=True)["word"].to_list() == [
        "我们",
        "喜欢",
        "阅读。",
    ]
    with pytest.raises(CogjaxError, match="no segmenter"):
        model.predict(["ខ្ញុំចូលចិត្តអានសៀវភៅ"], "km", level="word", lite=True)


def test_surprisal_is_used_whether_computed_or_brought(model, english_lm):
    computed = model.predict([TEXT], "en", level="word", lite=True, lm=english_lm)
    table = computed.select("word", "surprisal", text_id=pl.lit("a"))
    np.testing.assert_allclose(model.predict(table, "en", lite=True)[TOTAL], computed[TOTAL], atol=0.05)
    surprising = table.with_columns(pl.col("surprisal") + 10 * (pl.col("word") == "old"))
    change = model.predict(surprising, "en", lite=True)[TOTAL] - computed[TOTAL]
    assert change[4] > 10 and change.head(4).abs().max() < 0.05


@pytest.mark.parametrize("language", ["de", None])
def test_an_english_language_model_is_refused_for_other_text(model, english_lm, language):
    with pytest.raises(CogjaxError, match="only English"):
        model.predict(
            ["Der alte Nachbar hat gestern die Tür gestrichen."], language, lite=True, lm=english_lm
        )


def test_it_says_so_when_a_default_run_is_passed_over(run, monkeypatch, capsys):
    monkeypatch.chdir(run.parent)
    (run.parent / DEFAULT_RUN).parent.mkdir()
    run.rename(DEFAULT_RUN)
    assert cogjax.load().run.path == SHIPPED
    assert f"--run {DEFAULT_RUN}" in capsys.readouterr().err


def test_a_lab_gets_scores_and_a_report_without_training(xlmr, cli, tmp_path):
    corpus, run = cogjax.write_sample(tmp_path)["english"], tmp_path / "new"
    code, output = cli("evaluate", "--corpus", corpus, "--run", run)
    assert code == 0 and "Textbook" in output and len(output.splitlines()) <= 30
    assert cli("report", "--run", run)[0] == 0
    assert cli("calibrate", corpus, "--out", tmp_path / "ours")[0] == 0
    assert cogjax.load(tmp_path / "ours").predict([TEXT], "en")["calibrated"].all()


def test_it_is_never_scored_on_what_it_has_seen(real_data, tmp_path):
    with pytest.raises(CogjaxError, match="has seen every text"):
        cogjax.evaluate(tmp_path / "new", "provo")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("lite", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_long_last_word_is_hardly_ever_skipped(model, request, lite):
    if not lite:
        request.getfixturevalue("xlmr")
    words = model.predict(
        ["The committee discussed its internationalization."], "en", level="word", lite=lite
    )
    assert words["predicted_skip_rate"][-1] < 0.1  # the corpora's readers skip 2% to 16% of such words


def test_capitals_change_nothing(model):
    totals = model.predict([TEXT, TEXT.upper()], "en", lite=True)[TOTAL]
    assert totals[1] == pytest.approx(totals[0])
