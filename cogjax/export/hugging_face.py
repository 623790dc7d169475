"""`cogjax export`: one fold in a form that PyTorch loads without cogjax."""

import tempfile
from pathlib import Path

import jinja2
import numpy as np

from cogjax.files.tensors import write_tensors
from cogjax.model.encoder import Encoder
from cogjax.model.inference import frozen_network
from cogjax.model.layers import shapes
from cogjax.model.pretrained import SUBWORD_TABLE, checkpoint_names, is_transposed
from cogjax.prediction.predictors import FOR_NEW_TEXT, FineTuned, open_predictor
from cogjax.report.score_tables import NOT_COMPARABLE, overview
from cogjax.runs import tables
from cogjax.runs.fold import load_tensors
from cogjax.runs.folder import Run
from cogjax.word_costs.inputs import variants
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import DEFAULT_RUN


def export_model(out: str | Path, run: str | Path = DEFAULT_RUN, fold: int | None = None) -> Path:
    """Write the fold (by default the first finished one) with its tokenizer, heads and model card."""
    import transformers

    out, predictor = Path(out), open_predictor(Run(run), "float32")
    fold, recipe, pretrained = predictor.checked_fold(fold), predictor.settings.recipe, predictor.pretrained
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise CogjaxError(f"{out} is not empty. Choose a new folder.")
    if "shape" in recipe.inputs:
        raise CogjaxError(
            f"The {recipe.name} recipe has inputs that only cogjax computes. Export another recipe."
        )
    record, stored = predictor.records[fold], load_tensors(predictor.run.fold_folder(fold))
    if isinstance(predictor, FineTuned):
        network, deviations = predictor.network(fold), np.array(record.deviations, np.float32)
        bias = stored["heads.intercepts"] * deviations + np.array(record.means, np.float32)
        heads = {"weight": stored["heads.slopes"] * deviations[:, None], "bias": bias}
    else:
        network, masks = (
            frozen_network(pretrained, "float32", recipe.depth),
            variants(recipe.inputs, pretrained.config.hidden_size),
        )
        slopes = stored["slopes"][FOR_NEW_TEXT, list(masks).index("encoder_alone")]
        heads = {"weight": slopes[masks["encoder_alone"]].T}
    tensors = {SUBWORD_TABLE: network.subword_vectors(np.arange(pretrained.config.vocab_size))}
    for name in shapes(Encoder(network.config.encoder, "float32")):
        tensor = (
            stored[f"encoder.{name}"].astype("float32")
            if isinstance(predictor, FineTuned)
            else pretrained.encoder_tensor(name)
        )
        parts = checkpoint_names(name)
        tensors |= dict(
            zip(parts, np.split(tensor.T if is_transposed(name) else tensor, len(parts)), strict=True)
        )
    scores = tables.stored_result(predictor.run, "scores").filter(fold=fold, scaling="native")
    card = jinja2.Template(Path(__file__).with_name("card.md").read_text(encoding="utf-8"), trim_blocks=True)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export", dir=out.parent) as scratch:
        folder = Path(scratch) / "model"
        write_tensors(folder / "model.safetensors", tensors)
        write_tensors(folder / "heads.safetensors", heads)
        layers = network.config.encoder.num_hidden_layers
        changes = {"num_hidden_layers": layers, "architectures": ["XLMRobertaModel"]}
        transformers.AutoConfig.from_pretrained(pretrained.folder, **changes).save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained(pretrained.folder).save_pretrained(folder)
        facts = {
            "settings": predictor.settings,
            "fold": fold,
            "measures": record.measures,
            "local": pretrained.is_local,
        }
        text = card.render(facts, scores=list(overview(scores)), footnote=NOT_COMPARABLE)
        (folder / "README.md").write_text(text, encoding="utf-8")
        folder.replace(out)
    return out
