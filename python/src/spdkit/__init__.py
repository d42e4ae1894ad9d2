"""Fast computing with symmetric positive definite matrices, with pyRiemann's names.

The functions need only NumPy. The estimators need scikit-learn, `spdkit.dask` needs Dask, and `spdkit.torch` PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._covariances import covariances
from ._factors import cholesky, congruence, correlate, logdet, mahalanobis, solve
from ._functions import clamp_eigenvalues, derivative, eigh, expm, invsqrtm, logm, powm, pseudo_powm, sqrtm
from ._geometry import (
    distance,
    distance_gradients,
    frechet_distance,
    geodesic,
    mean,
    means,
    nearest_neighbors,
    pairwise_distance,
    tangent_space,
    untangent_space,
)
from ._library import InputError, get_num_threads, set_num_threads
from ._model import steps
from ._patch import patch_pyriemann, unpatch_pyriemann

if TYPE_CHECKING:
    from ._named import CSP, LEML, MDM, Covariances, ERPCovariances, FgMDM, TangentSpace, XdawnCovariances
    from ._pipeline import Pipeline

__all__ = [
    "CSP", "LEML", "MDM", "Covariances", "ERPCovariances", "FgMDM", "InputError", "Pipeline", "TangentSpace", "XdawnCovariances",
    "covariances", "distance", "eigh", "expm", "geodesic", "get_num_threads", "invsqrtm", "logm", "mean", "nearest_neighbors",
    "pairwise_distance", "powm", "set_num_threads", "sqrtm", "steps", "tangent_space", "untangent_space",
    "cholesky", "clamp_eigenvalues", "congruence", "correlate", "derivative", "distance_gradients", "frechet_distance", "logdet",
    "mahalanobis", "means", "pseudo_powm", "solve",
    "patch_pyriemann", "unpatch_pyriemann",
]  # fmt: skip


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # The estimators import scikit-learn, so they are loaded when they are first asked for.
        if name in __all__:
            return getattr(import_module("._pipeline" if name == "Pipeline" else "._named", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
