import os
import signal

import dask
import dask.array as da
import numpy as np
import pytest
from conftest import spd
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import spdkit
import spdkit.dask

X, Y = spd(45, 5), spd(31, 5, seed=1)


def blocks(array, sizes):
    return da.from_array(array, chunks=(sizes, 3, 5))


def test_map_blocks():
    x = da.from_array(X, chunks=(10, 5, 5))
    assert_array_equal(x.map_blocks(spdkit.logm, dtype=float).compute(), spdkit.logm(X))
    vectors = x.map_blocks(spdkit.tangent_space, Y[0], drop_axis=2, chunks=(x.chunks[0], 15), dtype=float)
    assert_allclose(vectors.compute(), spdkit.tangent_space(X, Y[0]))


@pytest.mark.parametrize("metric", ["riemann", "logeuclid", "logdet", "wasserstein", "kullback", "kullback_sym", "euclid"])
def test_uneven_blocks(metric):
    x, y = blocks(X, (1, 0, 30, 14)), blocks(Y, (2, 29))
    table = spdkit.dask.pairwise_distance(x, y, metric)
    assert table.chunks == ((1, 30, 14), (2, 29))
    assert_allclose(table.compute(), spdkit.pairwise_distance(X, Y, metric), atol=1e-10)
    assert_allclose(
        spdkit.dask.pairwise_distance(x, None, metric, True), spdkit.pairwise_distance(X, None, metric, True), atol=1e-10
    )
    for k in (1, 4, 31):
        distances, indices = dask.compute(*spdkit.dask.nearest_neighbors(x, y, k, metric))
        want = spdkit.nearest_neighbors(X, Y, k, metric)
        assert_allclose(distances, want[0])
        assert_array_equal(indices, want[1])
    assert_allclose(spdkit.dask.mean(x, metric), spdkit.mean(X, metric), atol=1e-8)


def test_ties_go_to_the_earlier_matrix():
    indices = spdkit.dask.nearest_neighbors(X[:2], blocks(np.tile(X[:2], (20, 1, 1)), 3), 4)[1]
    assert indices.compute().tolist() == [[0, 2, 4, 6], [1, 3, 5, 7]]


def test_errors_count_from_the_start_of_the_array():
    bad = X.copy()
    bad[33] *= -1
    with pytest.raises(ValueError, match=r"X\[33\]"):
        spdkit.dask.mean(blocks(bad, 10))
    with pytest.raises(ValueError, match=r"Y\[33\]"):
        spdkit.dask.pairwise_distance(Y, blocks(bad, 10)).compute()


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("name", ["pairwise_distance", "nearest_neighbors", "mean"])
def test_a_worker_is_killed_midway(client, tmp_path, name):
    reads = tmp_path / "reads"

    def read(block):
        # A mean reads every block in each pass, so that its death comes in the second.
        with reads.open("a") as log:
            print(os.getpid(), file=log)
        if len(reads.read_text().split()) >= (14 if name == "mean" else 6):
            try:
                (tmp_path / "killed").touch(exist_ok=False)
            except FileExistsError:
                return block
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    client.wait_for_workers(2)
    x = blocks(X, 5).rechunk({1: -1}).map_blocks(read, meta=X[:0])
    more = (Y, 3) if name == "nearest_neighbors" else ()
    (got,) = dask.compute(getattr(spdkit.dask, name)(x, *more))
    assert (tmp_path / "killed").exists()
    assert os.getpid() not in map(int, reads.read_text().split())
    assert_allclose(got, getattr(spdkit, name)(X, *more), atol=1e-8)
