import numpy as np
import pytest

import firth
from firth.formats import Embeddings, Network


def test_a_saved_model_opens_whole(kind, text, tmp_path):
    model = firth.train(text, window=3, **kind | {"epochs": 2})
    model.save(tmp_path / "model.txt")
    loaded = firth.Model.load(tmp_path / "model.txt")
    assert (loaded.settings, loaded.history) == (model.settings, model.history)
    assert loaded.predict("T0W0") == model.predict("t0w0")
    for each in (model, loaded):
        each.train(text, threads=1, epochs=1)
    assert loaded.vectors.matrix.tobytes() == model.vectors.matrix.tobytes()


def test_predictions_are_probabilities_of_the_right_topic(kind, text):
    model = firth.train(text, **kind)
    predicted = model.predict(["t2w0", "t2w1"], k=1000)
    assert sum(chance for _, chance in predicted) == pytest.approx(1)
    assert sum(chance for word, chance in predicted if word.startswith("t2")) > 0.85
    with pytest.raises(ValueError, match="at least one word"):
        model.predict([])


def test_negative_sampling_predicts_by_frequency_too():
    model = firth.train(["a b"] * 900 + ["a c"] * 100, sample=0, dim=8, epochs=20, threads=1)
    assert dict(model.predict("a"))["b"] == pytest.approx(0.9, abs=0.04)


def test_each_table_is_available_as_vectors(text):
    model = firth.train(text, dim=8, epochs=1)
    inputs, outputs = model.vectors.matrix, model.table("output").matrix
    assert outputs.any() and not np.array_equal(inputs, outputs)
    assert np.array_equal(model.table("input").matrix, inputs)
    assert np.array_equal(model.table("sum").matrix, inputs + outputs)
    assert np.array_equal(
        model.table("concatenation")["T0W0"], np.hstack([inputs, outputs])[model.vectors.index("t0w0")]
    )


def test_hierarchical_softmax_has_only_the_input_table(text):
    with pytest.raises(ValueError, match="tree nodes"):
        firth.train(text, dim=8, epochs=1, objective="hierarchical").table("sum")


def test_vectors_alone_are_not_a_model(text, tmp_path):
    firth.train(text, dim=8, epochs=1).vectors.save(tmp_path / "vectors.firth")
    with pytest.raises(ValueError, match=r"vectors alone.*firth\.load"):
        firth.Model.load(tmp_path / "vectors.firth")


def test_an_unseen_word_gets_its_topic_from_its_ngrams(text, tmp_path):
    firth.train(text, dim=16, sample=0, subwords=(3, 4), output=tmp_path / "model.firth")
    assert {word[:2] for word, _ in firth.load(tmp_path / "model.firth").similar("t5w99", k=5)} == {"t5"}


def test_a_model_with_no_output_table_cannot_predict():
    rows = np.ones((2, 3), np.float32)
    with pytest.raises(ValueError, match="no output table"):
        firth.Model(Embeddings(["a", "b"], rows, network=Network({}, rows))).predict("a")


def test_nan_in_the_output_rows_is_named_and_never_used(text, tmp_path):
    model = firth.train(text, dim=4, epochs=1)
    model.save(path := tmp_path / "model")
    row = model.embeddings.network.outputs[3].tobytes()
    path.write_bytes(path.read_bytes().replace(row, b"\xff" * len(row)))
    with pytest.raises(ValueError, match="output rows hold NaN"):
        firth.Model.load(path).predict("t0w0")
    with pytest.raises(ValueError, match="to start from hold NaN"):
        firth.train(text, start=path)
