import pytest

import nn
from nn.playground import controller_for
from nn.playground.settings import links


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ((nn.MLP(2, [40, 1]), [[1, 2]], [1]), {}, "too large"),
        ((nn.MLP(2, [2, 1], lambda z: z * z), [[1, 2]], [1]), {}, "custom activation"),
        ((nn.MLP(2, [2, 1]), [[1, 2, 3]], [1]), {}, "3 column"),
        ((nn.MLP(1, [3]), [1, 2], [0, 1]), {}, "one for each class"),
        ((nn.MLP(1, [1]), [1, 2], [0, 1]), {"loss": "cross_entropy"}, "does not go with"),
        ((nn.MLP(1, [1]),), {}, "together"),
        ((), {"rat": 1}, "no setting 'rat'"),
        ((), {"preset": "xo"}, "no preset 'xo'"),
        ((), {"link": "rate=x"}, "rate: 'x'"),
    ],
)
def test_show_names_the_cause_of_a_bad_argument(arguments, settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        nn.playground.show(*arguments, **settings)


def test_settings_with_no_preset_build_on_the_defaults_as_in_a_link():
    assert controller_for(None, None, None, "", {"data": "xor"}).settings == links.read("data=xor")[0]
