import pickle

import numpy as np
import pytest

import circuitnn

pytestmark = pytest.mark.slow


def test_estimator_checks():
    from sklearn.utils.estimator_checks import check_estimator

    # One shape keeps this quick. The benchmarks run the checks with the defaults.
    check_estimator(circuitnn.CircuitClassifier(hidden=0, epochs=40), on_skip=None)


def test_pipeline_and_grid_search():
    from sklearn.datasets import make_circles
    from sklearn.decomposition import PCA
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline

    X, y = make_circles(200, noise=0.05, factor=0.4, random_state=0)
    pipeline = make_pipeline(PCA(), circuitnn.CircuitClassifier(hidden=8))
    search = GridSearchCV(pipeline, {"circuitclassifier__epochs": [1, 60]}, cv=2).fit(X, y)
    assert search.best_params_ == {"circuitclassifier__epochs": 60}
    assert search.best_score_ > 0.9


def test_data_frame_with_text_and_gaps(tmp_path):
    import pandas as pd

    X = pd.DataFrame({"size": [1.0, 2, np.nan, 8, 9, 7], "colour": ["red", None, "red", "blue", "red", "NA"]})
    y = pd.Series(["small", "small", "small", "NA", "NA", "NA"], name="kind")
    model = circuitnn.CircuitClassifier().fit(X, y)
    assert model.predict(X).tolist() == pickle.loads(pickle.dumps(model)).predict(X).tolist() == y.tolist()
    circuitnn.save(model.circuit_, tmp_path / "model.yaml")
    circuit = circuitnn.load(tmp_path / "model.yaml")
    assert circuit.outputs.labels == {"kind": ("NA", "small")}
    assert "size" in {feature.column for feature in circuit.inputs.features.values()}


def test_categories_beside_a_nullable_column():
    import pandas as pd

    X = pd.DataFrame({"coat": pd.Categorical(["plain", "striped"] * 2), "age": pd.array([1, 2, None, 1])})
    y = ["dog", "cat"] * 2
    assert circuitnn.CircuitClassifier(hidden=0).fit(X, y).predict(X).tolist() == y
