"""Column names and the values that tables may hold."""

DEFAULT_RUN = "runs/default"
DEFAULT_CORPUS = "geco"
BENCHMARK_FOLDER = "runs/benchmark"
DEMO_RUN = "runs/demo"
SIMULATED = "simulated"  # a corpus whose name starts with this is flagged wherever it shows
DEFAULT_MODEL = "FacebookAI/xlm-roberta-base"
DEFAULT_LANGUAGE_MODEL = "openai-community/gpt2"

LENGTH_FEATURES = ("sentence_length", "word_length")
FREQUENCY_FEATURES = ("word_frequency", "low_frequency_words")
STRUCTURAL_FEATURES = ("lexical_density", "tree_depth", "mean_link_length", "max_link_length", "verbal_heads")
FEATURES = LENGTH_FEATURES + FREQUENCY_FEATURES + STRUCTURAL_FEATURES
PROFILING_UD_NAMES = {
    "lexical_density": "lexical_density",
    "avg_max_depth": "tree_depth",
    "avg_links_len": "mean_link_length",
    "max_links_len": "max_link_length",
    "verbal_head_per_sent": "verbal_heads",
}

SENTENCE_KEY = ("language", "text_id", "sentence_id")
WORD_KEY = (*SENTENCE_KEY, "word_id")
WORD_PATTERN = r"\S+"
LETTER_OR_DIGIT = r"[\p{L}\p{N}]"  # a word without one is only punctuation
COVARIATES = ("word_length", "word_frequency", "surprisal")
ROW = "_row_in_file"  # where a row stood in the user's file, for messages

CONDITIONS = ("normal", "scrambled", "scrambled_inner", "permuted")
SCALINGS = ("native", "paper", "calibrated")
METRICS = ("explained_variance", "r2", "pearson_r2", "mae")
