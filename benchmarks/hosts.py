"""What a warm call through each host costs beyond `Engine` in process: `hosts.py [--seconds N]`.

With `--fresh`: what a call costs on a pool with fresh workers, beyond one on the same host's warm pool.
"""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("tests", "host_protocol")]

from conformance.driver import Driver, hosts
from pipeocr import Engine
from pipeocr_system import usable_cpus
from support.drawing import page_of

PROSE = "the harbour receipt came to 15.65 and in morning light all of our boats returned with their catch"
# Enough for .NET and Node to compile their hot paths.
WARM_UP_CALLS = 40
# Lets one process's threads stop spinning before the next one is timed.
PAUSE_S = 0.01

Timer = Callable[[Path], float]


def in_process(engine: Engine, image: Path) -> float:
    data = image.read_bytes()
    started = time.perf_counter()
    engine.read(data)
    return (time.perf_counter() - started) * 1000


def through(driver: Driver, pool: str, image: Path) -> float:
    call = driver.send("read", pool=pool, source={"kind": "bytes", "path": str(image)})
    call.result()
    return call.answer()["ms"]


def compare(timers: dict[str, Timer], image: Path, seconds: float) -> None:
    """Each round times every way once, in a new order, so that drift and order cancel in the differences."""
    chance, rounds = random.Random(0), []
    for timer in timers.values():
        timer(image)
    stop = time.monotonic() + seconds
    while time.monotonic() < stop:
        rounds.append({})
        for name in chance.sample(list(timers), len(timers)):
            time.sleep(PAUSE_S)
            rounds[-1][name] = timers[name](image)
    base = median(times["Engine"] for times in rounds)
    extras = [
        median(times[name] - times["Engine"] for times in rounds) for name in timers if name != "Engine"
    ]
    cells = [f"{extra:+.2f} ms, {extra / base:+.1%}" for extra in extras]
    print("|", " | ".join([image.stem, str(len(rounds)), f"{base:.1f} ms", *cells]), "|", flush=True)


def compare_fresh(name: str, driver: Driver, image: Path, seconds: float, pause: float) -> None:
    """Both pools get the same pause before a call, in which the fresh one starts its next worker."""
    times: dict[str, list[float]] = {"warm": [], "fresh": []}
    through(driver, "warm", image)
    stop = time.monotonic() + seconds
    while time.monotonic() < stop:
        for pool, taken in times.items():
            time.sleep(pause)
            # On a loaded machine the next worker may still be starting, which would slow either call.
            driver.send("warm", pool="fresh").result()
            taken.append(through(driver, pool, image))
    warm, fresh = map(median, times.values())
    cells = [
        name,
        image.stem,
        str(len(times["warm"])),
        f"{warm:.1f} ms",
        f"{fresh:.1f} ms",
        f"{fresh / warm - 1:+.1%}",
    ]
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="time to spend measuring")
    parser.add_argument("--fresh", action="store_true", help="compare fresh workers with warm ones")
    parser.add_argument("--pause", type=float, default=1.5, help="seconds between calls, with --fresh")
    given = parser.parse_args()
    seconds = given.seconds
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        small, page = folder / "One line.png", folder / "A page of 40 lines.png"
        page_of("Total 15.65").save(small)
        chance = random.Random(0)
        page_of(*(" ".join(chance.choices(PROSE.split(), k=13)) for _ in range(40)), margin=80).save(page)

        config = {"python": sys.executable, "threads": usable_cpus()}
        timers: dict[str, Timer] = {"Engine": partial(in_process, stack.enter_context(Engine()))}
        drivers = {}
        for host in hosts().values():
            if host.missing:
                print(f"{host.name} is left out: {host.missing} is not on the path", file=sys.stderr)
                continue
            driver = drivers[host.name] = Driver(host.built(folder / host.name))
            stack.callback(driver.close)
            driver.send("open", pool="warm", config=config, workers=1, queue=0).result()
            timers[host.name] = partial(through, driver, "warm")
        for timer in timers.values():
            for _ in range(WARM_UP_CALLS):
                timer(small)

        if given.fresh:
            print("| Host | Image | Rounds | Warm | Fresh | Difference |\n|" + " --- |" * 6)
            for name, driver in drivers.items():
                driver.send("open", pool="fresh", config=config, workers=1, queue=0, fresh=True).result()
                for image in (small, page):
                    compare_fresh(name, driver, image, seconds / 2 / len(drivers), given.pause)
                driver.send("close", pool="fresh").result()
            return
        print("| Image | Rounds |", " | ".join(timers), "|\n|" + " --- |" * (2 + len(timers)))
        compare(timers, small, seconds / 8)
        compare(timers, page, seconds * 7 / 8)


if __name__ == "__main__":
    main()
