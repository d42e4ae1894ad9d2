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


def test_a_forked_pool_reports_the_fork():
    out = run("""
        import copy, multiprocessing, operator
        X, y = np.random.rand(8, 2, 9), np.arange(8) % 2
        model = spdkit.Pipeline("cov | mdm").fit(X, y)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            for task, argument in [(model.predict, X), (model.predict_proba, X), (operator.methodcaller("transform", X), model)]:
                try:
                    pool.apply_async(task, [argument]).get(30)
                except RuntimeError as error:
                    print("forked" in str(error))
            print((pool.apply_async(copy.copy, [model]).get(30).predict(X) == model.predict(X)).all())
    """)
    assert out.split() == ["True"] * 4


def test_the_limit_on_open_files_is_kept():
    assert run("""
        import resource
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
        spdkit.sqrtm([[4]])
        print(resource.getrlimit(resource.RLIMIT_NOFILE)[0])
    """) == "200\n"  # fmt: skip


def test_a_result_over_2_gib_is_whole():
    assert run("""
        import ctypes
        calloc, size = ctypes.CDLL(None).calloc, 2**31 + 5
        calloc.restype = ctypes.c_void_p
        address = calloc(ctypes.c_size_t(size), ctypes.c_size_t(1))
        ctypes.memset(address + size - 1, 7, 1)
        result = spdkit._library.take(ctypes.c_void_p(address), size)
        print(len(result) == size, result[-1])
    """) == "True 7\n"  # fmt: skip


def test_pickling_in_little_memory_succeeds_or_raises():
    out = run("""
        import pickle, resource
        model = spdkit.Pipeline("knn").fit(np.random.rand(20000, 1000), np.arange(20000) % 2)
        for room in (0.5, 1.5, 5):  # In sizes of the model.
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + int(room * 160e6), resource.RLIM_INFINITY))
            try:
                print(len(pickle.dumps(model)) > 160e6)
            except MemoryError:
                print("refused")
    """)
    assert out.split() == ["refused", "refused", "True"]
