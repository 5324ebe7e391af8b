"""This machine's worker processes."""

import os
import signal
import threading
from concurrent.futures import Executor
from functools import cache, lru_cache
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection, wait

_IDLE_SECONDS = 60


@lru_cache(maxsize=1)
def processes(workers: int | None) -> Executor | None:
    """A pool of `workers`, or of one for each core; None if that is one. It is kept warm between runs.

    Loky's pool needs no `__main__` guard in the caller's script. It is not loky's shared pool: joblib takes
    that one for its own, and fails if another made it.
    """
    from joblib import cpu_count
    from joblib.externals.loky import ProcessPoolExecutor

    if (workers := workers or cpu_count()) == 1:
        return None
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    pool: Executor = ProcessPoolExecutor(
        workers, timeout=_IDLE_SECONDS, env=one_thread, initializer=_start, initargs=(_lifeline()[0],)
    )
    if hasattr(signal, "pthread_sigmask"):
        # The workers inherit the mask, so Ctrl+C during their imports prints no traceback. Starting the
        # tracker lifts the mask, so that comes first.
        resource_tracker.ensure_running()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            pool.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return pool


@cache
def _lifeline() -> tuple[Connection, Connection]:
    """A pipe that is never written to. The system closes it when this process ends, even if it is killed."""
    return Pipe(duplex=False)


def _start(lifeline: Connection) -> None:
    def end_with_the_parent() -> None:
        wait([lifeline])
        os._exit(1)

    # Ctrl+C reaches the workers too. They leave it to the parent, which cancels what has not begun.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_parent, daemon=True).start()
