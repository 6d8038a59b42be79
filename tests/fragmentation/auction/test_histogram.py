import numpy as np
import pytest

from marketscope import fragmentation as fr


@pytest.mark.parametrize(
    ("markets", "axes", "limits"),
    [(2, None, (-0.3, 0.4)), (3, None, ((-0.3, 0.2), (-0.1, 0.5))), (5, (4, 2), (-0.2, 0.2))],
)
def test_agrees_with_numpy(markets, axes, limits):
    sim = fr.Simulation(fr.Model(theta=np.linspace(0.3, 0.7, markets), r=0.05), 2501).advance(200)
    found = sim.histogram(limits, 9, axes)
    assert found.counts.shape == (2, *[9] * min(markets - 1, 2))
    for kind, own in enumerate(np.split(sim.attractions, sim.class_sizes[:1])):
        expected, _ = np.histogramdd(own[:, :1] - own[:, found.axes], found.edges)
        assert found.counts[kind].tolist() == expected.tolist()
        assert found.outside[kind] == len(own) - expected.sum() > 0


@pytest.mark.parametrize(
    "bad",
    [
        {"axes": (0, 1)},
        {"axes": (3,)},
        {"axes": ()},
        {"bins": 0},
        {"bins": 10**6},
        {"limits": (1, 1)},
        {"limits": (0, np.nan)},
        {"limits": (0, 1, 2)},
    ],
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        fr.Simulation(fr.Model(), 10).histogram(**bad)
