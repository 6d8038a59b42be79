"""The other r → 0 states of a model, found from many starts."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from marketscope.errors import ConvergenceError, whole_number
from marketscope.fragmentation.model import Model, ModelArrays
from marketscope.fragmentation.population.continuation import (
    Point,
    Symmetry,
    at_home,
    placed,
    solve,
)
from marketscope.fragmentation.population.long_memory import (
    LongMemoryState,
    long_memory_state_steps,
)
from marketscope.fragmentation.population.ratios import log_ratios
from marketscope.fragmentation.theory.trader import Action, is_exact
from marketscope.steps import Steps, finish, steps_of

MAX_STARTS = 100_000
_SAME_STATE = 1e-4  # in log f


def long_memory_states(
    model: Model, starts: int = 200, *, action: Action = "gaussian"
) -> list[LongMemoryState]:
    """Search for every state for r → 0, stable or not.

    States are told apart by their ratios, so where identical markets allow a range of weights, one
    is given. No search of this kind can prove that it has missed none.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    starts : int, default 200
        How many places to search from.
    action : {"gaussian", "exact"}, default "gaussian"
        The paper's action, or that of the trader's own rules. It decides which peaks are large.

    Returns
    -------
    list of LongMemoryState
        That of `long_memory_state` comes first, if it converged. Each says if it is `stable`.

    Raises
    ------
    ConvergenceError
        If β is past the solver's limit.

    References
    ----------
    The manual, docs/beyond-the-paper.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> states = fr.long_memory_states(fr.Model(theta=(0.3, 0.7), T=0.2), starts=4)
    >>> [state.stable for state in states]
    [False, True, True]
    """
    return finish(long_memory_states_steps(model, starts, action=action))


@steps_of(long_memory_states)
def long_memory_states_steps(
    model: Model, starts: int = 200, *, action: Action = "gaussian"
) -> Steps[list[LongMemoryState]]:
    """`long_memory_states` in short steps.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> steps = fr.long_memory_states_steps(fr.Model(T=0.4), starts=2)
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    starts = whole_number("starts", starts, 0, MAX_STARTS)
    model = model.replace()
    for _, default in long_memory_state_steps(model, action=action):  # noqa: B007
        yield 0.0, []
    if default.out_of_range:
        raise ConvergenceError(default.reason)
    states = [default] if default.converged else []
    arrays = model.arrays()
    symmetry, exact = Symmetry.none(arrays), is_exact(action)
    for done, (start, follow_flow) in enumerate(islice(_starts(arrays, states, exact), starts)):
        for point in solve(arrays, symmetry, start.logs, start, follow_flow=follow_flow):  # noqa: B007
            yield done / starts, list(states)
        state = LongMemoryState(model, point)
        if state.converged and not any(
            np.abs(np.log(known.ratios) - point.logs).max() < _SAME_STATE for known in states
        ):
            states.append(state)
    yield 1.0, states


def _starts(
    model: ModelArrays, known: list[LongMemoryState], exact: bool
) -> Iterator[tuple[Point, bool]]:
    """Places to start from, each with whether to follow the flow from there or to use Newton."""
    classes, markets = len(model.r), len(model.theta)
    random = np.random.default_rng(0)
    together = ((market,) * classes for market in range(markets))
    apart = islice(product(range(markets), repeat=classes), 2 * markets**2)
    for homes in dict.fromkeys([*together, *apart]):
        yield at_home(model, homes, exact), True
    while True:
        loyalty = random.dirichlet(np.full(markets, 0.5), classes)
        if len(known) > 1 and random.random() < 0.6:
            # An unstable state lies between any two stable ones.
            some = random.permutation(len(known))[: random.integers(2, 4)]
            mix = random.dirichlet(np.ones(len(some)))
            loyalty = np.tensordot(mix, [known[index].loyalty for index in some], 1)
            logs = mix @ np.log([known[index].ratios for index in some])
        else:
            logs = log_ratios(model, loyalty) * random.random()
        yield placed(model, logs, loyalty, exact), random.random() < 0.2
