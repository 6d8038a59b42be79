import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from marketscope import InputError
from marketscope import fragmentation as fr
from marketscope.fragmentation.auction.history import CAPACITY

MODEL = fr.Model(r=(0.2, 0.1), profit_fee=(0, 0.1, 0.2))
CHANGES = {
    "beta": lambda sim: setattr(sim.model, "beta", sim.model.beta + 1),
    "r": lambda sim: setattr(sim, "model", sim.model.replace(r=0.3, trade_fee=0.05)),
    "close": lambda sim: sim.close_market(1),
    "open": lambda sim: sim.open_market(1),
    "adapt": lambda sim: setattr(sim, "policies", fr.Adaptive(goal="revenue", adapt="both")),
    "count": lambda sim: sim.restart_loyalty_times(),
}
STEPS = st.lists(st.integers(0, 300) | st.sampled_from([*CHANGES]), max_size=6)


def play(sim, steps):
    for step in steps:
        CHANGES[step](sim) if step in CHANGES else sim.advance(step)
    return sim


def assert_same(one, other):
    for part in (lambda sim: sim, lambda sim: sim.history, lambda sim: sim.loyalty_times()):
        assert_frame_equal(part(one).to_frame(), part(other).to_frame(), check_exact=True)
    for name in "model", "current_model", "policies", "open_markets", "seed", "time":
        assert getattr(one, name) == getattr(other, name)


@given(before=STEPS, after=STEPS)
def test_a_loaded_simulation_goes_on_exactly(tmp_path_factory, before, after):
    path = tmp_path_factory.getbasetemp() / "resumed.npz"
    sim = play(fr.Simulation(MODEL.replace(), 1500, seed=None, review_every=7), before)
    sim.save(path)
    loaded = fr.Simulation.load(path)
    assert_same(loaded, sim)
    assert_same(play(loaded, [*after, 40]), play(sim, [*after, 40]))


@pytest.mark.parametrize("rounds", [256, CAPACITY, CAPACITY + 1, 2 * CAPACITY + 3])
def test_a_history_that_is_full_or_thinned_goes_on(tmp_path, rounds):
    sim = fr.Simulation(MODEL, 10).advance(rounds)
    sim.save(tmp_path / "run")
    assert_same(fr.Simulation.load(tmp_path / "run").advance(700), sim.advance(700))


def test_a_function_must_be_given_again(tmp_path):
    def undercut(report):
        return {"profit_fee": report.profit_fee / 2}

    policies = [fr.Adaptive(), None, undercut]
    sim = fr.Simulation(MODEL, 100, policies=policies, review_every=10).advance(35)
    sim.save(tmp_path / "run")
    with pytest.raises(InputError, match="the function undercut decided for market 2"):
        fr.Simulation.load(tmp_path / "run")
    loaded = fr.Simulation.load(tmp_path / "run", policies=undercut)
    assert_same(loaded.advance(50), sim.advance(50))


def test_a_file_of_format_1_opens_whole_and_goes_on():
    """Never write format_1.npz again. Its numbers are those of the run that saved it."""
    sim = fr.Simulation.load(Path(__file__).with_name("format_1.npz"))
    assert (sim.rounds, sim.seed, sim.open_markets, sim.model) == (25, 3, (0, 2), MODEL)
    assert sim.policies == (fr.Adaptive(),) * 3
    assert sim.history.shares[-1].tolist() == [0.65, 0.0, 0.35]
    assert sim.advance(5).history.rounds.tolist() == [*range(1, 31)]


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    sim = fr.Simulation(MODEL, 100).advance(5)
    sim.save(tmp_path / "run")

    def fail(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez", fail)
    with pytest.raises(OSError, match=r"No space left.*run'"):
        sim.advance(5).save(tmp_path / "run")
    assert [path.name for path in tmp_path.iterdir()] == ["run"]
    assert fr.Simulation.load(tmp_path / "run").rounds == 5


def rewrite(path, change):
    with np.load(path) as file:
        arrays = dict(file)
    about = json.loads(arrays["about"].tobytes())
    change(about, arrays)
    np.savez(path, **arrays | {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)})


def set_rounds(about, arrays):
    arrays[about["state"]["arrays"]["exchange.rounds"]["array"]] = np.array(10**6)


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (Path.unlink, "can't open"),
        (lambda path: path.write_bytes(path.read_bytes()[:2000]), "damaged"),
        (lambda path: path.write_bytes(pickle.dumps(MODEL)), "no saved simulation"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "no saved simulation"),
        (lambda path: np.savez(path, about=np.array([{}])), "allow_pickle"),
        (lambda path: rewrite(path, lambda about, _: about.update(format=2)), "upgrade to open"),
        (lambda path: rewrite(path, set_rounds), "history doesn't fit"),
        (lambda path: rewrite(path, lambda a, _: a["state"]["run"].update(traders=5000)), "shape"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, harm, cause):
    fr.Simulation(MODEL, 100).advance(5).save(path := tmp_path / "run.npz")
    harm(path)
    with pytest.raises(InputError, match=cause):
        fr.Simulation.load(path)
