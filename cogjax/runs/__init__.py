"""The run folder: its settings, its trained folds and its result tables."""
