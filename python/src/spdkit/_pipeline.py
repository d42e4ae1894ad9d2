"""The scikit-learn estimator over the library's steps, of which all the others are spellings."""

import operator
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.utils import ClassifierTags
from sklearn.utils.metaestimators import available_if

from ._arrays import Floats, codes
from ._library import usable
from ._model import Model, outline

Seed = int | np.random.RandomState | np.random.Generator | None


def _outline(self: "Steps") -> dict[str, Any]:
    """Return the outline of the steps. It is empty for bad text and in a forked child, which the next real call reports."""
    try:
        return outline(self._model.about["steps"] if self.__sklearn_is_fitted__() else self._text()) if usable() else {}
    except ValueError:
        return {}


def _classifies(self: "Steps") -> bool:
    return bool(_outline(self).get("gives", "scores") == "scores")


def _has_probabilities(self: "Steps") -> bool:
    if self.__sklearn_is_fitted__() and usable():  # Only the data tells whether "lda" alone has them.
        return bool(self._model.about["probabilities"])
    return bool(_outline(self).get("probabilities", True))


def _has_decisions(self: "Steps") -> bool:
    return _classifies(self) and not _outline(self).get("probabilities")


_if_classifier: Any = available_if(_classifies)


def _seed(random_state: Seed) -> int:
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4), "little")
    return operator.index(random_state or 0)


class Steps(TransformerMixin, BaseEstimator):
    """An estimator that is a pipeline's text. It is a classifier if the last step is one.

    `groups`, wherever it is taken, gives each item's subject or session. Options that are lists are chosen by
    cross-validation over whole groups, and `recenter` whitens each group by itself.
    """

    def _text(self) -> str:
        raise NotImplementedError

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        if _classifies(self):
            tags.estimator_type, tags.classifier_tags, tags.target_tags.required = "classifier", ClassifierTags(), True
        return tags

    def get_metadata_routing(self) -> Any:
        """Ask for groups in every method if a step recentres, and otherwise in none, unless a request was set."""
        routing = super().get_metadata_routing()
        usual = routing.fit.requests.get("groups")
        if usual is None:
            usual = _outline(self).get("groups", False)
        for method in ("fit", "transform", "predict", "predict_proba", "decision_function", "score"):
            if (request := getattr(routing, method)).requests.get("groups") is None:
                request.add_request(param="groups", alias=usual)
        return routing

    @property
    def _model(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} has not been fitted")
        return self._fitted

    def _adopt(self, model: Model, classes: NDArray[Any] | None) -> None:
        self._fitted = model
        self.steps_: str = model.about["steps"]
        self.parameters_: dict[str, float] = model.about["parameters"] or {}
        self.n_features_in_: int = model.about["dim"]
        self.__dict__.pop("feature_names_in_", None)
        if model.about["columns"]:
            self.feature_names_in_ = np.array(model.about["columns"], object)
        if classes is not None:
            # scikit-learn wants the classes sorted, and a file may have them in another order.
            self._columns, self._classes = np.argsort(classes), classes
            self.classes_ = classes[self._columns]

    def fit(self, X: Any, y: ArrayLike | None = None, *, groups: ArrayLike | None = None) -> Any:
        """Learn every step in turn. Then `steps_` is the text with one value for each option."""
        samples, seed = getattr(self, "samples", "columns"), _seed(getattr(self, "random_state", 0))
        self._adopt(*Model.fit(self._text(), X, y, groups, samples, seed))
        return self

    def transform(self, X: Any, *, groups: ArrayLike | None = None) -> Floats:
        """Return the items as the last step gives them, or as it gets them if it is a classifier."""
        return self._model.transform(X, groups)

    def fit_transform(self, X: Any, y: ArrayLike | None = None, *, groups: ArrayLike | None = None) -> Floats:
        """Fit, and transform the same items."""
        self.fit(X, y, groups=groups)
        return self.transform(X, groups=groups)

    @_if_classifier
    def predict(self, X: Any, *, groups: ArrayLike | None = None) -> NDArray[Any]:
        """Return the class of each item."""
        places = self._model.predict(X, groups)[0]
        return self._classes[places]

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any, *, groups: ArrayLike | None = None) -> Floats:
        """Return the probability of each of `classes_`."""
        return self._model.predict(X, groups)[1][:, self._columns]

    @available_if(_has_decisions)
    def decision_function(self, X: Any, *, groups: ArrayLike | None = None) -> Floats:
        """Return a score for each of `classes_`, or for two classes the lead of the second. An SVM's are those of SVC."""
        scores = self._model.predict(X, groups)[1][:, self._columns]
        if self._model.about["probabilities"]:
            scores = np.log(np.maximum(scores, np.finfo(float).tiny))
        if scores.shape[1] != 2:
            return scores
        # One machine scores two classes by its decision value, with opposite signs.
        return scores[:, 1] if self._model.outline["last"] == "svm" else scores[:, 1] - scores[:, 0]

    @_if_classifier
    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, *, groups: ArrayLike | None = None) -> float:
        """Return the share of the items that are classified rightly."""
        predicted = self.predict(X, groups=groups)
        classes, places = codes(y, "y", len(predicted))
        if "f" in (classes.dtype.kind, predicted.dtype.kind):  # accuracy_score takes 8.57 as a class only in text.
            classes, predicted = (labels.astype(str).astype(float).astype(str) for labels in (classes, predicted))
        return float(accuracy_score(classes[places], predicted, sample_weight=sample_weight))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, which `Pipeline.load`, the spdkit command and Go programs read."""
        self._model.save(path)


class Pipeline(Steps):
    """Steps from their text, as in "xdawn(filters=2) | cov(estimator=oas) | tangent | logistic".

    The first step says what X is: trials, SPD matrices or vectors. A trial is channels × time, or with
    samples="rows" time × channels. Image sets are (n, images, height, width), and pixels of type uint8 are
    divided by 255. Sets of unlike lengths go in a list.
    """

    def __init__(self, text: str, samples: str = "columns", random_state: Seed = 0) -> None:
        self.text, self.samples, self.random_state = text, samples, random_state

    def _text(self) -> str:
        return str(self.text)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Pipeline":
        """Return the fitted pipeline of a model file. It takes raw data, laid out as that which it was fitted on."""
        model = Model.read(Path(path).read_bytes())
        pipeline, names = cls(model.about["steps"], model.samples), model.about["classes"]
        whole = all(name.removeprefix("-").isdecimal() and name == str(int(name)) for name in names)
        pipeline._adopt(model, np.array([int(name) for name in names] if whole else names) if names else None)
        return pipeline
