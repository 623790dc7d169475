"""The paper's model: all of XLM-R, fine-tuned on whole sentences."""

import dataclasses
import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cogjax.estimators.base import Estimator, Prediction
from cogjax.files.tensors import read_tensors, write_tensors
from cogjax.inputs.extraction import WordInputs
from cogjax.inputs.facts import Fact
from cogjax_schemas.measures import Measure

if TYPE_CHECKING:
    from cogjax.model.inference import Network
    from cogjax.model.pretrained import Pretrained

_WEIGHTS = "weights.safetensors"


@dataclasses.dataclass(frozen=True)
class LabelScale:
    """The training labels' mean and deviation in each measure."""

    measures: list[Measure]
    means: list[float]
    deviations: list[float]


@dataclasses.dataclass(eq=False)
class FineTuned(Estimator):
    """It knows nothing of words, so a sentence's whole cost stands at its first word."""

    scale: LabelScale
    weights: Callable[[], dict]  # large, and so read only when they are needed
    pretrained: "Pretrained"
    precision: str

    def __post_init__(self) -> None:
        self.measures, self.word_measures, self.inputs = self.scale.measures, [], ()

    def costs(self, words: WordInputs, facts: Iterable[Fact] = Fact) -> np.ndarray:
        return self.predict(words).words.clip(0)

    def predict(self, words: WordInputs, facts: Iterable[Fact] = Fact) -> Prediction:
        from cogjax.model.packing import padded_mean

        ids = self.pretrained.tokenizer(words.texts.to_list())
        z_scores = self.network().predict(
            [padded_mean(own, self.pretrained.config.pad_token_id) for own in ids]
        )
        costs = np.zeros((len(words.word_rows), len(self.measures)))
        costs[words.starts] = z_scores * self.scale.deviations + self.scale.means
        return self.finished(costs, words.starts)

    def network(self) -> "Network":
        return _latest_network(self)

    def save(self, folder: Path) -> None:
        write_tensors(folder / _WEIGHTS, self.weights())

    @staticmethod
    def load(folder: Path, scale: LabelScale, pretrained: "Pretrained", precision: str) -> "FineTuned":
        return FineTuned(scale, lambda: read_tensors(folder / _WEIGHTS)[0], pretrained, precision)


@functools.lru_cache(maxsize=1)
def _latest_network(model: FineTuned) -> "Network":
    """Reading a fold again takes less time than touching fresh memory for all of them."""
    from cogjax.model.inference import Network
    from cogjax.model.regressor import RegressorConfig
    from cogjax.model.runtime import resolve_precision

    weights = dict(model.weights())
    vocabulary = weights.pop("vocabulary")
    config = RegressorConfig(model.pretrained.config, len(model.measures), resolve_precision(model.precision))
    return Network(config, model.pretrained, weights, vocabulary)
