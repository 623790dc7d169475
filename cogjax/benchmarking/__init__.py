"""The shipped design on the public corpora: its scores on each, and the model that learns from all."""
