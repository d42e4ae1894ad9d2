"""Times the installed package beside pyRiemann and Go, in turns: python python/benchmark.py DATA/eeg/muse-p300.npz"""

import os
import re
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pyriemann import classification, estimation, tangentspace
from pyriemann.geometry.distance import distance_euclid
from pyriemann.geometry.geodesic import geodesic_euclid
from pyriemann.geometry.mean import mean_euclid
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import spdkit
from spdkit._geometry import mean_pass

Timer = Callable[[], float]


def refuse_held_peers() -> None:
    """Stop if the environment can hold the peer's BLAS to slower kernels, which would flatter us."""
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "MKL_ENABLE_INSTRUCTIONS"):
        if name in os.environ:
            sys.exit(f"{name} is set, which can hold a peer back: unset it")


def timer(work: Callable[[], object]) -> Timer:
    number, _ = timeit.Timer(work).autorange()
    return lambda: timeit.timeit(work, number=number) / number


def race(name: str, ours: Timer, theirs: Timer, whose: str = "pyRiemann") -> None:
    rounds = [(ours(), theirs()) for _ in range(7)]
    a, b = (1e3 * statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"{name:58} {a:9.3f} ms   {whose} {b:9.3f} ms   {statistics.median(t / o for o, t in rounds):6.2f}×", flush=True)


def matrices(n: int, d: int, seed: int = 0) -> Any:
    """As in the Go benchmarks: covariances of 2d + 2 samples, whose variances span two decades."""
    a = np.random.default_rng(seed).normal(size=(n, d, 2 * d + 2)) * 10 ** (np.arange(d)[:, None] * 7 % d / d)
    return a @ a.swapaxes(1, 2) / (2 * d + 2)


def learners(path: str) -> None:
    data = np.load(path)
    X, y = data["X"].swapaxes(1, 2), data["y"]
    chains = [
        make_pipeline(first.XdawnCovariances(2, estimator="oas"), second.TangentSpace(), LogisticRegression())
        for first, second in [(spdkit, spdkit), (estimation, tangentspace)]
    ]
    validations = [partial(cross_val_score, chain, X, y, cv=StratifiedKFold(5), scoring="roc_auc") for chain in chains]
    print("AUC", *(f"{validation().mean():.5f}" for validation in validations))
    race("5-fold cross-validation", timer(validations[0]), timer(validations[1]))
    ours, theirs = (timer(partial(chain.fit(X, y).predict, X[:1])) for chain in chains)
    race("one trial, the same chain", ours, theirs)
    whole = spdkit.Pipeline("xdawn(filters=2) | cov(estimator=oas) | tangent | logistic").fit(X, y)
    race("one trial, as one Pipeline", timer(partial(whole.predict, X[:1])), theirs)
    C, y = matrices(200, 22), np.arange(200) % 4
    ours, theirs = (timer(partial(module.MDM().fit(C, y).predict, C[:1])) for module in (spdkit, classification))
    race("one 22×22 matrix, MDM", ours, theirs)


def go_timer(n: int, d: int) -> Timer:
    pattern = f"Row/row=E[35]/work=logarithm/n={d}$/batch={n}$/threads=1$//backend=avx"
    command = ["go", "test", "./bench", "-run", "^$", "-bench", pattern, "-benchtime", "0.3s"]

    def seconds() -> float:
        output = subprocess.check_output(command, cwd=Path(__file__).parent.parent, text=True)
        return min(map(float, re.findall(r"([\d.]+) ns/op", output))) / 1e9

    return seconds


def euclid() -> None:
    """Time the work that is bound by memory, where our check of the entries weighs most."""
    for n, d in [(20_000, 3), (1000, 22), (128, 64), (8, 401)]:
        A, B = matrices(n, d), matrices(n, d, seed=1)
        for name, ours, theirs in [
            ("distances", partial(spdkit.distance, A, B, "euclid"), partial(distance_euclid, A, B)),
            ("geodesics", partial(spdkit.geodesic, A, B, 0.3, "euclid"), partial(geodesic_euclid, A, B, 0.3)),
            ("mean", partial(spdkit.mean, A, metric="euclid"), partial(mean_euclid, A)),
        ]:
            race(f"euclid {name} of {n} {d}×{d}", timer(ours), timer(theirs))


def block_costs(n: int = 2000) -> None:
    X, Y = matrices(n, 22), matrices(n, 22, seed=1)
    earlier = [mean_pass(X, "riemann", [])[0]]
    works: dict[str, Callable[[], object]] = {
        "logm": partial(spdkit.logm, X),
        "a pass of mean": partial(mean_pass, X, "riemann", earlier),
        "pairwise_distance": partial(spdkit.pairwise_distance, X, Y),
        "pairwise_distance, logeuclid": partial(spdkit.pairwise_distance, X, Y, "logeuclid"),
        "nearest_neighbors": partial(spdkit.nearest_neighbors, X, Y, 5),
    }
    for name, work in works.items():
        print(f"{name + f', blocks of {n} 22×22':58} {1e3 * timer(work)():9.1f} ms")


if __name__ == "__main__":
    refuse_held_peers()
    for threads in sorted({1, os.cpu_count() or 1}):
        print(f"{threads} thread(s)")
        spdkit.set_num_threads(threads)
        with threadpool_limits(threads):
            learners(sys.argv[1])
    print("1 thread")
    spdkit.set_num_threads(1)
    for n, d in [(50_000, 3), (2000, 22), (256, 64), (1, 401)]:
        race(f"logm of {n} {d}×{d}", timer(partial(spdkit.logm, matrices(n, d))), go_timer(n, d), "       Go")
    euclid()
    block_costs()
