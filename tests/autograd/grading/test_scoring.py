import json
import math
import random

import pytest

from autograd.grading import check_engine
from tests.autograd.grading.test_check_engine import INPUTS_FIRST, engine


def mistakes(report):
    return [(failure.mistake, failure.expression) for failure in report.failures]


def test_a_derivative_that_is_wrong_by_one_part_in_ten_thousand_fails():
    report = check_engine(engine("(self, self.data > 0)", "(self, 1.0001 * (self.data > 0))"))
    assert mistakes(report) == [("wrong local rule", "y = a.relu()")]


def test_an_engine_that_takes_only_whole_numbers_on_the_left_fails():
    report = check_engine(engine("return -self + b", "return -self + int(b)"))
    assert mistakes(report) == [("wrong value", "y = 2.5 - a")]


def test_a_result_that_is_not_finite_is_still_valid_json():
    report = check_engine(engine("max(self.data, 0)", "math.nan"))
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["failures"][0]["got"] == "nan"


def test_an_exponent_that_is_accepted_must_get_a_gradient():
    report = check_engine(engine("def __pow__(self, n): return", "def __pow__(self, n): n = wrap(n).data; return"))
    assert mistakes(report) == [("exponent", "y = a ** b")]


NO_REFLECTED = ("__radd__ = __add__", "", "__rmul__ = __mul__", "", "def __rsub__", "def other")
NO_NUMBERS = (*NO_REFLECTED, "return x if isinstance(x, Number) else Number(x)", "return x")
PRE_ORDER = (INPUTS_FIRST, "order.insert(0, node)\n                for source, _ in node.edges: visit(source)")


@pytest.mark.parametrize(
    ("changes", "least", "most", "skills"),
    [
        (NO_REFLECTED, 0.9, 0.99, ["plain numbers"]),
        (NO_NUMBERS, 0.95, 0.95, ["plain numbers"]),
        (("def backward", "def backprop"), 0.9, 0.999, ["plain numbers"]),
        (("def __truediv__", "def _truediv__"), 0.9, 0.999, ["plain numbers"]),
        (("self.data > 0)", "1)"), 0.75, 0.85, ["local rules"]),
        (("(self, b.data), (b, self.data)", "(self, self.data), (b, b.data)"), 0.7, 0.75, ["local rules"]),
        (("local * node.grad", "local"), 0.7, 0.75, ["local rules"]),
        (("return -self + b", "return self - b"), 0.95, 0.999, ["plain numbers"]),
        (("grad += local", "grad = local"), 0.7, 0.7, ["adding up"]),
        (("if node not in seen", "if True"), 0.7, 0.7, ["order"]),
        (PRE_ORDER, 0.7, 0.7, ["order"]),
        (("reversed(order)", "order"), 0.7, 0.7, ["order"]),
        (("self.grad = 1.0", "pass"), 0.7, 0.7, ["order"]),
        (("self.data > 0)", "1)", *PRE_ORDER), 0.5, 0.55, ["local rules", "order"]),
        (("[(self, 1), (b, 1)]", "[(self, 1), (b, 2)]", *PRE_ORDER), 0.45, 0.55, ["local rules", "order"]),
        (("reversed(order)", "[]"), 0.1, 0.1, ["local rules", "adding up", "order"]),
        (("data, 0.0, edges", "data, 1.0, edges"), 0.1, 0.1, ["local rules", "adding up", "order"]),
        (("def backward", "def other"), 0.1, 0.1, ["local rules", "adding up", "order"]),
    ],
)
def test_a_mistake_costs_its_own_skill(changes, least, most, skills):
    report = check_engine(engine(*changes))
    assert least <= report.score <= most
    assert [skill for skill, earned in report.skills.items() if earned < 1] == skills
    assert all(skill in shown for shown in (str(report), report._repr_html_()) for skill in report.skills)


def test_the_teacher_can_weight_the_skills():
    overwrites = engine("grad += local", "grad = local")
    assert check_engine(overwrites, weights={"adding up": 1, "values": 3}).score == 0.75
    assert check_engine(overwrites, weights={"order": 2}).score == 1


@pytest.mark.parametrize("weights", [{"speed": 1}, {"order": -1, "values": 2}, {"order": 0}, {}, {"order": math.nan}])
def test_weights_that_make_no_sense_are_refused(weights):
    with pytest.raises(ValueError, match="unknown skill|weights must|finite"):
        check_engine(engine(), weights=weights)


# ---- The scale. Each operation has its value, and for each input its slope, so that each can have its own mistakes.

RULES = {
    "+": ("__add__", "a + b", ["1", "1"]),
    "*": ("__mul__", "a * b", ["b", "a"]),
    "**": ("__pow__", "a**b", ["b * a ** (b - 1)"]),
    "tanh": ("tanh", "math.tanh(a)", ["1 - out.data**2"]),
    "relu": ("relu", "max(a, 0)", ["(a > 0)"]),
    "-": ("__sub__", "a - b", ["1", "-1"]),
    "/": ("__truediv__", "a / b", ["1 / b", "-a / b**2"]),
    "exp": ("exp", "math.exp(a)", ["out.data"]),
}
OF_AN_OPERATION = ["missing", "value", "slope", "overwrites", "arriving", "cut", "no rule"]
OF_THE_ENGINE = ["no seed", "reversed", "no visited set", "no numbers", "no reflected", "all overwrite", "all arriving"]
DEFAULT, EIGHT = "+ * ** tanh|relu", " ".join(RULES)


def planted(*bugs):
    """An engine with closures. A bug is one of OF_THE_ENGINE, or an operation with one of OF_AN_OPERATION."""
    lines = ["class V:", " def __init__(s, x, inputs=()): s.data, s.grad, s.inputs, s.rule = x, 0.0, inputs, lambda: 0"]
    for name, (method, value, slopes) in RULES.items():
        has = {bug[1] for bug in bugs if bug[0] == name}
        if "missing" in has:
            continue
        inputs = ["s", "o"][: len(slopes)]
        lines += [f" def {method}(s, o=0):", "  a = s.data; b = o + 0" if name == "**" else "  a = s.data"]
        if len(slopes) == 2:
            lines += ["  b = o.data" if "no numbers" in bugs else "  o = o if isinstance(o, V) else V(o); b = o.data"]
        lines += [
            f"  out = V({value}{' + 0.5' * ('value' in has)}, {'()' if 'cut' in has else f'[{chr(44).join(inputs)}]'})"
        ]
        lines += ["  def rule():"]
        for node, slope in zip(inputs, slopes):
            sign = "=" if "overwrites" in has or "all overwrite" in bugs else "+="
            arriving = "1" if "arriving" in has or "all arriving" in bugs else "out.grad"
            lines += [f"   {node}.grad {sign} ({slope}) * {arriving} * {1.5 if 'slope' in has else 1}"]
        lines += ["  pass" if "no rule" in has else "  out.rule = rule", "  return out"]
        if len(slopes) == 2 and "no reflected" not in bugs:
            lines += [f" def __r{method[2:]}(s, o): return V(o).{method}(s)"]
    lines += [
        " def backward(s):", "  order = []", "  def visit(x):",
        f"   if {'True' if 'no visited set' in bugs else 'x not in order'}:",
        "    for source in x.inputs: visit(source)", "    order.append(x)", "  visit(s)",
        "  pass" if "no seed" in bugs else "  s.grad = 1.0",
        f"  for x in order[::{1 if 'reversed' in bugs else -1}]: x.rule()",
    ]  # fmt: skip
    names = {"math": math}
    exec("\n".join(lines), names)
    return names["V"]


def score(require, *bugs):
    return check_engine(planted(*bugs), require).score


@pytest.mark.parametrize("require", ["+ * ** tanh", EIGHT])
def test_each_wrong_or_missing_operation_costs_its_share(require):
    names = require.split()
    wrong, missing = (
        [score(require, *((x, bug) for x in names[::-1][:k])) for k in range(len(names))]
        for bug in ("slope", "missing")
    )
    assert wrong[:2] == [1, 0.85] and wrong[3] < wrong[1] - 0.1 and wrong == sorted(set(wrong), reverse=True)
    for name in names:
        assert score(require, (name, "overwrites")) == score(require, (name, "slope")) == 0.85
        assert score(require, (name, "missing")) <= min(score(require, (name, bug)) for bug in OF_AN_OPERATION)
    assert missing[-2] < 0.65 and missing[-1] < 0.5


def test_only_the_required_operations_are_scored_and_either_activation_will_do():
    report = check_engine(planted(("exp", "slope"), ("-", "value"), ("tanh", "overwrites")), DEFAULT)
    assert report.score == 1 and {x.operation for x in report.failures} == {"exp", "-", "tanh"}
    assert "costs nothing" in str(report) and score(DEFAULT, ("relu", "missing")) == 1
    assert score(DEFAULT, ("relu", "missing"), ("tanh", "slope")) == 0.85


@pytest.mark.parametrize("require", [DEFAULT, EIGHT])
def test_mending_a_bug_or_adding_a_right_operation_never_lowers_the_score(require):
    rng = random.Random(require)
    for _ in range(25):
        bugs = {*rng.sample(OF_THE_ENGINE, rng.randint(0, 3))}
        bugs |= {
            (rng.choice(list(RULES)[: rng.choice([2, 5, 8])]), rng.choice(OF_AN_OPERATION))
            for _ in range(rng.randint(1, 5))
        }
        before = score(require, *bugs)
        for bug in sorted(bugs, key=str):
            assert score(require, *bugs - {bug}) >= before, (bugs, bug)
