"""Estimators under pyRiemann's names. Each spells its arguments as steps, and refuses those that it cannot honour."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, Sets, real
from ._covariances import covariances, estimator_name, regularises, warn_of_unit_gap
from ._geometry import metric_name, pairwise_distance, untangent_space
from ._library import InputError
from ._pipeline import Pipeline, Seed, Steps

Metric = str | dict[str, str]


def _step(name: str, **options: Any) -> str:
    given = ", ".join(f"{option}={value}" for option, value in options.items() if value is not None)
    return f"{name}({given})" if given else name


def _cov(estimator: str) -> str:
    return _step("cov", estimator=estimator_name(estimator), units="one")


def _metric(metric: Metric) -> str:
    names = {metric_name(name) for name in (metric.values() if isinstance(metric, dict) else [metric])}
    if len(names) != 1:
        raise InputError(f"metric is {metric}, and spdkit takes one metric for all purposes")
    return names.pop()


def _only(estimator: Steps, **usual: Any) -> None:
    for name, value in usual.items():
        if not np.array_equal(getattr(estimator, name), value):
            raise InputError(f"{type(estimator).__name__} takes only {name}={value!r}")


def _ragged(X: Any) -> bool:
    return isinstance(X, list | tuple) and len({np.shape(trial) for trial in X}) > 1


def _trials(X: Any) -> Any:
    """Return X if it has no further axis, with which the steps would read it as sets of images."""
    if (shape := (len(X), *np.shape(X[0])) if _ragged(X) else np.shape(X))[3:]:
        raise InputError(f"X has the shape {shape}, and must be trials: (n, channels, time)")
    return X


class Covariances(Steps):
    """Trials, (..., channels, time), to their covariances. See `covariances` for the estimators."""

    def __init__(self, estimator: str = "scm") -> None:
        self.estimator = estimator

    def _text(self) -> str:
        return _cov(self.estimator)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def fit(self, X: Any, y: ArrayLike | None = None, *, groups: ArrayLike | None = None) -> Any:
        """Check the estimator, and note the number of channels. There is nothing to learn."""
        if not _ragged(X) and (X := real(X, "X")).ndim > 3:
            X = X.reshape(math.prod(X.shape[:-2]), *X.shape[-2:])
        return super().fit(_trials(X))

    def transform(self, X: Any, *, groups: ArrayLike | None = None) -> Floats:
        """Return the covariances. It needs no fit. Trials of unlike lengths go in a list."""
        if _ragged(X):
            return _of_unlike_lengths(_trials(X), self.estimator)
        return covariances(X, self.estimator)


def _of_unlike_lengths(trials: Sequence[ArrayLike], estimator: str) -> Floats:
    results = Pipeline(_cov(estimator)).fit_transform(trials)
    if regularises(estimator):
        shortest = min(np.shape(trial)[-1] for trial in trials)
        warn_of_unit_gap(Sets([np.asarray(trial)[:, :shortest] for trial in trials], "X"))
    return results


class _Evoked(Steps):
    classes: Sequence[Any] | None
    estimator: str
    _class: int | None = None

    def fit(self, X: Any, y: ArrayLike | None = None, *, groups: ArrayLike | None = None) -> Any:
        """Learn the mean trials of `classes`, which is one class or all of them."""
        self._class = None
        if self.classes is not None and y is not None:
            known, wanted = np.unique(y).tolist(), list(self.classes)
            if len(wanted) == 1 and wanted[0] in known:
                self._class = known.index(wanted[0]) + 1
            elif wanted != known:
                raise InputError(f"classes is {wanted}; it must be one of {known} in a list, or all of them in order")
        super().fit(_trials(X), y, groups=groups)
        if regularises(self.estimator) or isinstance(self, XdawnCovariances):
            warn_of_unit_gap(Sets(X, "X"))
        return self

    def transform(self, X: Any, *, groups: ArrayLike | None = None) -> Floats:
        """Return the covariances."""
        return super().transform(_trials(X), groups=groups)

    @property
    def P_(self) -> Floats:
        """The mean trials, after any filters: (rows, time)."""
        return self._model.arrays["class_means"].T


class ERPCovariances(_Evoked):
    """Trials to the covariances of each with the classes' mean trials before it."""

    def __init__(self, classes: Sequence[Any] | None = None, estimator: str = "scm") -> None:
        self.classes, self.estimator = classes, estimator

    def _text(self) -> str:
        return f"{_step('erp', **{'class': self._class})} | {_cov(self.estimator)}"


class XdawnCovariances(_Evoked):
    """`ERPCovariances` after nfilter xDAWN filters for each class."""

    def __init__(
        self,
        nfilter: int = 4,
        applyfilters: bool = True,
        classes: Sequence[Any] | None = None,
        estimator: str = "scm",
        xdawn_estimator: str = "scm",
    ) -> None:
        self.nfilter, self.applyfilters, self.classes = nfilter, applyfilters, classes
        self.estimator, self.xdawn_estimator = estimator, xdawn_estimator

    def _text(self) -> str:
        _only(self, applyfilters=True, xdawn_estimator="scm")
        return f"{_step('xdawn', filters=self.nfilter, **{'class': self._class})} | {_cov(self.estimator)}"


class CSP(Steps):
    """Covariances to their log-variances along nfilter common spatial patterns."""

    def __init__(self, nfilter: int = 4, metric: str = "euclid", log: bool = True) -> None:
        self.nfilter, self.metric, self.log = nfilter, metric, log

    def _text(self) -> str:
        _only(self, metric="euclid", log=True)
        return _step("csp", filters=self.nfilter)

    @property
    def filters_(self) -> Floats:
        """The filters: (nfilter, channels)."""
        return self._model.arrays["filters"]


class TangentSpace(Steps):
    """SPD matrices to tangent vectors at the training mean, or with tsupdate at their own."""

    def __init__(self, metric: Metric = "riemann", tsupdate: bool = False) -> None:
        self.metric, self.tsupdate = metric, tsupdate

    def _text(self) -> str:
        return _step("tangent", metric=_metric(self.metric))

    @property
    def reference_(self) -> Floats:
        """The training mean."""
        return self._model.expand(self._model.arrays["base"])

    def transform(self, X: Any, *, groups: ArrayLike | None = None) -> Floats:
        """Return the tangent vectors."""
        return Steps.transform(TangentSpace(self.metric).fit(X) if self.tsupdate else self, X)

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """Return the matrices of tangent vectors at the training mean."""
        return self._model.expand(untangent_space(X, self._model.arrays["base"], metric=_metric(self.metric)))


class MDM(Steps):
    """Classifies SPD matrices by the nearest class mean. n_jobs is not read: see `set_num_threads`."""

    def __init__(self, metric: Metric = "riemann", n_jobs: int = 1) -> None:
        self.metric, self.n_jobs = metric, n_jobs

    def _text(self) -> str:
        return _step("mdm", metric=_metric(self.metric))

    @property
    def covmeans_(self) -> Floats:
        """The mean of each of `classes_`."""
        return self._model.expand(self._model.arrays["means"])

    def transform(self, X: Any, *, groups: ArrayLike | None = None) -> Floats:
        """Return the distance to each class's mean, after any filtering."""
        if self._model.arrays.keys() & {"basis", "directions"}:  # The means are those after a subspace or a filter.
            X = Steps.transform(self, X)
        return pairwise_distance(X, self._model.arrays["means"], _metric(self.metric))


class FgMDM(MDM):
    """`MDM` after geodesic filtering."""

    def __init__(self, metric: Metric = "riemann", tsupdate: bool = False, n_jobs: int = 1) -> None:
        self.metric, self.tsupdate, self.n_jobs = metric, tsupdate, n_jobs

    def _text(self) -> str:
        _only(self, tsupdate=False)
        return f"{_step('fgda', metric=_metric(self.metric))} | {super()._text()}"


class LEML(Steps):
    """Log-Euclidean metric learning on SPD matrices, and the nearest neighbours under that metric.

    eta and zeta are chosen by cross-validation where they are None. `transform` maps to SPD matrices of order rank.
    """

    def __init__(
        self,
        eta: float | None = None,
        zeta: float | None = None,
        rank: int | None = None,
        n_neighbors: int = 1,
        random_state: Seed = 0,
    ) -> None:
        self.eta, self.zeta, self.rank, self.n_neighbors, self.random_state = eta, zeta, rank, n_neighbors, random_state

    def _text(self) -> str:
        return f"{_step('leml', eta=self.eta, zeta=self.zeta, rank=self.rank)} | {_step('knn', neighbors=self.n_neighbors)}"
