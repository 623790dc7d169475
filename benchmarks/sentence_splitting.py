"""How many sentences come back whole from cogjax, and from each splitting library that is installed.

    pip install icu4py nupunkt pysbd sentencesplit yasbd-lib
    python benchmarks/sentence_splitting.py

PUD's sentences are joined five at a time, and MECO's as its texts have them.
"""

import importlib.util
import re
import time
from collections.abc import Callable

import polars as pl

import cogjax
from cogjax.corpora.sources import data_folder
from cogjax.text.segmenting import STOP, split_sentences

Splitter = Callable[[str], list[str]]
Paragraphs = list[list[str]]
PUD_SENTENCES_PER_PARAGRAPH = 5
# Some translators made two sentences of one. The tree then has a full stop as a token, before a capital.
INNER_FULL_STOP = re.compile(r"^\d+\t\.\t.*\n\d+\t[A-ZÄÖ]", re.MULTILINE)


def splitter(library: str, language: str) -> Splitter:
    if library == "cogjax":
        return lambda text: split_sentences(text, language)
    if library == "cogjax, no language":
        return lambda text: split_sentences(text, None)
    module = importlib.import_module(library)
    if library == "sentencex":
        return lambda text: module.segment(language, text)
    if library == "nupunkt":
        return module.sent_tokenize
    if library == "icu4py":
        breakers = importlib.import_module("icu4py.breakers")
        return lambda text: list(breakers.SentenceBreaker(text, f"{language}@ss=standard"))
    try:
        if library == "yasbd":
            detector = module.BoundaryDetector(lang=language, preserve_quote_and_paren=False)
            return lambda text: list(detector.segment(text))
        return module.Segmenter(language=language).segment
    except ValueError:  # it has no rules for this language
        return splitter(library, "en")


def pud_paragraphs(*, only_single: bool) -> dict[str, Paragraphs]:
    """Of the treebanks that are at hand. Without a final stop, nothing shows where a sentence ends."""
    found = {}
    for path in sorted((data_folder() / "pud").glob("*.conllu")):
        paragraphs: Paragraphs = [[]]
        for tree in path.read_text(encoding="utf-8").strip().split("\n\n"):
            if only_single and INNER_FULL_STOP.search(tree):
                continue
            text = " ".join(re.findall(r"^# text = (.*)$", tree, re.MULTILINE)[0].split())
            paragraphs[-1].append(text)
            if len(paragraphs[-1]) == PUD_SENTENCES_PER_PARAGRAPH or not re.search(STOP, text):
                paragraphs.append([])
        found[path.name[:2]] = [paragraph for paragraph in paragraphs if paragraph]
    return found


def meco_paragraphs() -> dict[str, Paragraphs]:
    texts = cogjax.load_corpus("meco").sentences.group_by("language", "text_id", maintain_order=True)
    languages = texts.agg("text").partition_by("language")
    return {own["language"][0]: own["text"].to_list() for own in languages}


def score(library: str, language: str, paragraphs: Paragraphs) -> dict[str, float]:
    split, space = splitter(library, language), "" if language == "zh" else " "
    split("The first call. It loads the rules.")
    start = time.process_time()
    found = [[text.strip() for text in split(space.join(paragraph))] for paragraph in paragraphs]
    seconds = time.process_time() - start
    total = sum(map(len, paragraphs))
    whole = sum(text in own for paragraph, own in zip(paragraphs, found, strict=True) for text in paragraph)
    return {"whole": 100 * whole / total, "count": 100 * (sum(map(len, found)) / total - 1), "cpu": seconds}


def main() -> None:
    others = ["sentencex", "icu4py", "nupunkt", "pysbd", "sentencesplit", "yasbd"]
    libraries = ["cogjax", "cogjax, no language", *filter(importlib.util.find_spec, others)]
    pl.Config(
        tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=1, tbl_hide_column_data_types=True
    )
    for title, corpus, figure in [
        ("PUD: % of sentences that come back whole", pud_paragraphs(only_single=False), "whole"),
        ("PUD, without the trees that hold two sentences", pud_paragraphs(only_single=True), "whole"),
        ("MECO: % more sentences than there are", meco_paragraphs(), "count"),
    ]:
        rows = []
        for library in libraries:
            scores = {language: score(library, language, own) for language, own in corpus.items()}
            figures = {language: own[figure] for language, own in scores.items()}
            rows.append(
                {"library": library, **figures, "CPU ms": 1000 * sum(s["cpu"] for s in scores.values())}
            )
        print(title, pl.DataFrame(rows), sep="\n")


if __name__ == "__main__":
    main()
