"""`pipeocr serve` on loopback: its cost over bare workers, overload, and a killed worker."""

import argparse
import http.client
import json
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

import httpx

from pipeocr_host import Options, Pool
from pipeocr_system import usable_cpus

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.commands import eventually
from support.serving import serving

CLIENTS = 8
OPTIONS = Options(words="measured", order="reading")


class Answer(NamedTuple):
    status: int
    seconds: float
    right: bool


@cache
def form_of(image):
    request = httpx.Request("POST", "http://127.0.0.1/ocr", files={"file": image})
    return request.read(), {"Content-Type": request.headers["Content-Type"]}


class Client:
    """On http.client, which takes the least CPU from the server that shares the machine."""

    def __init__(self, url):
        self.port = httpx.URL(url).port
        self.truth = {}

    def call(self, *request):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=90)
        started = time.perf_counter()
        connection.request(*request)
        response = connection.getresponse()
        body = response.read()
        connection.close()
        return response.status, time.perf_counter() - started, body

    def post(self, image):
        status, seconds, body = self.call("POST", "/ocr", *form_of(image))
        lines = [result["text"] for result in json.loads(body).get("results", ())]
        return Answer(status, seconds, status == 200 and lines == self.truth.get(image))


def in_parallel(work, items, threads):
    """The outcomes, and the seconds that they took together."""
    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as executor:
        outcomes = list(executor.map(work, items))
    return outcomes, time.perf_counter() - started


def throughput(client, sample):
    """Pages a second without HTTP and with it, in the order A B B A so that drift cancels."""
    with Pool(workers=usable_cpus()) as pool:
        pool.warm()

        def read(image):
            client.truth[image] = [line.text for line in pool.read(image, OPTIONS).lines]

        in_parallel(read, sample, CLIENTS)
        order = (read, client.post, client.post, read)
        a, b, c, d = (in_parallel(work, sample * 2, CLIENTS)[1] for work in order)
    return 4 * len(sample) / (a + d), 4 * len(sample) / (b + c)


def overload(server, client, sample, rate, seconds):
    """Requests arrive at `rate` whatever becomes of them, while /health and memory are watched."""
    healths, memory, over = [], [], threading.Event()

    def watch():
        while not over.wait(0.05):
            status, took, _ = client.call("GET", "/health")
            healths.append(took if status == 200 else float("inf"))
            memory.append([process.memory_info().rss / 1e6 for process in [server.process, *server.workers]])

    with ThreadPoolExecutor(200) as executor:
        watching = executor.submit(watch)
        started, posts = time.perf_counter(), []
        for number in range(round(rate * seconds)):
            time.sleep(max(0, started + number / rate - time.perf_counter()))
            posts.append(executor.submit(client.post, sample[number % len(sample)]))
        over.set()
        watching.result()
    answers = [post.result() for post in posts]
    right = [answer for answer in answers if answer.right]
    refused = [answer for answer in answers if answer.status == 429]
    halves = memory[: len(memory) // 2], memory[len(memory) // 2 :]
    own, total = (
        " then ".join(f"{max(map(part, half)):.0f}" for half in halves) for part in (lambda m: m[0], sum)
    )
    return {
        f"At {rate:.0f} requests a second: right, refused, other": f"{len(right)}, {len(refused)}, "
        f"{len(answers) - len(right) - len(refused)}",
        "Slowest refusal": f"{max((answer.seconds for answer in refused), default=0) * 1000:.0f} ms",
        "Slowest /health": f"{max(healths) * 1000:.0f} ms",
        "Peak MB in each half: the server; with its workers": f"{own}; {total}",
    }


def killed_worker(server, client, sample):
    with ThreadPoolExecutor(CLIENTS) as executor:
        posts = [executor.submit(client.post, image) for image in sample]
        eventually(lambda: any(post.done() for post in posts))
        server.workers[0].kill()
    return f"{sum(not post.result().right for post in posts)} of {len(posts)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of PNG and JPEG files")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use only every Nth image")
    parser.add_argument("--overload", type=float, default=12, metavar="SECONDS")
    args = parser.parse_args()
    paths = sorted(
        path for path in args.corpus.rglob("*") if path.suffix.lower() in (".png", ".jpg", ".jpeg")
    )
    images = [path.read_bytes() for path in paths[:: args.every]]
    # The longest first, so that no worker idles at the end of so short a run.
    sample = sorted((images[n * len(images) // 9] for n in range(9)), key=len, reverse=True)

    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server:
        client = Client(server.url)
        answers, _ = in_parallel(client.post, images, usable_cpus())
        assert all(answer.status == 200 for answer in answers)
        bare, served = throughput(client, sample)
        slowest = max(answer.seconds for answer in answers)
        rates = f"{bare:.2f}, {served:.2f} ({served / bare:.0%})"
        rows = {
            f"Slowest of {len(images)} images, with every worker busy": f"{slowest:.1f} s",
            f"Pages a second, {CLIENTS} clients: without HTTP, with it": rates,
            **overload(server, client, sample, 10 * served, args.overload),
            "Requests lost to a killed worker": killed_worker(server, client, sample),
        }
    print("| Measure | Result |\n| --- | --- |")
    for measure, result in rows.items():
        print(f"| {measure} | {result} |")


if __name__ == "__main__":
    main()
