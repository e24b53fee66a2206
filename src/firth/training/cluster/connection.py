"""Joining a Ray cluster, or starting a private one on this machine.

Ray reads some of its settings from the environment as it is imported, so they are set before it is.
"""

import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

_SECONDS_TO_ANSWER = 10

# Failures reach the caller as errors or warnings. Ray would also print them, some on standard output.
_QUIET = {
    "RAY_IGNORE_UNHANDLED_ERRORS": "1",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",  # or older releases warn that this will be the default
    "RAY_DEDUP_LOGS_SKIP_REGEX": r"A worker died|Task Worker\.\w+ failed|marked dead|due to memory pressure",
}
_LOCAL = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # listen on loopback alone; this holds on Linux too
    "RAY_AUTH_MODE": os.environ.get("RAY_AUTH_MODE", "token"),  # against the machine's other users
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_worker_niceness": "0",  # or any other program would starve the workers
}
_JOINING = {"RAY_gcs_server_port_wait_time_s": "1"}  # one attempt to reach the head, in place of 20

# With the dashboard and statistics off, Ray still starts the dashboard's process, which asks the network
# which cloud it runs in. Given a port that cannot be opened, Ray goes on without that process.
_NO_DASHBOARD = {"include_dashboard": False, "dashboard_port": -1}


@contextmanager
def connected(address: str, local_cpus: int) -> Iterator[None]:
    """Ray, until the block ends. A connection that the caller made is used as it is, and left open."""
    with _environment(_QUIET | (_LOCAL if address == "local" else _JOINING)):
        import ray

        if ray.is_initialized():
            if address != "auto":
                raise ValueError(
                    f"this process already uses Ray; pass cluster='auto' in place of {address!r}"
                )
            yield
            return
        try:
            if address == "local":
                _start(local_cpus)
            else:
                _join(address)
            yield
        finally:
            ray.shutdown()


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


def _start(cpus: int) -> None:
    import ray

    if ray.util.get_node_ip_address() not in ("127.0.0.1", "::1"):
        raise ValueError(
            "Ray was imported before this run, so a local one would listen on every network; set "
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 before the import, or call ray.init and pass cluster='auto'"
        )
    try:
        _init("local", num_cpus=cpus, **_NO_DASHBOARD)
    except Exception as error:  # Ray raises no narrower kind
        raise ConnectionError(f"Ray did not start on this machine: {error}") from error


def _join(address: str) -> None:
    from ray.exceptions import RayError

    try:
        if address != "auto":  # Ray is slow to give up
            socket.create_connection(_host_and_port(address), _SECONDS_TO_ANSWER).close()
        _init(address)
    except (OSError, RuntimeError, RayError) as error:
        raise ConnectionError(
            f"cannot reach a Ray cluster at {address}: {str(error).rstrip('.')}. "
            "Run firth on one of its machines, with the address that `ray start --head` printed"
        ) from None


def _host_and_port(address: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address:
            return parts.hostname, parts.port
    raise ValueError(f"cluster must be local, auto, or the HOST:PORT of a Ray head, not {address!r}")


def _init(address: str, **options: Any) -> None:
    import ray

    handler = signal.getsignal(signal.SIGTERM)  # Ray puts its own in place
    try:
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **options)
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)
