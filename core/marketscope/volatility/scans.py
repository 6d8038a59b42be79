"""The paper's exponents against its parameters, each point the mean of independent runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from marketscope import stats
from marketscope.arrays import Floats
from marketscope.steps import Steps, finish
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
    points: tuple[ScanPoint, ...]
    days: int
    runs: int

    def curve(self, parameter: str, exponent: str, **fixed: float) -> Floats:
        """Rows of the parameter, the mean and its low and high ends: shape (4, points)."""
        rows = [
            (point.at[parameter], *point.exponents[exponent])
            for point in self.points
            if exponent in point.exponents and fixed.items() <= point.at.items()
        ]
        return np.reshape(rows, (-1, 4)).T

    def __repr__(self) -> str:
        lines = [f"{point.at}: {point.exponents} {point.note}".rstrip() for point in self.points]
        return "\n  ".join([f"Scan of {self.runs} runs of {self.days:,} days a point", *lines])


def scan_omega_steps(
    model: HerdingModel, omegas: Sequence[float] = OMEGAS, tail: float = 0.01, **sampling: int
) -> Steps[Scan]:
    """Hill exponents of "returns" and "trades" against "omega". `sampling`: see `scan_steps`."""
    cases = [({"omega": omega}, model.replace(omega=omega)) for omega in omegas]
    return scan_steps(cases, lambda run: _tail_exponents(run, tail), **sampling)


def scan_traders_steps(
    model: HerdingModel,
    velocities: Velocities | None = None,
    n0s: Sequence[int] = TRADER_COUNTS,
    V_fs: Sequence[float] = FUNDAMENTALIST_VELOCITIES,
    tail: float = 0.01,
    **sampling: int,
) -> Steps[Scan]:
    """The same against "n0" and "V_f", which sets p: the paper's Table 2."""
    velocities = velocities or Velocities()
    cases = [
        ({"n0": n0, "V_f": V_f}, model.replace(n0=n0, p=velocities.replace(V_f=V_f).p))
        for V_f in V_fs
        for n0 in n0s
    ]
    return scan_steps(cases, lambda run: _tail_exponents(run, tail), **sampling)


def scan_tails_steps(
    model: ReturnModel[Any], tails: Sequence[float] = (0.01,), **sampling: int
) -> Steps[Scan]:
    """Hill exponents of "returns" and any "trades" against "tail", all from the same runs."""

    def measure(run: Run) -> list[Exponents]:
        return [_tail_exponents(run, tail) for tail in tails]

    days, runs = sampling.setdefault("days", 100_000), sampling.setdefault("runs", 16)
    for done, measured in model.measure_steps(measure, **sampling):
        by_tail = zip(tails, zip(*measured, strict=True), strict=True) if done == 1 else ()
        yield done, Scan(tuple(_point({"tail": at}, own) for at, own in by_tail), days, runs)


def scan_d_steps(
    model: PathModel,
    ds: Sequence[float] = HORIZON_EXPONENTS,
    window: tuple[int, int] = (10, 100),
    log_lags: bool = False,
    **sampling: int,
) -> Steps[Scan]:
    """The decay exponents "gamma1" and "gamma2" against "d"."""

    def measure(run: Run) -> Exponents:
        return decay_exponents(stats.return_acfs(run.returns, window[1]), window, log_lags)

    return scan_steps([({"d": d}, model.replace(d=d)) for d in ds], measure, **sampling)


def scan_omega(*arguments: Any, threads: int = CORES, **options: Any) -> Scan:
    """`scan_omega_steps` in one go."""
    return finish(scan_omega_steps(*arguments, threads=threads, **options))


def scan_traders(*arguments: Any, threads: int = CORES, **options: Any) -> Scan:
    """`scan_traders_steps` in one go."""
    return finish(scan_traders_steps(*arguments, threads=threads, **options))


def scan_tails(*arguments: Any, threads: int = CORES, **options: Any) -> Scan:
    """`scan_tails_steps` in one go."""
    return finish(scan_tails_steps(*arguments, threads=threads, **options))


def scan_d(*arguments: Any, threads: int = CORES, **options: Any) -> Scan:
    """`scan_d_steps` in one go."""
    return finish(scan_d_steps(*arguments, threads=threads, **options))


def scan_steps(
    cases: Sequence[tuple[dict[str, float], ReturnModel[Any]]],
    measure: Callable[[Any], Exponents],
    days: int = 100_000,
    runs: int = 8,
    seed: int = 1,
    threads: int = 1,
) -> Steps[Scan]:
    """`measure` on an ensemble of each model. A model that explodes is noted and passed over."""
    if runs < 2 or not cases:
        raise ValueError("a scan needs at least one point, and two runs of each for its intervals")
    points: tuple[ScanPoint, ...] = ()
    for at, model in cases:
        try:
            for done, measured in model.measure_steps(measure, days, runs, seed, threads):
                if done < 1:
                    yield (len(points) + done) / len(cases), Scan(points, days, runs)
                else:
                    points += (_point(at, measured),)
        except ExplosionError as error:
            points += (ScanPoint(at, {}, str(error)),)
        yield len(points) / len(cases), Scan(points, days, runs)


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
