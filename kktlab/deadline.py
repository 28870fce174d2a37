"""Time limits that hold in a script, a thread and a notebook: the work checks the clock itself."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from numbers import Real
from time import monotonic
from types import FrameType

from kktlab.errors import DataError

_IN_FORCE: ContextVar["Deadline"] = ContextVar("deadline")
_CLEAN_UP = ("__del__", "__exit__")


class OutOfTime(BaseException):
    """A deadline has passed. Not an Exception, so that no library's handler swallows it."""


@dataclass(frozen=True)
class Deadline:
    """The moment by which work must stop, and whom to tell how it is going."""

    end: float
    progress: Callable[[str], None] | None = None

    @classmethod
    def after(cls, seconds: float, progress: Callable[[str], None] | None = None) -> "Deadline":
        if not isinstance(seconds, Real) or not seconds >= 0:
            raise DataError(f"The time limit is {seconds!r}. Give a number of seconds, such as 10.")
        return cls(monotonic() + seconds, progress)

    @staticmethod
    def current() -> "Deadline":
        """Return the deadline in force, for arithmetic whose operators cannot be handed one."""
        return _IN_FORCE.get(Deadline(inf))

    @contextmanager
    def in_force(self) -> Iterator["Deadline"]:
        token = _IN_FORCE.set(self)
        try:
            yield self
        finally:
            _IN_FORCE.reset(token)

    @property
    def remaining(self) -> float:
        return max(0.0, self.end - monotonic())

    def check(self) -> None:
        if monotonic() >= self.end:
            raise OutOfTime

    def within(self, seconds: float) -> "Deadline":
        """Return the deadline for a part of the work that may take at most `seconds`."""
        return Deadline(min(self.end, monotonic() + seconds), self.progress)

    def share(self, fraction: float) -> "Deadline":
        """Return the deadline for a part that may take this fraction of the time left."""
        return self.within(fraction * self.remaining)

    def report(self, activity: str) -> None:
        if self.progress:
            self.progress(activity)

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Check the clock at every Python call, for code such as SymPy's that never looks at it."""

        def on_call(frame: FrameType, event: str, argument: object) -> None:
            # An exception raised during clean-up would be discarded, or would skip the clean-up.
            code = frame.f_code
            if not (code.co_flags & inspect.CO_GENERATOR or code.co_name in _CLEAN_UP):
                self.check()

        previous = sys.gettrace()
        sys.settrace(on_call)
        try:
            yield
        finally:
            sys.settrace(previous)
