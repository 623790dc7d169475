"""XLM-R and GPT-2 in Flax NNX, and what it takes to feed them. Nothing here imports Polars or wordfreq."""
