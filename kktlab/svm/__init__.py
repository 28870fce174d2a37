"""Support vector machines. Each name loads its module, and any heavy library, on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kktlab.svm.certificate import Certificate as Certificate
    from kktlab.svm.data.dataset import read_dataset as read_dataset
    from kktlab.svm.estimator import SVC as SVC
    from kktlab.svm.kernels import KERNELS as KERNELS
    from kktlab.svm.kernels import Kernel as Kernel
    from kktlab.svm.saved import Model as Model
    from kktlab.svm.solver.hard_margin import InseparableError as InseparableError
    from kktlab.svm.tuning import Tuning as Tuning
    from kktlab.svm.tuning import tune as tune

_MODULE_OF = {
    "Certificate": "certificate",
    "InseparableError": "solver.hard_margin",
    "KERNELS": "kernels",
    "Kernel": "kernels",
    "Model": "saved",
    "SVC": "estimator",
    "Tuning": "tuning",
    "read_dataset": "data.dataset",
    "tune": "tuning",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
