"""ask=, slips in hidden steps, and formulas as answers."""

import math

import pytest
from pytest import approx

import nn
from autograd.engine import Op, Value
from autograd.functions import maximum, softmax
from autograd.worksheet import WorksheetWarning, page, worksheet
from benchmarks import slips, students


def sigmoid(z):
    return 1 / (1 + math.exp(-z))


def neuron(**options):
    w, x, b, t = Value(0.7), Value(1.5), Value(-0.4), Value(0.2)
    z = w * x + b
    y = z.sigmoid()
    L = 0.5 * (t - y) ** 2
    return worksheet(L, **options)


Y = sigmoid(0.65)
BY_W = (Y - 0.2) * Y * (1 - Y) * 1.5


@pytest.mark.parametrize(
    ("ask", "names"),
    [
        (["dL/dx", "L", "∂L/∂w"], "L ∂L/∂x ∂L/∂w"),
        ("dL/dw", "∂L/∂w"),
        ("values", "v1 z y v2 v3 L"),
        (["z", "new w"], "z new w"),
    ],
)
def test_ask_gives_the_problem_and_no_step(ask, names):
    sheet = neuron(ask=ask, lr=0.1)
    assert " ".join(question.name for question in sheet.questions) == names
    assert "Given b = −0.4 t = 0.2 w = 0.7 x = 1.5 Find" in " ".join(str(sheet).split())
    assert "0.65" not in str(page.hand_in_data([sheet], "", {}))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"ask": ["dL/dq"]}, "Choose from .*∂L/∂w"),
        ({"ask": ["w"]}, "cannot tell what to ask"),
        ({"ask": ["new w"]}, "needs lr="),
        ({"ask": []}, "nothing to fill in"),
        ({"ask": "values", "blank": "values"}, "ask= alone"),
        ({"answers": "formula"}, "'formulas'"),
        ({"lr": 0}, "positive"),
    ],
)
def test_a_mistaken_request_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        neuron(**options)


@pytest.mark.parametrize("ask", [["dL/dw"], None])
@pytest.mark.parametrize(
    ("answer", "slip", "step"),
    [
        ((Y - 0.2) * 1.5, "factor left out", "∂L/∂z"),
        ((sigmoid(1.05) - 0.2) * sigmoid(1.05) * (1 - sigmoid(1.05)) * 1.5, "bias left out", "z"),
        ((Y - 0.2) * Y * 1.5, "value for slope", "∂L/∂z"),
    ],
)
def test_a_slip_is_named_in_a_step_that_was_not_asked_or_was_left_blank(ask, answer, slip, step):
    mark = neuron(ask=ask).check({"dL/dw": f"{answer:.4g}"})["dL/dw"]
    assert mark.verdict == "wrong" and slip in mark.slips and f"In finding {step}:" in mark.advice


def test_a_named_slip_costs_its_own_skill_and_a_copy_or_a_guess_costs_all():
    sheet = neuron(ask=["dL/dw"])
    marks = sheet.check({"dL/dw": (Y - 0.2) * 1.5})
    assert marks.skills == {"forward pass": 1, "local slopes": 0, "products and powers": 1, "parameter gradients": 1}
    assert [sheet.check({"dL/dw": x}).score for x in (1.5, -1.5, 0, 1, 0.4321, BY_W)] == [0, 0, 0, 0, 0, 1]


def test_a_slip_that_is_made_in_every_layer_is_named():
    case = students.network_case(4, ask=["dL/dW(1)11"])
    answer = slips.solved(case, students.Student(skips_slopes=True))["∂L/∂W⁽¹⁾₁₁"]
    mark = case.sheet.check({"dL/dW(1)11": answer})["dL/dW(1)11"]
    assert "factor left out" in mark.slips and "and in steps like it" in mark.advice


def test_simulated_students_have_their_hidden_slips_named_and_random_numbers_rarely_are():
    counts = slips.naming_in_hidden_steps(students.graph_case, range(30))
    assert counts["careful and earned"] == counts["sheets"]
    assert counts["named, gradients"] > 0.7 * counts["planted, gradients"] > 50
    assert counts["random and named"] < 0.03 * counts["random"]


def test_the_page_and_check_name_the_same_slips():
    sheet = neuron(ask=["y", "dL/dw"])
    table = sheet.checker.replies()["∂L/∂w"]
    for x in (float(f"{(reply.low + reply.high) / 2:.4g}") for reply in table):
        fitting = (r.slips for r in table if r.low <= x <= r.high and x == float(f"{x:.{r.digits or 17}g}"))
        mark = sheet.check({"y": Y, "dL/dw": x})["dL/dw"]
        assert next(fitting, ()) == (None if mark.is_earned else mark.slips), x


def test_the_key_works_the_hidden_steps_tidily(tmp_path):
    html = page.practice_page(neuron(ask=["dL/dw"]))
    assert all(words in html for words in ('"y − t"', '"0.657 − 0.2"', '"sigmoid(0.65)"')) and "0.5·2" not in html


def test_a_step_of_descent_moves_the_parameters_or_else_every_leaf():
    w, x = Value(3, role="parameter"), Value(2)
    assert {q.name: q.answer for q in worksheet(w * x, lr=0.1).questions}.items() >= {("new w", 2.8)}
    assert "new x" not in str(worksheet(w * x, lr=0.1)) and "new x" in str(neuron(lr=0.1))
    assert str(neuron()).partition("Formulas")[2].split("\n")[1] == "  L = 0.5·(t − sigmoid(w·x + b))²"


def test_a_softmax_is_exp_over_a_sum():
    a, b = Value(1), Value(2)
    p = softmax([a, b])[0]
    sheet = worksheet(p)
    assert "max" not in str(sheet) and "p = exp(a)/(exp(a) + exp(b))" in str(sheet)
    assert [q.answer for q in sheet.questions[:3]] == approx([math.e, math.e**2, math.e + math.e**2])


def test_a_question_whose_answers_are_all_0_is_flawed():
    u, v = Value(-1), Value(2)
    with pytest.warns(WorksheetWarning, match="asks for is 0"):
        worksheet(u.relu() + v, ask=["dy/du"])


# ---- Formulas


@pytest.mark.parametrize(
    "formula",
    [
        "(y - t)*y*(1 - y)*x",
        "dL/dw = −x (t − y)(y − y²)",
        "dL/dz * x",
        "∂L/∂y·σ(z)·σ(−z)·x",
        "x*(sigmoid(w*x + b) - t)*exp(-z)/(1 + e^-z)^2",
    ],
)
def test_any_equivalent_formula_is_right(formula):
    assert neuron(ask=["dL/dw"], answers="formulas").check({"dL/dw": formula}).score == 1


@pytest.mark.parametrize(
    ("formula", "slip"),
    [
        ("(t - y)*y*(1 - y)*x", "sign"),
        ("2(y - t)y(1 - y)x", "factor of 2"),
        ("(y - t)*x", "factor left out"),
        ("(y - t)*z*(1 - z)*x", None),
        ("(y - t)*y*(1 - y)*w", "wrong operand"),
        ("(y - t)*(1 - y^2)*x", "wrong rule"),
        ("x", "local only"),
        ("(y - 0.2)*y*(1 - y)*1.5", None),
        (f"{BY_W}", None),
        (BY_W, None),
        (f"{BY_W} + 0*x", None),
        ("log(-1)*x", None),
    ],
)
def test_a_wrong_formula_earns_nothing_and_its_slip_is_named(formula, slip):
    marks = neuron(ask=["dL/dw"], answers="formulas").check({"dL/dw": formula})
    assert marks.score == 0 and not marks["dL/dw"].is_unreadable and (not slip or slip in marks["dL/dw"].slips)


@pytest.mark.parametrize("formula", ["dL/dz", "dL/db", "dL/dw/x", "dy/dz*dL/dy", "(y - t", "x" * 600, [1]])
def test_the_asked_name_a_later_one_or_nonsense_cannot_be_read(formula):
    mark = neuron(ask=["dL/dz"], answers="formulas").check({"dL/dz": formula})["dL/dz"]
    assert not mark.is_earned and ((mark.is_unreadable and "at character" in mark.advice) or formula == [1])


def test_a_relus_slope_cannot_be_left_out_though_it_is_1_at_the_sheets_numbers():
    model = nn.MLP(1, [1, 1, 1], "relu")
    model.parameter_vector = [0.5, 0.2, 0.8, 0.3, 1.2, 0.1]
    sheet = nn.worksheet(model, [1], 2, "half_square", ask=["delta(1)1"], answers="formulas")
    start = "(a3_1 - t)*W3_11*W2_11"
    for slopes, is_right in [("*step(z2_1)*step(z1_1)", True), ("*step(z2_1)", False), ("*step(z1_1)", False)]:
        assert bool(sheet.check({"dL/dz(1)1": start + slopes})) == is_right


def test_a_formula_with_a_narrow_domain_and_a_constant_derivative():
    x, c = Value(10.5), Value(2)
    y = (x - 10).log() + (11 - x).sqrt() + c / 3
    sheet = worksheet(y, answers="formulas")
    assert sheet.check({"dy/dx": "1/(x - 10) - 0.5/sqrt(11 - x)", "dy/dc": "1/3"})
    assert not sheet.check({"dy/dx": "1/(x - 10)"})["dy/dx"].is_earned


def test_the_largest_of_three_can_be_asked_about_and_typed():
    a, b, c = Value(1), Value(3), Value(2)
    m = maximum([a, b, c])
    L = m**2
    sheet = worksheet(L, ask=["dL/dm"], answers="formulas")
    scores = [sheet.check({"dL/dm": x}).score for x in ("2 max(a, b, c)", "-2 min(-c, -a, -b, 9)", "2 max(a, b, b)")]
    assert scores == [1, 1, 0]


def test_a_formula_that_nobody_could_type_is_refused():
    erf = Op("erf", math.erf, lambda x, out: 2 / math.sqrt(math.pi) * math.exp(-x * x))
    with pytest.raises(ValueError, match="could not type"):
        worksheet(erf(Value(0.3, "x")), answers="formulas")


def test_an_unreadable_formula_costs_no_attempt_and_a_readable_one_is_shown_as_read(browser, tmp_path):
    neuron(ask=["dL/dy", "dL/dw"], answers="formulas", path=tmp_path / "s.html")
    with browser.new_page() as tab:
        tab.goto((tmp_path / "s.html").as_uri())
        tab.keyboard.type("\n1/1+y")
        assert tab.locator("#reading mfrac").text_content() == "11"
        tab.keyboard.type("q\n")
        assert "yq is not a name" in tab.inner_text("#reply")
        for formula, reply in [("y-t", "Right"), ("0.1545", "not a number"), ("(y-t)x", "Slip: factor left out")]:
            tab.fill("#number", formula)
            tab.keyboard.press("Enter")
            assert reply in tab.inner_text("#reply")
        tab.fill("#number", "dL/dz x")
        tab.keyboard.press("Enter")
        assert tab.inner_text("#reply").startswith("1 of 2 right first time")


def test_a_small_step_or_a_small_term_cannot_be_left_out():
    sheet = neuron(ask=["new w"], answers="formulas", lr=0.0001)
    marks = [sheet.check({"new w": x})["new w"] for x in ("w - 0.0001*dL/dw", "w", "w + 0.0001 dL/dz x")]
    assert [mark.is_earned for mark in marks] == [True, False, False]
    assert "not updated" in marks[1].slips and "uphill" in marks[2].slips
    w, x = Value(0.5), Value(1)
    y = w * x
    L = (y - 3) ** 2 + 0.01 * w**2
    sheet = worksheet(L, ask=["dL/dw"], answers="formulas")
    assert "one route" in sheet.check({"dL/dw": "2(y - 3)x"})["dL/dw"].slips


def test_every_formula_counts_whatever_the_numbers_and_none_can_be_copied():
    w, x, b = Value(2), Value(1), Value(3)
    z = w * x + b
    L = z**2
    marks = worksheet(L, ask=["dL/dz", "dL/dw"], answers="formulas").check({"dL/dz": "2z", "dL/dw": "b"})
    assert marks.skills == {"products and powers": 1, "parameter gradients": 0}
    with pytest.raises(ValueError, match="printed on the sheet"):
        worksheet(L, ask=["z"], answers="formulas")


def test_a_key_keeps_a_third_and_cancels_a_sigmoids_slope():
    def key(*arguments):
        return nn.worksheet(nn.Neuron(1, *arguments[:1]), *arguments[1:], ask=["dL/dw1"], answers="formulas").questions

    assert key("sigmoid", [2], 1, "cross_entropy")[0].answer == "(a − t)·x₁"
    assert key("linear", [[1], [2], [3]], [0, 1, 2])[0].answer.count("/3") == 3


def test_half_a_gradient_is_named_behind_a_wide_layer():
    model = nn.MLP(3, [8, 1], "tanh", seed=2)
    sheet = nn.worksheet(model, [0.5, -1, 2], 3, ask=["dL/dx1"])
    assert "factor of 2" in sheet.check({"dL/dx1": sheet.questions[0].answer / 2})["dL/dx1"].slips
