"""Prometheus metrics and structured logs. Neither holds a token, an argument or a verdict."""

import json
import logging
from datetime import UTC, datetime

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from twentyfold_core.session import Call, Session, StopReason
from twentyfold_core.store import Store

_LOG = logging.getLogger("twentyfold.calls")
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class Monitor:
    """Counts and logs what the proxy does."""

    def __init__(self, store: Store) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge("twentyfold_open_sessions", "Open sessions.", registry=registry).set_function(store.open_count)
        self._opened = Counter("twentyfold_sessions_opened", "Sessions opened.", registry=registry)
        self._unrecorded = Counter("twentyfold_unrecorded_calls", "Calls that could not be stored.", registry=registry)
        self._calls = Counter("twentyfold_calls", "Journalled calls.", ["domain", "tool", "outcome"], registry=registry)
        self._seconds = Histogram(
            "twentyfold_call_seconds",
            "Time to run and journal a call.",
            ["domain"],
            buckets=_BUCKETS,
            registry=registry,
        )

    def opened(self, session: Session) -> None:
        """Note a new session."""
        self._opened.inc()
        _LOG.info("opened", extra={"fields": {"session": session.id, "task": session.task}})

    def called(self, session: Session, domain: str, call: Call, stop: StopReason | None, seconds: float) -> None:
        """Note a journalled call."""
        # An agent could otherwise make a new series with every name that it invents.
        tool, outcome = "(unknown)" if call.error == "unknown_tool" else call.tool, call.error or "ok"
        self._calls.labels(domain, tool, outcome).inc()
        self._seconds.labels(domain).observe(seconds)
        if _LOG.isEnabledFor(logging.INFO):
            about = {"session": session.id, "task": session.task, "number": call.number, "tool": tool}
            _LOG.info("call", extra={"fields": {**about, "outcome": outcome, "stop": stop, "seconds": seconds}})

    def unrecorded(self) -> None:
        """Note a call that could not be stored."""
        self._unrecorded.inc()

    def metrics(self) -> bytes:
        """The metrics, in Prometheus's text format."""
        return generate_latest(self._registry)


class _JsonLines(logging.Formatter):
    """Writes each log record as one line of JSON."""

    def format(self, record: logging.LogRecord) -> str:
        when = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": when, "level": record.levelname.lower(), "event": record.getMessage()}
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps({**line, **getattr(record, "fields", {})})


def log_to_stderr(*, as_json: bool) -> None:
    """Warnings and errors; as JSON, each opening and call too."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines() if as_json else logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    _LOG.setLevel(logging.INFO if as_json else logging.WARNING)
