"""The defaults of `cogjax power`, which the command line shows without importing the library."""

READERS = "20,40,60,80,100"
EXPERIMENTS = 1000
# Of what the model misses about a region, the part that conditions with the same words there have in common.
SHARED_MISSES = 0.5
# An effect's deviation over readers, as a share of its size. It is that of recorded readers' slopes for
# length and frequency, which benchmarks/power_errors.py prints.
EFFECT_SPREAD = 0.45
