"""`cogjax contrast`. The lite model and the tiny networks keep these offline."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import cogjax
from cogjax import CogjaxError
from cogjax.experiments import study, trials
from cogjax.experiments.command import compare
from cogjax_schemas.measures import RECORDED, WORD_MEASURES
from tiny import write_tiny_language_model
from word_runs import train_words, with_every_measure

FREQUENCY = Path(__file__).parents[2] / "benchmarks/items/frequency.csv"
FIRST_PASS = [measure.name for measure in RECORDED if measure.first_pass]
WORDS = ["the", "a", "old", "cook", "farmer", "teacher", "sold", "found", "bought", "small", "red", "book"]
WORDS += ["letter", "yesterday", "quietly"]


@pytest.fixture(autouse=True)
def few_readers(monkeypatch):
    monkeypatch.setattr(trials, "_TRIALS", 500)


@pytest.fixture(scope="module")
def word_run(tmp_path_factory, tiny, english):
    return train_words(
        tmp_path_factory.mktemp("words"), with_every_measure(english), model=tiny, ridge_penalty=10
    )


@pytest.fixture(scope="module")
def language_model(tmp_path_factory):
    return str(write_tiny_language_model(tmp_path_factory.mktemp("lm"), english_only=True))


def items(*pairs):
    rows = [
        (item, name, text)
        for item, pair in enumerate(pairs, 1)
        for name, text in zip("ab", pair, strict=True)
    ]
    return pl.DataFrame(rows, ["item", "condition", "text"], orient="row")


def per_item(table, language="en", run=None, **options):
    return compare(table, "a", language, run=run, **{"lite": run is None, "lm": None} | options).items


def printed(cli, table, tmp_path, *options):
    table.write_csv(tmp_path / "items.csv")
    code, output = cli("contrast", tmp_path / "items.csv", "--lite", *options)
    assert code == 0 and max(map(len, output.partition("Wrote")[0].splitlines())) <= 80
    return " ".join(output.split())


def with_other_endings(words_in_common):
    """Pairs that differ only from so many words after the region, in their words and in their length."""
    random = np.random.default_rng(words_in_common)

    def words(fewest, most):
        return " ".join(random.choice(WORDS, random.integers(fewest, most + 1)))

    openings = [
        f"The {words(0, 4)} [{words(1, 2)}] {words(words_in_common, words_in_common)}" for _ in range(12)
    ]
    return items(*([f"{opening} {words(1, 2)}.", f"{opening} {words(4, 9)}."] for opening in openings))


@pytest.mark.slow
@pytest.mark.parametrize(("region", "words_in_common"), [("critical", 1), ("spillover", 3)])
def test_a_first_pass_depends_on_no_word_beyond_the_next(word_run, language_model, region, words_in_common):
    found = per_item(with_other_endings(words_in_common), run=word_run, lm=language_model).filter(
        region=region
    )
    first_pass = found.filter(pl.col("measure").is_in(FIRST_PASS))
    assert set(first_pass["measure"]) == set(FIRST_PASS) and (first_pass["difference"] == 0).all()
    assert found.filter(measure="total_duration")["difference"].abs().max() > 0.1


def test_identical_items_differ_by_exactly_0_and_the_next_word_counts():
    same = ["We ate. The old [cook] sold a book."] * 2
    found = per_item(items(same, ["The [cook] sold a book.", "The [cook] yesterday sold a book."]))
    assert (found.filter(item="1")["difference"] == 0).all()
    assert found.filter(item="2", region="critical", measure="first_pass_duration")["difference"].item() != 0


@pytest.mark.slow
def test_simulation_noise_is_under_a_millisecond(monkeypatch):
    monkeypatch.undo()
    result = compare(FREQUENCY.with_name("length.csv"), "short", "en", lite=True)
    again, (versions,) = (
        trials.region_means(result.study, seed=1),
        (own.versions for own in result.study.design.sets),
    )
    for region in ("critical", "spillover"):
        for measure in ("first_pass_duration", "go_past_duration", "total_duration"):
            changes = np.diff((again[region, measure] - result.values[region, measure])[versions])
            assert 0 < np.sqrt(np.mean(changes**2) / 2 / len(changes)) < 1


def test_a_region_is_measured_as_a_whole():
    texts = ["The old farmer [sold his wooden] cart at the market.", "The old farmer [sold] his wooden cart."]
    found = per_item(items(texts), skips="exclude").filter(region="critical")
    three, one = (dict(found["measure", name].rows()) for name in ("baseline_value", "value"))
    assert three["skip_rate"] <= three["first_pass_skip_rate"] < 0.06 < one["first_pass_skip_rate"]
    assert three["first_fixation_duration"] < 300 < three["first_pass_duration"] < three["go_past_duration"]
    assert (
        one["first_pass_duration"] > per_item(items(texts)).filter(measure="first_pass_duration")["value"][0]
    )


def test_differences_are_paired_over_items(tmp_path):
    table = cogjax.contrast(FREQUENCY, "frequent", "en", lite=True, out=tmp_path / "out.csv")
    assert table.columns[:7] == ["condition", "baseline", "region", "measure", "difference", "low", "high"]
    assert set(table["region"]) == {"critical", "spillover", "sentence"}
    chosen = {"region": "critical", "measure": "total_duration"}
    pairs, row = pl.read_csv(tmp_path / "out.items.csv").filter(**chosen), table.filter(**chosen)
    expected = stats.ttest_rel(pairs["value"], pairs["baseline_value"]).confidence_interval()
    assert row["low", "high"].row(0) == pytest.approx(tuple(expected), abs=1e-3)
    assert row["low"].item() > 0
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    shuffled = pl.read_csv(FREQUENCY).sample(fraction=1, shuffle=True, seed=0)
    again = cogjax.contrast(shuffled, "frequent", "en", lite=True)
    np.testing.assert_allclose(again["difference"], table["difference"], atol=0.05)


def test_conditions_with_their_own_items_get_welchs_interval():
    table = pl.read_csv(FREQUENCY).head(13).with_columns(item=pl.int_range(pl.len()))
    result, chosen = (
        compare(table, "frequent", "en", lite=True),
        {"region": "critical", "measure": "total_duration"},
    )
    values = (result.items.filter(**chosen, condition=name)["value"] for name in ("rare", "frequent"))
    expected = stats.ttest_ind(*values, equal_var=False).confidence_interval()
    assert result.differences.filter(**chosen)["low", "high", "items"].row(0) == pytest.approx(
        (*expected, 13), abs=1e-3
    )


def test_the_sentence_has_the_total_that_predict_gives():
    found = per_item(items(["He left. The [cook] slept well. So did we.", "The [baker] slept well."]))
    totals = found.filter(region="sentence", measure="total_duration")["baseline_value", "value"].row(0)
    predicted = cogjax.load().predict(["The cook slept well.", "The baker slept well."], "en", lite=True)
    assert totals == pytest.approx(predicted["predicted_total_duration"].to_list(), abs=0.01)


def test_a_difference_that_the_model_cannot_see_is_empty(cli, tmp_path):
    rows = [
        (item, noun, place, f"Lena ging zum {place}. Sie kaufte ein [{noun}] für den {time}.")
        for item, time in enumerate(["Abend", "Sonntag"])
        for noun in ("Brot", "Schwarzbrot")
        for place in ("Bäcker", "Schuster")
    ]
    table = pl.DataFrame(rows, ["item", "noun", "place", "text"], orient="row")
    output = printed(cli, table, tmp_path, "--factors=noun,place", "--lang=de", "--out", tmp_path / "out")
    found = pl.read_csv(tmp_path / "out/contrast.csv").filter(pl.col("measure").is_in(WORD_MEASURES))
    assert found["difference"].is_null().equals(found["condition"] != "noun")
    assert "The model cannot see this difference" in output and "--lm" in output


def test_the_users_surprisal_is_used():
    rows = [
        ("1", condition, word, bits if word == "[cook]" else 5.0)
        for condition, bits in (("a", 2.0), ("b", 20.0))
        for word in ["The", "old", "[cook]", "sold", "a", "book."]
    ]
    table = pl.DataFrame(rows, ["item", "condition", "word", "surprisal"], orient="row")
    found = dict(per_item(table).filter(region="critical")["measure", "difference"].rows())
    assert found["surprisal"] == 18 and found["total_duration"] > 10
    with pytest.raises(CogjaxError, match="has its own surprisal column"):
        per_item(table, lm="some/model")


@pytest.mark.slow
def test_english_gets_gpt2_unless_told_otherwise(word_run, language_model, monkeypatch):
    monkeypatch.setattr(study, "DEFAULT_LANGUAGE_MODEL", language_model)
    english = items(["The old [cook] sold the book to his friend.", "The old [farmer] sold the book to her."])
    spanish = items(
        ["El viejo [cocinero] vendió el libro ayer.", "El viejo [granjero] vendió el libro ayer."]
    )

    def has_surprisal(table, **options):
        return "surprisal" in cogjax.contrast(table, "a", run=word_run, **options)["measure"]

    assert has_surprisal(english)
    assert not has_surprisal(english, lm=None) and not has_surprisal(english, lite=True)
    assert not has_surprisal(spanish)
    with pytest.raises(CogjaxError, match="only English"):
        has_surprisal(spanish, lm=language_model)


@pytest.mark.slow
def test_earlier_sentences_are_context_for_surprisal(language_model):
    table = items(["We ate. The [cook] left.", "We sold a book. The [cook] left."])
    found = cogjax.contrast(table, "a", "en", lite=True, lm=language_model).filter(region="critical")
    assert found.filter(measure="surprisal")["difference"].item() != 0
    assert not found["difference"].has_nulls()


def test_matching_is_judged_by_size(cli, tmp_path):
    words = [("cat", "dog"), ("house", "hovel"), ("dress", "frock"), ("hat", "coat")]
    table = items(*([f"We saw the [{word}] over there." for word in pair] for pair in words))
    output = printed(cli, table, tmp_path, "--baseline=a", "--lang=en")
    assert "Length of the critical region: matched on average. Worst: item 4 (coat / hat, +1.0)." in output
    assert "Frequency of the critical region: NOT matched. Worst: item 2 (hovel / house, -3." in output


def test_an_estimated_frequency_is_not_judged(cli, tmp_path):
    table = items([f"Dün bahçede [{word}] gördüm ve çok şaşırdım." for word in ("kedileri", "kirpicikleri")])
    output = printed(cli, table, tmp_path, "--baseline=a", "--lang=tr", "--out", tmp_path / "out.csv")
    assert "Frequency of the critical region: not judged" in output and "list: kirpicikleri" in output
    flagged = pl.read_csv(tmp_path / "out.csv").filter("estimated")
    assert "critical" in flagged["region"] and set(flagged["measure"]) == {"word_frequency"}


@pytest.mark.parametrize("command", ["contrast", "power"])
def test_no_file_is_replaced_unasked_and_the_input_never(cli, write, tmp_path, command):
    name = "x.items.csv" if command == "contrast" else "x.csv"
    arguments = [command, write(name, FREQUENCY.read_text()), "--baseline=frequent", "--out"]
    assert "would replace the input" in cli(*arguments, tmp_path / "x.csv", "--overwrite")[0]
    write("y.png", "mine")
    assert "y.png exists" in cli(*arguments, tmp_path / "y.csv")[0]


@pytest.mark.slow
def test_names_that_no_font_has_are_numbered_in_the_plot(tmp_path, capsys):
    """A letter that is drawn as a box raises a warning, which fails the test."""
    names = ["基线", "\U00016e40", "_low", "$x^$", *"efghij"]
    table = pl.DataFrame(
        {"item": 1, "condition": names, "text": [f"The [{word}] left." for word in WORDS[:10]]}
    )
    found = cogjax.contrast(table, "基线", "en", lite=True, out=tmp_path)
    assert found["condition"].unique(maintain_order=True).to_list() == names[1:]
    assert found["low"].is_null().all() and (tmp_path / "contrast.png").exists()
    assert "Condition 3" not in capsys.readouterr().err


@pytest.mark.slow
def test_what_cannot_be_compared_is_refused(trained):
    table = items(["The [cook] slept.", "The [baker] slept."])
    with pytest.raises(CogjaxError, match="no condition c. It has: a, b"):
        cogjax.contrast(table, "c")
    with pytest.raises(CogjaxError, match="needs a baseline"):
        cogjax.contrast(table)
    with pytest.raises(CogjaxError, match="has not learned words"):
        cogjax.contrast(table, "a", run=trained)
