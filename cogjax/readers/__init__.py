"""Simulated readers: a model of where a reader looks next, and for how long."""
