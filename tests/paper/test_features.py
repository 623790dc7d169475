"""The nine complexity features."""

import itertools

import polars as pl
import pytest

import cogjax
from cogjax import CogjaxError
from cogjax.corpora import sample
from cogjax.paper import published as paper
from cogjax.paper.features.published import corpus_features
from cogjax.paper.features.structure import structural_features
from cogjax.paper.features.trees import read_trees
from cogjax_schemas.names import FEATURES, PROFILING_UD_NAMES, STRUCTURAL_FEATURES


def conllu(*words):
    return "".join("{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(*word.split()) for word in words) + "\n"


def test_ranges_and_empty_nodes_are_skipped(write):
    words = [
        "1-2 It's _ _ _",
        "1 It PRON 4 nsubj",
        "2 's AUX 4 cop:x",
        "3 so ADV 4 advmod",
        "3.1 very ADV _ _",
        "4 late ADJ 0 root",
        "5 ! PUNCT 4 punct",
    ]
    row = cogjax.extract_features(write("a.conllu", conllu(*words)), "en").row(0, named=True)
    assert row["text"] == "It's so late !"
    assert [row[name] for name in STRUCTURAL_FEATURES] == [0.5, 1, 2, 3, 1]


def test_two_roots_are_handled(write):
    table = cogjax.extract_features(
        write("a.conllu", conllu("1 Go VERB 0 root", "2 run VERB 0 root", "3 home NOUN 2 obj")), "en"
    )
    assert table.select("tree_depth", "verbal_heads").row(0) == (1, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (conllu("1 a X 2 dep", "2 b X 1 dep"), "cycle"),
        (conllu("1 a X 9 dep"), "head of word 1"),
        ("1 a b\n", "ten columns"),
    ],
)
def test_broken_trees_are_refused(write, content, message):
    with pytest.raises(CogjaxError, match=f"line 3.*{message}"):
        cogjax.extract_features(write("a.conllu", conllu("1 Go VERB 0 root") + content), "en")


@pytest.mark.parametrize("language", ["et", "ee", "eu"])
def test_a_language_without_a_word_list_gets_no_frequencies(language):
    row = cogjax.extract_features(["the de la"], language).row(0, named=True)
    assert (row["sentence_length"], row["word_frequency"], row["low_frequency_words"]) == (3, None, None)
    assert row["missing_reason"] == f"no word list for {language}; no tree"


def test_korean_frequencies_work():
    assert cogjax.extract_features(["사람 시간"], "ko")["word_frequency"][0] > 5


def test_hyphens_and_dashes_are_not_rare_words():
    assert cogjax.extract_features(["well-known –"], "en").select(
        "word_frequency", "low_frequency_words"
    ).row(0) == (5.3, 0)


def test_unspaced_text_takes_its_words_from_its_tree_or_a_segmenter(write):
    assert cogjax.extract_features(["我们喜欢北京。"], "zh")["sentence_length"][0] == 3
    khmer = cogjax.extract_features(["ខ្ញុំចូលចិត្តអានសៀវភៅ"], "km")
    assert khmer["sentence_length"][0] is None and "no spaces" in khmer["missing_reason"][0]
    tree = "# text = 渡轮离开。\n" + conllu("1 渡轮 NOUN 2 nsubj", "2 离开 VERB 0 root", "3 。 PUNCT 2 punct")
    assert cogjax.extract_features(write("a.conllu", tree), "zh").select(FEATURES[:2]).row(0) == (2, 2)


@pytest.mark.slow
def test_udpipe_supplies_trees(tmp_path):
    udpipe = pytest.importorskip("ufal.udpipe")
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText("".join(sample.conllu_lines(("en",))))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    options = ("epochs=1;dimension=16", "iterations=2", "iterations=5;hidden_layer=20")
    model = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options)
    (tmp_path / "tiny.udpipe").write_bytes(model)
    table = cogjax.extract_features(["The cook slept", None], "en", udpipe_model=tmp_path / "tiny.udpipe")
    assert table.select(STRUCTURAL_FEATURES).rows() == [(2 / 3, 2, 1, 1, 1), (None,) * 5]


@pytest.mark.parametrize("name", ["diary", "haspeede"])
@pytest.mark.slow
def test_structure_equals_profiling_ud(real_data, name):
    if not (path := real_data / "profiling" / f"{name}.conllu").exists():
        pytest.skip("Profiling-UD's own output is not a public download.")
    trees = read_trees(path)
    documents = itertools.accumulate("newdoc id" in tree.metadata for tree in trees)
    groups = itertools.groupby(zip(documents, trees, strict=True), lambda pair: pair[0])
    ours = [structural_features([tree for _, tree in group]) for _, group in groups]
    theirs = pl.read_csv(path.with_suffix(".expected.tsv"), separator="\t", infer_schema_length=None)
    assert ours == [
        pytest.approx(row) for row in theirs.select(*PROFILING_UD_NAMES).rename(PROFILING_UD_NAMES).to_dicts()
    ]


@pytest.mark.slow
def test_the_papers_table_1(real_data):
    features = corpus_features(cogjax.load_corpus("meco"))
    for language, expected in paper.EXAMPLE.items():
        assert features.filter(language=language).select(FEATURES).row(0) == pytest.approx(
            expected[1:], abs=0.0051
        )
    assert set(features.filter(pl.col("tree_depth").is_null())["language"]) == {"et", "it"}
