"""Scrambling, probing and the demo."""

import shutil

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cogjax
from cogjax.corpora import sample
from cogjax.model.inference import Network
from cogjax.paper.scrambling import shuffled
from cogjax_schemas.names import SENTENCE_KEY


@given(
    st.lists(st.sampled_from(["a", "bb,", "Ccc", "כן", "हिंदी"]), min_size=1), st.sampled_from(["", ".", '?"'])
)
def test_scrambling_keeps_the_words_and_if_asked_the_edges(words, end):
    given_words, random = [*words, "last" + end], np.random.default_rng(0)
    assert sorted(shuffled(given_words, random, keep_edges=False)) == sorted(given_words)
    inner = " ".join(shuffled(given_words, random, keep_edges=True))
    assert inner.startswith(words[0] + " ") and inner.endswith(end)
    assert sorted(inner.removesuffix(end).split()) == sorted([*words, "last"])


@pytest.mark.slow
def test_the_change_in_r2_splits_into_its_parts(run, english):
    changes = cogjax.scramble(run, shuffles=1)
    assert set(changes["condition"]) == {"scrambled", "scrambled_inner", "permuted"}
    rows = pl.read_parquet(run / "predictions/*/*").filter(model="encoder", measure="total_duration")
    rows = rows.join(english.sentences, SENTENCE_KEY).with_columns(
        error=pl.col("predicted") - pl.col("total_duration")
    )
    variance = pl.col("total_duration").var(ddof=0)
    per_fold = rows.group_by("condition", "fold", "repeat").agg(
        shifted_mean=-(pl.col("error").mean() ** 2) / variance,
        lost_variance=-pl.col("error").var(ddof=0) / variance,
    )
    found = changes.filter(condition="scrambled", measure="total_duration", scaling="native")
    for part in ("shifted_mean", "lost_variance"):
        scrambled, normal = (per_fold.filter(condition=name)[part].mean() for name in ("scrambled", "normal"))
        assert found[part].item() == pytest.approx(scrambled - normal, abs=1e-5)
    assert changes.filter(condition="permuted")["shifted_mean"].abs().max() < 1e-5
    assert cogjax.scramble(run, shuffles=1).equals(changes)


@pytest.mark.slow
def test_probes_of_another_model_are_set_aside(tiny, english, write, tmp_path):
    other = shutil.copytree(tiny, tmp_path / "other")
    (other / "tokenizer.json").write_text((other / "tokenizer.json").read_text().replace("-1.0", "-2.0", 9))
    treebank = write("mine.conllu", "".join(sample.conllu_lines(("es",))))
    cogjax.probe(run := tmp_path / "run", f"es={treebank}", other)
    cogjax.train(run, corpus=english, model=tiny, recipe="transfer", folds=2, precision="float32")
    assert not (run / "probes.csv").exists()
    assert len(list(run.glob("probes/other-model-*.csv"))) == 1


@pytest.mark.slow
def test_without_a_run_the_pretrained_encoder_is_probed_once(tiny, write, tmp_path, capsys, monkeypatch):
    treebank = write("mine.conllu", "".join(sample.conllu_lines(("es",))))
    probes = cogjax.probe(tmp_path / "run", f"es={treebank}", tiny)
    assert "only the pretrained one" in capsys.readouterr().err
    means = dict(probes.filter(feature="sentence_length").group_by("method").agg(pl.col("r2").mean()).rows())
    assert means["length_only"] == 1 and means["length_removed"] is None
    assert means["shuffled"] < 0.05 < 0.5 < means["ridge"]
    monkeypatch.delattr(Network, "embed")
    assert cogjax.probe(tmp_path / "run", f"es={treebank}", tiny).equals(probes)


@pytest.mark.slow
def test_the_demo_fills_the_whole_report(cli, tiny, tmp_path):
    assert cli("demo", "--model", tiny, "--run", tmp_path)[0] == 0
    page = (tmp_path / "report.html").read_text()
    assert (
        "Simulated data" in page and "Not run" not in page and "<link" not in page and 'src="http' not in page
    )
    for name in ("simulated_translations_predicted", "correlations", "svr_r2", "fine_tuning", "word_order"):
        assert {path.suffix for path in tmp_path.glob(f"figures/{name}.*")} == {".png", ".pdf"}
