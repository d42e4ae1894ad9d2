"""The NumPy and pyRiemann side of the comparison, driven over standard input.

Each function takes the input array and returns the work as a function of no
arguments, whose result is checked against spdkit's. The protocol is that of
remote.go.
"""
import json
import multiprocessing
import re
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pyriemann
import threadpoolctl
from pyriemann.classification import MDM
from pyriemann.estimation import Covariances, ERPCovariances, TimeDelayCovariances, XdawnCovariances
from pyriemann.geometry import base
from pyriemann.geometry.base import logm
from pyriemann.geometry.covariance import covariances
from pyriemann.geometry.distance import distance_functions, pairwise_distance
from pyriemann.geometry.geodesic import geodesic_functions
from pyriemann.geometry.mean import mean_functions
from pyriemann.geometry.tangentspace import tangent_space
from pyriemann.spatialfilters import CSP
from pyriemann.tangentspace import FGDA, TangentSpace
from pyriemann.transfer import TLCenter, encode_domains
from scipy.linalg import blas, lapack
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

Work = Callable[[], Any]
METRICS = {"stein": "logdet", "kl": "kullback", "jeffreys": "kullback_sym"}


def product(x):
    out = np.empty_like(x[0])
    return lambda: np.matmul(x[0], x[1], out=out)


def update(x):
    a = x[0]
    c = np.zeros((a.shape[1],) * 2, order="F")
    if len(a) == 1:
        return lambda: blas.dsyr(1.0, a[0], lower=1, a=c, overwrite_a=1)
    if len(a) == 2:
        return lambda: blas.dsyr2(1.0, a[0], a[1], lower=1, a=c, overwrite_a=1)
    return lambda: blas.dsyrk(1.0, a.T, beta=1.0, c=c, lower=1, overwrite_c=1)


def alone(x: np.ndarray) -> np.ndarray:
    """A batch of one is given as a plain matrix."""
    return x[0] if len(x) == 1 else x


def cholesky(x: np.ndarray) -> Work:
    if len(x) > 1:
        return lambda: np.linalg.cholesky(x)
    return lambda: lapack.dpotrf(x[0].T, lower=1)[0]


def eigen(x: np.ndarray) -> Work:
    return lambda: np.linalg.eigh(x)[0]


def eigenvalues(x: np.ndarray) -> Work:
    return lambda: np.linalg.eigvalsh(x)


def log_determinants(x: np.ndarray) -> Work:
    return lambda: np.linalg.slogdet(x)[1]


def congruences(x: np.ndarray) -> Work:
    m, a = x[0].copy(), alone(x)
    return lambda: m @ a @ m.T


def function(x: np.ndarray, name: str) -> Work:
    a = alone(x)
    if name == "pow":
        return lambda: base.powm(a, 0.3)
    f = np.linalg.inv if name == "inv" else getattr(base, name + "m")
    return lambda: f(a)


halves = pool = None


def half_of_logarithms(i):
    return np.sqrt(sum(np.linalg.norm(logm(a)) ** 2 for a in halves[i]))


def logarithms_in_two_processes(x):
    """The input is inherited and only norms come back, so no copying is timed."""
    global halves, pool
    halves = np.array_split(x, 2)
    threadpoolctl.threadpool_limits(1)
    pool = multiprocessing.get_context("fork").Pool(2)
    return lambda: pool.map(half_of_logarithms, range(2), chunksize=1)


def embedding(x):
    def run():
        m, c = x[0].mean(axis=0), np.cov(x[0].T)
        d = len(m)
        c.flat[:: d + 1] += 1e-3 * np.trace(c)
        scale = np.exp(-np.linalg.slogdet(c)[1] / (d + 1))
        return logm(scale * np.block([[c + np.outer(m, m), m[:, None]], [m, 1]]))

    return run


def sample_covariances(x: np.ndarray) -> Work:
    trials = np.ascontiguousarray(x.transpose(0, 2, 1))
    return lambda: covariances(trials)


def one_distance(x: np.ndarray, metric: str) -> Work:
    f, a, b = distance_functions[METRICS.get(metric, metric)], x[0], x[1]
    return lambda: f(a, b)


def all_distances(x: np.ndarray, metric: str) -> Work:
    others = x.copy() if metric == "kl" else None  # it would be taken for symmetric
    return lambda: pairwise_distance(x, others, metric=METRICS.get(metric, metric))


def mean(x: np.ndarray, metric: str) -> Work:
    f = mean_functions[METRICS.get(metric, metric)]
    if metric == "stein":
        return lambda: f(x, tol=1e-8, maxiter=500)
    return lambda: f(x)  # the other iterations stop at 1e-8 by default


def one_geodesic(x: np.ndarray, metric: str) -> Work:
    f, a, b = geodesic_functions[metric], x[0], x[1]
    return lambda: f(a, b, 0.3)


def item_distances(x: np.ndarray, metric: str) -> Work:
    f, (a, b) = distance_functions[METRICS.get(metric, metric)], np.split(x, 2)
    return lambda: f(a, b)


def item_geodesics(x: np.ndarray, metric: str) -> Work:
    f, (a, b) = geodesic_functions[metric], np.split(x, 2)
    return lambda: f(a, b, 0.3)


def neighbour_means(x: np.ndarray, metric: str) -> Work:
    lists, weights = np.arange(len(x) - 6)[:, None] + np.arange(7), np.array([2.0, 1, 1, 1, 1, 1, 1])
    return lambda: mean_functions[metric](x[lists], sample_weight=weights)


def solves(x: np.ndarray) -> Work:
    vectors = np.roll(x[:, 0, :, None], -1, axis=0)
    return lambda: np.linalg.solve(x, vectors)


def mahalanobis(x: np.ndarray) -> Work:
    vectors = np.roll(x[:, 0, :, None], -1, axis=0)
    return lambda: np.einsum("nij,nij->n", vectors, np.linalg.solve(x, vectors))


def log_derivatives(x: np.ndarray) -> Work:
    a, h = np.split(x, 2)

    def run() -> np.ndarray:
        values, v = np.linalg.eigh(a)
        gaps = values[:, :, None] - values[:, None] + np.eye(a.shape[1])
        slopes = (np.log(values)[:, :, None] - np.log(values)[:, None] + np.eye(a.shape[1]) / values[:, None]) / gaps
        return v @ (slopes * (v.mT @ h @ v)) @ v.mT

    return run


def first_run(run: Work) -> dict[str, Any]:
    """On a hard family the peer may raise an error, or give NaN, for which JSON has no word."""
    start = time.perf_counter()
    try:
        result = run()
    except (ValueError, np.linalg.LinAlgError):
        return {"Failed": True}
    seconds = time.perf_counter() - start
    return {"Seconds": seconds, "Norm": float(np.nan_to_num(np.linalg.norm(np.ravel(result, order="K"))))}


def tangents(x: np.ndarray, metric: str) -> Work:
    return lambda: tangent_space(x, x[0], metric=metric)


def pipeline(x: np.ndarray, option: str) -> Work:
    """The option is the number of classes, then the steps."""
    classes, *names = re.sub(r"(?<=[a-z]) cov", "-cov", option).split()
    twins = {
        "cov": Covariances("oas"), "erp-cov": ERPCovariances(estimator="oas"),
        "xdawn-cov": XdawnCovariances(2, estimator="oas"), "delay-cov": TimeDelayCovariances(4, estimator="oas"),
        "fgda": FGDA(), "csp": CSP(6), "tangent": TangentSpace(), "mdm": MDM(), "lda": LinearDiscriminantAnalysis(),
        "svm": SVC(kernel="linear"), "rbf": SVC(), "logistic": LogisticRegression(),
        "balanced": LogisticRegression(class_weight="balanced"),
    }
    x, n = np.ascontiguousarray(x.transpose(0, 2, 1)), len(x)
    y, groups, cut = np.arange(n) % int(classes), 5 * np.arange(n) // n, (4 * n + 4) // 5

    def run() -> int:
        data, rest = x, names
        if "recenter" in names:
            data, rest = twins[names[0]].fit(x[:cut], y[:cut]).transform(x), names[2:]
            data = TLCenter("4").fit_transform(*encode_domains(data, y, groups))
        return len(make_pipeline(*(twins[name] for name in rest)).fit(data[:cut], y[:cut]).predict(data[cut:]))

    return run


def flat_steps(x):
    g = np.asfortranarray(x[0, :10].T / np.linalg.norm(x[0, 0]))
    step, target = 0.002 / len(g), 15

    def run():
        nonlocal target
        target = 20 - target
        for v in x[0, 10:]:
            z = blas.dgemv(1.0, g, v, trans=1)
            blas.dger(-2 * step * (z @ z - target), v, z, a=g, overwrite_a=1)
        return g

    return run


def versions():
    info = next(i for i in threadpoolctl.threadpool_info() if i["user_api"] == "blas")
    kernels = f" ({info['architecture']} kernels)" if "architecture" in info else ""
    return (f"NumPy {np.__version__} and pyRiemann {pyriemann.__version__} on "
            f"{info['internal_api']} {info['version']}{kernels}")


def serve():
    warnings.simplefilter("ignore")
    print(json.dumps({"Note": versions()}), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        if request["Runs"] == 0:
            threadpoolctl.threadpool_limits(request["Threads"])
            options = [request["Option"]] if request["Option"] else []
            run = globals()[request["Peer"]](np.load(request["Input"]), *options)
            reply = first_run(run)
        else:
            start = time.perf_counter()
            for _ in range(request["Runs"]):
                run()
            reply = {"Seconds": (time.perf_counter() - start) / request["Runs"]}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve()
