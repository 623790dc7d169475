"""Finding, checking and downloading a model. The hub is a server on the loopback address."""

import hashlib
import http.server
import os
import shutil
import subprocess
import sys
import threading

import pytest
from safetensors.numpy import load_file, save_file

from cogjax import CogjaxError
from cogjax.files import cache
from cogjax.model import checkpoint
from cogjax.model.pretrained import Pretrained

COMMIT = "c" * 40
OPEN = """
import sys, time
from cogjax import CogjaxError
from cogjax.model.pretrained import Pretrained
from cogjax.model.surprisal import LanguageModel

time.sleep = lambda seconds: None  # between the client's retries
for name in sys.argv[1:]:
    try:
        print((LanguageModel if name.endswith("lm") else Pretrained)(name).revision)
    except CogjaxError as error:
        print(error)
"""


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "model")


def test_a_renamed_tensor_is_refused_by_name(folder):
    tensors = load_file(folder / "model.safetensors")
    tensors["embeddings.LayerNorm.gamma"] = tensors.pop("embeddings.LayerNorm.weight")
    save_file(tensors, folder / "model.safetensors")
    with pytest.raises(CogjaxError, match="LayerNorm.weight is missing.*LayerNorm.gamma is not part"):
        Pretrained(str(folder))


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_truncated_file_is_named(folder, file):
    (folder / file).write_bytes((folder / file).read_bytes()[:100])
    with pytest.raises(CogjaxError, match=f"{file} is damaged"):
        Pretrained(str(folder)).tokenizer(["a"])


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json"])
def test_the_checksum_covers_more_than_the_weights(folder, file):
    before = Pretrained(str(folder))
    revision, checksum = before.revision, before.checksum
    assert revision == hashlib.sha256((folder / "model.safetensors").read_bytes()).hexdigest()
    assert Pretrained(str(folder), checksum).checksum == checksum
    (folder / file).write_bytes((folder / file).read_bytes() + b" ")
    assert Pretrained(str(folder), revision).checksum != checksum
    with pytest.raises(CogjaxError, match="has changed"):
        Pretrained(str(folder), checksum)


def test_a_large_file_is_hashed_again_only_after_a_change(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "_SLOW_TO_HASH_BYTES", 0)
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path / "cache")
    revision = Pretrained(str(folder)).revision
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert Pretrained(str(folder)).revision == revision
    tensors = load_file(folder / "model.safetensors")
    save_file({name: tensor + 1 for name, tensor in tensors.items()}, folder / "model.safetensors")
    assert Pretrained(str(folder)).revision != revision


def test_a_moved_folder_is_said_to_be_gone_and_opens_in_its_new_place(folder, tmp_path):
    before = Pretrained(str(folder))
    name, checksum = before.name, before.checksum
    moved = shutil.move(folder, tmp_path / "elsewhere")
    with pytest.raises(CogjaxError, match="is gone.*--model NEW_PLACE"):
        Pretrained(name, checksum)
    assert Pretrained(str(moved), checksum).checksum == checksum


@pytest.fixture
def hub(tiny):
    """Serves the tiny model under any name, with the fault that the name says."""

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            _, _, fault, *_, file = self.path.split("/")
            files = {path.name: path.read_bytes() for path in tiny.iterdir()}
            if fault in ("bin", "sharded"):
                files["shard.safetensors"] = files.pop("model.safetensors")
            if fault == "sharded":
                files["model.safetensors.index.json"] = b'{"weight_map": {"all": "shard.safetensors"}}'
            if fault == "gated":
                self.answer(403, {"X-Error-Code": "GatedRepo"})
            elif not (content := files.get(file)):
                self.answer(404, {"X-Error-Code": "EntryNotFound"})
            else:
                self.answer(
                    200, {"ETag": hashlib.sha256(content).hexdigest(), "Content-Length": len(content)}
                )
                if self.command == "GET":
                    self.wfile.write(b"" if fault == "dropped" else content)

        do_GET = do_HEAD

        def do_CONNECT(self):
            self.answer(407, {})

        def answer(self, status, headers):
            self.send_response(status)
            for name, value in ({"X-Repo-Commit": COMMIT, "Content-Length": 0} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def open_models(home, *names, **environment):
    """In a new process, since the client reads its settings when it is imported."""
    plain = {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith("HF_") or "proxy" in name.lower())
    }
    settings = plain | {"HF_HOME": str(home), "HF_HUB_DISABLE_TELEMETRY": "1"} | environment
    command = [sys.executable, "-c", OPEN, *names]
    return subprocess.run(
        command, env=settings, capture_output=True, text=True, check=True
    ).stdout.splitlines()


@pytest.mark.slow
def test_each_failed_download_gets_its_own_advice(hub, tmp_path):
    names = ["lab/fine", "lab/sharded", "lab/gated", "lab/bin", "lab/dropped", "lab/lm"]
    fine, sharded, gated, only_bin, remedy, dropped, unknown = open_models(
        tmp_path, *names, HF_ENDPOINT=f"http://{hub}"
    )
    assert fine == sharded == COMMIT
    assert "is gated" in gated and "log in" in gated
    assert "has no model.safetensors" in only_bin and f"revision='{COMMIT}').save_pretrained" in remedy
    assert "did not supply it" in dropped and "connection" in dropped
    assert "model_type 'xlm-roberta'" in unknown
    assert [path.name for path in tmp_path.glob("hub/models--lab--lm/snapshots/*/*")] == ["config.json"]


@pytest.mark.slow
def test_a_refusing_proxy_stops_only_what_is_not_yet_downloaded(hub, tmp_path):
    open_models(tmp_path, "lab/fine", HF_ENDPOINT=f"http://{hub}")
    behind_proxy = {"HF_ENDPOINT": f"https://{hub}", "HTTPS_PROXY": f"http://{hub}"}
    cached, new = open_models(tmp_path, f"lab/fine@{COMMIT}", "lab/other", **behind_proxy)
    assert cached == COMMIT
    assert "did not supply it" in new and "407" in new
