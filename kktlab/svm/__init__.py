"""Support vector machines. Each name loads its module, and any heavy library, on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kktlab.svm.certificate import Certificate as Certificate
    from kktlab.svm.course.capacity import enclosing_ball as enclosing_ball
    from kktlab.svm.course.capacity import vc_bound as vc_bound
    from kktlab.svm.course.derivation import derive as derive
    from kktlab.svm.course.exact import solve as solve
    from kktlab.svm.course.experiment import starting_sigma as starting_sigma
    from kktlab.svm.course.features import feature_map as feature_map
    from kktlab.svm.course.lifting import lift as lift
    from kktlab.svm.course.mercer import mercer as mercer
    from kktlab.svm.course.perceptron import perceptrons as perceptrons
    from kktlab.svm.course.pictures import plot_margin as plot_margin
    from kktlab.svm.course.qp import QP as QP
    from kktlab.svm.course.regularisation import regularisation as regularisation
    from kktlab.svm.course.risk import risk_bound as risk_bound
    from kktlab.svm.course.risk import structural_risk as structural_risk
    from kktlab.svm.course.robustness import robustness as robustness
    from kktlab.svm.course.shattering import shatter as shatter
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
    # The lecture course.
    "QP": "course.qp",
    "derive": "course.derivation",
    "enclosing_ball": "course.capacity",
    "feature_map": "course.features",
    "lift": "course.lifting",
    "mercer": "course.mercer",
    "perceptrons": "course.perceptron",
    "plot_margin": "course.pictures",
    "regularisation": "course.regularisation",
    "risk_bound": "course.risk",
    "robustness": "course.robustness",
    "shatter": "course.shattering",
    "solve": "course.exact",
    "starting_sigma": "course.experiment",
    "structural_risk": "course.risk",
    "vc_bound": "course.capacity",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
