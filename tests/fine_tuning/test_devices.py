"""Several devices and several hosts give what one device gives, apart from rounding."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import polars as pl
import pytest

from cogjax import CogjaxError
from cogjax.fine_tuning import hosts, rounds
from cogjax.fine_tuning.batches import Batches, Examples
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.fine_tuning.step import Step
from cogjax.model import batching
from cogjax.model.inference import frozen_network
from cogjax.model.packing import padded_mean
from cogjax.model.pretrained import Pretrained
from cogjax.model.regressor import RegressorConfig, initial_weights
from cogjax.model.surprisal import LanguageModel
from cogjax.model.word_states import WordEncoder
from tiny import QUICK, sample_texts, spans_of, write_tiny_language_model

pytestmark = pytest.mark.slow

TRAIN = f"""
import sys
import cogjax
import jax
from cogjax.corpora import sample

corpus = sample.simulated_corpus(sample.ENGLISH)
scores = cogjax.train(sys.argv[1], corpus=corpus, model=sys.argv[2], **{QUICK})
# A host that is still connected would be killed five minutes after another has exited.
print(jax.device_count(), scores.height > 0, jax.distributed.is_initialized())
"""
READ = """
import sys
import jax
import numpy as np
from fine_tuning.test_devices import read_everything

np.savez(sys.argv[1] + "/found.npz", **read_everything(sys.argv[2], sys.argv[1]))
print(jax.device_count())
"""
JOIN = """
import jax
from cogjax.fine_tuning import hosts

hosts.connect()
print(jax.config.values["jax_cuda_visible_devices"], jax.config.values["jax_enable_compilation_cache"])
hosts.disconnect()
"""


def start(script, *arguments, devices=1, **environment):
    command = [sys.executable, "-c", script, *arguments]
    environment |= {"JAX_PLATFORMS": "cpu", "XLA_FLAGS": f"--xla_force_host_platform_device_count={devices}"}
    return subprocess.Popen(
        command,
        env=os.environ | environment,
        cwd=Path(__file__).parents[1],
        stdout=subprocess.PIPE,
        text=True,
    )


def loopback_coordinator():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    return {"JAX_COORDINATOR_ADDRESS": address, "JAX_COORDINATOR_BIND_ADDRESS": address}


def last_line(process):
    try:
        lines = process.communicate(timeout=400)[0].splitlines()
        return [line for line in lines if not line.startswith("[Gloo]")][-1]
    finally:
        process.kill()


def assert_same_scores(run, trained):
    ours, expected = (pl.read_csv(folder / "scores.csv")["value"].to_numpy() for folder in (run, trained))
    np.testing.assert_allclose(ours, expected, rtol=1e-3, atol=1e-3)


def read_everything(encoder, language_model):
    texts, pretrained = sample_texts()[:40], Pretrained(encoder)
    spans, sentences = spans_of(texts), [padded_mean(ids, 1) for ids in pretrained.tokenizer(texts)]
    network = frozen_network(pretrained, "float32")
    _, _, shards = next(
        batching.run_batches(lambda table, _: len(table.devices()), sentences, pretrained.subword_vectors)
    )
    assert shards == jax.device_count()
    return {
        "states": WordEncoder(pretrained, 2, "float32").read(texts, spans).vectors,
        "int8": WordEncoder(pretrained, 2, "int8").read(texts, spans).vectors,
        "predictions": network.predict(sentences),
        "layers": network.embed(sentences),
        "surprisal": LanguageModel(language_model, "float32").surprisal(texts, spans),
    }


def test_three_devices_predict_what_one_does(tmp_path, tiny):
    assert last_line(start(READ, write_tiny_language_model(tmp_path), tiny, devices=3)) == "3"
    with np.load(tmp_path / "found.npz") as found:
        for name, expected in read_everything(str(tiny), str(tmp_path)).items():
            # Where a last digit differs, a value can round to the next of int8's levels.
            np.testing.assert_allclose(
                found[name], expected, atol=1e-2 if name == "int8" else 1e-4, err_msg=name
            )


def test_four_devices_train(tmp_path, tiny, trained):
    assert last_line(start(TRAIN, tmp_path, tiny, devices=4)) == "4 True False"
    assert_same_scores(tmp_path, trained)


def test_two_hosts_part_before_the_writer_goes_on_alone(tmp_path, tiny, trained):
    shared = loopback_coordinator() | {"JAX_NUM_PROCESSES": "2"}
    both = [start(TRAIN, tmp_path, tiny, devices=2, JAX_PROCESS_ID=index, **shared) for index in "01"]
    assert [last_line(host) for host in both] == ["4 True False", "4 False False"]
    assert [host.returncode for host in both] == [0, 0]
    assert_same_scores(tmp_path, trained)


@pytest.mark.parametrize(("tasks", "visible"), [(1, ["all"]), (2, ["0", "1"])])
def test_under_slurm_a_hosts_only_task_gets_all_gpus_and_none_uses_the_cache(tasks, visible):
    job = {"SLURM_JOB_ID": "1", "SLURM_STEP_NODELIST": "localhost", "SLURM_STEP_NUM_NODES": "1"}
    job |= loopback_coordinator() | {"SLURM_NTASKS": str(tasks)}
    started = [start(JOIN, SLURM_PROCID=str(task), SLURM_LOCALID=str(task), **job) for task in range(tasks)]
    assert [last_line(task) for task in started] == [f"{devices} False" for devices in visible]


def test_a_mistake_in_the_hosts_settings_gets_a_message(monkeypatch):
    for name, value in (loopback_coordinator() | {"JAX_NUM_PROCESSES": "two"}).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(CogjaxError, match="'two'.*JAX_NUM_PROCESSES"):
        hosts.connect()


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

    return build, Batches(
        examples, vocabulary, FineTuningRecipe(batch_size=8, learning_rate=1e-3, warmup=0), [0]
    )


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
