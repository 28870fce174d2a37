"""Threads for tiles and for pairs of classes.

Our pieces of work are too small for BLAS to share out well, so it is held to one thread and we
take over as many as it had. `OMP_NUM_THREADS`, threadpoolctl and joblib therefore limit us too.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock, local
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_blas_is_held = Lock()
_this_thread = local()


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401 (SciPy brings a BLAS of its own, which must be found too)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def own_threads(wanted: bool = True) -> Iterator[None]:
    """Hold BLAS to one thread, and let `spread` use the rest if they are `wanted`.

    If another caller has taken them already, work on without.
    """
    if not _blas_is_held.acquire(blocking=False):
        yield
        return
    before, pool = [], None
    try:
        before = [(blas, blas.get_num_threads() or 1) for blas in _libraries()]
        for blas, _ in before:
            blas.set_num_threads(1)
        helpers = max((count for _, count in before), default=1) - 1
        if wanted and helpers:
            pool = ThreadPoolExecutor(helpers)
            _this_thread.team = (pool, helpers)
        yield
    finally:
        _this_thread.team = None
        for blas, count in before:
            blas.set_num_threads(count)
        _blas_is_held.release()
        if pool:
            pool.shutdown()


def spread(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """Return `work(task)` for each task. Calls made from inside a task run in its own thread."""
    team = getattr(_this_thread, "team", None)
    if team is None or len(tasks) < 2:
        return [work(task) for task in tasks]
    pool, helpers = team
    waiting = iter(range(len(tasks)))
    results: dict[int, Result] = {}

    def take_turns() -> None:
        try:
            for i in waiting:
                results[i] = work(tasks[i])
        finally:
            list(waiting)  # after an error or Ctrl-C, leave nothing for the others to start

    _this_thread.team = None
    try:
        others = [pool.submit(take_turns) for _ in range(helpers)]
        take_turns()
        for other in others:
            if not other.cancel():
                other.result()
    finally:
        _this_thread.team = team
    return [results[i] for i in range(len(tasks))]
