"""Run the conformance suite against hosts. See README.md."""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from conformance import scenarios, suite
from conformance.driver import Host, hosts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("hosts", nargs="*", metavar="HOST", help=f"{', '.join(hosts())} or a driver.json (default: all)")
    add("-k", metavar="TEXT", default="", help="only the cases with this in their name")
    add("-v", action="store_true", help="list the cases that pass too")
    add("--jobs", type=int, default=suite.JOBS, help="cases at a time (default: %(default)s)")
    add("--fuzz", type=int, default=suite.MUTATIONS, help="mutated replies (default: %(default)s)")
    given = parser.parse_args()
    cases = {name: case for name, case in scenarios.cases(given.fuzz).items() if given.k in name}
    if not cases:
        parser.error(f"no case has {given.k!r} in its name")
    if unknown := [name for name in given.hosts if name not in hosts() and not Path(name).is_file()]:
        parser.error(f"no such host or file: {unknown[0]}")

    failed = False
    for name in given.hosts or hosts():
        host = hosts().get(name) or Host.at(Path(name))
        if host.missing:
            print(f"{host.name}: skipped, because {host.missing} is not on the path")
            continue
        counts: Counter[str] = Counter()
        for verdict in suite.run(host, cases, given.jobs):
            counts[verdict.outcome] += 1
            if given.v or verdict.outcome != "passed":
                heading = f"{verdict.outcome} {host.name} {verdict.case} ({verdict.seconds:.1f} s)"
                print(heading, verdict.reason, sep="\n" if verdict.reason else "", flush=True)
        print(f"{host.name}: " + ", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
        failed |= counts["failed"] > 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
