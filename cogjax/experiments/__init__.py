"""Training, transfer, baselines, probing and scrambling. Each works on a run folder and returns a table."""
