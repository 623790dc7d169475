"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cogjax_schemas.errors import CogjaxError

RunFolder = Annotated[Path, Option("--run", metavar="DIR", help="The run folder.")]
Language = Annotated[str | None, Option("--lang", metavar="CODE", help="ISO 639 code, if the file has none.")]
Out = Annotated[Path, Option(metavar="FILE", help="A .csv, .tsv or .parquet file.")]
OptionalOut = Annotated[
    Path | None,
    Option(metavar="FILE", help="A .csv, .tsv or .parquet file. Default: a preview, or CSV into a pipe."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what is there.")]
Columns = Annotated[
    list[str] | None, Option("--column", metavar="OURS=THEIRS", help="Name one of your columns. Repeatable.")
]
Header = Annotated[
    str | None,
    Option(
        "--header", metavar="NAME,NAME", help="The columns of a file without a header row, as in item,text."
    ),
]
Where = Annotated[
    list[str] | None,
    Option(
        "--where", metavar="COLUMN=VALUE", help="Read only these rows, or with != all others. Repeatable."
    ),
]
Marks = Annotated[
    str | None,
    Option(
        "--marks",
        metavar="none|CHARACTERS",
        help="Signs that divide regions, which readers never see. Default: found in lists, none in prose.",
    ),
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="The file's, such as cp1251. Default: detected.")
]
AsIs = Annotated[bool, Option("--as-is", help="Read the text as it stands, even if it looks like a mistake.")]
Split = Annotated[bool, Option("--split", help="Split each line or cell into sentences.")]
ModelName = Annotated[
    str, Option(metavar="NAME|DIR", help="An XLM-R checkpoint on Hugging Face, or its folder.")
]
LanguageModel = Annotated[
    str | None,
    Option(
        "--lm",
        metavar="NAME|DIR",
        help="Add surprisal from this language model, such as openai-community/gpt2.",
    ),
]
MovedModel = Annotated[
    str | None, Option("--model", metavar="DIR", help="The run's encoder, if its folder has moved.")
]


def column_map(pairs: list[str] | None) -> dict[str, str]:
    mapped: dict[str, str] = {}
    for pair in pairs or []:
        ours, _, theirs = map(str.strip, pair.partition("="))
        if not theirs or ours in mapped:
            raise CogjaxError(
                f"--column takes each of our names once, as in text=Stimulus, and got {pair!r}."
            )
        mapped[ours] = theirs
    return mapped
