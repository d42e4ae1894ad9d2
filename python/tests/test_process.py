"""Signals, threads and forks, each in a process of its own."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

from conftest import spd
from numpy.testing import assert_array_equal

import spdkit

START = "import os, signal, sys, threading, time, numpy as np, spdkit\n"


def run(script, **environment):
    command = [sys.executable, "-W", "ignore", "-c", START + textwrap.dedent(script)]
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, timeout=120, check=True, env=os.environ | environment
    ).stdout


def test_ctrl_c_ends_a_call_that_would_take_hours():
    # The timer can fire only if the GIL is released, and the process can go idle only if the work has stopped.
    assert run("""
        a = np.random.default_rng(0).normal(size=(4000, 100, 101))
        X = a @ a.swapaxes(1, 2)
        spdkit.set_num_threads(1)
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            spdkit.pairwise_distance(X, metric="wasserstein")
        except KeyboardInterrupt:
            while threading.active_count() > 1:
                time.sleep(0.01)
            print("interrupted", spdkit.sqrtm([[4]]))
    """) == "interrupted [[2.]]\n"  # fmt: skip


def test_a_forked_child_gets_an_error_unless_the_library_was_unused():
    out = run("""
        def child():
            if os.fork() == 0:
                try:
                    print(spdkit.sqrtm([[4]]))
                except RuntimeError as error:
                    print(error)
                sys.exit()
            assert os.wait()[1] == 0
        child()
        model = spdkit.Covariances().fit(np.random.rand(3, 2, 9))
        child()
    """).splitlines()
    assert out[0] == "[[2.]]" and "forked" in out[1] and "spawn" in out[1]


def test_the_functions_need_only_numpy():
    assert run("spdkit.logm(np.eye(2)); print({'sklearn', 'scipy', 'dask'} & set(sys.modules))") == "set()\n"


def test_thread_limits(trials):
    script = "print(spdkit.get_num_threads()); spdkit.set_num_threads(1); print(spdkit.get_num_threads())"
    assert run(script, OMP_NUM_THREADS="3") == "3\n1\n"
    model, C = spdkit.Pipeline("cov | tangent | lda").fit(*trials), spd(300, 22)
    want = model.predict(trials[0]), spdkit.logm(C)
    try:
        for threads in (1, 5):
            spdkit.set_num_threads(threads)
            with ThreadPoolExecutor(4) as pool:
                for got in pool.map(lambda _: (model.predict(trials[0]), spdkit.logm(C)), range(8)):
                    assert_array_equal(got[0], want[0])
                    assert_array_equal(got[1], want[1])
    finally:
        spdkit.set_num_threads(None)
