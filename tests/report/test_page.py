"""`cogjax predict --out page.html`, with the lite model, which needs no download."""

import re
from html.parser import HTMLParser
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cogjax
from cogjax import CogjaxError
from cogjax.report import hardness

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


class Page(HTMLParser):
    """What a browser would make of it."""

    def __init__(self, path):
        super().__init__()
        self.source = path.read_text(encoding="utf-8")
        self.tags, self.paragraphs, self.directions, self.times, self.shades = set(), [], [], [], []
        self.ids, self.links, self._inside = set(), set(), False
        self.difficulties = [int(found) for found in re.findall(r"(\d+) ms per word", self.source)]
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self.tags.add(tag)
        self.ids.add(found.get("id"))
        if tag == "a":
            self.links.add(found["href"].removeprefix("#"))
        if found.get("class") == "words":
            self._inside = True
            self.paragraphs.append("")
            self.directions.append(found["dir"])
        if tag == "span":
            self.times.append(float(found["title"].removesuffix(" ms")))
            self.shades.append(float(found["style"].removeprefix("--shade:")))

    def handle_endtag(self, tag):
        if tag == "p" and self._inside:
            self._inside, self.paragraphs[-1] = False, self.paragraphs[-1].strip()

    def handle_data(self, data):
        if self._inside:
            self.paragraphs[-1] += data


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path, model = tmp_path_factory.mktemp("page") / "page.html", cogjax.load()

    def page(text, language="en", **options):
        return Page(
            cogjax.write_page(text, path, language, model=model, lite=True, overwrite=True, **options)
        )

    return page


def test_the_page_shows_what_predict_gives(page):
    shown = page(EXAMPLES / "article.md")
    words = cogjax.load().predict(EXAMPLES / "article.md", "en", level="word", lite=True)
    times = words["predicted_total_duration"]
    assert shown.times == pytest.approx(times.to_list(), abs=0.51)
    assert f">{times.sum() / 1000:.1f} seconds<" in shown.source
    assert shown.difficulties == [round(times.mean())]
    shades = pl.Series(shown.shades).gather(times.arg_sort())
    assert shades.is_sorted() and (shades[0], shades[-1]) == (0, 1)
    assert shown.links <= shown.ids and not shown.tags & {"script", "link", "img"}


def test_markdown_is_shown_as_its_prose(page):
    shown = page(EXAMPLES / "article.md")
    assert shown.paragraphs[0] == "Why the sea has tides" and "that the Moon has" in shown.paragraphs[1]


def test_jargon_is_what_stands_out(page):
    source = page(EXAMPLES / "article.md").source
    words, sentences = source.split('<h2 id="words">')[1].split('<h2 id="sentences">')
    assert {"bathymetry", "amphidromic"} <= set(re.findall("<bdi>(.*?)</bdi>", words))
    assert re.search(r'href="#word-\d+">(\w+)', sentences)[1] in ("Basin", "Syzygy")


def test_length_alone_makes_nothing_hard():
    words = pl.DataFrame({"word": ["a" * (1 + number * 7 % 12) for number in range(120)]}).with_columns(
        language=pl.lit("en"), gap=pl.lit(" "), place=pl.int_range(120), sentence=pl.int_range(120) // 6
    )
    usual = 80 + 25 * pl.col("word").str.len_chars()
    plain = hardness.with_usual_times(words.with_columns(value=usual))
    assert hardness.hardest_words(plain).is_empty() and hardness.hardest_sentences(plain).is_empty()
    is_odd = pl.col("place") == 31
    odd = words.with_columns(word=pl.when(is_odd).then(pl.lit("zq")).otherwise("word"))
    odd = hardness.with_usual_times(odd.with_columns(value=usual + 200 * is_odd))
    assert hardness.hardest_words(odd)["word"].to_list() == ["zq"]
    assert hardness.hardest_sentences(odd)["sentence"].to_list() == [5]


@pytest.mark.parametrize(
    ("language", "text", "direction"),
    [
        ("he", "NASA היא סוכנות החלל. היא נוסדה בשנת 1958.", "rtl"),
        ("zh", "海水每天两次涌上沙滩。人们早就知道，NASA 的卫星测量了潮汐。", "ltr"),
        ("en", 'Use <b>bold</b> & <script>alert("x")</script> or {{ this }}. &amp; </p> too.', "ltr"),
        ("en", "Hi", "ltr"),
    ],
)
def test_text_appears_as_it_was_written(page, language, text, direction):
    shown = page([text, text], language)
    assert shown.paragraphs == [text, text] and shown.directions == [direction] * 2
    assert not shown.tags & {"script", "b"}


@given(st.lists(st.text("ab<>&\"'.!é1-", min_size=1, max_size=8), min_size=1, max_size=12))
def test_no_character_is_lost(page, words):
    text = " ".join(["See", *words])
    assert page([text]).paragraphs == [text]


def test_texts_side_by_side_share_a_scale_and_keep_their_own_scores(page):
    hard, easy = page(EXAMPLES / "article.md"), page(EXAMPLES / "article-plain.md")
    both = page(EXAMPLES / "article.md", beside=[EXAMPLES / "article-plain.md"])
    assert both.paragraphs == hard.paragraphs + easy.paragraphs and both.times == hard.times + easy.times
    assert both.difficulties == hard.difficulties + easy.difficulties
    assert hard.difficulties[0] > easy.difficulties[0] + 10
    by_time = pl.DataFrame({"time": both.times, "shade": both.shades}).sort("time", "shade")
    assert by_time["shade"].is_sorted() and both.shades[len(hard.times) :] != easy.shades
    for place, word in re.findall(r'href="#word-(\d+)"><bdi>(\w+)', both.source):
        assert re.search(rf'id="word-{place}"[^>]*>{word}', both.source)


def test_a_longer_text_is_not_a_harder_one(page):
    text = ["The cook slept. The baker woke."]
    assert len(set(page(text, beside=[text * 20]).difficulties)) == 1


def test_a_table_of_words_shows_each_text_once(page):
    assert [text.split()[1] for text in page(EXAMPLES / "report.tsv").paragraphs] == ["baker", "nurse"]


def test_the_command_splits_running_text_and_overwrites_nothing(cli, write, tmp_path):
    file, out = write("text.txt", "The cook slept. The baker woke.\n\nThey left.\n"), tmp_path / "page.HTML"
    arguments = ["predict", file, "--lite", "--out", out]
    assert "Drop --level, --skips" in cli(*arguments, "--skips", "exclude")[0] and not out.exists()
    assert cli(*arguments)[0] == 0
    assert "<td>8</td><td>3</td>" in Page(out).source and len(Page(out).paragraphs) == 2
    assert "--overwrite" in cli(*arguments)[0]


def test_several_files_make_a_page_and_never_a_table(cli, write, tmp_path):
    first, second = write("a.txt", "The cook slept.\n"), write("<b>.html", "They left.\n")
    assert "--out page.html" in cli("predict", first, second, "--lite")[0]
    assert "would replace the input" in cli("predict", first, second, "--out", second, "--overwrite")[0]
    assert cli("predict", first, second, "--lite", "--out", tmp_path / "page.html")[0] == 0
    shown = Page(tmp_path / "page.html")
    assert shown.paragraphs == ["The cook slept.", "They left."] and "b" not in shown.tags


@pytest.mark.slow
def test_a_model_of_sentences_is_refused(trained, tmp_path):
    with pytest.raises(CogjaxError, match="has not learned words"):
        cogjax.write_page(["The cook slept."], tmp_path / "page.html", model=cogjax.load(trained))
    assert not list(tmp_path.iterdir())
