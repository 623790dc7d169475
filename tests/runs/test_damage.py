"""A damaged file gives a message, or is computed again. It never gives other predictions."""

import pickle

import pytest

import cogjax
from cogjax import CogjaxError
from cogjax.files import cache
from cogjax.inputs.extraction import Extractor
from cogjax.inputs.named import LENGTH
from cogjax.inputs.states import EncoderStates
from cogjax.model.pretrained import Pretrained

FILES = ["run.json", "bounds.json", "final/fold.json", "final/model.json", "final/lite/model.json"]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("content", ["{}", "[1]", "", '{"format_version": 3, "inputs": 1}'])
def test_a_file_that_holds_something_else_is_named(tmp_path, name, content):
    folder = cogjax.load().save(tmp_path / "copy")
    (folder / name).write_text(content)
    if (name, content) == ("bounds.json", "{}"):  # that of a run that has not been scored
        assert cogjax.load(folder).predict(["Owls hunt."], lite=True)["low_total_duration"].is_null().all()
        return
    with pytest.raises(CogjaxError, match=name.rpartition("/")[2]):
        cogjax.load(folder).predict(["Owls hunt."], lite=True)


def test_damaged_states_in_the_cache_are_computed_again(tiny, english, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path)
    extractor = Extractor(LENGTH, EncoderStates(Pretrained(str(tiny)), 0.5, "float32", cached=True))
    [before] = extractor.extract(english.texts.head(5), in_context=False)
    [file] = (tmp_path / "states").glob("*.safetensors")
    file.write_bytes(file.read_bytes()[:-200] + bytes(200))
    [after] = extractor.extract(english.texts.head(5), in_context=False)
    assert (before.states == after.states).all()


def test_a_model_pickles():
    model = cogjax.load()
    expected = model.predict(["Owls hunt."], "en", lite=True)
    assert pickle.loads(pickle.dumps(model)).predict(["Owls hunt."], "en", lite=True).equals(expected)
