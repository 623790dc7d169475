"""What users' text sometimes holds although readers never saw it. Each is named, and none is repaired."""

import polars as pl

from cogjax.tables.problems import Log
from cogjax.text.identifying import plainly_other_language
from cogjax_schemas.names import ROW

_TOKEN = r"(?i)</?(?:s|eos|bos|unk|pad|mask)>|<\|\w+\|>|\[(?:cls|sep|unk|pad|mask)\]"
_GLUED = r"\p{Ll}{2,20}[.!?]\p{Lu}\p{Ll}{0,20}\b"
_DAMAGED = r"\ufffd|Ã[\x80-\xbfŸœ–]|(?:[ÐÑÎÏ×][^\x00-\x7f]){2}|â€|Ä[±Ÿ]|ÅŸ"


def doubt_text(cells: pl.DataFrame, log: Log, word_column: str | None = None) -> None:
    """`cells` has ROW and `text`. `word_column` is the file's name for the text, if each is a word."""
    text = pl.col("text")

    def first(pattern: str) -> list[tuple[int, str]]:
        return (
            cells.filter(text.str.contains(pattern)).head(1).select(ROW, text.str.extract(pattern, 0)).rows()
        )

    for row, token in first(_TOKEN):
        tokens = cells.filter(text.str.contains(f"^(?:{_TOKEN})$"))["text"].unique(maintain_order=True)
        options = " ".join(f"--where '{word_column}!={own}'" for own in tokens)
        remedy = f"Leave it out with {options}" if word_column and options else "Remove it"
        log.doubt(
            f"{log.place(row)} has {token}, which seems to be a language model's token. {remedy}, or put in "
            "the word that it stands for."
        )
    for row, word in first(_GLUED):
        log.notes.append(f"{log.place(row)}: {word!r} is one word. If a sentence ends in it, add a space.")
    # A spreadsheet that opens UTF-8 as something else saves é as Ã© for good. A stray sign is just text.
    damaged, accented = (cells["text"].str.contains(sign).sum() for sign in (_DAMAGED, r"[^\x00-\x7f]"))
    if damaged > accented / 2 and damaged > cells.height / 500:
        ((row, word),) = first(rf"\S*(?:{_DAMAGED})\S*")
        log.doubt(f"{log.place(row)} has damaged letters: {word[:60]!r}. Export the file again, as UTF-8.")


def doubt_language(sentences: pl.DataFrame, log: Log) -> None:
    for (language,), own in sentences.drop_nulls("language").group_by("language", maintain_order=True):
        if not log.as_is and (other := plainly_other_language(own["text"], language)):
            log.doubt(
                f"{log.source} looks like {other}, and not like {language}. Pass --lang {other}, or correct "
                "its language column."
            )


def doubt_surprisal(rows: pl.DataFrame, column: str, log: Log) -> None:
    if (odd := rows.filter(~pl.col("surprisal").is_between(0, 1e9))).height:
        log.problems.append(f"{log.place(odd[ROW][0])}: {column} must be 0 or more, in bits.")
    elif rows["surprisal"].count() and (rows["surprisal"] <= 1).all():
        log.doubt(
            f"In {log.source}, no {column} is above 1, as if they were probabilities. Convert each to bits, "
            "as -log2(p), or remove the column."
        )
