"""The one trainer, which fits a recipe to each split of some corpora."""
