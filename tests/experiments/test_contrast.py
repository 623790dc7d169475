"""`cogjax contrast`. The lite model and the tiny networks keep these offline."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import cogjax
from cogjax import CogjaxError
from cogjax.experiments import command
from cogjax.experiments.first_pass import WORDS_TO_COME
from cogjax.experiments.items import read_items
from cogjax.inputs.states import EncoderStates
from cogjax.prediction.options import Options
from tiny import write_tiny_language_model
from word_runs import train_words, with_every_measure

FREQUENCY = Path(__file__).parents[2] / "benchmarks/items/frequency.csv"
FIRST_PASS = ["first_fixation_duration", "first_pass_duration", "go_past_duration", "regression_duration"]
FIRST_PASS += ["skip_rate", "regression_rate"]
WORDS = ["the", "a", "old", "cook", "farmer", "teacher", "sold", "found", "bought", "small", "red", "book"]
WORDS += ["letter", "yesterday", "quietly"]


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
    chosen = Options(**{"lite": run is None, "lm": "none"} | options)
    return command.compare(read_items(table, language, None, None), "a", chosen, run=run).items


def with_other_endings(words_in_common):
    """Pairs that differ only from so many words after the region, in their words and in their length."""
    random = np.random.default_rng(words_in_common)

    def words(fewest, most):
        return " ".join(random.choice(WORDS, random.integers(fewest, most + 1)))

    openings = [
        f"The {words(0, 4)} [{words(1, 2)}] {words(words_in_common, words_in_common)}" for _ in range(12)
    ]
    return items(*([f"{opening} {words(1, 2)}.", f"{opening} {words(4, 9)}."] for opening in openings))


@pytest.mark.parametrize(("region", "words_in_common"), [("critical", 1), ("spillover", 3)])
def test_a_first_pass_depends_on_no_word_beyond_the_next(word_run, language_model, region, words_in_common):
    table = with_other_endings(words_in_common)
    together = per_item(table, run=word_run, lm=language_model).filter(region=region)
    first_pass = together.filter(pl.col("measure").is_in(FIRST_PASS))
    assert set(first_pass["measure"]) == set(FIRST_PASS) and (first_pass["difference"] == 0).all()
    assert together.filter(measure="total_duration")["difference"].abs().max() > 0.1
    # Alike openings are computed once, so the other endings must give the same on their own too.
    swapped = table.with_columns(pl.col("text").last().over("item"))
    apart = per_item(swapped, run=word_run, lm=language_model).filter(region=region)
    np.testing.assert_allclose(
        apart.filter(pl.col("measure").is_in(FIRST_PASS))["value"], first_pass["value"], atol=0.01
    )


def test_the_next_word_does_count(word_run):
    found = per_item(items(["The [cook] sold a book.", "The [cook] yesterday sold a book."]), run=word_run)
    assert found.filter(region="critical", measure="first_pass_duration")["difference"].item() != 0


def test_a_cut_sentence_is_read_as_one_that_goes_on():
    """With as many words to come as are assumed, the lite model has the very same inputs."""

    text = f"The old [farmer] sold {' '.join(WORDS[:WORDS_TO_COME])}."
    whole = cogjax.load().predict([text.replace("[", "").replace("]", "")], "en", level="word", lite=True)
    found = per_item(items([text, text])).filter(pl.col("measure").is_in(FIRST_PASS), region="critical")
    for measure, value in found["measure", "value"].rows():
        assert value == pytest.approx(whole[f"predicted_{measure}"][2], abs=0.002)


@pytest.mark.parametrize("skips", ["zero", "exclude"])
def test_measures_agree_with_each_other(word_run, skips):
    found = per_item(with_other_endings(2), run=word_run, skips=skips).filter(pl.col("region") != "sentence")
    wide = found.pivot("measure", index=["item", "region"], values="value")
    assert (wide["total_duration"] >= wide["first_pass_duration"]).all()
    assert (wide["go_past_duration"] >= wide["first_pass_duration"]).all()
    assert (wide["first_pass_duration"] >= wide["first_fixation_duration"]).all()


def test_only_the_needed_openings_are_encoded(word_run, monkeypatch):
    texts, encode = [], EncoderStates.__call__
    monkeypatch.setattr(
        EncoderStates,
        "__call__",
        lambda self, *tables: texts.extend(tables[0]["text"]) or encode(self, *tables),
    )
    per_item(items(["The [cook] sold a red book today.", "The [cook] sold a small one too."]), run=word_run)
    assert texts[2:] == ["The cook sold", "The cook sold a", "The cook sold a red", "The cook sold a small"]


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
    np.testing.assert_allclose(again["difference"], table["difference"], atol=1e-3)


def test_the_sentence_has_the_total_that_predict_gives():
    found = per_item(items(["He left. The [cook] slept well. So did we.", "The [baker] slept well."]))
    totals = found.filter(region="sentence", measure="total_duration")["baseline_value", "value"].row(0)
    predicted = cogjax.load().predict(["The cook slept well.", "The baker slept well."], "en", lite=True)
    assert totals == pytest.approx(predicted["predicted_total_duration"].to_list(), abs=0.01)


@pytest.mark.parametrize(
    ("language", "text", "critical", "spillover"),
    [
        ("en", 'He said "[no]," and then he left.', '"no,"', "and then"),
        ("en", "The [ old  cook ] slept well today.", "old cook", "slept well"),
        ("en", "The cook [slept]. She woke up late.", "slept.", "She woke"),
        ("en", "The cook | [slept] | very well today.", "slept", "very well"),
        ("he", "הילד [אכל] תפוח גדול אתמול.", "אכל", "תפוח גדול"),
        ("zh", "他们喜欢[研究]生命的起源。", "研究", "生命 的"),
        ("zh", "他是[北京]大学的学生。", "北京", "大学 的"),
    ],
)
def test_regions_hold_the_right_words(language, text, critical, spillover):
    words = dict(per_item(items([text, text]), language)["region", "words"].rows())
    assert (words["critical"], words["spillover"]) == (critical, spillover)


def test_a_spillover_is_equally_long_in_all_conditions(capsys):
    found = per_item(
        items(["The [cook] slept.", "The [cook] slept very well."], ["We [ate].", "We [ate] it."])
    )
    spillover = found.filter(region="spillover", measure="total_duration")
    assert spillover["item", "words", "baseline_words"].rows() == [("1", "slept", "slept.")]
    assert "if any: 1, 2." in capsys.readouterr().err


def test_english_gets_gpt2_unless_told_otherwise(word_run, language_model, monkeypatch):
    monkeypatch.setattr(command, "DEFAULT_LANGUAGE_MODEL", language_model)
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


def test_earlier_sentences_are_context_for_surprisal(language_model):
    found = per_item(
        items(["We ate. The [cook] left.", "We sold a book. The [cook] left."]), lm=language_model
    )
    assert found.filter(region="critical", measure="surprisal")["difference"].item() != 0


def test_the_command_names_the_worst_matched_items(cli, write, tmp_path):
    lines = ["Set;Type;Stimulus"]
    for item, words in enumerate([("cat", "dog"), ("car", "motorcycle"), ("hat", "coat")], 1):
        lines += [
            f"{item};{name};We saw the [{word}] over there." for name, word in zip("ab", words, strict=True)
        ]
    mapping = ["--column=item=Set", "--column=condition=Type", "--column=text=Stimulus"]
    arguments = [
        "contrast",
        write("items.csv", "\n".join(lines)),
        "--baseline",
        "a",
        "--lang",
        "en",
        "--lite",
    ]
    code, output = cli(*arguments, *mapping, "--out", tmp_path / "out")
    assert code == 0 and len(output.splitlines()) < 25
    assert "Worst: item 2 (motorcycle / car, +7.0), item 3 (coat / hat, +1.0)." in output
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == {"contrast.csv", "contrast.items.csv", "contrast.png"}
    assert "--overwrite" in cli(*arguments, *mapping, "--out", tmp_path / "out")[0]


def test_many_conditions_in_any_script_are_plotted(tmp_path):
    names = ["基线", "_low", "$x^$", *"defghij"]
    table = pl.DataFrame(
        {"item": 1, "condition": names, "text": [f"The [{word}] left." for word in WORDS[:10]]}
    )
    found = cogjax.contrast(table, "基线", "en", lite=True, out=tmp_path)
    assert found["condition"].unique(maintain_order=True).to_list() == names[1:]
    assert found["low"].is_null().all() and (tmp_path / "contrast.png").exists()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,b,The cook slept.", "row 3 has no region"),
        ("1,b,The [cook slept.", "row 3 has unbalanced brackets"),
        ("1,b,The [cook] [slept].", "2 pairs of brackets"),
        ("1,b,The [[cook]] slept.", "2 pairs of brackets"),
        ("1,b,The ]cook[ slept.", "] before ["),
        ("1,b,The cook [] slept.", "no word between"),
        ("1,b,The [cook]s slept.", "inside the word 'cooks'"),
        ("1,b,", "row 3 has no text"),
        (",b,The [cook] slept.", "row 3 has no item"),
        ("2,a,The [cook] slept.", "only the condition a"),
        ("1,b,The [cook] slept.\n2,a,We [ate] it.", "item 2 lacks b"),
        ("1,b,The [cook] slept.\n1,b,We [ate] it.", "rows 3 and 4"),
    ],
)
def test_faulty_items_get_a_message(cli, write, tmp_path, rows, message):
    file = write("items.csv", f"item,condition,text\n1,a,The [baker] slept.\n{rows}\n")
    assert (
        message in cli("contrast", file, "--baseline", "a", "--lang=en", "--lite", "--out", tmp_path / "o")[0]
    )
    assert list(tmp_path.iterdir()) == [file]


def test_what_cannot_be_compared_is_refused(trained):
    table = items(["The [cook] slept.", "The [baker] slept."])
    with pytest.raises(CogjaxError, match="no condition c. It has: a, b"):
        cogjax.contrast(table, "c")
    with pytest.raises(CogjaxError, match="no column item"):
        cogjax.contrast(table.drop("item"), "a")
    with pytest.raises(CogjaxError, match="has not learned words"):
        cogjax.contrast(table, "a", run=trained)
