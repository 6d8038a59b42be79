"""The paper's exponents against its parameters, each point the mean of independent runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from marketscope import stats
from marketscope.arrays import Floats
from marketscope.frames import DataFrame, from_columns
from marketscope.parameters import Seed, seed_number
from marketscope.steps import Steps, finish, steps_of
from marketscope.threads import CORES
from marketscope.volatility.ensembles import Exponents, decay_exponents, exponent_or_none, summarise
from marketscope.volatility.herding import HerdingModel
from marketscope.volatility.model import ReturnModel, Run
from marketscope.volatility.path_model import ExplosionError, PathModel
from marketscope.volatility.traders import Velocities

OMEGAS = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4)
TRADER_COUNTS = (2**8, 2**10, 2**12, 2**14)
FUNDAMENTALIST_VELOCITIES = (0.2, 0.4, 0.6, 0.8)
HORIZON_EXPONENTS = (1.05, 1.12, 1.2, 1.3, 1.4, 1.5)


@dataclass(frozen=True)
class ScanPoint:
    at: dict[str, float]
    exponents: dict[str, stats.Estimate]  # means over the runs; one that most runs lack is missing
    note: str = ""  # what is missing, and why


@dataclass(frozen=True, repr=False)
class Scan:
    """Exponents against a model's parameters, each the mean of independent runs.

    Attributes
    ----------
    points : tuple
        Each has its parameters in `at`, its `exponents` with their 95% intervals, and a `note` on
        any that most runs lack.
    days, runs : int
        The length of a run, and their number at each point.
    seed : int
        The number that repeats it.

    See Also
    --------
    scan_omega, scan_traders, scan_tails, scan_d

    References
    ----------
    The manual, docs/volatility.md.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> vo.scan_omega(vo.HerdingModel(), [1.0], days=2000, runs=2).to_frame().columns[:4].tolist()
    ['omega', 'returns', 'returns_low', 'returns_high']
    """

    points: tuple[ScanPoint, ...]
    days: int
    runs: int
    seed: int

    def curve(self, parameter: str, exponent: str, at: Mapping[str, float] | None = None) -> Floats:
        """Pick one exponent against one parameter.

        Parameters
        ----------
        parameter, exponent : str
            Their names.
        at : mapping, optional
            The values of any other parameter, such as ``{"V_f": 0.4}``.

        Returns
        -------
        ndarray of shape (4, points)
            Rows of the parameter, the mean, and its low and high ends.
        """
        rows = [
            (point.at[parameter], *point.exponents[exponent])
            for point in self.points
            if exponent in point.exponents and (at or {}).items() <= point.at.items()
        ]
        return np.reshape(rows, (-1, 4)).T

    def to_frame(self) -> DataFrame:
        """A row for each point: its parameters, each exponent with its interval, and a note."""
        names = dict.fromkeys(name for point in self.points for name in point.exponents)
        at = self.points[0].at if self.points else {}
        columns: dict[str, Any] = {name: [point.at[name] for point in self.points] for name in at}
        for name in names:
            found = [point.exponents.get(name, (np.nan,) * 3) for point in self.points]
            columns |= zip((name, f"{name}_low", f"{name}_high"), np.transpose(found), strict=True)
        return from_columns(columns | {"note": [point.note for point in self.points]})

    def __repr__(self) -> str:
        lines = [f"{point.at}: {point.exponents} {point.note}".rstrip() for point in self.points]
        return "\n  ".join([f"Scan of {self.runs} runs of {self.days:,} days a point", *lines])


def scan_omega(
    model: HerdingModel,
    omegas: Sequence[float] = OMEGAS,
    tail: float = 0.01,
    *,
    days: int = 100_000,
    runs: int = 8,
    seed: Seed = 1,
    threads: int = CORES,
) -> Scan:
    """Measure the Hill exponents of "returns" and "trades" against "omega".

    Parameters
    ----------
    model : HerdingModel
        It gives all but ω.
    omegas : sequence of float
        The values of ω.
    tail : float, default 0.01
        The share of the largest values that Hill's exponent is fitted to.
    days, runs : int
        The length of a run, and their number at each point.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.
    threads : int
        How many to use. The result doesn't depend on it.

    Returns
    -------
    Scan
        A point for each ω.

    Raises
    ------
    ValueError
        With no value, or with fewer than two runs.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012).

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> scan = vo.scan_omega(vo.HerdingModel(), [0.8, 1.2], days=50_000, runs=2)
    >>> scan.curve("omega", "returns")[1].round()
    array([3., 5.])
    """
    return finish(
        scan_omega_steps(model, omegas, tail, days=days, runs=runs, seed=seed, threads=threads)
    )


@steps_of(scan_omega)
def scan_omega_steps(
    model: HerdingModel,
    omegas: Sequence[float] = OMEGAS,
    tail: float = 0.01,
    *,
    days: int = 100_000,
    runs: int = 8,
    seed: Seed = 1,
    threads: int = 1,
) -> Steps[Scan]:
    """`scan_omega` in short steps.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> steps = vo.scan_omega_steps(vo.HerdingModel(), [1.0], days=2000, runs=2)
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    cases = [({"omega": omega}, model.replace(omega=omega)) for omega in omegas]
    return _scan(cases, lambda run: _tail_exponents(run, tail), days, runs, seed, threads)


def scan_traders(
    model: HerdingModel,
    velocities: Velocities | None = None,
    n0s: Sequence[int] = TRADER_COUNTS,
    V_fs: Sequence[float] = FUNDAMENTALIST_VELOCITIES,
    tail: float = 0.01,
    *,
    days: int = 100_000,
    runs: int = 8,
    seed: Seed = 1,
    threads: int = CORES,
) -> Scan:
    """Measure the Hill exponents of "returns" and "trades" against "n0" and "V_f".

    Parameters
    ----------
    model : HerdingModel
        It gives ω and b.
    velocities : Velocities, optional
        With each V_f, they give p.
    n0s, V_fs : sequence of float
        The numbers of traders, and the fundamentalists' velocities.
    tail : float, default 0.01
        The share of the largest values that Hill's exponent is fitted to.
    days, runs : int
        The length of a run, and their number at each point.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.
    threads : int
        How many to use. The result doesn't depend on it.

    Returns
    -------
    Scan
        A point for each pair.

    Raises
    ------
    ValueError
        With no value, or with fewer than two runs.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012), Table 2.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> scan = vo.scan_traders(vo.HerdingModel(), n0s=[256, 1024], days=2000, runs=2)
    >>> scan.curve("n0", "returns", at={"V_f": 0.4}).shape
    (4, 2)
    """
    return finish(
        scan_traders_steps(
            model, velocities, n0s, V_fs, tail, days=days, runs=runs, seed=seed, threads=threads
        )
    )


@steps_of(scan_traders)
def scan_traders_steps(
    model: HerdingModel,
    velocities: Velocities | None = None,
    n0s: Sequence[int] = TRADER_COUNTS,
    V_fs: Sequence[float] = FUNDAMENTALIST_VELOCITIES,
    tail: float = 0.01,
    *,
    days: int = 100_000,
    runs: int = 8,
    seed: Seed = 1,
    threads: int = 1,
) -> Steps[Scan]:
    """`scan_traders` in short steps.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> steps = vo.scan_traders_steps(vo.HerdingModel(), n0s=[256], days=2000, runs=2)
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    velocities = velocities or Velocities()
    cases = [
        ({"n0": n0, "V_f": V_f}, model.replace(n0=n0, p=velocities.replace(V_f=V_f).p))
        for V_f in V_fs
        for n0 in n0s
    ]
    return _scan(cases, lambda run: _tail_exponents(run, tail), days, runs, seed, threads)


def scan_tails(
    model: ReturnModel[Any],
    tails: Sequence[float] = (0.01,),
    *,
    days: int = 100_000,
    runs: int = 16,
    seed: Seed = 1,
    threads: int = CORES,
) -> Scan:
    """Measure the Hill exponents of "returns" and any "trades" against "tail", on the same runs.

    Parameters
    ----------
    model : ReturnModel
        The model to simulate.
    tails : sequence of float
        The shares of the largest values to fit.
    days, runs : int
        The length of a run, and their number at each point.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.
    threads : int
        How many to use. The result doesn't depend on it.

    Returns
    -------
    Scan
        A point for each tail.

    Raises
    ------
    ExplosionError
        If a run grows without bound.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012).

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> vo.scan_tails(vo.HerdingModel(), [0.005, 0.05], runs=2).curve("tail", "returns")[1].round()
    array([4., 3.])
    """
    return finish(scan_tails_steps(model, tails, days=days, runs=runs, seed=seed, threads=threads))


@steps_of(scan_tails)
def scan_tails_steps(
    model: ReturnModel[Any],
    tails: Sequence[float] = (0.01,),
    *,
    days: int = 100_000,
    runs: int = 16,
    seed: Seed = 1,
    threads: int = 1,
) -> Steps[Scan]:
    """`scan_tails` in short steps.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> steps = vo.scan_tails_steps(vo.HerdingModel(), days=2000, runs=2)
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """

    def measure(run: Run) -> list[Exponents]:
        return [_tail_exponents(run, tail) for tail in tails]

    for done, measured in model.measure_steps(measure, days, runs, seed, threads):
        by_tail = zip(tails, zip(*measured, strict=True), strict=True) if done == 1 else ()
        points = tuple(_point({"tail": at}, own) for at, own in by_tail)
        yield done, Scan(points, days, runs, measured.seed)


def scan_d(
    model: PathModel,
    ds: Sequence[float] = HORIZON_EXPONENTS,
    window: tuple[int, int] = (10, 100),
    log_lags: bool = False,
    *,
    days: int = 100_000,
    runs: int = 8,
    seed: Seed = 1,
    threads: int = CORES,
) -> Scan:
    """Measure the decay exponents "gamma1" and "gamma2" against the horizon exponent "d".

    Parameters
    ----------
    model : PathModel
        It gives all but d.
    ds : sequence of float
        The values of d. One whose runs explode is noted and passed over.
    window : (int, int)
        The first and last lag to which γ is fitted.
    log_lags : bool, default False
        Whether to fit 30 lags spread evenly over ln lag, which gives the short ones more say.
    days, runs : int
        The length of a run, and their number at each point.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.
    threads : int
        How many to use. The result doesn't depend on it.

    Returns
    -------
    Scan
        A point for each d.

    Raises
    ------
    ValueError
        With no value, or with fewer than two runs.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012), Eq. 12.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> vo.scan_d(vo.HorizonModel(M=100), [1.1, 1.2], days=10_000, runs=2).to_frame()["d"].tolist()
    [1.1, 1.2]
    """
    return finish(
        scan_d_steps(model, ds, window, log_lags, days=days, runs=runs, seed=seed, threads=threads)
    )


@steps_of(scan_d)
def scan_d_steps(
    model: PathModel,
    ds: Sequence[float] = HORIZON_EXPONENTS,
    window: tuple[int, int] = (10, 100),
    log_lags: bool = False,
    *,
    days: int = 100_000,
    runs: int = 8,
    seed: Seed = 1,
    threads: int = 1,
) -> Steps[Scan]:
    """`scan_d` in short steps.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> steps = vo.scan_d_steps(vo.HorizonModel(M=100), [1.2], days=5000, runs=2)
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """

    def measure(run: Run) -> Exponents:
        return decay_exponents(stats.return_acfs(run.returns, window[1]), window, log_lags)

    return _scan([({"d": d}, model.replace(d=d)) for d in ds], measure, days, runs, seed, threads)


def _scan(
    cases: Sequence[tuple[dict[str, float], ReturnModel[Any]]],
    measure: Callable[[Any], Exponents],
    days: int,
    runs: int,
    seed: Seed,
    threads: int,
) -> Steps[Scan]:
    """`measure` on an ensemble of each model. A model that explodes is noted and passed over."""
    if runs < 2 or not cases:
        raise ValueError("a scan needs at least one point, and two runs of each for its intervals")
    seed = seed_number(seed)
    points: tuple[ScanPoint, ...] = ()
    for at, model in cases:
        try:
            for done, measured in model.measure_steps(measure, days, runs, seed, threads):
                if done < 1:
                    yield (len(points) + done) / len(cases), Scan(points, days, runs, seed)
                else:
                    points += (_point(at, measured),)
        except ExplosionError as error:
            points += (ScanPoint(at, {}, str(error)),)
        yield len(points) / len(cases), Scan(points, days, runs, seed)


def _point(at: dict[str, float], measured: Sequence[Exponents]) -> ScanPoint:
    exponents, counts = summarise(measured, stats.ensemble_mean)
    notes = [
        f"{name}: no exponent in {len(measured) - count} of {len(measured)} runs"
        for name, count in counts.items()
        if count < len(measured)
    ]
    return ScanPoint(at, exponents, "; ".join(notes))


def _tail_exponents(run: Run, tail: float) -> Exponents:
    series = (name for name in ("returns", "trades") if hasattr(run, name))
    return {name: exponent_or_none(stats.hill, getattr(run, name), tail) for name in series}
