import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

import nn
from nn import datasets

CLEAN = "length,mass,kind\n5.1,1200.5,crêpe\n-4.25,980,flat bread\n6,1500,crêpe\n"
X, Y = [[5.1, 1200.5], [-4.25, 980], [6, 1500]], [0, 1, 0]
GERMAN = "length;mass;kind\n5,1;1.200,5;crêpe\n-4,25;980;flat bread\n6;1.500;crêpe\n"


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, **options):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return datasets.read_csv(tmp_path / "t.csv", *arguments, **options)

    return read


@pytest.mark.parametrize("name", ["moons", "circles", "xor", "spiral", "blobs"])
def test_the_classes_can_be_told_apart_and_only_the_blobs_by_lines(name):
    make = getattr(datasets, name)
    seen, unseen = make(600, noise=0, seed=1), make(300, noise=0, seed=2)
    assert KNeighborsClassifier(1).fit(*seen).score(*unseen) > 0.99
    assert (LogisticRegression().fit(*seen).score(*unseen) > 0.95) == (name == "blobs")
    assert (make(600, 0.3, 1)[0] - seen[0]).std() == pytest.approx(0.3, rel=0.1)


def test_the_curve_and_xor_are_what_they_say():
    x, y = datasets.curve(50, noise=0)
    assert y == pytest.approx(np.sin(2 * x[:, 0]))
    X, y = datasets.xor(50, noise=0)
    assert (y == (X[:, 0] * X[:, 1] < 0)).all()


def test_a_split_and_a_scaling():
    training, test = datasets.split(20, 0.25, seed=3)
    assert len(test) == 5 and sorted([*training, *test]) == list(range(20))
    assert len(datasets.split(1, 0.9)[0]) == 1
    X = np.column_stack([datasets.moons(20)[0] * 50, np.full(20, 0.1)])
    assert datasets.standardised(X, X[training]) == pytest.approx(StandardScaler().fit(X[training]).transform(X))


def test_a_network_takes_in_its_scaling():
    X, y = datasets.moons(20)[0] * [50, 0.01] + 300, np.column_stack([np.arange(20.0), np.arange(20.0) ** 2])
    for model in (nn.MLP(2, [3, 2], "tanh", seed=0), nn.Layer(2, 2, "linear", seed=0)):
        expected = StandardScaler().fit(y).inverse_transform(model.predict(StandardScaler().fit_transform(X)))
        assert datasets.for_raw_data(model, X, y).predict(X) == pytest.approx(expected)
    with pytest.raises(ValueError, match="needs biases"):
        datasets.for_raw_data(nn.Neuron(2, bias=False), X)


def test_each_hidden_layer_may_have_its_own_activation():
    model = nn.MLP(1, [2, 2, 1], ["tanh", "relu"])
    assert [layer.neurons[0].activation for layer in model.layers] == ["tanh", "relu", "linear"]
    with pytest.raises(ValueError, match="2 hidden layer.*3 activation"):
        nn.MLP(1, [2, 2, 1], ["tanh"] * 3)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        GERMAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("ê", "e\u0302", 1),
        CLEAN.replace("1200.5", '"1,200.5"').replace("-4.25", "(4.25)"),
        CLEAN.replace("980", "$980").replace("5.1", "5.1 %"),
        CLEAN.replace("5.1", "５．１").replace("-", "−"),
        "Baking, week 3\nExported,2024\n\n" + CLEAN + "Source: the bakery\n",
        "sep=;\nBaking;;\n" + GERMAN,
        'length,mass,kind\n"5,1","1200,5",crêpe\n"-4,25",980,flat bread\n6,1500,crêpe\n',
        ",length,mass,kind\n0,5.1,1200.5,crêpe\n1,-4.25,980,flat bread\n2,6,1500,crêpe\n",
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(read, content):
    table = read(content)
    assert (table.X.tolist(), table.y.tolist()) == (X, Y)
    assert (table.inputs, table.target, table.classes) == (["length", "mass"], "kind", ["crêpe", "flat bread"])


@pytest.mark.parametrize("top", ["", "A title\n", "0,1\n", "2019,2020\n", "Class,7B\nYear,2024\n\nx,y\n"])
def test_no_row_is_lost_where_the_columns_have_no_names(read, top):
    table = read(top + "0.5,1.5\n2,3.5\n4,5\n")
    assert (table.X.tolist(), table.y.tolist(), table.classes) == ([[0.5], [2], [4]], [1.5, 3.5, 5], [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;b\n1,234;1\n2,500;0\n", "line 2, a: '1,234' could be 1234 or 1.234"),
        ("a;b\n1,5;1\n2.5;0\n3,5;0\n", "line 3, a: '2.5' does not have ','"),
        ("a,b\n1,5,1\n2,5,0\n", "line 2 has 3 cells"),
        (CLEAN.replace("980", "98O"), "line 3, mass: '98O' is not a number"),
        (CLEAN.replace("980", "n/a"), "line 3, mass: the value is missing"),
        (CLEAN + "7,3000,Crêpe\n", "both 'Crêpe' and 'crêpe'"),
        (CLEAN + "7,3680.5,Total\n", "line 5 is a total"),
        (CLEAN + "7,3680.5,Total\n2,1,Mean\n", "line 5 is a total"),
        (CLEAN.replace("flat", '"flat'), "quotation mark is left open"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        ("1 2\n3 4\n", "two columns"),
        ("a,b\n", "no rows"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_read_for_certain_is_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_columns_are_chosen_by_name_and_gaps_skipped_on_request(read):
    table = read(CLEAN.replace("980", ""), ["mass"], "length", skip_missing=True)
    assert (table.X.tolist(), table.y.tolist(), table.skipped) == ([[1200.5], [1500]], [5.1, 6], [3])
    with pytest.raises(ValueError, match="no column 'Mass'.*'mass'"):
        read(CLEAN, ["Mass"])
