"""The figures that `/metrics` gives Prometheus."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from .served import ServedBundles

_SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics(Collector):
    def __init__(self, bundles: ServedBundles) -> None:
        self._bundles = bundles
        self.registry = CollectorRegistry()
        self._requests = Counter(
            "pipeocr_requests", "Requests answered", ["route", "status"], registry=self.registry
        )
        self._seconds = Histogram(
            "pipeocr_request_seconds",
            "From a request's headers to its answer, for those that succeed",
            ["route"],
            buckets=_SECONDS,
            registry=self.registry,
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def count(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        if status == 200:
            self._seconds.labels(route).observe(seconds)

    def collect(self) -> Iterator[Metric]:
        statuses = {name: pool.status() for name, pool in self._bundles}
        for field, kind, name, meaning in (
            (
                "ready",
                GaugeMetricFamily,
                "workers_ready",
                "Workers that have verified and loaded their models",
            ),
            ("running", GaugeMetricFamily, "requests_running", "Requests that hold a worker"),
            ("waiting", GaugeMetricFamily, "requests_waiting", "Requests in the queue"),
            ("started", CounterMetricFamily, "workers_started", "Workers started, replacements included"),
        ):
            family = kind(f"pipeocr_{name}", meaning, labels=["bundle"])
            for bundle, status in statuses.items():
                family.add_metric([bundle], getattr(status, field))
            yield family
