"""Sentences without recordings, beside the user's own rows, a chunk at a time."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Unpack

import polars as pl

from cogjax.files.headers import ask_for_header, find_column
from cogjax.tables import columns
from cogjax.tables.columns import Layout, tidied_cells, with_text_order
from cogjax.tables.formats import POPEYE_SENTENCES
from cogjax.tables.oddities import doubt_language, doubt_text
from cogjax.tables.options import ReadOptions
from cogjax.tables.sources import Source, StimulusSource
from cogjax.text.languages import language_code
from cogjax.text.marks import Marks
from cogjax.text.prose import paragraphs
from cogjax.text.segmenting import split_sentences
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

__all__ = ["Chunk", "Stimuli", "StimulusSource", "refuse_clashes", "repeated_rows"]
_LABELS = ("language", "text_id", "text_order", "reader", "sentence_id")
_LONGEST_REPEATED_CELL = 1000  # bytes


class Chunk(NamedTuple):
    """`sentences` has ROW, text (null if blank), language (null if unknown), text_id and text_order.

    For a table of sentences it matches `rows`, and has their `reader`, `sentence_id` and, if split, their
    `paragraph`. For a table of words it has each sentence once, with the lists `words` and any `surprisal`.
    """

    rows: pl.DataFrame  # the user's, untouched
    sentences: pl.DataFrame
    links: pl.DataFrame | None = None  # for a table of words: `origin` in `rows`, `sentence` and `word`


class Stimuli:
    """Can be read more than once. All of its text is looked at before the first chunk comes."""

    def __init__(
        self,
        source: StimulusSource,
        language: str | None = None,
        *,
        split: bool = False,
        name: str | None = None,
        **read_options: Unpack[ReadOptions],
    ) -> None:
        self._source = Source(source, language, split=split, name=name, **read_options)
        self.name, self.split = self._source.name, self._source.split

    @property
    def is_word_table(self) -> bool:
        return "word" in self._layout.names

    @property
    def text_column(self) -> str:
        """The column of `Chunk.rows` with each row's own text."""
        if self.is_word_table:
            return self._layout.names["word"]
        return "sentence_text" if self.split else self._layout.names["text"]

    def __iter__(self) -> Iterator[Chunk]:
        if self.is_word_table:
            yield self._word_chunk
            return
        marks, paragraph_count = self._marks, 0
        for table in self._source.tables():
            chunk = Chunk(_without_row(table), self._sentences(table))
            if self.split:
                chunk = _split(chunk, paragraph_count)
                paragraph_count = chunk.sentences["paragraph"][-1]
            shown = marks.removed_from(tidied_cells(chunk.sentences["text"]))
            yield Chunk(chunk.rows, chunk.sentences.with_columns(text=shown))

    def whole(self) -> Chunk:
        """All of it as one chunk."""
        rows, sentences, links = zip(*self, strict=True)
        return Chunk(pl.concat(rows), pl.concat(sentences), links[0])

    @functools.cached_property
    def _layout(self) -> Layout:
        """Its names have `word` only for a table of words, and else always `text`."""
        sample, mapped, log = pl.concat(self._source.opening), self._source.columns, self._source.log
        format, names = layout = columns.recognize(sample, mapped, self.name)
        absent = [name for name, given in mapped.items() if not find_column(sample.columns, given)]
        if absent or not {"text", "word"} & set(names):
            name, header = next(iter(absent), "text"), sample.columns[1:]
            may_lack_header = len(names) < 2
            raise CogjaxError(
                f"{self.name} has no column {mapped.get(name, name)}. Its columns are: {', '.join(header)}. "
                f"Name the right one with --column {name}=NAME."
                + (f" {ask_for_header(header)}" if may_lack_header else "")
            )
        if "word" in names:
            from cogjax.tables.word_tables import is_word_table

            if is_word_table(sample, layout, mapped, log):
                return layout
            names.setdefault("text", names.pop("word"))
        if format is POPEYE_SENTENCES and "text" not in mapped:
            log.doubt(f"{self.name} has only the start of each sentence. Run data import on it first.")
        columns.doubt_sentences(sample, names, log)
        # The versions of an item are not one text, so here only a column that is called text_id counts.
        names.pop("text_id", None)
        if text_id := find_column(sample.columns, mapped.get("text_id", "text_id")):
            names["text_id"] = text_id
        return layout

    @functools.cached_property
    def _marks(self) -> Marks:
        """Marks belong to a list of items, and are decided for all of it. Prose has none."""
        source, column, has_text = self._source, self._layout.names["text"], False
        marks = Marks(source.marks, is_prose=self.split)
        for table in source.tables():
            texts = tidied_cells(table[column]).alias("text")
            has_text = has_text or texts.count() > 0
            marks.survey(texts)
            doubt_text(pl.DataFrame([table[ROW], texts]), source.log)
        opening = self._sentences(pl.concat(source.opening))
        shown = marks.removed_from(tidied_cells(opening["text"]))
        doubt_language(opening.with_columns(text=shown), source.log)
        del source.log.notes[1:]  # each table may have added the same kind of note
        source.log.notes += filter(None, [marks.note()])
        source.conclude()
        if not has_text:
            raise CogjaxError(f"{self.name} holds no text.")
        return marks

    @functools.cached_property
    def _word_chunk(self) -> Chunk:
        from cogjax.tables.word_tables import sentences_and_links

        table = pl.concat(self._source.tables())
        sentences, links = sentences_and_links(table, self._layout, self._source)
        doubt_language(sentences, self._source.log)
        self._source.conclude()
        return Chunk(_without_row(table), sentences, links)

    def _sentences(self, table: pl.DataFrame) -> pl.DataFrame:
        """With the text as it was written."""
        names = self._layout.names
        given = {name: tidied_cells(table[names[name]]) for name in _LABELS if name in names}
        labels = {name: given.get(name, pl.lit(None, pl.String)) for name in _LABELS}
        sentences = table.select(ROW).with_columns(text=table[names["text"]].cast(pl.String), **labels)
        if "text_order" in given:
            sentences = with_text_order(sentences, self.name)
        language = self._languages(sentences) if "language" in given else pl.col("language")
        return sentences.with_columns(
            language.fill_null(pl.lit(self._source.language, pl.String)), pl.col("text_order").cast(float)
        )

    def _languages(self, sentences: pl.DataFrame) -> pl.Expr:
        codes, language = {}, self._source.language
        for row, given in sentences[ROW, "language"].drop_nulls().unique("language", keep="first").rows():
            try:
                codes[given] = language_code(given)
            except CogjaxError as error:
                raise CogjaxError(f"{self.name}, row {row}: {error}") from None
            if language not in (None, codes[given]):
                raise CogjaxError(f"{self.name}, row {row} is in {given}, not {language}. Drop --lang.")
        return pl.col("language").replace(codes)


def _without_row(table: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([column for column in table if column.name != ROW])


def _split(chunk: Chunk, paragraphs_before: int) -> Chunk:
    """One row per sentence. Each row of the input is one text, unless `text_id` says otherwise."""
    found = []
    paragraph_count = paragraphs_before
    for origin, (cell, language) in enumerate(chunk.sentences["text", "language"].iter_rows()):
        texts = [paragraph.text for paragraph in paragraphs((cell or "").splitlines())]
        for text in texts or [""]:
            paragraph_count += 1
            own: Sequence[str | None] = split_sentences(text, language) if text else [None]
            found += [(origin, paragraph_count, sentence) for sentence in own]
    parts = pl.DataFrame(found, {"origin": pl.Int64, "paragraph": pl.Int64, "text": pl.String}, orient="row")
    sentences = chunk.sentences.drop("text")[parts["origin"]].hstack(parts.drop("origin"))
    sentences = sentences.with_columns(pl.col("text_id").fill_null("row " + pl.col(ROW).cast(pl.String)))
    added = parts.select(sentence_number=pl.int_range(1, pl.len() + 1).over("origin"), sentence_text="text")
    refuse_clashes(chunk.rows, added.columns)
    return Chunk(repeated_rows(chunk.rows, parts["origin"]).hstack(added), sentences)


def repeated_rows(rows: pl.DataFrame, origins: pl.Series) -> pl.DataFrame:
    """`rows[origins]`. A long cell stands only in its row's first copy, to keep output linear."""
    repeated = []
    for column in rows:
        places = origins
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            is_long = column.alias("cells").cast(pl.String).str.len_bytes() > _LONGEST_REPEATED_CELL
            if is_long.any():
                places = origins.set(is_long.fill_null(False)[origins] & ~origins.is_first_distinct(), None)
        repeated.append(column.gather(places))
    return pl.DataFrame(repeated)


def refuse_clashes(rows: pl.DataFrame, added: Iterable[str]) -> None:
    if clashes := [name for name in added if name in rows.columns]:
        raise CogjaxError(f"The input already has a column {clashes[0]}, which cogjax would add. Rename it.")
