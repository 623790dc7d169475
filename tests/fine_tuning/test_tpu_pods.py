"""Finding a pod's other hosts. The VMs' metadata servers are mocks on the loopback address."""

import contextlib
import http.server
import os
import socket
import subprocess
import sys
import threading

import jax
import pytest

from cogjax import CogjaxError
from cogjax.fine_tuning import hosts

POD = "unknown:0:127.0.0.1,unknown:1:127.0.0.1"
JOIN = """
import os
import jax
from cogjax.fine_tuning import hosts

del os.environ["TPU_SKIP_MDS_QUERY"]  # JAX has found no chips, and set it
hosts.connect()
print("host", jax.process_index(), "of", jax.process_count())
hosts.disconnect()
"""


@contextlib.contextmanager
def metadata_server(attributes):
    """Yields its address, and the names that it has been asked for."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(name := self.path.removeprefix("/computeMetadata/v1/instance/attributes/"))
            is_known = name in attributes and self.headers["Metadata-Flavor"] == "Google"
            self.send_response(200 if is_known else 404)
            self.end_headers()
            self.wfile.write(attributes[name].encode() if is_known else b"Not found, sorry")

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.fixture(autouse=True)
def _plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("TPU_", "MEGASCALE_", "JAX_COORDINATOR")) or "proxy" in name.lower():
            monkeypatch.delenv(name)


@pytest.fixture
def joins(monkeypatch):
    """Whether `connect` would join other hosts."""

    def initialize(**_):
        raise RuntimeError("joining")

    def joins(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        try:
            hosts.connect()
        except CogjaxError as error:
            assert "joining" in str(error)
            return True
        return False

    monkeypatch.setattr(jax.distributed, "initialize", initialize)
    return joins


@pytest.mark.parametrize(
    ("endpoints", "expected"), [(POD, True), ("unknown:0:127.0.0.1", False), (None, False)]
)
def test_a_tpu_vm_joins_the_hosts_in_its_metadata(joins, endpoints, expected):
    with metadata_server({"worker-network-endpoints": endpoints} if endpoints else {}) as (address, _):
        assert joins(GCE_METADATA_IP=address, TPU_ML_PLATFORM="JAX") == expected


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, False),
        ({"TPU_ML_PLATFORM": "JAX", "TPU_SKIP_MDS_QUERY": "1"}, False),
        ({"TPU_ML_PLATFORM": "JAX", "TPU_WORKER_HOSTNAMES": "localhost"}, False),
        ({"TPU_ML_PLATFORM": "JAX", "TPU_WORKER_HOSTNAMES": "first,second"}, True),
        ({"TPU_ML_PLATFORM": "JAX", "TPU_PROCESS_ADDRESSES": "first:1,second:1"}, True),
    ],
)
def test_no_other_machine_asks_for_metadata(joins, environment, expected):
    with metadata_server({"worker-network-endpoints": POD}) as (address, asked):
        assert joins(GCE_METADATA_IP=address, **environment) == expected
    assert not asked


@pytest.mark.slow
def test_jax_itself_finds_the_pod_in_the_same_metadata():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    shared = os.environ | {"JAX_FORCE_TPU_INIT": "1", "JAX_PLATFORMS": "cpu", "TPU_SKIP_MDS_QUERY": "1"}
    shared |= {"JAX_COORDINATOR_PORT": port, "JAX_COORDINATOR_BIND_ADDRESS": f"127.0.0.1:{port}"}
    with contextlib.ExitStack() as stack:
        started = []
        for number in "01":
            attributes = {"worker-network-endpoints": POD, "agent-worker-number": number, "tpu-env": ""}
            address, _ = stack.enter_context(metadata_server(attributes))
            environment = shared | {"GCE_METADATA_IP": address}
            started.append(
                subprocess.Popen(
                    [sys.executable, "-c", JOIN], env=environment, stdout=subprocess.PIPE, text=True
                )
            )
            stack.callback(started[-1].kill)
        outputs = [host.communicate(timeout=120)[0] for host in started]
    assert "host 0 of 2" in outputs[0] and "host 1 of 2" in outputs[1]
