"""The errors that bad input earns. Each names its cause and its cure."""


class KKTLabError(Exception):
    """The root of every error that kktlab raises on purpose."""


class ParseError(KKTLabError):
    """Text that cannot be read, or that has two readings."""


class ShapeError(KKTLabError):
    """Vectors or matrices whose sizes do not fit together."""


class DataError(KKTLabError, ValueError):
    """A file, a table or a value that cannot be used as it stands."""


class LimitError(KKTLabError):
    """Input past one of the stated limits."""


class UnsupportedError(KKTLabError):
    """A well-formed request that kktlab has no method for."""
