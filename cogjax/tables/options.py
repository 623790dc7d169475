"""What a user can say about how to read a file."""

from collections.abc import Sequence
from typing import TypedDict


class ReadOptions(TypedDict, total=False):
    """For `**read_options: Unpack[ReadOptions]`. Each is the command line's option of that name."""

    columns: dict[str, str] | None  # the file's name for each of our columns
    header: str | Sequence[str] | None  # the names of the columns, for a file without a header row
    where: str | Sequence[str] | None  # conditions such as `type!=filler`
    marks: str | None  # the characters that divide regions, or `none`
    encoding: str | None
    as_is: bool  # reads what looks like a mistake as it stands
