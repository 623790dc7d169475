"""The five structural features, as Profiling-UD (Brunato et al. 2020) defines them."""

import statistics
from collections import defaultdict
from collections.abc import Sequence

from cogjax.paper.features.trees import Tree

_CONTENT = {"NOUN", "PROPN", "VERB", "ADJ", "ADV"}
_PREDICATES = {"NOUN", "ADJ", "PRON", "ADV"}


def structural_features(trees: Sequence[Tree]) -> dict[str, float]:
    """For one sentence, or for a document: words and links are pooled, depths and heads averaged."""
    words = [word for tree in trees for word in tree.words if word.part_of_speech != "PUNCT"]
    links = [abs(word.id - word.head) for word in words if word.head]
    return {
        "lexical_density": sum(word.part_of_speech in _CONTENT for word in words) / max(len(words), 1),
        "tree_depth": statistics.fmean(map(_depth, trees)),
        "mean_link_length": statistics.fmean(links or [0]),
        "max_link_length": max(links, default=0),
        "verbal_heads": statistics.fmean(map(_verbal_heads, trees)),
    }


def _depth(tree: Tree) -> int:
    children = defaultdict(list)
    for word in tree.words:
        if word.head == 0 or word.part_of_speech != "PUNCT":
            children[word.head].append(word.id)
    depth, level = 0, children[0]
    while level := [child for parent in level for child in children[parent]]:
        depth += 1
    return depth


def _verbal_heads(tree: Tree) -> int:
    with_copula = {word.head for word in tree.words if word.relation.split(":")[0] == "cop"}
    return sum(
        word.part_of_speech == "VERB" or (word.part_of_speech in _PREDICATES and word.id in with_copula)
        for word in tree.words
    )
