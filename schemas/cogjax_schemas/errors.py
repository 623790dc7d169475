"""The one exception that means "the input or the set-up is wrong", as opposed to a bug."""


class CogjaxError(Exception):
    """A problem the user can fix. The message names the cause and the remedy."""
