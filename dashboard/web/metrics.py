"""Prometheus metrics, gathered when they are asked for."""

from collections.abc import Iterator, Mapping

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from scanward.daemon.parts import Parts
from scanward.dashboard.web.request import parts_of

routes = web.RouteTableDef()


def _gauge(name: str, about: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"scanward_{name}", about, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


class _Collector(Collector):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def collect(self) -> Iterator[Metric]:
        parts, store = self._parts, self._parts.store
        yield _gauge("documents", "Documents by state.", "state", store.documents.counts())
        yield _gauge("pages", "Pages by verdict.", "verdict", store.pages.verdict_counts())
        yield _gauge("pages_waiting", "Pages by what they wait for.", "stage", store.queue.work_counts())
        stalled = {stage.name: stage.wait is not None for stage in parts.pipeline.stages}
        yield _gauge("stalled", "Whether a stage cannot go on.", "stage", stalled)
        speeds = {role: server.tokens_a_second for role, server in parts.host.by_role.items()}
        yield _gauge("tokens_per_second", "The speed of the latest answer.", "role", speeds)
        files = sum(len(watcher.gate.candidates) for watcher in parts.watchers)
        yield GaugeMetricFamily("scanward_inbox_files", "Files that wait in an inbox.", files)
        yield GaugeMetricFamily("scanward_doubts", "Doubts that wait for review.", store.pages.doubt_count())
        yield GaugeMetricFamily("scanward_paused", "Whether the owner has paused reading.", store.ledger.paused)
        attempts = CounterMetricFamily("scanward_attempts", "The model's answers by outcome.", labels=["outcome"])
        for outcome, count in parts.pipeline.activity.outcomes.items():
            attempts.add_metric([outcome], count)
        yield attempts


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    registry = CollectorRegistry()
    registry.register(_Collector(parts_of(request)))
    ProcessCollector(registry=registry)
    return web.Response(body=generate_latest(registry), headers={"Content-Type": CONTENT_TYPE_LATEST})
