"""What every model of daily returns offers: runs, live processes and ensembles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import numpy as np
from numpy.random import SFC64, Generator, SeedSequence

from marketscope.arrays import Array, Floats
from marketscope.fields import Whole
from marketscope.parameters import Parameters, seed_field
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
    def clean(cls, **values: int) -> list[int]:
        """The values, checked, in order. Making an instance would cost more than a short run."""
        return [cls.fields()[name].clean(value) for name, value in values.items()]


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """Simulated days. Every field has shape (days,), and `run[a:b]` slices them all."""

    returns: Array

    def __len__(self) -> int:
        return len(self.returns)

    def __getitem__(self, days: slice) -> Self:
        return type(self)(**{name: values[days] for name, values in vars(self).items()})

    def __repr__(self) -> str:
        summary = f", SD {self.returns.std():.4g}" if len(self) else ""
        return f"{type(self).__name__}({len(self):,} days of {', '.join(vars(self))}{summary})"


AnyRun = TypeVar("AnyRun", bound=Run)
Measured = TypeVar("Measured")


class Process(Generic[AnyRun]):
    """A model under way. `model` may be changed between calls; how days are split never matters."""

    def __init__(self, model: "ReturnModel[AnyRun]", stream: Generator) -> None:
        self.model = model
        self.stream = stream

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
        raise NotImplementedError

    def fill(self, run: AnyRun) -> None:
        raise NotImplementedError


class ReturnModel(Parameters, Generic[AnyRun]):
    """A model of daily returns. A new one declares its fields and supplies a `Process`."""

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

    def start(self, seed: int = 1, burn_in: bool = True) -> Process[AnyRun]:
        """A process to advance bit by bit. It gives the same days as `simulate`."""
        process = self.replace().process(_stream(*Sampling.clean(seed=seed)))
        if burn_in:
            process.skip(self.burn_in)
        return process

    def simulate(self, days: int = 100_000, seed: int = 1) -> AnyRun:
        """A run in the stationary state."""
        return finish(self.simulate_steps(days, seed))

    def simulate_steps(self, days: int = 100_000, seed: int = 1) -> Steps[AnyRun]:
        days, seed = Sampling.clean(days=days, seed=seed)
        return self._run_steps(days, _stream(seed))

    def ensemble(self, days: int, runs: int, seed: int = 1, threads: int = CORES) -> Floats:
        """Returns of independent runs, shape (runs, days). Run i depends on seed and i alone."""
        days, runs, seed = Sampling.clean(days=days, runs=runs, seed=seed)
        if days * runs > MAX_DAYS:
            raise ValueError(
                f"an ensemble holds at most {MAX_DAYS:,} days in all, not {days * runs:,}"
                "; measure_steps keeps only what you measure of each run"
            )
        returns = np.empty((runs, days))

        def fill(first: int) -> None:
            indices = range(first, min(first + BATCH, runs))
            for index, run in zip(indices, self._batch(days, seed, indices), strict=True):
                returns[index] = run.returns

        map_in_threads(fill, range(0, runs, BATCH), threads)
        return returns

    def measure_steps(
        self,
        measure: Callable[[AnyRun], Measured],
        days: int,
        runs: int,
        seed: int = 1,
        threads: int = 1,
    ) -> Steps[list[Measured]]:
        """`measure` of each finished run of the ensemble, without keeping the runs."""
        days, runs, seed = Sampling.clean(days=days, runs=runs, seed=seed)
        together = min(max(self.days_per_step // (days + self.burn_in), 1), BATCH)
        batches = [range(runs)[i : i + together] for i in range(0, runs, together)]
        results: list[Measured] = []

        def work(indices: range) -> list[Measured]:
            return [measure(run) for run in self._batch(days, seed, indices)]

        if threads <= 1 and days > self.days_per_step:
            for index in range(runs):
                for done, run in self._run_steps(days, _stream(seed, index)):
                    results = [*results, measure(run)] if done == 1 else results
                    yield (index + done) / runs, results
            return
        threads = max(threads, 1)
        for first in range(0, len(batches), threads):
            for measured in map_in_threads(work, batches[first : first + threads], threads):
                results = results + measured
            yield len(results) / runs, results

    def side_by_side(self, days: int, streams: Sequence[Generator]) -> list[AnyRun]:
        """A stationary run from each stream. A model may have a faster way than one by one."""
        burn_in = self.burn_in
        return [self.process(stream).advance(burn_in + days)[burn_in:] for stream in streams]

    def _run_steps(self, days: int, stream: Generator) -> Steps[AnyRun]:
        process = self.process(stream)
        process.skip(self.burn_in)
        run = process.allocate(days)
        for first in range(0, days, self.days_per_step):
            last = min(first + self.days_per_step, days)
            process.fill(run[first:last])
            yield last / days, run[:last]

    def _batch(self, days: int, seed: int, indices: range) -> list[AnyRun]:
        return self.side_by_side(days, [_stream(seed, index) for index in indices])


def _stream(seed: int, *run: int) -> Generator:
    return Generator(SFC64(SeedSequence(seed, spawn_key=run)))
