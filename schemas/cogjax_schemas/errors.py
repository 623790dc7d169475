"""The one exception that means "the input or the set-up is wrong", as opposed to a bug."""

import re

# Control characters other than the newline, and those that reorder the rest of a line.
_ACTS_ON_TERMINAL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spells out what a terminal would act on, since messages and tables quote users' files."""
    return _ACTS_ON_TERMINAL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


class CogjaxError(Exception):
    """A problem the user can fix. The message names the cause and the remedy."""

    def __str__(self) -> str:
        return printable(super().__str__())
