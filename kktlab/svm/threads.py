"""Threads for tiles and for pairs of classes.

Our pieces of work are too small for BLAS to share out well, so it is held to one thread and we
take over as many as it had. `OMP_NUM_THREADS`, threadpoolctl and joblib therefore limit us too.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock, local
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_blas_is_held = Lock()
_this_thread = local()


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401 (SciPy brings a BLAS of its own, which must be found too)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def own_threads() -> Iterator[None]:
    """Let `spread` use BLAS's threads. If another caller has them, work on without."""
    with ExitStack() as stack:
        if _blas_is_held.acquire(blocking=False):
            stack.callback(_blas_is_held.release)
            helpers = max((blas.num_threads for blas in _blas().lib_controllers), default=1) - 1
            stack.enter_context(_blas().limit(limits=1))
            if helpers:
                _this_thread.team = (stack.enter_context(ThreadPoolExecutor(helpers)), helpers)
                stack.callback(delattr, _this_thread, "team")
        yield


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
