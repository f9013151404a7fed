"""A Ray cluster on loopback, which contacts no other address. This module is also its program.

with ray_cluster(monkeypatch.setenv, nodes=2) as cluster:
    run_json("batch", file, "--ray", cluster.address)
"""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

OFFLINE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Ray reports even that its statistics are off. This is no URL, so it cannot.
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",
    # Otherwise Ray finds its own address by aiming a socket at a public one, and listens there.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_worker_niceness": "0",
    "RAY_worker_register_timeout_seconds": "600",
    "RAY_enable_metrics_collection": "false",
}


@dataclass
class Cluster:
    address: str
    raylets: list
    logs: Path

    def workers(self, node):
        return psutil.Process(self.raylets[node]).children(recursive=True)

    def kill(self, node):
        """As if its machine had lost power."""
        _kill([psutil.Process(self.raylets[node]), *self.workers(node)])


@contextmanager
def ray_cluster(setenv, nodes=1, cpus=1):
    """The nodes have none of the test's variables, and homes of their own."""
    if not find_spec("ray") and not os.environ.get("CI"):
        pytest.skip("needs the ray extra")
    variables = OFFLINE | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
    for name, value in variables.items():
        setenv(name, value)
    # A short path, for Ray's sockets.
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as folder:
        # Without this file, Ray asks the clouds' metadata services where it is, statistics or not.
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
        kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        with subprocess.Popen(
            [sys.executable, "-P", __file__, str(nodes), str(cpus)],
            env={**kept, **variables, "HOME": folder, "RAY_TMPDIR": folder},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as head:
            try:
                yield Cluster(*json.loads(head.stdout.readline()), Path(folder))
            finally:
                _kill([*psutil.Process(head.pid).children(recursive=True), psutil.Process(head.pid)])


def _kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _serve(nodes, cpus):
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    # A node that may have a TPU asks a metadata service for its kind.
    options = {"num_cpus": cpus, "num_gpus": 0, "resources": {"TPU": 0}, "include_dashboard": False}
    started = [cluster.add_node(node_ip_address="127.0.0.1", **options) for _ in range(nodes)]
    raylets = [node.all_processes["raylet"][0].process.pid for node in started]
    print(json.dumps([cluster.address, raylets]), flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
