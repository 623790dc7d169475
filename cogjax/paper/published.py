"""The figures published by Pouw, Hollenstein and Beinborn (2023), to set beside ours."""

from pathlib import Path

import polars as pl

# Table 1, for MECO's first sentence: predicted total duration on a 0-100 scale, then the nine features.
EXAMPLE = {
    "en": (42.96, 14, 4.57, 5.63, 2, 0.57, 3, 2.15, 7, 1),
    "fi": (38.91, 10, 6.80, 4.36, 6, 0.70, 3, 2.78, 7, 1),
    "tr": (32.28, 10, 7.60, 3.46, 6, 0.73, 3, 1.90, 4, 1),
}
# Table 2, for English, in the order of MEASURES.
ENGLISH_SCORES = {
    ("meco", "explained_variance"): (0.78, 0.75, 0.50, -0.28),
    ("meco", "r2"): (-0.63, -0.65, -0.87, -0.96),
    ("geco", "explained_variance"): (0.93, 0.92, 0.95, 0.44),
    ("geco", "r2"): (0.93, 0.92, 0.95, 0.45),
}
# Table 3: words and sentences.
SIZES = {
    ("geco", "en"): (52131, 4041),
    ("meco", "en"): (2092, 99),
    ("meco", "nl"): (2226, 112),
    ("meco", "de"): (2019, 115),
    ("meco", "fi"): (1462, 110),
    ("meco", "et"): (1542, 112),
    ("meco", "nb"): (2106, 116),
    ("meco", "it"): (2111, 90),
    ("meco", "es"): (2412, 98),
    ("meco", "el"): (2082, 99),
    ("meco", "tr"): (1696, 104),
    ("meco", "ru"): (1827, 101),
    ("meco", "he"): (1943, 121),
    ("meco", "ko"): (1699, 101),
}
# Figure 4, for total duration.
SVR_EXPLAINED_VARIANCE = {"svr_length": 0.73, "svr_frequency": 0.30, "svr_structural": 0.57, "svr_all": 0.73}


def language_scores(measure: str, column: str) -> dict[str, float]:
    """Figures 1, 6, 8 and 10, read off the plots to about 0.02."""
    table = pl.read_csv(Path(__file__).with_name("paper_scores.csv").read_bytes()).filter(measure=measure)
    return dict(table.select("language", column).iter_rows())
