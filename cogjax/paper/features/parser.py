"""Trees for plain sentences, from a UDPipe 1 model that the user supplies."""

import io
from collections.abc import Sequence
from pathlib import Path

from cogjax.files.limits import check_file
from cogjax.paper.features.trees import Tree, parse_trees
from cogjax_schemas.errors import CogjaxError


def parse_sentences(texts: Sequence[str | None], model_path: Path) -> list[Tree | None]:
    try:
        from ufal import udpipe
    except ImportError:
        raise CogjaxError("Parsing needs UDPipe. Install it with: pip install ufal.udpipe") from None
    check_file(model_path)
    model = udpipe.Model.load(str(model_path))
    if model is None:
        raise CogjaxError(f"{model_path} is not a UDPipe 1 model.")
    default = udpipe.Pipeline.DEFAULT
    pipeline = udpipe.Pipeline(model, "tokenizer=presegmented", default, default, "conllu")
    trees = []
    for text in texts:
        error = udpipe.ProcessingError()
        parsed = pipeline.process(" ".join((text or "").split()), error)
        if error.occurred():
            raise CogjaxError(f"UDPipe failed with {model_path}: {error.message}")
        trees.append(next(parse_trees(io.StringIO(parsed), "UDPipe's output"), None))
    return trees
