"""Several devices and several hosts train the same model as one device."""

import os
import socket
import subprocess
import sys

import jax
import numpy as np
import polars as pl
import pytest

from cogjax.model.packing import padded_mean
from cogjax.model.pretrained import Pretrained
from cogjax.model.regressor import RegressorConfig, initial_weights
from cogjax.training import rounds
from cogjax.training.batches import Batches, Examples
from cogjax.training.recipes import Recipe
from cogjax.training.step import Step
from tiny import QUICK

TRAIN = f"""
import sys
import cogjax
from cogjax.corpora import sample

corpus = sample.simulated_corpus(sample.ENGLISH)
scores = cogjax.train(sys.argv[1], corpus=corpus, model=sys.argv[2], **{QUICK})
import jax
print(jax.device_count(), scores.height > 0)
"""


def start(run, tiny, **environment):
    command = [sys.executable, "-c", TRAIN, run, tiny]
    return subprocess.Popen(
        command, env=os.environ | environment | {"JAX_PLATFORMS": "cpu"}, stdout=subprocess.PIPE, text=True
    )


def last_line(process):
    try:
        return process.communicate(timeout=400)[0].splitlines()[-1]
    finally:
        process.kill()


def assert_same_scores(run, trained):
    ours, expected = (pl.read_csv(folder / "scores.csv")["value"].to_numpy() for folder in (run, trained))
    np.testing.assert_allclose(ours, expected, rtol=1e-3, atol=1e-3)


def test_four_devices(tmp_path, tiny, trained):
    assert last_line(start(tmp_path, tiny, XLA_FLAGS="--xla_force_host_platform_device_count=4")) == "4 True"
    assert_same_scores(tmp_path, trained)


def test_two_hosts_with_one_writer(tmp_path, tiny, trained):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    shared = {
        "JAX_COORDINATOR_ADDRESS": address,
        "JAX_COORDINATOR_BIND_ADDRESS": address,
        "JAX_NUM_PROCESSES": "2",
    }
    hosts = [start(tmp_path, tiny, JAX_PROCESS_ID=str(index), **shared) for index in range(2)]
    assert [last_line(host) for host in hosts] == ["2 True", "2 False"]
    assert_same_scores(tmp_path, trained)


@pytest.fixture
def parts(tiny):
    pretrained, random = Pretrained(str(tiny)), np.random.default_rng(0)
    vocabulary = np.arange(20)
    examples = Examples(
        [padded_mean(random.integers(2, 20, 6), 1) for _ in range(16)], random.normal(size=(16, 2))
    )

    def build(precision):
        step = Step(RegressorConfig(pretrained.config, 2, precision), 0.01, 1.0)
        weights = initial_weights(step.config, pretrained, vocabulary, np.random.default_rng(0))
        return step, step.initial_state(weights)

    return build, Batches(examples, vocabulary, Recipe(batch_size=8, learning_rate=1e-3, warmup=0), [0])


def test_folds_of_different_lengths_share_one_compiled_round(parts):
    build, batches = parts
    step, uneven = build("float32")[0], [[batches.at(n) for n in range(count)] for count in (3, 1)]
    runner = rounds.AllAtOnce(step, 3)
    together = runner([build("float32")[1] for _ in uneven], uneven, print)
    for state, own in zip(together, uneven, strict=True):
        (alone,) = rounds.StepByStep(step)([build("float32")[1]], [own], print)
        np.testing.assert_allclose(state.weights["subword_table"], alone.weights["subword_table"], atol=1e-5)
    together = runner(together, uneven, print)
    with jax.no_tracing():
        runner(together, [[], uneven[0]], print)


@pytest.mark.parametrize("platform", ["tpu", "cuda"])
def test_the_round_lowers_for_accelerators(parts, platform, monkeypatch):
    build, batches = parts
    step, state = build("bfloat16")
    stacked = rounds.AllAtOnce(step, 2).stack([[batches.at(0)]] * 2)
    layout = jax.NamedSharding(jax.sharding.Mesh(np.array(jax.devices()), ("rows",)), jax.P())
    monkeypatch.setattr(jax, "default_backend", lambda: platform)
    jax.clear_caches()
    text = (
        rounds.take_rounds.trace(step, layout, [state, state], *stacked)
        .lower(lowering_platforms=(platform,))
        .as_text()
    )
    jax.clear_caches()
    assert "bf16" in text and "stablehlo.while" in text and "callback" not in text
