"""Trains a two-layer SPDNet on EEG covariances: python spdnet.py [FILE.mat] [--epochs N]

The file holds P, channels × channels × trials, and Label. Without one, covariances are generated.
"""

import argparse
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

import spdkit.torch


class SPDNet(nn.Module):
    """Twice X ↦ W·X·Wᵀ with a floor on the eigenvalues, and then a linear classifier of the logarithm."""

    def __init__(
        self,
        channels: int,
        classes: int,
        clamp: Callable[[Tensor, float], Tensor] = spdkit.torch.clamp_eigenvalues,
        log: Callable[[Tensor], Tensor] = spdkit.torch.logm,
    ) -> None:
        super().__init__()
        orders = [channels, channels - channels // 10, channels - channels // 4]
        self.maps = nn.ParameterList(nn.init.orthogonal_(torch.empty(orders[i + 1], orders[i])) for i in range(2))
        self.classify, self.clamp, self.log = nn.Linear(orders[-1] ** 2, classes), clamp, log

    def forward(self, x: Tensor) -> Tensor:
        for w in self.maps:
            x = self.clamp(w @ x @ w.T, 1e-4)
        scores: Tensor = self.classify(self.log(x).flatten(1))
        return scores


def load(path: str | None) -> tuple[Tensor, Tensor]:
    """Return covariances, whitened by their mean, and labels from 0."""
    if path is None:
        rng, labels = np.random.default_rng(0), np.arange(64) % 4
        trials = rng.normal(size=(64, 10, 40)) * (1 + np.eye(10)[labels, :, None])
        covariances = spdkit.covariances(trials)
    else:
        from scipy.io import loadmat

        file = loadmat(path)
        covariances, labels = file["P"].transpose(2, 0, 1), np.unique(file["Label"].ravel(), return_inverse=True)[1]
    whitened = spdkit.congruence(spdkit.invsqrtm(spdkit.mean(covariances)), covariances)
    return torch.from_numpy(whitened), torch.from_numpy(labels)


def train(model: nn.Module, x: Tensor, y: Tensor, epochs: int) -> list[float]:
    """Return the loss at each step of full-batch training."""
    optimiser, losses = torch.optim.Adam(model.parameters(), lr=0.01), []
    for _ in range(epochs):
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(x), y)
        torch.autograd.backward(loss)
        optimiser.step()
        losses.append(loss.item())
    return losses


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?")
    parser.add_argument("--epochs", type=int, default=50)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    x, y = load(arguments.file)
    losses = train(SPDNet(x.shape[-1], int(y.max()) + 1).double(), x, y, arguments.epochs)
    print(f"the training loss fell from {losses[0]:.4f} to {losses[-1]:.4f}")
