"""Models that are fitted to reading data. They know nothing of runs or folds."""
