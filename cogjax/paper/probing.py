"""`cogjax probe`: which complexity features can be read off the encoder, before and after fine-tuning."""

import functools
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from cogjax.corpora.sources import fetch, sources
from cogjax.estimators.fine_tuned import FineTuned
from cogjax.files.atomic import write_json
from cogjax.files.tensors import read_tensors, write_tensors
from cogjax.files.writing import write_table
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.model.inference import Network, frozen_network
from cogjax.model.packing import padded_mean
from cogjax.model.pretrained import Pretrained
from cogjax.model.runtime import PRECISIONS, resolve_precision
from cogjax.paper.features.table import feature_table
from cogjax.paper.features.trees import read_trees
from cogjax.paper.probes import probe_fold
from cogjax.progress import say
from cogjax.runs import tables
from cogjax.runs.fold import FoldRecord
from cogjax.runs.folder import Run, is_finished
from cogjax.runs.probes import PROBED_MODEL, discard_other_models_probes
from cogjax.text.languages import language_code
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import DEFAULT_MODEL, DEFAULT_RUN, FEATURES
from cogjax_schemas.tables import Probes
from cogjax_schemas.validation import validate

_FOLDS, _FEWEST_SENTENCES, _SEED = 5, 25, 42


def probe(
    run: str | Path = DEFAULT_RUN,
    languages: str | Sequence[str] = "en,ko,tr",
    model: str | Path | None = None,
) -> pl.DataFrame:
    """Probe every layer for the nine features, and return all probes that the run folder now holds.

    A language is a PUD code such as `ko`, or `ko=my.conllu` for a treebank of your own. The fine-tuned
    encoder is that of the first finished fold. `model` is for folders without a run, and for
    a run whose encoder has moved.
    """
    folder = Run(run, model)
    treebanks = dict(map(_treebank, languages.split(",") if isinstance(languages, str) else languages))
    settings = folder.settings() if folder.exists() else None
    pretrained = folder.pretrained() if settings else Pretrained(str(model or DEFAULT_MODEL))
    precision = resolve_precision(
        settings.precision if settings and settings.precision in PRECISIONS else "auto"
    )
    encoders: dict[str, tuple[str, Callable[[], Network]]] = {
        "pretrained": ("", functools.cache(lambda: frozen_network(pretrained, precision)))
    }
    trained = settings and any(is_finished(folder.fold_folder(fold)) for fold in range(settings.folds))
    if settings and trained and isinstance(settings.recipe, FineTuningRecipe):
        fold, first = next(iter(folder.scored_models().items()))
        tuned = FineTuned.load(first, FoldRecord.load(first).scale, pretrained, settings.precision)
        encoders["finetuned"] = (str(fold), tuned.network)
    else:
        say(f"{run} holds no fine-tuned encoder, so only the pretrained one is probed.")
    with folder.writing():
        if not settings:
            discard_other_models_probes(folder, pretrained.checksum)
        write_json(folder.path / PROBED_MODEL, pretrained.checksum)
        for label, (texts, features) in treebanks.items():
            subwords = pretrained.tokenizer(texts)
            for encoder, (version, network) in encoders.items():
                content = repr((pretrained.checksum, version, precision, texts, features.rows()))
                name = f"{encoder}-{label}-{hashlib.sha256(content.encode()).hexdigest()[:12]}"
                cache, result = (
                    folder.path / "probes" / f"{name}.{kind}" for kind in ("safetensors", "parquet")
                )
                if not tables.is_intact(result):
                    try:
                        vectors = read_tensors(cache)[0]["vectors"]
                    except CogjaxError:  # not computed yet, or damaged
                        say(f"Encoding {len(texts):,} sentences of {label} with the {encoder} encoder.")
                        vectors = network().embed(
                            [padded_mean(ids, pretrained.config.pad_token_id) for ids in subwords]
                        )
                        write_tensors(cache, {"vectors": vectors})
                    table = _cross_validate(vectors, features)
                    write_table(result, table.with_columns(encoder=pl.lit(encoder), language=pl.lit(label)))
                _record(folder, tables.read_parquet(result))
    return tables.stored_result(folder, "probes")


def _treebank(given: str) -> tuple[str, tuple[list[str], pl.DataFrame]]:
    code, _, file = given.strip().partition("=")
    if code.lower().endswith(".conllu"):
        raise CogjaxError(f"Say which language {code} is in, as in: --langs en={code}")
    language = language_code(code)
    pud = {name[4:6]: name for name in sources() if name.startswith("pud/")}
    if not file and language not in pud:
        raise CogjaxError(
            f"cogjax downloads PUD for {', '.join(sorted(pud))}. For {language}, get a treebank from "
            f"https://universaldependencies.org and pass --langs {language}=FILE.conllu"
        )
    path = Path(file) if file else fetch(pud[language])
    trees = read_trees(path)
    if len(trees) < _FEWEST_SENTENCES or not all(tree.text for tree in trees):
        raise CogjaxError(
            f"A probe needs at least {_FEWEST_SENTENCES} sentences, all with words. {path} has not."
        )
    features = feature_table((tree.text, language, tree) for tree in trees)
    if features["sentence_length"].null_count():
        raise CogjaxError(f"{path} has a sentence without words. Remove it.")
    if lacking := [name for name in FEATURES if features[name].null_count()]:
        say(f"{path}: not probing {', '.join(lacking)} ({features['missing_reason'].drop_nulls()[0]}).")
    label = f"{language}_{path.stem}" if file else language
    return label, ([str(tree.text) for tree in trees], features.drop(*lacking, "missing_reason"))


def _cross_validate(vectors: np.ndarray, features: pl.DataFrame) -> pl.DataFrame:
    folds = np.random.default_rng(_SEED).permutation(len(vectors)) % _FOLDS
    targets, lengths = features.to_numpy(), features["sentence_length"].to_numpy()
    rows = [
        (feature, layer, method, fold, r2)
        for fold in range(_FOLDS)
        for (method, layer), scores in probe_fold(
            vectors, targets, lengths, folds == fold, _SEED + fold
        ).items()
        for feature, r2 in zip(features.columns, scores.round(6).tolist(), strict=True)
    ]
    return pl.DataFrame(rows, ["feature", "layer", "method", "fold", "r2"], orient="row").fill_nan(None)


def _record(run: Run, new: pl.DataFrame) -> None:
    """Add to probes.csv, in place of any older rows for the same encoder and treebank."""
    new = validate(Probes, new, "The probes").select(*Probes.to_schema().columns)
    others = tables.stored_result(run, "probes").join(new, ["encoder", "language"], how="anti")
    write_table(run.path / "probes.csv", pl.concat([others, new]).sort(new.columns[:-1]))
