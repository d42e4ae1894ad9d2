import runpy
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from conftest import ROOT, spd

torch = pytest.importorskip("torch")
from spdkit import torch as ours  # noqa: E402

FUNCTIONS = [ours.logm, ours.expm, ours.sqrtm, ours.invsqrtm]
FUNCTIONS += [partial(ours.powm, alpha=0.3), partial(ours.powm, alpha=-1), partial(ours.clamp_eigenvalues, floor=1.5)]
METRICS = ["riemann", "logeuclid", "stein", "wasserstein"]
EXAMPLE = str(ROOT / "python" / "examples" / "spdnet.py")


def points(d, seed=0):
    """A random matrix, one with repeated eigenvalues, and the identity."""
    q = np.linalg.qr(spd(d, seed=seed))[0]
    return torch.tensor(np.stack([spd(d, seed=seed), (q * (1 + np.arange(d) // 2)) @ q.T, np.eye(d)]), requires_grad=True)


@pytest.mark.parametrize("d", [3, 5])
@pytest.mark.parametrize("f", FUNCTIONS)
def test_gradients_of_functions(f, d):
    assert torch.autograd.gradcheck(f, points(d))


@pytest.mark.parametrize("d", [3, 5])
@pytest.mark.parametrize("metric", METRICS)
def test_gradients_of_distances(metric, d):
    squared, a = partial(ours.distance, metric=metric, squared=True), points(d)
    b = (1.5 * points(d, 1)).detach().requires_grad_()
    assert torch.autograd.gradcheck(squared, (a, b))
    assert torch.autograd.gradcheck(squared, (a, points(d)))
    assert torch.autograd.gradcheck(partial(ours.distance, metric=metric), (a[:, None], b[:2]))
    ours.distance(a, a.detach(), metric).sum().backward()
    assert not a.grad.any()


def test_types_and_refusals():
    for dtype in torch.float32, torch.float16, torch.bfloat16:
        x = points(4).detach().to(dtype).requires_grad_()
        y = ours.logm(x.mT[::2])
        y.sum().backward()
        assert (y.dtype, x.grad.dtype, y.shape) == (dtype, dtype, (2, 4, 4))
    x = points(3)
    for y in ours.logm(x), ours.distance(x, 2 * x.detach(), squared=True):
        (first,) = torch.autograd.grad(y.sum(), x, create_graph=True)
        with pytest.raises(RuntimeError, match="second derivative"):
            first.sum().backward()
    with pytest.raises(ValueError, match="not symmetric"):
        ours.logm(torch.tensor([[2.0, 1], [0, 2]]))
    with pytest.raises(ValueError, match="no gradient"):
        ours.distance(x, 2 * x, "thompson").sum().backward()


def test_inside_a_compiled_model():
    def loss(x, w):
        y = ours.clamp_eigenvalues(w @ x @ w.T, 0.5)
        return ours.logm(y).square().sum() + ours.distance(y, x[0], "stein").sum()

    x, w = points(4).detach(), points(4, 1)[0].detach().requires_grad_()
    compiled = torch.compile(loss, backend="aot_eager", fullgraph=True)
    torch.testing.assert_close(torch.autograd.grad(compiled(x, w), w), torch.autograd.grad(loss(x, w), w))


def test_importing_spdkit_does_not_load_torch():
    subprocess.run([sys.executable, "-c", "import spdkit, sys; assert 'torch' not in sys.modules"], check=True)


def by_eigh(f, x):
    values, vectors = torch.linalg.eigh(x)
    return (vectors * f(values)[..., None, :]) @ vectors.mT


@pytest.mark.parametrize("real", [False, True])
def test_the_network_follows_its_twin(real, request):
    example = runpy.run_path(EXAMPLE)
    x, y = example["load"](str(request.getfixturevalue("shared") / "bci" / "A01.mat") if real else None)
    twin = (lambda x, floor: by_eigh(partial(torch.clamp, min=floor), x), partial(by_eigh, torch.log))
    curves = []
    for functions in (), twin:
        torch.manual_seed(0)
        curves.append(example["train"](example["SPDNet"](x.shape[-1], 4, *functions).double(), x, y, 20))
    np.testing.assert_allclose(*curves, rtol=1e-7)
    assert curves[0][-1] < 0.8 * curves[0][0]


def test_the_example_runs():
    assert b"fell from" in subprocess.check_output([sys.executable, EXAMPLE, "--epochs", "3"])
