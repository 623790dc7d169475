"""The public corpora. Adding one takes an entry here, its loader, and its files' rows in sources.tsv."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence

import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.corpora.public import copco, geco, hindi, mcfix, meco, provo, psc, reading_brain, ucl, zuco
from cogjax.corpora.sources import files_in, sources
from cogjax.fixations.reported import OF_FIRST_PASS
from cogjax_schemas.measures import WORD_SUM


@dataclasses.dataclass(frozen=True)
class Entry:
    title: str
    load: Callable[[], Corpus]
    credit: str
    terms: str
    split_unit: str = "text"
    family: str | None = None  # other corpora with this family and a text's id hold the same text
    scoring_only: bool = False  # its terms are unclear, so nothing that cogjax ships learns from it
    independent: bool = False  # whether the benchmark holds it out whole
    companions: tuple[str, ...] = ()  # a run on this corpus is also scored on these, as in the paper
    late_visits: bool = False  # whether its words' first passes include visits after a word was passed over
    structural_features: Callable[[pl.DataFrame], pl.DataFrame] | None = None  # published, for its sentences


PUBLIC = {
    "geco": Entry(
        "GECO",
        geco.load_geco,
        "Cop et al. (2017)",
        "free to use with citation",
        split_unit="sentence",  # as in the paper
        companions=("meco",),
        late_visits=True,
        structural_features=geco.structural_features,
    ),
    "meco": Entry(
        "MECO",
        meco.load_meco,
        "Siegelman et al. (2022), with word means and surprisal from Wilcox et al. (2023)",
        "CC BY 4.0",
        family="meco",
        late_visits=True,
        structural_features=meco.structural_features,
    ),
    "provo": Entry(
        "Provo",
        provo.load_provo,
        "Luke and Christianson (2018)",
        "reported as CC BY 4.0",
        independent=True,
    ),
    "ucl": Entry(
        "UCL",
        ucl.load_ucl,
        "Frank et al. (2013)",
        "no licence stated",
        scoring_only=True,
        independent=True,
    ),
    "zuco": Entry(
        "ZuCo",
        zuco.load_zuco,
        "Hollenstein et al. (2018, 2020)",
        "reported as CC BY 4.0",
        independent=True,
    ),
    "copco": Entry(
        "CopCo",
        copco.load_copco,
        "Hollenstein et al. (2022)",
        "free to use, by its OSF page",
        independent=True,
    ),
    "hindi": Entry(
        "Hindi",
        hindi.load_hindi,
        "Husain et al. (2015)",
        "MIT, as the package that redistributes it",
        independent=True,
    ),
    "psc": Entry(
        "PSC",
        psc.load_psc,
        "Kliegl et al. (2004, 2006)",
        "MIT, as redistributed by Vasishth and Engelmann (2021)",
        independent=True,
    ),
    "reading_brain": Entry(
        "Reading Brain",
        reading_brain.load_reading_brain,
        "Li and Clariana (2019)",
        "CC0",
        independent=True,
    ),
    "mcfix": Entry(
        "MCFIX",
        mcfix.load_mcfix,
        "Li et al. (2023)",
        "no licence stated",
        split_unit="sentence",  # it is all one text
        scoring_only=True,
        independent=True,
    ),
}


def load_public(name: str) -> Corpus:
    return public_facts(PUBLIC[name].load())


def public_facts(corpus: Corpus) -> Corpus:
    """The corpus with what the registry says of it, if it is a public one."""
    if entry := PUBLIC.get(corpus.name):
        corpus.split_unit = entry.split_unit
        if entry.family:
            corpus.sentences = corpus.sentences.with_columns(family=pl.lit(entry.family))
    return corpus


def without_other_definitions(corpus: Corpus) -> Corpus:
    """The corpus without any first-pass measures that it keeps only for the paper's sake."""
    if corpus.name not in PUBLIC or not PUBLIC[corpus.name].late_visits:
        return corpus
    part = "sentences" if corpus.definition == WORD_SUM else "words"
    changed: dict = {part: corpus.tables()[part].drop(OF_FIRST_PASS, strict=False)}
    return dataclasses.replace(corpus, **changed)


def companions(names: Sequence[str]) -> list[str]:
    """The corpora that a run trained on these is also scored on."""
    listed = [other for name in names if name in PUBLIC for other in PUBLIC[name].companions]
    return [name for name in dict.fromkeys(listed) if name not in names]


def file_checksums(names: Iterable[str]) -> dict[str, str]:
    """The files of those corpora that are public, which lie in the folders of their names."""
    return {path: sources()[path].sha256 for name in names for path in files_in(name)}
