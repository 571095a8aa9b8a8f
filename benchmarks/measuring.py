"""What the speed benchmarks share."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np


def timed(call, *arguments):
    """In seconds."""
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def percentiles(seconds):
    return "{:.0f}; {:.0f} ms".format(*1000 * np.percentile(list(seconds), [50, 95]))


def peak_memory():
    """In MiB, on Linux."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def apart(call, *arguments):
    """Call it in a new process, so that its memory is its own."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(call, *arguments).result()
