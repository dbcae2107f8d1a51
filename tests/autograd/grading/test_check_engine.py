import json
import math

import pytest
from micrograd import engine as micrograd

from autograd.engine import Value
from autograd.grading import check_engine

# A right engine, as text, so that each test can break one line of it.
SOURCE = """
class Number:
    def __init__(self, data, edges=()):
        self.data, self.grad, self.edges = data, 0.0, edges
    def __add__(self, b):
        b = wrap(b)
        return Number(self.data + b.data, [(self, 1), (b, 1)])
    def __mul__(self, b):
        b = wrap(b)
        return Number(self.data * b.data, [(self, b.data), (b, self.data)])
    def __pow__(self, n): return Number(self.data ** n, [(self, n * self.data ** (n - 1))])
    def __neg__(self): return self * -1
    def __sub__(self, b): return self + -b
    def __rsub__(self, b): return -self + b
    def __truediv__(self, b): return self * b ** -1
    def __rtruediv__(self, b): return self ** -1 * b
    def tanh(self): return Number(math.tanh(self.data), [(self, 1 - math.tanh(self.data) ** 2)])
    def relu(self): return Number(max(self.data, 0), [(self, self.data > 0)])
    __radd__ = __add__
    __rmul__ = __mul__
    def backward(self):
        order, seen = [], set()
        def visit(node):
            if node not in seen:
                seen.add(node)
                for source, _ in node.edges: visit(source)
                order.append(node)
        visit(self)
        self.grad = 1.0
        for node in reversed(order):
            for source, local in node.edges:
                source.grad += local * node.grad
def wrap(x): return x if isinstance(x, Number) else Number(x)
"""
INPUTS_FIRST = "for source, _ in node.edges: visit(source)\n                order.append(node)"


def engine(*changes):
    source, names = SOURCE, {"math": math}
    for old, new in zip(changes[::2], changes[1::2]):
        assert old in source
        source = source.replace(old, new)
    exec(source, names)
    return names["Number"]


def test_right_engines_pass_and_their_habits_are_only_remarks():
    report = check_engine(engine(), require="+ * tanh")
    assert report and report.score == 1 and report.operations == ["+", "*", "**", "-", "/", "neg", "tanh", "relu"]
    assert all(words in " ".join(report.remarks) for words in ("a ** b", "twice", "recursion limit"))
    ours = check_engine(Value)
    assert ours and ours.remarks == [] and "arctan" in ours.operations


def test_micrograd_passes():
    report = check_engine(micrograd.Value)
    assert report and report.score == 1 and len(report.remarks) == 3


@pytest.mark.parametrize(
    ("changes", "mistake", "expression"),
    [
        (("grad += local", "grad = local"), "overwritten", "y = a + a"),
        (("if node not in seen", "if True"), "visited twice", "h = a * b; y = h + h"),
        (("        order.append(node)", "    order.append(node)"), "visited twice", "h = a * b; y = h + h"),
        (
            (INPUTS_FIRST, "order.insert(0, node)\n                for source, _ in node.edges: visit(source)"),
            "no topological order",
            "h = a * b; y = h + (h * c)",
        ),
        (("reversed(order)", "order"), "order reversed", "y = (a + b) + c"),
        (("local * node.grad", "local"), "arriving gradient", "y = (a * b) * c"),
        (("data, 0.0, edges", "data, 1.0, edges"), "gradient not zero", "y = a + b"),
        (("edges: visit(source)", "edges[:1]: visit(source)"), "graph cut", "y = c + (a + b)"),
        (("edges: visit(source)", "edges * (len(node.edges) > 1): visit(source)"), "graph cut", "y = (a + d) ** 3"),
        (("local * node.grad", "local * abs(node.grad)"), "wrong local rule", "y = (a + b) * n"),
        (("self.grad = 1.0", "pass"), "not seeded", "y = a + b"),
        (("__radd__ = __add__", ""), "missing reflected method", "y = 2 + a"),
        (("(self, b.data), (b, self.data)", "(self, self.data), (b, b.data)"), "swapped local rule", "y = a * b"),
        (("1 - math.tanh(self.data) ** 2", "1 - self.data ** 2"), "wrong local rule", "y = a.tanh()"),
        (("self.data > 0)", "1)"), "wrong local rule", "y = a.relu()"),
        (("[(self, self.data > 0)]", "[]"), "no gradient", "y = a.relu()"),
        (("return -self + b", "return self - b"), "operands swapped", "y = 2 - a"),
        (("max(self.data, 0)", "abs(self.data)"), "wrong value", "y = a.relu()"),
        (("return x if isinstance(x, Number) else Number(x)", "return x"), "plain number", "y = a + 2"),
        (("visit(self)\n", "raise SystemExit('<b>')\n"), "raises", "y = a + b"),
    ],
)
def test_each_mistake_is_named_on_its_smallest_expression(changes, mistake, expression):
    report = check_engine(engine(*changes))
    assert not report and 0 <= report.score < 1
    assert (report.failures[0].mistake, report.failures[0].expression) == (mistake, expression)
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["score"] == report.score
    if "* n" not in expression and mistake not in (
        "overwritten",
        "arriving gradient",
        "swapped local rule",
        "plain number",
        "graph cut",
    ):  # these spread
        assert [failure.mistake for failure in report.failures if "built from" not in failure.advice] == [mistake]


def test_two_mistakes_are_both_named_with_their_numbers():
    report = check_engine(engine("if node not in seen", "if True", "__rmul__ = __mul__", ""))
    assert [failure.mistake for failure in report.failures] == ["missing reflected method", "visited twice"]
    failure = report.failures[1]
    assert (failure.quantity, failure.expected, failure.got) == ("a.grad", 2 * 4, 4 * 4)
    assert "__rmul__" in str(report) and "your grad 16" in failure.draw().source
    assert report._repr_html_().count("<img") == 2


def test_a_required_operation_must_be_there():
    report = check_engine(engine(), require=["exp", "relu"])
    assert [(failure.operation, failure.mistake) for failure in report.failures] == [("exp", "missing operation")]
    assert check_engine(type("Bare", (), {"__init__": lambda self, x: setattr(self, "data", x)})).score == 0
    assert "&lt;Empty&gt;" in check_engine(type("<Empty>", (), {}))._repr_html_()
    with pytest.raises(ValueError, match="unknown operation 'plus'"):
        check_engine(Value, require=["plus"])
    with pytest.raises(TypeError, match="the class itself"):
        check_engine(Value(1))
