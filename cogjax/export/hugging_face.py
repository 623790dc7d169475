"""`cogjax export`: one fold in a form that PyTorch loads without cogjax."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import jinja2
import numpy as np

from cogjax.estimators.fine_tuned import FineTuned
from cogjax.estimators.ridge.model import WordCosts
from cogjax.files.folders import new_folder
from cogjax.files.tensors import write_tensors
from cogjax.inputs.facts import Fact
from cogjax.inputs.named import LENGTH, needs
from cogjax.model.encoder import Encoder
from cogjax.model.layers import shapes
from cogjax.model.pretrained import SUBWORD_TABLE, checkpoint_names, is_transposed
from cogjax.report.score_tables import NOT_COMPARABLE, overview
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax.runs.models import StoredModels
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import DEFAULT_RUN


def export_model(
    out: str | Path,
    run: str | Path = DEFAULT_RUN,
    fold: int | None = None,
    *,
    model: str | Path | None = None,
) -> Path:
    """Write the fold (by default the first finished one) with its tokenizer, heads and model card."""
    import transformers

    out, source = Path(out), Run(run, model)
    fold = min(source.scored_models()) if fold is None else fold
    stored = StoredModels(source, source.predicting_models(fold), "float32")
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise CogjaxError(f"{out} is not empty. Choose a new folder.")
    estimator, pretrained = stored.first(), stored.pretrained
    exported = _fine_tuned(estimator) if isinstance(estimator, FineTuned) else _word_costs(stored)
    tensors = {SUBWORD_TABLE: exported.subword_vectors(np.arange(pretrained.config.vocab_size))}
    config = dataclasses.replace(pretrained.config, num_hidden_layers=exported.layers)
    for name in shapes(Encoder(config, "float32")):
        tensor, parts = exported.encoder_tensor(name), checkpoint_names(name)
        tensors |= zip(parts, np.split(tensor.T if is_transposed(name) else tensor, len(parts)), strict=True)
    scores = tables.stored_result(source, "scores").filter(fold=fold, scaling="native")
    card = jinja2.Template(Path(__file__).with_name("card.md").read_text(encoding="utf-8"), trim_blocks=True)
    text = card.render(
        settings=stored.settings,
        fold=fold,
        measures=[measure.key for measure in estimator.measures],
        local=pretrained.is_local,
        word_costs="bias" not in exported.heads,
        scores=list(overview(scores)),
        footnote=NOT_COMPARABLE,
    )
    with new_folder(out) as folder:
        write_tensors(folder / "model.safetensors", tensors)
        write_tensors(folder / "heads.safetensors", exported.heads)
        changes = {"num_hidden_layers": exported.layers, "architectures": ["XLMRobertaModel"]}
        transformers.AutoConfig.from_pretrained(pretrained.folder, **changes).save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained(pretrained.folder).save_pretrained(folder)
        (folder / "README.md").write_text(text, encoding="utf-8")
    return out


class _Exported(NamedTuple):
    layers: int
    subword_vectors: Callable[[np.ndarray], np.ndarray]
    encoder_tensor: Callable[[str], np.ndarray]
    heads: dict[str, np.ndarray]


def _fine_tuned(model: FineTuned) -> _Exported:
    stored = model.weights()
    deviations, means = np.array(model.scale.deviations, np.float32), np.array(model.scale.means, np.float32)
    return _Exported(
        model.pretrained.config.num_hidden_layers,
        model.network().subword_vectors,
        lambda name: stored[f"encoder.{name}"].astype("float32"),
        {
            "weight": stored["heads.slopes"] * deviations[:, None],
            "bias": stored["heads.intercepts"] * deviations + means,
        },
    )


def _word_costs(stored: StoredModels) -> _Exported:
    """The model without context, whose inputs are the four counts that the card computes."""
    model, pretrained = stored.first(), stored.pretrained
    assert isinstance(model, WordCosts)
    if {name for name in model.inputs if Fact.CONTEXT not in needs(name)} != set(LENGTH):
        raise CogjaxError(
            f"The {stored.settings.recipe.name} recipe has inputs that only cogjax computes. "
            "Export another recipe."
        )
    slopes = model.slopes[frozenset()]
    counts = slopes.inputs[[model.inputs.index(name) for name in LENGTH]]
    heads = {"weight": np.vstack([counts, slopes.states]).T}
    return _Exported(stored.encoder.layers, pretrained.subword_vectors, pretrained.encoder_tensor, heads)
