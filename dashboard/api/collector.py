"""Prometheus metrics, gathered when they are asked for."""

from collections.abc import Iterator, Mapping

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from scanward.daemon.app import Daemon
from scanward.daemon.service import questions
from scanward.daemon.service.core import Service

CONTENT_TYPE = CONTENT_TYPE_LATEST


def _gauge(name: str, about: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"scanward_{name}", about, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


class _Collector(Collector):
    def __init__(self, daemon: Daemon, service: Service) -> None:
        self._daemon, self._service = daemon, service

    def collect(self) -> Iterator[Metric]:
        daemon, counts = self._daemon, questions.counts(self._service)
        yield _gauge("documents", "Documents by state.", "state", counts["documents"])
        yield _gauge("pages", "Pages by verdict.", "verdict", counts["pages"])
        yield _gauge("pages_waiting", "Pages by what they wait for.", "stage", counts["pages_waiting"])
        stalled = {lane.step.name: lane.wait is not None for lane in daemon.pipeline.lanes.values()}
        yield _gauge("stalled", "Whether a stage cannot go on.", "stage", stalled)
        speeds = {role: server.tokens_a_second for role, server in daemon.host.by_role.items()}
        yield _gauge("tokens_per_second", "The speed of the latest answer.", "role", speeds)
        files = sum(len(watcher.gate.candidates) for watcher in daemon.watchers)
        yield GaugeMetricFamily("scanward_inbox_files", "Files that wait in an inbox.", files)
        yield GaugeMetricFamily("scanward_doubts", "Doubts that wait for review.", counts["doubts"])
        yield GaugeMetricFamily("scanward_paused", "Whether the owner has paused reading.", counts["paused"])
        attempts = CounterMetricFamily("scanward_attempts", "The model's answers by outcome.", labels=["outcome"])
        for outcome, count in daemon.pipeline.activity.outcomes.items():
            attempts.add_metric([outcome], count)
        yield attempts


def metrics_of(daemon: Daemon, service: Service) -> bytes:
    """Give all metrics in Prometheus's text form."""
    registry = CollectorRegistry()
    registry.register(_Collector(daemon, service))
    ProcessCollector(registry=registry)
    return generate_latest(registry)
