"""Prediction tables to score tables. Every model, baselines included, goes through the same code."""
