"""Fitting a model to one lab's readers, and the intervals around its predictions."""
