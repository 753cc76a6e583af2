"""What this process has done since it started, for /metrics. No label holds anything of a user's."""

from prometheus_client import CollectorRegistry, Counter, Histogram

LAG_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30, 120, 600)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        self.events = Counter("kept_events", "Events, by how they ended.", ["outcome"], registry=registry)
        self.sends = Counter("kept_sends", "Tries at sending a message.", ["channel", "outcome"], registry=registry)
        self.lag = Histogram(
            "kept_ping_lag_seconds",
            "From when a ping may be sent to when it is handed to its channel.",
            buckets=LAG_SECONDS,
            registry=registry,
        )
