import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from firth.sklearn import TextVectorizer
from firth.vectors import Vectors

VECTORS = Vectors(["good", "fine", "bad", "poor"], np.array([[1, 0], [1, 0.2], [0, 1], [0.2, 1]]))
TEXTS, LABELS = ["good film", "bad film", "fine, good", "poor, bad"] * 2, [1, 0] * 4


class OnNumbers(TextVectorizer):
    """scikit-learn skips most checks for text input, since they make numbers. This writes them as words."""

    def fit(self, X, y=None):
        return super().fit(self.as_words(X))

    def transform(self, X):
        return super().transform(self.as_words(X))

    def fit_transform(self, X, y=None):
        return super().fit_transform(self.as_words(X))

    @staticmethod
    def as_words(X):
        rows = np.asarray(X).tolist()
        return [r if isinstance(r, str) else " ".join(VECTORS.words[int(x * 9) % 4] for x in r) for r in rows]


@pytest.mark.filterwarnings("ignore:Can't test estimator")
def test_the_checks_for_text_input():
    results = estimator_checks.check_estimator(TextVectorizer(VECTORS))
    assert {result["status"] for result in results} == {"passed"}


@pytest.mark.parametrize(
    "check",
    [
        "dict_unchanged",
        "do_not_raise_errors_in_init_or_set_params",
        "dont_overwrite_parameters",
        "estimator_repr",
        "estimators_fit_returns_self",
        "estimators_overwrite_params",
        "estimators_pickle",
        "fit_check_is_fitted",
        "fit_idempotent",
        "fit_score_takes_y",
        "get_params_invariance",
        "methods_sample_order_invariance",
        "methods_subset_invariance",
        "mixin_order",
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "pipeline_consistency",
        "set_params",
        "transformers_unfitted",
        "valid_tag_types",
    ],
)
def test_the_checks_that_it_skips_for_text_input(check):
    getattr(estimator_checks, f"check_{check}")("OnNumbers", OnNumbers(VECTORS))


def test_in_a_grid_search(tmp_path):
    VECTORS.save(tmp_path / "v.firth")
    pipeline = make_pipeline(TextVectorizer(tmp_path / "v.firth"), LogisticRegression())
    search = GridSearchCV(pipeline, {"textvectorizer__weights": ["mean", "sif"]}, cv=2).fit(TEXTS, LABELS)
    assert pickle.loads(pickle.dumps(search)).predict(["fine", "poor"]).tolist() == [1, 0]


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_a_column_of_a_table(column):
    step = ColumnTransformer([("words", TextVectorizer(VECTORS), column)]).set_output(transform="pandas")
    table = step.fit_transform(pd.DataFrame({"text": TEXTS, "other": LABELS}))
    assert list(table.columns) == ["words__textvectorizer0", "words__textvectorizer1"]
    np.testing.assert_array_equal(table, VECTORS.embed(TEXTS))


@pytest.mark.parametrize("texts", [pa.table({"text": TEXTS}), pa.array(TEXTS), pa.chunked_array([TEXTS])])
def test_arrow_tables_and_columns(texts):
    np.testing.assert_array_equal(TextVectorizer(VECTORS).fit_transform(texts), VECTORS.embed(TEXTS))


def test_without_vectors_it_trains_on_its_texts():
    step = TextVectorizer(settings={"dim": 8, "min_count": 1, "threads": 1, "sample": 0})
    matrix = step.fit_transform(iter(TEXTS))
    assert matrix.shape == (8, 8)
    np.testing.assert_allclose(matrix[0], step.vectors_[["good", "film"]].mean(axis=0), atol=1e-7)


def test_mistakes():
    with pytest.raises(NotFittedError):
        TextVectorizer(VECTORS).transform(TEXTS)
    with pytest.raises(ValueError, match="not one str"):
        TextVectorizer(VECTORS).fit("good film")
    with pytest.raises(ValueError, match="one column"):
        TextVectorizer(VECTORS).fit(np.array([["good", "bad"]]))


def test_a_generator_may_reuse_its_list():
    def rows(shared):
        for word in ("good", "bad"):
            shared[:] = [word]
            yield shared

    assert TextVectorizer(VECTORS).fit_transform(rows([])).tolist() == [[1, 0], [0, 1]]
