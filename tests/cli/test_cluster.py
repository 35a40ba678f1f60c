"""A real Dask scheduler and two workers, on loopback. The tests run in order, and end by destroying it."""

import socket
import subprocess
from pathlib import Path

import pytest

from support.cluster import dask_cluster
from support.commands import (
    PIPEOCR,
    eventually,
    gone,
    pipeocr,
    running,
    sheets,
    texts,
    tree,
    write_scan,
)
from support.manual import examples
from support.toolchains import run


@pytest.fixture(scope="module")
def cluster(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with dask_cluster(folder, workers=2) as started:
        yield started
    assert "private-name" not in (folder / "log").read_text()


def test_the_outputs_are_those_of_a_local_run_and_the_workers_stay_warm(cluster):
    address, _, members = cluster
    write_scan(Path("scans/a.png"), "Picture")
    write_scan(Path("scans/b.pdf"), *sheets(4))
    write_scan(Path("scans/c.tif"), *sheets(2)).rename("scans/c.png")
    Path("scans/private-name.png").write_text("nothing")
    (example,) = [block for block in examples("cluster.md") if "pipeocr read" in block]
    done = run("bash", "-c", example.replace("tcp://10.0.0.1:8786", address), status=1)
    assert "private-name.png: invalid_image" in done.stderr
    warm = [child for member in members for child in member.children()]

    pipeocr("read", "scans", "-f", "text,pdf", "-o", "local", status=1)
    pipeocr(
        "read", "scans", "-f", "text,pdf", "-o", "shared", "--scheduler", address, "--shared-files", status=1
    )
    assert len(tree(Path("local"))) == 6
    for folder in ("out", "shared"):
        assert tree(Path(folder)) == tree(Path("local"))
        for name in ("a.png.txt", "b.pdf.txt", "c.png.txt"):
            assert Path(folder, name).read_bytes() == Path("local", name).read_bytes()
    assert warm and all(worker.is_running() for worker in warm)
    assert all(len(member.children()) <= 1 for member in members)


def test_every_page_comes_out_once_when_a_worker_is_killed_halfway(cluster):
    address, _, (victim, _) = cluster
    write_scan(Path("in/a.tif"), *sheets(60)[:50])
    for text in sheets(60)[50:]:
        write_scan(Path(f"in/{text}.png"), text)
    with running(PIPEOCR, "read", "in", "--scheduler", address, stdout=subprocess.PIPE) as batch:
        first = b"".join(batch.stdout.readline() for _ in range(25))
        orphans = eventually(victim.children)
        victim.kill()
        assert texts((first + batch.stdout.read()).decode()) == sheets(60)
        assert batch.wait() == 0
    eventually(lambda: gone(orphans))


def test_a_lost_scheduler_ends_the_batch(cluster, monkeypatch):
    address, scheduler, _ = cluster
    write_scan(Path("a.tif"), *sheets(100))
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "2s")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with running(PIPEOCR, "read", "a.tif", "--scheduler", address, **pipes) as batch:
        batch.stdout.readline()
        scheduler.kill()
        _, errors = batch.communicate(timeout=120)
    assert batch.returncode == 3
    assert errors.decode().splitlines() == [errors.decode().strip()] and b"scheduler was lost" in errors


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "1s")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        done = pipeocr("read", write_scan(Path("a.png"), "Hello"), "--scheduler", address, status=3)
    assert "no Dask scheduler answers" in done.err
