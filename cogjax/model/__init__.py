"""XLM-R in Flax NNX, and what it takes to feed it. Nothing here imports Polars, Pandera or wordfreq."""

from cogjax.model import runtime  # noqa: F401  (sets up the process before XLA starts)
