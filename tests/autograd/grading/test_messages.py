"""Each message points at the real cause."""

import pytest

from autograd.grading import check_engine
from tests.autograd.grading.test_check_engine import engine

# An engine that stores a function on each result, as most students' engines do.
CLOSURES = """
import math

class Value:
    def __init__(self, data, inputs=()):
        self.data, self.grad, self.inputs = data, 0.0, set(inputs)
        self.rule = lambda: None
    def _result(self, data, *edges):
        out = Value(data, [source for source, _ in edges])
        def rule():
            for source, local in edges:
                source.grad += local * out.grad
        out.rule = rule
        return out
    def __add__(self, b):
        b = b if isinstance(b, Value) else Value(b)
        return self._result(self.data + b.data, (self, 1), (b, 1))
    def __mul__(self, b):
        b = b if isinstance(b, Value) else Value(b)
        return self._result(self.data * b.data, (self, b.data), (b, self.data))
    def __pow__(self, n): return self._result(self.data**n, (self, n * self.data ** (n - 1)))
    def exp(self): return self._result(math.exp(self.data), (self, math.exp(self.data)))
    def tanh(self):
        t = 1 - 2 / (math.exp(2 * self.data) + 1)
        return self._result(t, (self, 1 - t * t))
    __radd__ = __add__
    __rmul__ = __mul__
    def backward(self):
        order = []
        def visit(node):
            if node not in order:
                for source in node.inputs: visit(source)
                order.append(node)
        visit(self)
        self.grad = 1.0
        while order: order.pop().rule()
"""


def check(*changes):
    source, names = CLOSURES, {}
    for old, new in zip(changes[::2], changes[1::2]):
        assert old in source
        source = source.replace(old, new)
    exec(source, names)
    return check_engine(names["Value"])


def mistakes(report):
    return [(failure.mistake, failure.operation) for failure in report.failures]


def test_an_error_in_the_sweep_is_not_blamed_on_the_value():
    (failure,) = check("visit(self)\n", "vist(self)\n").failures
    assert (failure.quantity, failure.expected) == ("a.grad", 1) and "NameError" in failure.got
    assert "y.data is right" in failure.advice and "in backward" in failure.advice


def test_a_rule_that_is_called_and_not_stored_is_named_once():
    report = check("out.rule = rule", "out.rule = rule()")
    assert mistakes(report) == [("rule called", "+")] and report.score == 0.1


def test_a_sweep_that_does_nothing_is_one_mistake():
    assert mistakes(check("order.pop().rule()", "order.pop().rule")) == [("sweep does nothing", "+")]


@pytest.mark.parametrize("hashing", ["def __hash__(self): return hash(self.data)", ""])
def test_nodes_that_compare_by_their_data_are_named(hashing):
    report = check("__radd__ =", f"def __eq__(self, b): return self.data == b.data\n    {hashing}\n    __radd__ =")
    assert [mistake for mistake, _ in mistakes(report)] == ["equal nodes"] and report.score <= 0.7


def test_a_wrong_value_is_not_hidden_by_an_error_in_the_sweep():
    report = check("out.rule = rule", "out.rule = rule()", "t = 1 - 2", "t = 1 - 3")
    assert mistakes(report) == [("rule called", "+"), ("wrong value", "tanh")]


def test_only_an_operation_that_is_built_from_a_wrong_one_points_to_it():
    report = check_engine(engine("n * self.data ** (n - 1)", "self.data ** (n - 1)", "def __rsub__", "def other"))
    pointers = {failure.operation: "built from **" in failure.advice for failure in report.failures}
    assert pointers == {"**": False, "-": False, "/": True} and str(report).count("built from") == 1


def test_an_operation_that_shares_a_node_is_not_blamed_for_the_sweep():
    tanh = "def tanh(self):\n        e = (self * 2)._exp()\n        return (e - 1) / (e + 1)\n"
    exp = "    def _exp(self): return Number(math.exp(self.data), [(self, math.exp(self.data))])\n    def old(self)"
    assert check_engine(engine("def tanh(self)", tanh + exp))
    report = check_engine(engine("def tanh(self)", tanh + exp, "if node not in seen", "if True"))
    assert mistakes(report) == [("visited twice", "+")]


@pytest.mark.parametrize("name", ["backprop", "backwards", "compute_gradients"])
def test_a_sweep_under_another_name_is_graded_and_given_its_alias(name):
    report = check("def backward(self)", f"def zero_grad(self): self.grad = 0\n    def {name}(self)")
    (failure,) = report.failures
    assert f"backward = {name}" in failure.advice and report.skills["order"] == 1


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("__truediv__", "_truediv__"),
        ("__truediv__", "__div__"),
        ("__rtruediv__", "__rtrudiv__"),
        ("__rsub__", "__rsub"),
        ("relu", "__relu__"),
    ],
)
def test_a_misspelt_method_is_named(right, wrong):
    report = check_engine(engine(f"def {right}", f"def {wrong}"))
    assert report.score < 1 and f"has {wrong}, which is never called. Rename it {right}." in str(report)


def test_other_special_methods_are_not_taken_for_misspellings():
    assert check("__radd__ =", "__iadd__ = __matmul__ = __rmod__ = __repr__ = _sub = __add__\n    __radd__ =")


def test_a_forgotten_return_is_named():
    assert mistakes(check("        return self._result(t,", "        self._result(t,")) == [("no result", "tanh")]


@pytest.mark.parametrize(
    ("changes", "wanted"),
    [
        ((".data", ".value"), "attribute called data"),
        ((".grad", "._grad"), "attribute called grad"),
        (("data, inputs=()", "data, inputs"), "Value(2.0) must make a leaf"),
        (("def backward(self)", "def backward(self, seed)"), "must work with no argument"),
        (("__add__", "add", "__mul__", "mul"), "__add__ = add"),
    ],
)
def test_an_engine_that_cannot_be_checked_has_no_score_and_is_told_what_is_wanted(changes, wanted):
    report = check(*changes)
    assert report.score is None and not report and wanted in str(report) and wanted in report._repr_html_()


FREE_SWEEP = (
    *("    def backward(self):", "    def _backward(self): self.rule()\nif True:\n    def backprop(self):"),
    *("order.pop().rule()", "order.pop()._backward()"),
)


def test_a_sweep_in_a_function_or_on_each_node_is_another_design_and_no_mistake():
    report = check(*FREE_SWEEP)
    assert report and report.score == 1 and "function backprop(y)" in str(report)
    report = check(
        *FREE_SWEEP, "self.rule = lambda: None", "self.rule = lambda: None; self.backward = lambda: backprop(self)"
    )
    assert report and report.score == 1 and "function" not in str(report)
    assert mistakes(check(*FREE_SWEEP, "if node not in order", "if True")) == [("visited twice", "+")]
    assert mistakes(check(*FREE_SWEEP, "def backprop(self)", "def backprop(self, x, y)")) == [("no backward", "+")]


def test_a_typo_in_an_operation_that_is_not_required_is_only_a_missing_convenience():
    report = check_engine(engine("def __neg__(self)", "def __neg__(self, other)"))
    assert [skill for skill, earned in report.skills.items() if earned < 1] == ["plain numbers"] and report.score > 0.97


def test_a_wrong_operation_is_not_blamed_on_a_method_that_it_does_not_use():
    tanh = "def tanh(self): return (self - 1) / (self + 1)\n    def old(self)"
    report = check_engine(engine("def tanh(self)", tanh, "return -self + b", "return self - b"))
    assert mistakes(report) == [("operands swapped", "-"), ("wrong value", "tanh")] and "built from" not in str(report)


def test_overflow_and_printing_are_only_remarks(capsys):
    report = check("self.grad = 1.0", "self.grad = 1.0; print(order)")
    assert report.score == 1 and capsys.readouterr().out == ""
    assert "tanh(400) overflows" in str(report) and "prints" in str(report)
    assert "overflows" not in str(check_engine(engine()))
