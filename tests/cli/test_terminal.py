"""What a person sees at a terminal of 80 columns."""

import io
import re
import shutil
import subprocess
import sys
import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogjax.report.benchmark_tables import headline, variants
from cogjax_cli.main import app
from cogjax_cli.printing import print_summary, print_tables
from cogjax_schemas.errors import printable

SENTENCE = "They stopped to look at the old hovel.\n"


@pytest.fixture
def terminal(cli, monkeypatch):
    """Runs a command whose output is a terminal, and returns that without its styles."""

    def terminal(*arguments):
        with monkeypatch.context() as patch:
            patch.setenv("COLUMNS", "80")
            patch.setenv("TERM", "dumb")
            patch.setattr(sys.stdout, "isatty", lambda: True, raising=False)
            code, output = cli(*arguments)
        assert code == 0 and widest(output) <= 80
        return output

    return terminal


def widest(output):
    return max(map(len, output.splitlines()))


def test_a_terminal_gets_whole_milliseconds_and_a_pipe_everything(terminal, cli, write):
    arguments = ["predict", write("a.txt", SENTENCE), "--lang", "en", "--level", "word", "--lite"]
    piped, shown = pl.read_csv(io.StringIO(cli(*arguments)[1])), terminal(*arguments)
    mean, low, high = (piped[f"{kind}_total_duration"][-1] for kind in ("predicted", "low", "high"))
    assert re.search(rf"hovel\. +{mean:.0f} +\({low:.0f}–{high:.0f}\) ", shown)
    assert piped.width > 30 and f"all {piped.width} columns, add --out" in shown


def test_a_long_table_is_cut_and_says_so(terminal, write):
    shown = terminal("predict", write("a.txt", SENTENCE * 40), "--lang", "en", "--lite")
    assert shown.count("hovel") == 30 and "first 30 rows" in shown


def test_measures_choose_the_columns(terminal, cli, write):
    arguments = ["predict", write("a.txt", SENTENCE), "--lang", "en", "--level", "word", "--lite"]
    arguments += ["--measures", "go_past_duration, skip_rate"]
    assert set(re.findall(r"predicted_(\w+)", cli(*arguments)[1])) == {"go_past_duration", "skip_rate"}
    shown = terminal(*arguments)
    assert "go past" in shown and "never fixate" in shown and "total" not in shown


def test_a_files_escape_sequences_never_reach_the_terminal(terminal, cli, write):
    table = write("a.tsv", "text\tx\nA \x1b[2Jcat [bold]sat.\t1\nIt left.\t2\n")
    assert r"\x1b[2Jcat [bold]sat." in terminal("predict", table, "--lang", "en", "--lite")
    message = cli("predict", write("b.tsv", "\x1b[2Ja\tb\n1\t2\n"), "--column", "text=c", "--lite")[0]
    assert "[2Ja" in message and "\x1b" not in message


@given(st.text())
def test_only_the_newline_is_left_to_act(text):
    assert {letter for letter in printable(text) if unicodedata.category(letter) == "Cc"} <= {"\n"}
    assert not text.isprintable() or printable(text) == text


def test_a_table_that_is_too_wide_goes_on_below(capsys):
    cell = "-0.026 (-0.032 to -0.019)"
    print_tables([("Title", pl.DataFrame({"Measure": ["Regression rate"], **dict.fromkeys("abcd", [cell])}))])
    output = capsys.readouterr().out
    assert output.count(cell) == 4 and output.count("Regression rate") == 2 and widest(output) <= 80


@pytest.mark.slow
def test_the_summary_fits_a_screen_and_explains_its_headings(words_run, english, translations, capsys):
    print_summary(words_run, [english.name, translations.name])
    output = capsys.readouterr().out
    assert "r² is the squared correlation. R² also" in output and len(output.splitlines()) <= 30


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "way"), [("encoder_calibrated", "calibrated"), ("encoder_surprisal", "with surprisal")]
)
def test_the_summary_shows_the_scores_that_were_asked_for(words_run, english, tmp_path, model, way, capsys):
    run = shutil.copytree(words_run, tmp_path / "run")
    stored = pl.read_csv(run / "intervals.csv")
    asked = stored.filter(model="encoder").with_columns(model=pl.lit(model), value=0.987)
    pl.concat([stored.filter(pl.col("model") != model), asked]).write_csv(run / "intervals.csv")
    print_summary(run, [english.name])
    output = " ".join(capsys.readouterr().out.split())
    assert f"per word, {way}" in output and "Total duration 0.987" in output


def test_the_benchmarks_tables_fit_and_keep_inner_words_apart(capsys):
    r2 = {"ucl": 0.6, "provo": 0.7, "mine": 0.1}
    models = ["length", "textbook", "lite", "encoder_alone", "encoder", "encoder_surprisal"]
    scores = pl.DataFrame(
        {"corpus": corpus, "model": model, "words": words, "pearson_r2": value - 0.1 * (words == "inner")}
        for corpus, value in r2.items()
        for model in models
        for words in ("all", "inner")
    ).with_columns(
        level=pl.lit("word"),
        measure=pl.lit("total_duration"),
        ceiling=0.9,
        gain=0,
        gain_low=-0.02,
        gain_high=0.1,
    )
    (_, main), (_, further) = tables = [headline(scores), variants(scores)]
    assert main["Corpus", "Model"].rows()[2:] == [("Their mean", "0.650"), ("Mine", "0.100")]
    assert further["Model,\ninner words"].to_list() == ["0.500", "0.600", "0.550", "0.000"]
    print_tables(tables)
    assert capsys.readouterr().out.count("Their mean") == 2


def test_help_lists_every_command_under_a_job(cli):
    output = cli("--help")[1]
    names = [command.callback.__name__ for command in app.registered_commands]
    assert sorted(re.findall(r"^  ([a-z]+)  ", output, re.MULTILINE)) == sorted([*names, "data"])
    assert "Design an experiment:\n  contrast" in output
    assert re.fullmatch(r"cogjax \d+\.\d+\.\d+\n", cli("--version")[1])


@pytest.mark.slow
def test_help_imports_nothing_heavy():
    heavy = {"jax", "polars", "numpy", "pandera", "rich"}
    code = f"import sys, cogjax_cli.main; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.slow
def test_predict_never_enters_the_paper(write, tmp_path):
    arguments = ["predict", str(write("a.txt", SENTENCE)), "--lite", "--out", str(tmp_path / "page.html")]
    code = f"import sys, cogjax_cli.main as m; m.app({arguments}, standalone_mode=False); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "cogjax.report.text_page" in modules and not {"cogjax.paper", "matplotlib"} & set(modules)
