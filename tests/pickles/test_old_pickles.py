"""Pickles from a release open whole. Never remake a fixture: `make_fixture.py` makes one for a new release."""

import csv
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import nn
from autograd import grad
from autograd.grading import Assignment
from tests.pickles.make_fixture import X, Y, make


def stored(name):
    with zipfile.ZipFile(Path(__file__).with_name("pickles-v1.zip")) as archive:
        return pickle.loads(archive.read(name))


def test_a_graph_of_every_op_has_the_same_gradient():
    (root, x), slope = stored("graph")
    assert grad(root, x) == approx(slope, rel=1e-12)


def test_a_model_and_its_optimizer_go_on_training_as_they_would_have():
    (model, optimizer, history), (losses, predictions) = stored("training")
    assert history.loss == losses and history.snapshots[3] == approx(model.parameter_vector)
    nn.fit(model, X, Y, "cross_entropy", optimizer, epochs=3)
    assert model.predict(X) == approx(predictions, rel=1e-9)


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")  # scikit-learn's own version may differ
def test_estimators_predict_the_same():
    for estimator, predictions in zip(*stored("estimators")):
        assert estimator.predict(X) == approx(predictions, rel=1e-9)


def test_a_table_keeps_its_data_and_names():
    data, attributes = stored("table")
    np.testing.assert_equal({name: getattr(data, name) for name in attributes}, attributes)
    assert "pet" in repr(data)


def test_reports_read_the_same():
    reports, texts = stored("reports")
    assert [repr(x) for x in reports if " at 0x" not in repr(x)] == [text for text in texts if " at 0x" not in text]


def test_an_assignment_marks_and_saves_as_a_new_one_does(tmp_path):
    (week, _), (answers, _) = stored("homework")
    new = Assignment(make, ["Ada", "Ben", "Cy"])
    (tmp_path / "answers.csv").write_text(answers, "utf-8")
    results, expected = (x.mark(tmp_path / "answers.csv") for x in (week, new))
    assert results.skills == expected.skills and results.scores["Ben"] == 1 > results.scores["Ada"]
    assert results.feedback("Ada") == expected.feedback("Ada")
    week.save(tmp_path / "old")
    new.save(tmp_path / "new")
    for name in ("students/Ada.html", "teacher/answers.csv"):
        assert (tmp_path / "old" / name).read_bytes() == (tmp_path / "new" / name).read_bytes()


def test_a_classs_results_keep_the_scores_that_were_given(tmp_path):
    (_, results), (_, scores) = stored("homework")
    assert results.scores == approx(scores) and results.missing == ["Cy"] and "77" in results.feedback("Ada")
    results.save(tmp_path / "marks.csv")
    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()))
    assert {row["student"]: float(row["score"]) for row in rows if row["score"]} == approx(scores, abs=1e-4)
