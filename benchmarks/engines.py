"""pipeocr and its peers, each warm in a process of its own, behind one interface."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import msgspec
import platformdirs

import peer
from pipeocr.bundles import install
from pipeocr_host import Worker, WorkerConfig

PIPEOCR = Path(sys.executable).with_name("pipeocr")
OURS = {
    "pipeocr": WorkerConfig(bundle="ppocrv6-small"),
    "pipeocr tiny": WorkerConfig(bundle="ppocrv6-tiny"),
    "pipeocr fp32": WorkerConfig(bundle="ppocrv6-small", precision="fp32"),
}
NAMES = [*OURS, *peer.PEERS]


def start(name):
    return Ours(OURS[name]) if name in OURS else Peer(name)


class Ours:
    """Timed in the host, so the pipes and the reply's checks are included."""

    def __init__(self, config):
        install.ensure(config.bundle, None, offline=False)
        self._worker = Worker(config)

    def read(self, path):
        seconds, result = timed(lambda: self._worker.read(path.read_bytes()))
        return seconds, msgspec.to_builtins(result.lines)

    def close(self):
        """Stop, and give the peak memory in MB."""
        with self._worker:
            return peak_mb(self._worker.status().pids[0])


class Peer:
    """Timed inside its process."""

    def __init__(self, name):
        self._process = subprocess.Popen(peer_command(name), stdin=-1, stdout=-1, text=True)

    def read(self, path):
        print(path, file=self._process.stdin, flush=True)
        answer = json.loads(self._process.stdout.readline())
        return answer["seconds"], answer["lines"]

    def close(self):
        with self._process:
            return peak_mb(self._process.pid)


def peer_command(name):
    """Installs the peer on first use."""
    requirements = peer.PEERS[name][0]
    environment = platformdirs.user_cache_path("pipeocr-benchmarks") / requirements[0]
    if not (environment / "ready").exists():
        subprocess.run(["uv", "venv", "-q", "--clear", "-p", sys.executable, environment], check=True)
        subprocess.run(
            ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", environment, *requirements], check=True
        )
        (environment / "ready").touch()
    return [environment / "bin" / "python", peer.__file__, name]


def peak_mb(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def timed(work):
    started = time.perf_counter()
    value = work()
    return time.perf_counter() - started, value


def print_table(heads, rows):
    print()
    for row in (heads, ["---"] + ["---:"] * (len(heads) - 1), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
