"""Times spdkit.torch beside an autograd function on torch.linalg.eigh, on one thread: python python/benchmark_torch.py"""

import runpy
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

import spdkit.torch
from benchmark import matrices, race, refuse_held_peers, timer

OfValues = Callable[[Tensor], Tensor]


class ByEigh(torch.autograd.Function):
    """f of a matrix, given f and its derivative on eigenvalues. Its backward pass reuses the eigenvectors."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, f: OfValues, slope: OfValues) -> Tensor:
        values, v = torch.linalg.eigh(x)
        images = f(values)
        ctx.save_for_backward(values, images, slope(values), v)
        result: Tensor = (v * images[..., None, :]) @ v.mT
        return result

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, None, None]:
        values, images, slopes, v = ctx.saved_tensors
        gaps = values[..., None] - values[..., None, :]
        ratios = torch.where(gaps == 0, slopes[..., None], (images[..., None] - images[..., None, :]) / gaps)
        return v @ (ratios * (v.mT @ grads[0] @ v)) @ v.mT, None, None


by_eigh: Callable[[Tensor, OfValues, OfValues], Tensor] = ByEigh.apply


def logm(x: Tensor) -> Tensor:
    return by_eigh(x, torch.log, torch.reciprocal)


def clamp(x: Tensor, floor: float) -> Tensor:
    return by_eigh(x, lambda values: values.clamp(min=floor), lambda values: (values >= floor).to(values))


def both_ways(f: OfValues, x: Tensor) -> object:
    return torch.autograd.grad(f(x), x, x)


if __name__ == "__main__":
    refuse_held_peers()
    torch.set_num_threads(1)
    for (n, d), skew in product([(20_000, 3), (1000, 22), (128, 64)], [0, 1e-15]):
        # The products in a network are symmetric only to rounding, which costs a copy.
        x = torch.tensor(matrices(n, d) * (1 + skew * np.tri(d)), requires_grad=True)
        ours, theirs = (timer(partial(both_ways, f, x)) for f in (spdkit.torch.logm, logm))
        race(f"logm of {n} {d}×{d}, forward and backward, skew {skew}", ours, theirs, "eigh")
    example = runpy.run_path(str(Path(__file__).with_name("examples") / "spdnet.py"))
    x, y = torch.tensor(matrices(288, 22)), torch.arange(288) % 4
    models = [example["SPDNet"](22, 4, *functions).double() for functions in [(), (clamp, logm)]]
    ours, theirs = (timer(partial(example["train"], model, x, y, 1)) for model in models)
    race("a training step of the SPDNet, on 288 of 22×22", ours, theirs, "eigh")
