"""Times pyRiemann's estimators with and without spdkit.patch_pyriemann(), on one thread, and prints a Markdown table.

Each figure is the least of several turns, taken alternately. A turn fits the estimator and applies it.
"""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from pyriemann import artifact_detection, channelselection, classification, clustering, embedding, estimation, stats, tangentspace
from pyriemann.transfer import TLCenter, encode_domains
from threadpoolctl import threadpool_limits

import spdkit
from benchmark import refuse_held_peers

SIZES = [(200, 22, 2.0), (8, 2, 0.5)]  # Matrices, their order, and the seconds after which no further turn begins.


def cases(n: int, d: int) -> dict[str, Callable[[], Any]]:
    """Return the work to time, on n trials of d channels in two classes."""
    rng, y = np.random.default_rng(0), np.arange(n) % 2
    mixing = np.eye(d) + 0.3 / np.sqrt(d) * rng.normal(size=(2, d, d))
    trials = mixing[y] @ (rng.lognormal(sigma=0.3, size=(n, d, 1)) * rng.normal(size=(n, d, 256)))
    X = trials @ trials.swapaxes(1, 2) / 256
    domains = encode_domains(X, y, np.repeat(["source", "target"], n // 2))[1]
    return {
        'Covariances("oas")': lambda: estimation.Covariances("oas").fit_transform(trials),
        "MDM": lambda: classification.MDM().fit(X, y).predict(X),
        "FgMDM": lambda: classification.FgMDM().fit(X, y).predict(X),
        "TangentSpace": lambda: tangentspace.TangentSpace().fit_transform(X),
        "KNearestNeighbor": lambda: classification.KNearestNeighbor().fit(X[::2], y[: n // 2]).predict(X[1::2]),
        "SVC": lambda: classification.SVC().fit(X, y).predict(X),
        "MeanField": lambda: classification.MeanField().fit(X, y).predict(X),
        "Kmeans": lambda: clustering.Kmeans(n_init=2, random_state=0).fit(X),
        "Potato": lambda: artifact_detection.Potato().fit(X).predict(X),
        "SpectralEmbedding": lambda: embedding.SpectralEmbedding().fit_transform(X),
        "ElectrodeSelection": lambda: channelselection.ElectrodeSelection(d // 2).fit(X, y),
        "TLCenter": lambda: TLCenter("target").fit_transform(X, domains),
        "PermutationDistance": lambda: stats.PermutationDistance(5, mode="ftest").test(X, y, verbose=False),
    }


def least_times(work: Callable[[], Any], seconds: float) -> list[float]:
    """Return the least time unpatched, and patched."""
    least, end, turns = [np.inf, np.inf], time.perf_counter() + seconds, 0
    while turns < 2 or time.perf_counter() < end:
        for side, switch in enumerate((spdkit.unpatch_pyriemann, spdkit.patch_pyriemann)):
            switch()
            start = time.perf_counter()
            work()
            least[side] = min(least[side], time.perf_counter() - start)
        turns += 1
    return least


def main() -> None:
    refuse_held_peers()
    warnings.simplefilter("ignore")
    spdkit.set_num_threads(1)
    tables = [cases(n, d) for n, d, _ in SIZES]
    print("| Estimator |" + "".join(f" {n} of {d}×{d}, ms | patched | gain |" for n, d, _ in SIZES))
    print("|---|" + "---:|" * 3 * len(SIZES))
    with threadpool_limits(1):
        for name in tables[0]:
            times = [least_times(table[name], size[2]) for table, size in zip(tables, SIZES, strict=True)]
            print(f"| `{name}` |" + "".join(f" {1e3 * a:.2f} | {1e3 * b:.2f} | {a / b:.1f}× |" for a, b in times), flush=True)


if __name__ == "__main__":
    main()
