import math
import pickle

import numpy as np
import panel as pn
import param
import pytest

from marketscope import fragmentation as fr
from marketscope import volatility as vo
from marketscope.fragmentation import Model
from marketscope.threads import map_in_threads
from marketscope_app.sections import SECTIONS, Learn


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"beta": math.nan}, "beta"),
        ({"beta": math.inf}, "beta"),
        ({"beta": -1}, "beta"),
        ({"beta": True}, "beta"),
        ({"beta": "5"}, "beta"),
        ({"beta": None}, "beta"),
        ({"r": 0}, "r must"),
        ({"theta": (0.5,)}, "2 to 8"),
        ({"theta": (0.5,) * 9}, "2 to 8"),
        ({"theta": (0.5, 1.1)}, "theta"),
        ({"theta": ((0.5, 0.5), 0.2)}, "theta"),
        ({"p_buy": (0.5,) * 7}, "1 to 6"),
        ({"r": (0.1, 0.1, 0.1)}, "each of the 2 classes"),
        ({"thetta": (0.5, 0.5)}, "did you mean 'theta'"),
    ],
)
def test_bad_values_are_refused_by_name(values, named):
    with pytest.raises(ValueError, match=named):
        fr.Model(**values)


def test_a_refused_or_misspelt_assignment_changes_nothing():
    model = fr.Model(beta=3)
    with pytest.raises(ValueError, match="beta"):
        model.beta = math.nan
    with pytest.raises(ValueError, match="did you mean 'beta'"):
        model.Beta = 4
    assert model.beta == 3


def test_numpy_values_are_stored_as_plain_ones():
    model = fr.Model(theta=np.array([0.25, 0.5], np.float32), beta=np.int64(3))
    assert repr(model).startswith("Model(theta=(0.25, 0.5), beta=3.0,")
    assert fr.Run(traders=1e4).traders == 10_000
    assert pickle.loads(pickle.dumps(model)).key() == model.key()


def test_edit_takes_entries_reciprocals_and_text():
    model = fr.Model().edit({"theta_2": "1/2", "T": "0.25", "r_2": 0.1})
    assert (model.theta, model.beta, model.r) == ((0.3, 0.5, 0.7), 4.0, (0.01, 0.1))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"theta_4": 0.5}, "entries 1 to 3"),
        ({"theta_0": 0.5}, "entries 1 to 3"),
        ({"T": 0}, "T must be a number from 0.0001 up"),
        ({"T": 0.2, "beta": 5}, "not both"),
        ({"delta": "1,5"}, "such as 0.25"),
    ],
)
def test_edit_refuses(changes, message):
    with pytest.raises(ValueError, match=message):
        fr.Model().edit(changes)


@pytest.mark.parametrize(
    ("owner", "name", "kind"),
    [
        (fr.Model, "delta", param.Number),
        (fr.Model, "beta", param.Number),
        (fr.Model, "theta", param.NumericTuple),
        (fr.Run, "traders", param.Integer),
        (vo.HorizonModel, "noise", param.Selector),
        (Learn, "claims", param.Boolean),
        (Learn, "lesson", param.String),
    ],
)
def test_fields_are_params_own_types(owner, name, kind):
    assert isinstance(owner.param[name], kind)


@pytest.mark.parametrize("section", SECTIONS)
def test_every_number_has_soft_bounds_within_its_bounds(section):
    for name, field in SECTIONS[section].fields().items():
        if isinstance(field, param.Number | param.NumericTuple):
            (low, high), (soft_low, soft_high) = field.bounds, field.softbounds
            assert -math.inf < low <= soft_low < soft_high <= high < math.inf, name
        else:
            assert isinstance(field, param.Selector | param.Boolean | param.String), name


def test_threads_keep_order_nest_and_pass_errors_on():
    def row(n):
        return map_in_threads(lambda m: n * m, range(5))

    assert map_in_threads(row, range(20)) == [[n * m for m in range(5)] for n in range(20)]
    with pytest.raises(ZeroDivisionError):
        map_in_threads(lambda n: 1 / n, range(-5, 5))


def test_a_model_takes_the_names_of_links_and_sweeps():
    assert Model(T=0.25) == Model(beta=4) == Model(beta=9).replace(T=np.float32(0.25))
    assert Model(theta=(0.1, 0.2), theta_2=0.4, T_1=0.5).values() == Model().values() | {
        "theta": (0.1, 0.4),
        "beta": (2.0, 1 / 0.21),
    }
    model = Model()
    model.T = (0.5, 0.25)
    assert (model.beta, model.T, Model(beta=0).T) == ((2, 4), (0.5, 0.25), np.inf)
    for bad, cause in ({"T": 0.2, "beta": 5}, "not both"), ({"T": 0}, "0.0001 up"):
        with pytest.raises(ValueError, match=cause):
            Model(**bad)


def test_equal_models_compare_equal_and_are_still_watched_apart():
    one, other = Model(), Model(theta=[0.3, 0.35, 0.7])
    assert one == other != Model(r=0.02)
    assert one != one.values()
    pane = pn.pane.Str(pn.bind("{} {}".format, one.param.r, other.param.r))
    other.r = 0.5
    assert (pane.object, one != other) == ("0.01 0.5", True)


@pytest.mark.parametrize(
    ("name", "value"), [("beta", (1, 2, 3)), ("theta", (0.3, 0.7)), ("p_buy", (0.5,))]
)
def test_an_assignment_that_does_not_fit_is_refused_and_changes_nothing(name, value):
    model, heard = Model(r=(0.1, 0.2), profit_fee=(0, 0, 0.1)), []
    before = model.replace()
    model.param.watch(heard.append, name)
    with pytest.raises(ValueError, match="needs one number, or one for each"):
        setattr(model, name, value)
    assert (model, heard) == (before, [])
