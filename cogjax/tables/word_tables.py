"""A table with a row per word or interest area, as the sentences to predict and each row's words in them."""

import collections

import polars as pl

from cogjax.files.numbers import parse_numbers
from cogjax.tables.columns import SAMPLE_ROWS, Layout, is_running_text, under_our_names, with_text_order
from cogjax.tables.formats import LABELS, TABLE
from cogjax.tables.places import placed
from cogjax.tables.problems import Log
from cogjax.tables.sentences import LACKS_WORDS
from cogjax.tables.sources import Source
from cogjax.tables.texts import Texts, texts_of_words
from cogjax.tables.versions import with_showings
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import LETTER_OR_DIGIT, ROW

_NUMBERS = ("text_order", "surprisal")
_SLOT = ["version", "sentence_id", "word_id"]


def is_word_table(sample: pl.DataFrame, layout: Layout, mapped: dict[str, str], log: Log) -> bool:
    """Whether its words make up texts, unlike a list of words or a sentence's target word."""
    names = layout.names
    if not {"trial", "text_id", "sentence_id", "text"} & set(names):
        return False
    if "word" in mapped or "text" in mapped:
        return "word" in mapped
    if layout.format is not TABLE or _make_up_texts(sample, names):
        return True
    if "text" not in names:
        log.notes.append(f"Read each word alone. If they make up texts, pass --column word={names['word']}.")
    return False


def _make_up_texts(sample: pl.DataFrame, names: dict[str, str]) -> bool:
    rows = under_our_names(sample, {name: column for name, column in names.items() if name in LABELS})
    if "text" in names:
        covered = pl.col("word").unique().str.len_chars().sum() / pl.col("text").first().str.len_chars()
        shares = rows.drop_nulls("text").group_by("text").agg(share=covered)["share"]
        return (shares > 0.4).sum() > len(shares) / 2
    rows = with_showings(rows, "")
    words_per_text = rows.n_unique(["showing", "word"]) / max(rows["showing"].n_unique(), 1)
    if "word_id" in names or is_running_text(rows["word"]):
        return words_per_text > 1
    if "condition" in names and rows.n_unique(["showing", "condition"]) == rows.n_unique(["showing", "word"]):
        return False  # the words of an item are alternatives
    return words_per_text >= 3


def sentences_and_links(
    table: pl.DataFrame, layout: Layout, source: Source
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`Chunk.sentences` and `Chunk.links` for a whole table."""
    log = source.log
    names = {name: column for name, column in layout.names.items() if name in (*LABELS, *_NUMBERS)}
    rows = under_our_names(table, names).with_columns(origin=pl.int_range(pl.len()))
    if "surprisal" in names:
        rows = parse_numbers(rows, ["surprisal"], log.source, names)
    if "text_order" in names:
        rows = with_text_order(rows, log.source)
    rows = placed(rows, layout.format, names, source.language, log)
    unused = pl.DataFrame([column for column in table.head(SAMPLE_ROWS) if column.name not in names.values()])
    texts = texts_of_words(rows, layout, unused, log, marks=source.marks, copies_agree=True)
    log.refuse_if_any()
    sentences, places = _distinct_sentences(texts)
    if sentences.is_empty():
        raise CogjaxError(f"{log.source} holds no text.")
    log.notes.append(
        f"Joined the rows into sentences, such as {sentences['text'][0][:70]!r}. If each row is an item of "
        f"its own, pass --column text={names.get('text', names['word'])} --as-is."
    )
    rows = texts.rows.drop_nulls("word").rename({"word": "label"})
    links = rows.join(places, _SLOT, maintain_order="left_right")
    if lost := rows.height - links["origin"].n_unique():
        log.notes.append(
            f"Rows of sentences in which the word numbers skip a word get no predictions: {lost:,}."
        )
    # A word's values stand in its own row, and not again in that of its punctuation.
    has_letters = pl.col("label").str.contains(LETTER_OR_DIGIT)
    shown = links.filter(has_letters | ~has_letters.any().over("sentence", "word"))
    place = ["origin", "sentence", "word"]
    return _with_values(sentences, links), shown.select(place).sort(place)


def _distinct_sentences(texts: Texts) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each wording of an item is a text of its own, as one wording is not the context of another."""
    first_sentence: dict[tuple, int] = {}
    wordings: collections.Counter[str | None] = collections.Counter()
    sentences: list[tuple] = []
    places: list[tuple] = []
    for index, (version, own) in enumerate(zip(texts.versions, texts.sentences, strict=True)):
        whole = [sentence for sentence in own if sentence.flaw != LACKS_WORDS]
        key = (version.language, version.item, *(tuple(sentence.words) for sentence in whole))
        if key not in first_sentence:
            first_sentence[key] = len(sentences)
            wordings[version.item] += 1
            count = wordings[version.item]
            text_id = version.item if version.item and count == 1 else f"{version.item or 'text'} ({count})"
            sentences += [(version.row, s.text, version.language, text_id, s.words) for s in whole]
        for number, sentence in enumerate(whole, start=first_sentence[key]):
            places += [
                (index, *slot, number, word) for slot, words in sentence.slots.items() for word in words
            ]
    schema = {ROW: pl.Int64, "text": pl.String, "language": pl.String, "text_id": pl.String}
    return (
        pl.DataFrame(sentences, schema | {"words": pl.List(pl.String)}, orient="row"),
        pl.DataFrame(places, dict.fromkeys([*_SLOT, "sentence", "word"], pl.Int64), orient="row"),
    )


def _with_values(sentences: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Each sentence's first row and text_order, and its words' surprisal."""
    if "text_order" not in links.columns:
        links = links.with_columns(text_order=pl.lit(None, pl.Float64))
    facts = links.group_by("sentence").agg(pl.col("text_order").mean(), first_row=pl.col(ROW).min())
    sentences = sentences.with_columns(sentence=pl.int_range(pl.len()))
    sentences = sentences.join(facts, "sentence", how="left", maintain_order="left")
    sentences = sentences.with_columns(pl.coalesce("first_row", ROW).alias(ROW))
    if "surprisal" in links.columns:
        # The areas of one word add up, and an area of several words says nothing about each.
        own = links.filter(pl.len().over("origin") == 1).drop_nulls("surprisal")
        sums = own.unique(["showing", "sentence_id", "word_id"]).group_by("showing", "sentence", "word")
        means = (
            sums.agg(pl.col("surprisal").sum()).group_by("sentence", "word").agg(pl.col("surprisal").mean())
        )
        words = sentences.select("sentence", word=pl.int_ranges(pl.col("words").list.len())).explode("word")
        words = words.join(means, ["sentence", "word"], how="left", maintain_order="left")
        sentences = sentences.with_columns(
            words.group_by("sentence", maintain_order=True).agg("surprisal")["surprisal"]
        )
    return sentences.select(ROW, "text", "language", "text_id", "text_order", "words", pl.col("^surprisal$"))
