"""`cogjax simulate`: from stimuli to simulated trials, as tables or a page."""

DEFAULT_READERS = 20
