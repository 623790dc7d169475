"""The public corpora and their downloads."""

import functools
import hashlib
import http.server
import threading
import types

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import cogjax
from cogjax import CogjaxError
from cogjax.corpora import meco_texts, sources
from cogjax.text.alignment import cut_passage, letters, match_areas
from cogjax.text.languages import language_code
from cogjax_schemas.measures import SENTENCE_MEASURES
from cogjax_schemas.names import SENTENCE_KEY
from reports import read_report

COUNTS = {
    "en": 99,
    "nl": 112,
    "de": 115,
    "fi": 110,
    "et": 112,
    "nb": 116,
    "it": 90,
    "es": 98,
    "el": 99,
    "tr": 104,
    "ru": 101,
    "he": 121,
    "ko": 101,
}


@pytest.fixture(scope="module")
def meco(real_data):
    return cogjax.load_corpus("meco")


@pytest.fixture
def refusals():
    """The statuses with which the server answers its next requests."""
    return []


@pytest.fixture
def served(tmp_path, monkeypatch, refusals):
    """A file on a loopback server, registered as the source `a/b.txt`."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            return self.send_error(refusals.pop()) if refusals else super().do_GET()

    (tmp_path / "b.txt").write_text("data")
    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        source = sources.Source(
            hashlib.sha256(b"data").hexdigest(), f"http://127.0.0.1:{server.server_port}/b.txt"
        )
        monkeypatch.setattr(sources, "sources", lambda: {"a/b.txt": source})
        monkeypatch.setattr("pooch.core.time", types.SimpleNamespace(sleep=lambda seconds: None))
        monkeypatch.setenv("COGJAX_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield source
        server.shutdown()


def test_a_download_is_tried_again(served, refusals):
    refusals += [503, 429]
    assert sources.fetch("a/b.txt").read_text() == "data"


def test_too_many_requests_are_explained(served, refusals):
    refusals += [429] * 10
    with pytest.raises(CogjaxError, match="429: too many requests, so wait"):
        sources.fetch("a/b.txt")


def test_a_download_is_as_readable_to_others_as_any_new_file(served, tmp_path):
    assert sources.fetch("a/b.txt").stat().st_mode == (tmp_path / "b.txt").stat().st_mode


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ("cmn", "zh"),
        ("arb", "ar"),
        ("pes", "fa"),
        ("zh_Hant", "zh"),
        ("ENG", "en"),
        ("nb", "nb"),
        ("iw", "he"),
    ],
)
def test_languages_get_the_codes_of_their_word_lists(given, code):
    assert language_code(given) == code


def test_files_download_once(served, tmp_path):
    assert (cogjax.fetch_all() / "a/b.txt").read_text() == "data"
    (tmp_path / "b.txt").unlink()
    assert sources.fetch("a/b.txt") == tmp_path / "cache/a/b.txt"


def test_a_wrong_download_is_not_kept(served, tmp_path):
    (tmp_path / "b.txt").write_text("other")
    with pytest.raises(CogjaxError, match="checksum"):
        sources.fetch("a/b.txt")
    assert not list((tmp_path / "cache/a").iterdir())


def test_a_failed_download_names_the_address_and_the_place(served, tmp_path):
    (tmp_path / "b.txt").unlink()
    with pytest.raises(CogjaxError) as error:
        sources.fetch("a/b.txt")
    assert served.url in str(error.value) and str(tmp_path / "cache/a/b.txt") in str(error.value)


def test_passages_are_cut_where_the_recordings_say():
    passage = "It began ca. 1900 in Oslo. It ended. It is gone."
    assert cut_passage(passage, ["It began c", "It ended", "It is gone"], [6, 2, 3]) == [
        "It began ca. 1900 in Oslo.",
        "It ended.",
        "It is gone.",
    ]
    assert cut_passage(passage, ["It began c", "Nothing"], [6, 1]) is None


def test_areas_match_words_across_hyphens_and_gaps():
    pairs = match_areas(["A", "well-known", "old", "god."], ["A", "well-", "known", "god"])
    assert list(pairs) == [(0, 0), (1, 1), (1, 2), (3, 3)]


@pytest.mark.slow
def test_exports_have_the_published_sizes(real_data, tmp_path):
    for name in ("geco", "meco"):
        exported = cogjax.export_corpus(name, tmp_path / f"{name}.tsv")
        assert cogjax.load_corpus(tmp_path / f"{name}.tsv").checksum() == exported.checksum()
    assert pl.read_csv(tmp_path / "geco.tsv", separator="\t").height == 4041
    assert dict(exported.sentences["language"].value_counts().rows()) == COUNTS


@pytest.mark.slow
@pytest.mark.parametrize("language", sorted(set(COUNTS) - {"et", "it"}))
def test_meco_equals_the_authors_tables(meco, language):
    theirs = pl.read_csv(
        sources.fetch(f"meco/authors/{language}.tsv"), separator="\t", infer_schema_length=None
    )
    ours = meco.sentences.filter(language=language)
    assert list(map(letters, ours["text"])) == list(map(letters, theirs["text"]))
    np.testing.assert_allclose(
        ours.select(SENTENCE_MEASURES),
        theirs["fix_count", "tot_fix_dur", "first_pass_dur", "tot_regr_from_dur"],
    )


@pytest.mark.slow
def test_mecos_quotation_marks_are_those_of_its_word_files(meco):
    for language in meco_texts.WITH_WORDS:
        areas = meco_texts.word_means(language)
        for (text_id,), own in meco.sentences.filter(language=language).group_by("text_id"):
            words, labels = " ".join(own["text"]).split(), areas.filter(trialid=text_id)["ia"].to_list()
            pairs = [(words[word], labels[area]) for word, area in match_areas(words, labels)]
            assert sum(word.count('"') - label.count('"') for word, label in pairs if "-" not in word) == 0
    assert meco.sentences["text"].str.contains('"').sum() > 22


@pytest.mark.slow
def test_mecos_own_report_imports_to_the_same_means(meco):
    imported = read_report(sources.fetch("meco/sentence_data_first.csv"))[0].sentences
    assert imported.height == meco.sentences.height - 16  # this release lacks one text in et and in it
    both = meco.sentences.filter(~pl.col("language").is_in(["et", "it", "ru"])).join(imported, SENTENCE_KEY)
    assert both.height == 1075
    np.testing.assert_allclose(both["total_duration"], both["total_duration_right"])


def test_the_geco_workbook(real_data, tmp_path):
    header = ["PP_NR", "PART", "TRIAL", "WORD_ID", "WORD", "WORD_TOTAL_READING_TIME"]
    with xlsxwriter.Workbook(tmp_path / "geco.xlsx") as book:
        rows = [
            ["pp21", 1, 5, f"1-5-{n}", *cells]
            for n, cells in enumerate([("Quite ", 200), (True, "."), (7, 50)], 1)
        ]
        sheet = book.add_worksheet("DATA")
        for number, row in enumerate([header, *rows]):
            sheet.write_row(number, 0, row)
    assert read_report(tmp_path / "geco.xlsx")[0].sentences.rows() == [("en", "1-5", 0, "Quite true 7", 250)]
