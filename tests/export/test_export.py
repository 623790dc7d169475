"""PyTorch reproduces a fold's predictions from its export, with the model card's own code."""

import re

import numpy as np
import pytest

import cogjax
from cogjax_schemas.measures import SENTENCE_MEASURES

pytest.importorskip("torch", reason="PyTorch, the oracle, is not installed")


@pytest.mark.slow
@pytest.mark.parity
@pytest.mark.parametrize("recipe", ["paper", "transfer"])
def test_pytorch_reproduces_the_predictions(trained, tiny, english, tmp_path, recipe):
    run = trained if recipe == "paper" else tmp_path / "run"
    if recipe == "transfer":
        cogjax.train(run, corpus=english, model=tiny, recipe=recipe, folds=2, precision="float32")
    folder, card = cogjax.export_model(tmp_path / "exported", run, fold=1), {}
    exec(re.search(r"```python\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL)[1], card)
    for text in ("The cook painted the door.", "요리사는 잤다."):
        expected = (
            cogjax.load(run, fold=1).predict([text]).select(f"predicted_{name}" for name in SENTENCE_MEASURES)
        )
        np.testing.assert_allclose(
            card["predict"](folder, text).numpy(), expected.row(0), rtol=1e-4, atol=1e-3
        )
    with pytest.raises(cogjax.CogjaxError, match="not empty"):
        cogjax.export_model(folder, run)
