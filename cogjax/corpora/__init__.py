"""A corpus in memory, and the public corpora."""
