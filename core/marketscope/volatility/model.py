"""What every model of daily returns offers: runs, live processes and ensembles."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.random import SFC64, Generator, SeedSequence

from marketscope.arrays import Array
from marketscope.fields import Whole
from marketscope.frames import DataFrame, from_columns
from marketscope.parameters import Parameters, Seed, seed_field, seed_number
from marketscope.steps import Steps, finish
from marketscope.threads import CORES, map_in_threads

MAX_DAYS = 10**8  # in one run, or in one ensemble that is kept whole
BATCH = 4  # runs that a model may simulate side by side


class Sampling(Parameters):
    """How much to simulate."""

    days = Whole(
        100_000,
        bounds=(1, MAX_DAYS),
        label="Days",
        doc="The length of a run in trading days, of which a year has about 250.",
    )
    runs = Whole(1, bounds=(1, 100_000), label="Runs", doc="The number of independent runs.")
    seed = seed_field()

    @classmethod
    def clean(cls, **values: Seed) -> list[int]:
        """The values, checked, in order. Making an instance would cost more than a short run."""
        return [cls.fields()[name].clean(value) for name, value in values.items()]


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """Simulated days, from a model's `simulate`. `run[a:b]` slices all its arrays.

    Attributes
    ----------
    returns : ndarray of shape (days,)
        Oldest first.
    seed : int or None
        Given to `simulate`, it repeats the run. None for a piece of a `Process` or an ensemble.

    References
    ----------
    The manual, docs/volatility.md.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> run = vo.OneDayModel().simulate(days=1000, seed=7)
    >>> len(run[:10]), run.seed, run.to_frame().columns.tolist()
    (10, 7, ['returns', 'volatility'])
    """

    returns: Array
    seed: int | None = field(default=None, kw_only=True)

    def arrays(self) -> dict[str, Array]:
        """All that it holds for each day, by name."""
        return {name: values for name, values in vars(self).items() if name != "seed"}

    def to_frame(self) -> DataFrame:
        """A row for each day, from 1."""
        return from_columns({"day": np.arange(1, len(self) + 1), **self.arrays()}, "day")

    def __len__(self) -> int:
        return len(self.returns)

    def __getitem__(self, days: slice) -> Self:
        sliced = {name: values[days] for name, values in self.arrays().items()}
        return type(self)(**sliced, seed=self.seed)

    def __repr__(self) -> str:
        summary = f", SD {self.returns.std():.4g}" if len(self) else ""
        return f"{type(self).__name__}({len(self):,} days of {', '.join(self.arrays())}{summary})"


class Ensemble(np.ndarray):
    """Returns of shape (runs, days), with the `seed` that gave them."""

    seed: int | None = None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from it is a plain array or number."""
        return array[()] if return_scalar else np.asarray(array)


AnyRun = TypeVar("AnyRun", bound=Run)
Value = TypeVar("Value")


class Measurements(list[Value]):
    """One for each run so far, with the `seed` that gave the runs."""

    def __init__(self, measured: Iterable[Value], seed: int) -> None:
        super().__init__(measured)
        self.seed = seed


class Process(Generic[AnyRun]):
    """A model under way, from its `start`. How its days are split into calls never matters.

    Parameters
    ----------
    model : ReturnModel
        It may be changed between calls.
    stream : numpy.random.Generator
        Its random numbers.

    Attributes
    ----------
    seed : int or None
        Given to `start`, it repeats the process.

    References
    ----------
    The manual, docs/volatility.md.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> process = vo.HorizonModel(M=20).start(seed=1)
    >>> calm = process.advance(100)
    >>> process.model.B = 0.1
    >>> len(process.advance(50))
    50
    """

    def __init__(self, model: "ReturnModel[AnyRun]", stream: Generator) -> None:
        self.model = model
        self.stream = stream
        self.seed: int | None = None

    def advance(self, days: int) -> AnyRun:
        """Simulate some more days, and return those."""
        run = self.allocate(*Sampling.clean(days=days))
        self.fill(run)
        return run

    def skip(self, days: int) -> None:
        """Simulate any number of days, and keep none."""
        for done in range(0, days, self.model.days_per_step):
            self.fill(self.allocate(min(days - done, self.model.days_per_step)))

    def allocate(self, days: int) -> AnyRun:
        """For a subclass to supply: an empty run of so many days."""
        raise NotImplementedError

    def fill(self, run: AnyRun) -> None:
        """For a subclass to supply: simulate the days of `run`, in place."""
        raise NotImplementedError


class ReturnModel(Parameters, Generic[AnyRun]):
    """The base of every model of daily returns.

    A new one declares its fields and supplies a `Process`.

    References
    ----------
    The manual, docs/library.md.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> isinstance(vo.HerdingModel(), vo.ReturnModel)
    True
    """

    def process(self, stream: Generator) -> Process[AnyRun]:
        """A process in its initial state."""
        raise NotImplementedError

    @property
    def burn_in(self) -> int:
        """The days that are run and dropped, so that the initial state is forgotten."""
        return 200

    @property
    def days_per_step(self) -> int:
        """About as many days as take a few tens of milliseconds."""
        return 2**17

    def start(self, seed: Seed = 1, burn_in: bool = True) -> Process[AnyRun]:
        """Begin a process to advance bit by bit. It gives the same days as `simulate`.

        Parameters
        ----------
        seed : int, numpy.random.Generator or None, default 1
            A generator or None gives a number, which is recorded as `seed`.
        burn_in : bool, default True
            Whether to run first until the initial state is forgotten.

        Returns
        -------
        Process
            With a copy of this model.
        """
        process = self.replace().process(_stream(seed := seed_number(seed)))
        process.seed = seed
        if burn_in:
            process.skip(self.burn_in)
        return process

    def simulate(self, days: int = 100_000, seed: Seed = 1) -> AnyRun:
        """Simulate a run in the stationary state.

        Parameters
        ----------
        days : int, default 100_000
            Up to 10⁸.
        seed : int, numpy.random.Generator or None, default 1
            A generator or None gives a number, which is recorded as `seed`.

        Returns
        -------
        Run
            The returns, and whatever else the model has for each day.

        Raises
        ------
        ExplosionError
            If the volatility grows without bound.
        """
        return finish(self.simulate_steps(days, seed))

    def simulate_steps(self, days: int = 100_000, seed: Seed = 1) -> Steps[AnyRun]:
        """`simulate` in short steps, each with the share of the work done and the days so far."""
        days, seed = Sampling.clean(days=days, seed=seed)
        return self._run_steps(days, seed)

    def ensemble(self, days: int, runs: int, seed: Seed = 1, threads: int = CORES) -> Ensemble:
        """Simulate independent runs. Run i depends on the seed and on i alone.

        Parameters
        ----------
        days, runs : int
            Up to 10⁸ days in all.
        seed : int, numpy.random.Generator or None, default 1
            A generator or None gives a number, which is recorded as `seed`.
        threads : int
            How many to use. The result doesn't depend on it.

        Returns
        -------
        ndarray of shape (runs, days)
            The returns. It has the attribute `seed`.

        Raises
        ------
        ExplosionError
            If the volatility grows without bound.
        """
        days, runs, seed = Sampling.clean(days=days, runs=runs, seed=seed)
        if days * runs > MAX_DAYS:
            raise ValueError(
                f"an ensemble holds at most {MAX_DAYS:,} days in all, not {days * runs:,}"
                "; measure_steps keeps only what you measure of each run"
            )
        returns = Ensemble((runs, days))
        returns.seed = seed

        def fill(first: int) -> None:
            indices = range(first, min(first + BATCH, runs))
            for index, run in zip(indices, self._batch(days, seed, indices), strict=True):
                returns[index] = run.returns

        map_in_threads(fill, range(0, runs, BATCH), threads)
        return returns

    def measure_steps(
        self,
        measure: Callable[[AnyRun], Value],
        days: int,
        runs: int,
        seed: Seed = 1,
        threads: int = 1,
    ) -> Steps[Measurements[Value]]:
        """Measure each run of an `ensemble`, without keeping the runs.

        Parameters
        ----------
        measure : callable
            Takes a `Run`.
        days, runs : int
            The length of a run, and their number.
        seed : int, numpy.random.Generator or None, default 1
            A generator or None gives a number, which is recorded as `seed`.
        threads : int, default 1
            How many to use. The result doesn't depend on it.

        Yields
        ------
        done : float
            The share of the work done, from 0 to 1.
        measured : list
            What `measure` gave for the runs so far. It has the attribute `seed`.
        """
        days, runs, seed = Sampling.clean(days=days, runs=runs, seed=seed)
        together = min(max(self.days_per_step // (days + self.burn_in), 1), BATCH)
        batches = [range(runs)[i : i + together] for i in range(0, runs, together)]
        results = Measurements[Value]([], seed)

        def work(indices: range) -> list[Value]:
            return [measure(run) for run in self._batch(days, seed, indices)]

        if threads <= 1 and days > self.days_per_step:
            for index in range(runs):
                for done, run in self._run_steps(days, seed, index):
                    if done == 1:
                        results = Measurements([*results, measure(run)], seed)
                    yield (index + done) / runs, results
            return
        threads = max(threads, 1)
        for first in range(0, len(batches), threads):
            for measured in map_in_threads(work, batches[first : first + threads], threads):
                results = Measurements(results + measured, seed)
            yield len(results) / runs, results

    def side_by_side(self, days: int, streams: Sequence[Generator]) -> list[AnyRun]:
        """A stationary run from each stream. A model may have a faster way than one by one."""
        burn_in = self.burn_in
        return [self.process(stream).advance(burn_in + days)[burn_in:] for stream in streams]

    def _run_steps(self, days: int, seed: int, *index: int) -> Steps[AnyRun]:
        process = self.process(_stream(seed, *index))
        process.skip(self.burn_in)
        run = replace(process.allocate(days), seed=None if index else seed)
        for first in range(0, days, self.days_per_step):
            last = min(first + self.days_per_step, days)
            process.fill(run[first:last])
            yield last / days, run[:last]

    def _batch(self, days: int, seed: int, indices: range) -> list[AnyRun]:
        return self.side_by_side(days, [_stream(seed, index) for index in indices])


def _stream(seed: int, *run: int) -> Generator:
    return Generator(SFC64(SeedSequence(seed, spawn_key=run)))
