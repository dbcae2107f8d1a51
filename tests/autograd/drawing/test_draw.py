import base64
import io
import re
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import graphviz
import pytest
from nbconvert import LatexExporter
from nbformat import v4
from PIL import Image

import nn
from autograd._display.style import LIGHT, gradient_colour
from autograd.drawing import draw
from autograd.engine import Op, Value, VariadicOp, topological_order
from autograd.functions import total
from autograd.stepping import explain
from tests.references import AWKWARD_LABELS

SVG = "{http://www.w3.org/2000/svg}"


def texts(picture, kind="node"):
    groups = ET.fromstring(picture.pipe("svg")).iter(f"{SVG}g")
    return [
        [t.text.replace("\xa0", " ").strip() for t in g.iter(f"{SVG}text")] for g in groups if g.get("class") == kind
    ]


@pytest.mark.parametrize(
    ("suffix", "magic"),
    [("png", b"\x89PNG"), ("SVG", b"<svg"), ("pdf", b"%PDF"), ("jpg", b"JFIF"), ("dot", b"digraph")],
)
def test_the_suffix_picks_the_format_and_nothing_else_is_left(route, suffix, magic, tmp_path, capfd):
    path = tmp_path / f"my graph.{suffix}"
    assert isinstance(draw(Value(2) * 3, path), graphviz.Digraph)
    assert magic in path.read_bytes()[:400]
    assert list(tmp_path.iterdir()) == [path] and capfd.readouterr() == ("", "")


def test_the_digraphs_own_methods_work(route, tmp_path):
    picture = draw(Value(2) * 3).copy()
    assert Path(picture.render(tmp_path / "g", format="png")).read_bytes().startswith(b"\x89PNG")
    assert "<svg" in Path(picture.render(outfile=tmp_path / "h.svg", cleanup=True)).read_text()
    assert set(picture._repr_mimebundle_()[0]) == {"image/png"}


def test_labels_are_shown_as_typed(route):
    named = Op("<b>&", lambda x: x, lambda x, out: 1)
    shown = [
        text
        for node in texts(draw(named(total(Value(1, label) for label in [*AWKWARD_LABELS, "a\0\nb"]))))
        for text in node
    ]
    assert {*AWKWARD_LABELS, "<b>&(v1)", r"a\x00\nb"} <= set(shown)


def test_dpi_scales_pixels_but_not_vectors(route):
    small, large = (draw(Value(2) * 3, dpi=dpi) for dpi in (100, 200))
    widths = [Image.open(io.BytesIO(picture.pipe("png"))).width for picture in (small, large)]
    assert widths[1] == pytest.approx(2 * widths[0], rel=0.05)
    assert re.search(rb'width="\d+pt"', small.pipe("svg"))[0] == re.search(rb'width="\d+pt"', large.pipe("svg"))[0]


def test_with_no_graphviz_the_error_says_what_to_install_and_the_old_file_stays(monkeypatch, tmp_path):
    (tmp_path / "pygraphviz.py").write_text("raise ImportError('libglib-2.0.so.0: cannot open shared object file')")
    (tmp_path / "g.png").write_text("old")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(RuntimeError, match="libglib-2.0.so.0.*apt install graphviz"):
        draw(Value(1), tmp_path / "g.png")
    assert (tmp_path / "g.png").read_text() == "old"


def test_variables_name_their_nodes_and_the_graph_is_unchanged():
    a, ws = Value(2), [Value(3)]
    b = Value(4, label="kept")
    d = a * ws[0] + b
    before = [repr(node) for node in topological_order(d)]
    assert {"a", "ws[0]", "kept", "d"} <= {text for node in texts(draw(d)) for text in node}
    assert [repr(node) for node in topological_order(d)] == before


def test_gradients_show_only_after_backward():
    x = Value(1)
    y = x * 3e-9
    assert "grad" not in draw(y).source
    y.backward()
    assert "grad 3e−09" in draw(y).source
    assert "grad" not in draw(x * x).source


def test_a_changed_leaf_shows_the_number_that_was_used():
    b = Value(3)
    c = b * 2
    b.data = 10
    assert ["b", "=", "3", "now 10"] in texts(draw(c))


def test_a_box_says_what_it_computes_under_explains_names():
    a, y = Value(3), Value(1)
    L = 2 / (a - y) ** 2 - 0.5
    boxes = ["".join(words).replace(" ", "") for words in texts(draw(L))]
    assert set(boxes) == {"a=3", "y=1", "v1=a−y=2", "v2=v1²=4", "v3=2/v2=0.5", "L=v3−0.5=0"}
    assert [step.node for step in explain(L)] == ["L", "v3", "v2", "v1", "v1"] and not any(texts(draw(L), "edge"))


def test_an_edges_local_derivative_reads_as_a_factor():
    x, y = Value(6), Value(2)
    assert texts(draw(x / y, local=True), "edge") == [["×0.5"], ["×(−1.5)"]]
    assert texts(draw(Value(0).sqrt(), local=True), "edge") == [["undefined"]]
    assert texts(draw(Value(-2) ** y, local=True), "edge") == [["×(−4)"], ["undefined"]]


def test_a_dots_weight_and_input_meet_on_one_row():
    picture = draw(nn.Neuron(2, "linear")([3, 4]))
    assert ["z", "=", "b", "+ w₁·x₁", "+ w₂·x₂"] in [words[:5] for words in texts(picture)]
    names = dict(re.findall(r"(n\d) \[label=.*?<b>(.*?)</b>", picture.source))
    rows = {names[source]: row for source, row in re.findall(r"(n\d) -> n\d \[headport=\"t(\d)", picture.source)}
    assert rows == {"b": "0", "w₁": "1", "x₁": "1", "w₂": "2", "x₂": "2"}


def test_the_three_kinds_of_node_look_different():
    source = draw(nn.Neuron(1, "linear", bias=False)([1]) + 1).source
    assert len({line.rpartition(">>")[2] for line in source.splitlines() if "shape=box" in line}) == 3


@pytest.mark.parametrize("options", [{}, {"fused": False}, {"fused": False, "bias": False}])
def test_a_collapsed_network_can_show_its_weights(options):
    model = nn.MLP(2, [1, 1], "tanh", **options)
    model.weights = [[[2, -3]], [[4]]]
    edges = texts(draw(model([1, 1]), collapse=True, weights=True), "edge")
    assert edges == [["W⁽¹⁾₁₁ = 2"], ["W⁽¹⁾₁₂ = −3"], ["W⁽²⁾₁₁ = 4"]]


def test_a_small_network_with_its_gradients_fits_a_slide():
    y = nn.MLP(2, [3, 1], "tanh", seed=0)([1, 2])
    y.backward()
    width, height = map(int, re.search(rb'width="(\d+)pt" height="(\d+)pt"', draw(y).pipe("svg")).groups())
    assert width <= 960 and height <= 540


def test_colour_follows_sign_and_size():
    big, small, negative = (bytes.fromhex(gradient_colour(g, 1, LIGHT)[1:]) for g in (1, 1e-2, -1))
    assert big[0] > big[2] and negative[0] < negative[2] and sum(small) > sum(big)


@pytest.mark.parametrize("options", [{}, {"fused": False}, {"activation": lambda z: z * z.sigmoid()}])
def test_a_collapsed_network_has_one_node_a_neuron_and_fits_a_slide(options):
    picture = draw(nn.MLP(3, [5, 5, 4], seed=0, **options)([1, 2, 3]), collapse=True)
    assert (len(texts(picture)), len(texts(picture, "edge"))) == (17, 60)
    width, height = map(int, re.search(rb'width="(\d+)pt" height="(\d+)pt"', picture.pipe("svg")).groups())
    assert width <= 960 and height <= 540  # a 16:9 slide, in points


def test_a_collapsed_edge_carries_the_derivative_through_the_neuron():
    neuron = nn.Neuron(2, lambda z: z * z)
    neuron.weights = [2, 3]
    assert texts(draw(neuron([1, 1]), collapse=True, local=True), "edge") == [["×20"], ["×30"]]


def test_depth_cuts_any_graph_and_marks_the_cut():
    picture = draw(sum([Value(1)] * 5000), depth=2)
    assert len(texts(picture)) == 5 and ["…"] in texts(picture)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"path": "graph"}, ValueError, r"\.png"),
        ({"path": "no/such/g.png"}, FileNotFoundError, "folder"),
        ({"direction": "up"}, ValueError, "'LR'"),
        ({"weights": True}, ValueError, "collapse=True"),
        ({"digits": 0}, ValueError, "digits"),
        ({"root": 3.0}, TypeError, "Value"),
        ({"root": total([Value(1)] * 5000)}, ValueError, "edges.*depth="),
    ],
)
def test_bad_arguments_are_named(arguments, error, words):
    with pytest.raises(error, match=words):
        draw(**{"root": Value(1), **arguments})


def test_raised_brackets_draw_on_a_machine_whose_fonts_lack_them(pdftotext, route, tmp_path, monkeypatch):
    (tmp_path / "none.conf").write_text("<fontconfig/>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "none.conf"))
    picture = draw(Value(1, "W⁽¹⁾₁₁"))
    assert all("," not in name for name in re.findall('fontname="(.*?)"', picture.source))
    assert b"sans-serif" in picture.pipe("svg")
    (tmp_path / "g.pdf").write_bytes(picture.pipe("pdf"))
    assert "W⁽¹⁾₁₁" in subprocess.check_output([pdftotext, tmp_path / "g.pdf", "-"], text=True)


def test_a_dot_that_cannot_start_does_not_block_the_bundled_one(tmp_path, monkeypatch):
    (tmp_path / "dot").write_text("#!/no/such/interpreter")
    (tmp_path / "dot").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert draw(Value(1)).pipe("png").startswith(b"\x89PNG")


def test_a_notebook_with_a_picture_exports_to_latex_with_no_other_program(monkeypatch):
    data, metadata = draw(Value(2) * 3)._repr_mimebundle_()
    data = {kind: base64.b64encode(content).decode() for kind, content in data.items()}
    cell = v4.new_code_cell("", outputs=[v4.new_output("display_data", data, metadata=metadata)])
    monkeypatch.setenv("PATH", "")
    latex, _ = LatexExporter().from_notebook_node(v4.new_notebook(cells=[cell]))
    assert "output_0_0.png" in latex


@pytest.mark.parametrize("collapse", [False, True])
def test_local_derivatives_cost_one_look_at_each_node(collapse):
    looks = []
    spy = VariadicOp("spy", sum, lambda xs, out: looks.append(1) or [1] * len(xs))
    draw(nn.MLP(20, [1, 1], lambda z: spy(*[z] * 20))([1] * 20), local=True, collapse=collapse)
    assert len(looks) == 1


@pytest.mark.parametrize(("suffix", "magic"), [("png", b"\x89PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
def test_every_way_to_write_a_picture_follows_the_suffix(suffix, magic, tmp_path):
    y = Value(2) * 3
    assert draw(y).save(tmp_path / f"a.{suffix}") == str(tmp_path / f"a.{suffix}")
    assert draw(y).render(f"b.{suffix}", directory=tmp_path) == str(tmp_path / f"b.{suffix}")
    explain(y).draw(0).save(tmp_path / f"c.{suffix}")
    assert all(magic in (tmp_path / f"{name}.{suffix}").read_bytes()[:400] for name in "abc")


def test_an_edited_picture_saves_and_renders_as_a_digraph_does(tmp_path):
    picture = draw(Value(2) * 3)
    picture.node("note", "added by hand")
    assert "added by hand" in Path(picture.save(tmp_path / "g.svg")).read_text("utf-8")
    assert picture.render(tmp_path / "new" / "g", format="svg") == str(tmp_path / "new" / "g.svg")
    assert (tmp_path / "new" / "g").read_text("utf-8") == Path(picture.save(directory=tmp_path)).read_text("utf-8")
    assert "added by hand" in picture.pipe("svg", encoding="utf-8")
    with pytest.raises(ValueError, match=r"end it in \.png"):
        picture.save(tmp_path / "g.tiff")
    with pytest.raises(ValueError, match="does not match"):
        picture.render(tmp_path / "g.png", format="pdf")
    with pytest.raises(graphviz.FileExistsError):
        picture.render(outfile=tmp_path / "g.svg", raise_if_result_exists=True)


def test_no_private_method_of_graphviz_is_overridden():
    own = [name for name in vars(type(draw(Value(1)))) if name.startswith("_") and not name.endswith("_")]
    assert not any(hasattr(graphviz.Digraph, name) for name in own)


@pytest.mark.parametrize("fused", [True, False])
def test_a_collapsed_neurons_z_follows_from_the_numbers_shown(fused):
    neuron = nn.Neuron(2, "relu", fused=fused)
    neuron.parameter_vector = [2, -3, 7]
    a = neuron([Value(5, "x"), Value(4, role="constant")])
    picture = draw(a, collapse=True, weights=True)
    assert texts(picture, "edge") == [["w₁ = 2"]]
    assert ["w₂ = −3, times 4", "b = 7", "z = w·x + b = 5", "a", "=", "relu(z)", "= 5"] in texts(picture)
    assert ["a", "=", "relu(w·x + b)", "= 5"] in texts(draw(a, collapse=True))
    assert "w·x + b = ______" in draw(a, collapse=True, weights=True, blank="values").source


def test_a_formula_names_only_what_the_picture_gives():
    a, b = Value(3), Value(4)
    c = a * b
    assert ["c", "=", "3·4", "= 12"] in texts(draw(c + 1, depth=1))
    a.data = 10
    d = c + a
    assert ["c", "=", "3·b", "= 12"] in texts(draw(d)) and "c = 3·b = 12" in str(explain(d))
