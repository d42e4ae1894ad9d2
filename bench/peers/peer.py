"""The NumPy and pyRiemann side of the comparison, driven over standard input.

Each function takes the input array and returns the work as a function of no
arguments, whose result is checked against spdkit's. The protocol is that of
remote.go.
"""
import json
import multiprocessing
import sys
import time

import numpy as np
import pyriemann
import threadpoolctl
from pyriemann.geometry.base import logm
from pyriemann.geometry.distance import pairwise_distance
from pyriemann.geometry.mean import mean_riemann
from scipy.linalg import blas, lapack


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


def cholesky(x):
    return lambda: lapack.dpotrf(x[0].T, lower=1)[0]


def eigen(x):
    return lambda: np.linalg.eigh(x[0])[0]


def logarithms(x):
    return lambda: logm(x)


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


def logeuclid_distances(x):
    return lambda: pairwise_distance(x, metric="logeuclid")


def riemann_distances(x):
    return lambda: pairwise_distance(x, metric="riemann")


def karcher(x):
    return lambda: mean_riemann(x, tol=1e-8)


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
    return (f"NumPy {np.__version__}, pyRiemann {pyriemann.__version__}, "
            f"{info['internal_api']} {info['version']} ({info.get('architecture')} kernels)")


def serve():
    print(json.dumps({"Note": versions()}), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        if request["Runs"] == 0:
            threadpoolctl.threadpool_limits(request["Threads"])
            run = globals()[request["Peer"]](np.load(request["Input"]))
            reply = {"Norm": float(np.linalg.norm(np.ravel(run(), order="K")))}
        else:
            start = time.perf_counter()
            for _ in range(request["Runs"]):
                run()
            reply = {"Seconds": (time.perf_counter() - start) / request["Runs"]}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve()
