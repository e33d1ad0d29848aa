"""Device time and the device's own limit, through CuPy."""

import statistics
from collections.abc import Callable

import cupy
from measure import UnavailableError, repeat

COPY_BYTES = 2**30  # far beyond any cache
COPIES = 10


def require_gpu() -> None:
    try:
        cupy.cuda.runtime.getDeviceCount()
    except cupy.cuda.runtime.CUDARuntimeError as error:
        raise UnavailableError(f"CuPy finds no GPU: {error}") from error


def event_seconds(launch: Callable[[], object]) -> float:
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    launch()
    stop.record()
    stop.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, stop)) / 1e3


def copy_bandwidth() -> float:
    """Bytes a second, read and written together."""
    require_gpu()
    source = cupy.arange(COPY_BYTES // 4, dtype=cupy.uint32)
    target = cupy.zeros_like(source)

    def copy() -> None:
        for _ in range(COPIES):
            target.data.copy_from_device_async(source.data, COPY_BYTES)

    seconds = statistics.median(repeat(lambda: event_seconds(copy)))
    assert cupy.array_equal(source, target)
    return 2 * COPY_BYTES * COPIES / seconds
