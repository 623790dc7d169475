"""The Flax encoder against PyTorch's, on the real weights."""

import collections
import copy
import dataclasses

import jax
import numpy as np
import pytest

from cogjax.fine_tuning.step import Batch, Step
from cogjax.model.dropout import Noise
from cogjax.model.inference import Network
from cogjax.model.packing import pack, pack_tightly, padded_mean, plain_mean
from cogjax.model.pretrained import SUBWORD_TABLE, checkpoint_names, is_transposed
from cogjax.model.regressor import RegressorConfig, initial_weights, regressor_binder

pytestmark = [pytest.mark.slow, pytest.mark.parity]

Ours = collections.namedtuple("Ours", ["config", "weights", "vocabulary", "subwords"])
TEXTS = [
    "The ferry left before the storm reached the harbour.",
    "Паром ушёл до начала шторма.",
    "המעבורת יצאה לפני הסערה.",
    "폭풍이 오기 전에 배가 떠났다.",
    "渡轮在暴风雨前离开了。",
    "Το πλοίο  έφυγε\u00a0νωρίς 🙂",
]


@pytest.fixture(scope="module")
def oracle(xlmr, ours, torch, transformers):
    """In float64, so that the only rounding errors are ours."""
    model = transformers.AutoModel.from_pretrained(xlmr.folder, add_pooling_layer=False).eval()
    # Only the rows that the texts use. The whole table and its gradients would take gigabytes.
    model.set_input_embeddings(
        torch.nn.Embedding.from_pretrained(
            model.get_input_embeddings().weight[ours.vocabulary].detach(), freeze=False, padding_idx=1
        )
    )
    return model.double()


@pytest.fixture(scope="module")
def tokenized(xlmr, transformers):
    tokenizer = transformers.AutoTokenizer.from_pretrained(xlmr.folder)
    return tokenizer(TEXTS, padding="max_length", max_length=128, return_tensors="pt")


@pytest.fixture(scope="module")
def inputs(ours, tokenized, torch):
    """With ids that index the oracle's own rows."""
    ids = torch.tensor(np.searchsorted(ours.vocabulary, tokenized.input_ids.numpy()))
    return {"input_ids": ids, "attention_mask": tokenized.attention_mask}


@pytest.fixture(scope="module")
def ours(xlmr):
    subwords = xlmr.tokenizer(TEXTS)
    vocabulary = np.unique(np.concatenate([*subwords, [1]]))
    without_dropout = dataclasses.replace(xlmr.config, hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    config = RegressorConfig(without_dropout, 4, "float32")
    weights = initial_weights(config, xlmr, vocabulary, np.random.default_rng(0))
    return Ours(config, weights, vocabulary, subwords)


def localized(sentences, vocabulary):
    return [sentence._replace(ids=np.searchsorted(vocabulary, sentence.ids)) for sentence in sentences]


def test_subwords_match(ours, tokenized):
    expected = [
        ids[mask == 1].tolist()
        for ids, mask in zip(tokenized.input_ids, tokenized.attention_mask, strict=True)
    ]
    assert [ids.tolist() for ids in ours.subwords] == expected


@pytest.fixture(scope="module")
def layer_outputs(oracle, inputs, torch):
    with torch.no_grad():
        return oracle(**inputs, output_hidden_states=True).hidden_states


@pytest.mark.parametrize(
    "layout", [[[0, 1, 2], [3, 4, 5]], [[n] for n in range(6)]], ids=["packed", "unpacked"]
)
def test_every_layer_matches(ours, inputs, layer_outputs, layout):
    config, weights, vocabulary, subwords = ours
    packed = pack(localized(map(plain_mean, subwords), vocabulary), layout, 56)
    layers = regressor_binder(config)(weights).encoder(weights["subword_table"], packed, Noise())
    for found, expected in zip(layers, layer_outputs, strict=True):
        used = np.asarray(found)[packed.sentences.ravel() >= 0]
        np.testing.assert_allclose(
            used, expected[inputs["attention_mask"] == 1].numpy(), atol=1e-4, rtol=1e-5
        )


def test_one_weighted_padding_token_gives_the_mean_over_128_positions(xlmr, ours, layer_outputs):
    config, weights, vocabulary, subwords = ours
    pooled = Network(config, xlmr, weights, vocabulary).embed([padded_mean(ids, 1) for ids in subwords])
    np.testing.assert_allclose(pooled[:, -1], layer_outputs[-1].mean(1).numpy(), atol=1e-4)


def test_gradients_match(ours, oracle, inputs, torch):
    config, weights, vocabulary, subwords = ours
    targets = np.random.default_rng(1).normal(size=(len(TEXTS), 4)).astype(np.float32)
    packed = pack_tightly(localized([padded_mean(ids, 1) for ids in subwords], vocabulary), rows=2)
    gradients = jax.grad(Step(config, 0, 1).loss)(
        weights, Batch(packed, targets, np.uint32(0), np.float32(0))
    )

    def reference(dtype):
        model = copy.deepcopy(oracle).to(dtype)
        slopes, intercepts = (
            torch.tensor(np.array(weights[f"heads.{name}"]), dtype=dtype) for name in ("slopes", "intercepts")
        )
        predictions = model(**inputs).last_hidden_state.mean(1) @ slopes.T + intercepts
        (predictions - torch.tensor(targets)).square().mean(0).sum().backward()
        found = {name: parameter.grad.numpy() for name, parameter in model.named_parameters()}
        renamed = {"subword_table": found[SUBWORD_TABLE]}
        for name in [name for name in gradients if name.startswith("encoder.")]:
            stacked = np.concatenate(
                [found[part] for part in checkpoint_names(name.removeprefix("encoder."))]
            )
            renamed[name] = stacked.T if is_transposed(name) else stacked
        return renamed

    exact, rounded = reference(torch.float64), reference(torch.float32)
    for name in exact:
        # In the lowest layers, PyTorch's own float32 gradients are up to 2e-3 from the exact ones.
        allowed = 1e-4 + 2 * abs(rounded[name] - exact[name]).max()
        np.testing.assert_allclose(gradients[name], exact[name], atol=allowed, rtol=0, err_msg=name)
