"""Queues, deadlines, departures and shutdown. A suspended worker stands for a page that takes long."""

import os
import shutil
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse

import pytest

from support.commands import eventually, gone
from support.drawing import encoded, page_of
from support.serving import raw_request, serving

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@pytest.fixture(scope="module")
def _small(models, tmp_path_factory):
    flags = ["--workers", "1", "--queue", "1", "--max-input-bytes", "100000"]
    with serving(tmp_path_factory.mktemp("small"), *flags) as server:
        yield server


@pytest.fixture
def small(_small):
    """One idle worker, and one place in the queue."""
    eventually(lambda: (load := _small.load())["ready"] and not load["running"])
    return _small


@pytest.fixture
def clients():
    with ThreadPoolExecutor(40) as threads:
        yield threads


def occupy(server, clients, image):
    """One request on a suspended worker and one in the queue."""
    (worker,) = server.workers
    worker.suspend()
    running = clients.submit(server.post, image)
    eventually(lambda: server.load()["running"])
    waiting = clients.submit(server.post, image)
    eventually(lambda: server.load()["waiting"])
    return worker, running, waiting


def text(response):
    return response.json()["results"][0]["text"]


def status_of(connection):
    response = HTTPResponse(connection)
    response.begin()
    assert b'"error"' in response.read()
    return response.status


def test_a_full_queue_refuses_at_once_and_loses_nothing(small, clients, hello):
    worker, running, waiting = occupy(small, clients, hello)
    refusal = small.post(hello)
    worker.resume()
    assert (refusal.status_code, refusal.headers["retry-after"], refusal.json()["code"]) == (429, "1", "busy")
    assert text(running.result()) == text(waiting.result()) == "Hello world"


def test_a_crowd_gets_right_answers_or_refusals(small, clients, hello):
    responses = list(clients.map(small.post, [hello] * 80))
    assert {response.status_code for response in responses} == {200, 429}
    assert {text(response) for response in responses if response.is_success} == {"Hello world"}


def test_slow_senders_do_not_keep_others_out(small, hello):
    head, body = raw_request(hello)
    with small.connect() as one, small.connect() as other:
        one.sendall(head + body[:30])
        other.sendall(head + body[:30])
        eventually(lambda: small.post(hello).is_success)
        one.sendall(body[30:])
        assert one.recv(12) == b"HTTP/1.1 200"


def test_a_killed_worker_costs_only_its_own_request(small, clients, hello):
    worker, running, waiting = occupy(small, clients, hello)
    worker.kill()
    assert (running.result().status_code, running.result().json()["code"]) == (500, "worker_crashed")
    assert text(waiting.result()) == "Hello world"


def test_a_client_that_leaves_frees_its_worker(small, hello):
    (worker,) = small.workers
    worker.suspend()
    with small.connect() as connection:
        connection.sendall(b"".join(raw_request(hello)))
        eventually(lambda: small.load()["running"])
    assert text(small.post(hello)) == "Hello world"
    assert gone([worker])


def test_too_large_is_refused_before_the_body_has_arrived(small):
    head, body = raw_request(bytes(2_000_000))
    with small.connect() as connection:
        connection.sendall(head)
        assert status_of(connection) == 413
    with small.connect() as connection:
        connection.sendall(head.replace(b"Content-Length: %d" % len(body), b"Transfer-Encoding: chunked"))
        connection.sendall(b"%x\r\n%s\r\n" % (1_500_000, body[:1_500_000]))  # and no last chunk
        assert status_of(connection) == 413
    assert small.post(bytes(100_001)).status_code == 413


def test_a_client_that_sends_everything_before_it_listens_hears_its_refusal(small):
    request = urllib.request.Request(
        f"{small.url}/ocr", bytes(30_000_000), {"Content-Type": "multipart/form-data; boundary=b"}
    )
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    assert refusal.value.code == 413


def test_every_wait_is_bounded(models, clients, hello, tmp_path):
    flags = ["--workers", "1", "--upload-timeout", "1.5", "--queue-timeout", "1", "--timeout-ms", "3000"]
    head, body = raw_request(hello)
    with serving(tmp_path, *flags) as server, server.connect() as slow_head, server.connect() as slow_body:
        slow_head.sendall(head[:30])
        slow_body.sendall(head + body[:30])
        server.workers[0].suspend()
        answers = [clients.submit(server.post, hello) for _ in range(2)]
        assert sorted(answer.result().status_code for answer in answers) == [429, 504]
        assert status_of(slow_body) == 408
        assert slow_head.recv(1) == b""
        with server.connect() as slow_second_head:
            slow_second_head.sendall(b"GET /nowhere HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert status_of(slow_second_head) == 404
            slow_second_head.sendall(head[:30])
            assert slow_second_head.recv(1) == b""


def test_health_says_when_no_worker_can_start(models, hello, tmp_path):
    mine = shutil.copytree(models, tmp_path / "models", copy_function=os.symlink)
    with serving(tmp_path, "--workers", "1", "--models", mine) as server:
        mine.rename(tmp_path / "away")
        server.workers[0].kill()
        eventually(lambda: server.client.get("/health").status_code == 503)
        refusal = server.post(hello)
        assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
        assert str(tmp_path) not in refusal.text + server.log.read_text()
        (tmp_path / "away").rename(mine)
        eventually(lambda: server.client.get("/health").status_code == 200)
        assert text(server.post(hello)) == "Hello world"


def test_a_temporary_folder_is_made_again_or_else_reported(models, hello, tmp_path):
    large = encoded(page_of("Hello world", margin=330), "BMP")  # too large to wait in memory
    (folder := tmp_path / "tmp").mkdir()
    with serving(tmp_path, "--workers", "1", env=os.environ | {"TMPDIR": str(folder)}) as server:
        folder.rmdir()
        assert text(server.post(large)) == "Hello world"
        folder.rmdir()
        assert server.post(hello, "/ocr/export").text.strip() == "Hello world"
        folder.rmdir()
        folder.touch()
        health = server.client.get("/health")
        assert (health.status_code, "temporary folder" in health.json()["problem"]) == (503, True)
        for refusal in (server.post(large), server.post(hello, "/ocr/export")):
            assert (refusal.status_code, refusal.json()["code"]) == (503, "unavailable")
            assert str(tmp_path) not in refusal.text
        folder.unlink()
        assert server.client.get("/health").status_code == 200


def test_sigterm_finishes_the_work_in_hand_and_leaves_no_process(models, clients, hello, tmp_path):
    with serving(tmp_path, "--workers", "1") as server:
        worker, running, waiting = occupy(server, clients, hello)
        server.process.terminate()
        eventually(lambda: all(link.status != "LISTEN" for link in server.process.net_connections()))
        worker.resume()
        assert text(running.result()) == text(waiting.result()) == "Hello world"
        assert server.process.wait(120) == 0
        assert gone([worker])


def test_shutdown_does_not_wait_for_ever(models, clients, hello, tmp_path):
    with serving(tmp_path, "--workers", "1", "--shutdown-timeout", "1") as server:
        worker, running, waiting = occupy(server, clients, hello)
        server.process.terminate()
        assert running.result().json()["code"] == waiting.result().json()["code"] == "engine_closed"
        assert server.process.wait(120) == 0
        assert gone([worker])
        assert "Traceback" not in server.log.read_text()
