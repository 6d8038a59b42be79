"""The double-auction model, trader by trader (Nicole, Alorić and Sollich 2021, section 3)."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats, Ints
from marketscope.errors import whole_number
from marketscope.fields import Whole
from marketscope.fragmentation.auction import state
from marketscope.fragmentation.auction.attractions import read_attractions, write_attractions
from marketscope.fragmentation.auction.histogram import Histogram, count_differences
from marketscope.fragmentation.auction.history import History, imbalance_of
from marketscope.fragmentation.auction.loyalty import count_favourites, loyalty_margin
from marketscope.fragmentation.auction.management import Management
from marketscope.fragmentation.auction.policies import Policy, policy_state, saved_policies
from marketscope.fragmentation.auction.rounds import QUEUE_SIZE, run_rounds
from marketscope.fragmentation.auction.saving import State, fields_of, fill, read_state, write_state
from marketscope.fragmentation.auction.state import BLOCK, aligned_zeros
from marketscope.fragmentation.auction.stays import LoyaltyTimes, StayLog
from marketscope.fragmentation.model import Model
from marketscope.frames import DataFrame, from_columns
from marketscope.parameters import Parameters, Seed, seed_field
from marketscope.steps import Steps
from marketscope.threads import CORES, MOST_THREADS, map_in_threads

MOST_ROUNDS = 10**12
_WORK_PER_STEP = 10**7  # trader-rounds between two returns to Python
_BLOCKS_PER_PART = 16  # less isn't worth handing to another thread
_MEMORIES_PER_REVIEW, _SHORTEST_REVIEW = 5, 20  # a memory lasts 1/r rounds


class Run(Parameters):
    """The settings that are fixed when a simulation starts.

    A sweep's study takes it as an argument.

    Raises
    ------
    ValueError
        If a value is out of bounds.

    References
    ----------
    The manual, docs/sweeps.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.Run(traders=1e4)
    Run(traders=10000, seed=1)
    """

    traders = Whole(
        20_000,
        bounds=(2, 10**7),
        softbounds=(100, 10**6),
        log=True,
        label="Traders",
        doc="The number of traders in all classes together.",
    )
    seed = seed_field()


def class_sizes(model: Model, traders: int) -> Ints:
    """The traders in each class: at least one, and otherwise as near to its share as can be."""
    if traders < model.classes:
        raise ValueError(f"{model.classes} classes need at least as many traders, not {traders}")
    wanted = model.arrays().shares * traders
    sizes = np.maximum(wanted.astype(np.int64), 1)
    while sizes.sum() < traders:
        sizes[np.argmax(wanted - sizes)] += 1
    while sizes.sum() > traders:
        sizes[np.argmax(np.where(sizes > 1, sizes - wanted, -np.inf))] -= 1
    return sizes


class Simulation:
    """A population of traders who trade round after round.

    The parameters may change between two calls of `advance`: assign to `model`, or to one of its
    fields. A seed gives one result, however the rounds are split into calls and whatever `threads`
    is. Call one simulation from one thread at a time.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    traders : int, default 20_000
        In all classes together, from 2 to 10⁷.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.
    threads : int, default 1
        The most that it may use. A second one helps from about 65,000 traders on.
    attractions : array_like, optional
        Those at the start, by default zero: one for each market, or a row of them for each class or
        for each trader.
    policies : Adaptive, callable or sequence of them, optional
        How each market changes its terms, or one rule for all. None leaves them fixed.
    review_every : int, optional
        The rounds between two decisions of the policies. By default five times as many as the
        slowest traders remember.
    closed : sequence of int
        The markets that wait for `open_market`.

    Attributes
    ----------
    history : History
        What happened in each round.
    seed : int
        The number that repeats it.

    Raises
    ------
    ValueError
        If a number is out of bounds, or `attractions` or `policies` don't fit the model.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 3.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> sim = fr.Simulation(fr.Model(), traders=500).advance(100)
    >>> sim.rounds, sim.loyalty().shape
    (100, (2, 3))
    """

    def __init__(
        self,
        model: Model,
        traders: int = 20_000,
        seed: Seed = 1,
        threads: int = 1,
        *,
        attractions: ArrayLike | None = None,
        policies: Policy | Sequence[Policy] = None,
        review_every: int | None = None,
        closed: Sequence[int] = (),
    ) -> None:
        run = Run(traders=traders, seed=seed)
        self.traders: int = run.traders
        self.seed: int = run.seed
        self.threads = whole_number("threads", threads, 1, MOST_THREADS)
        self._sizes = class_sizes(model, self.traders)
        self._markets = model.markets
        self._lay_out(np.random.default_rng(self.seed))
        self._adopted: tuple[Any, ...] = ()
        self.history = History(self._exchange)
        self._stays = StayLog(0, self._stay_totals(), transient=True)
        self._management = Management(self._exchange, self.history, self.traders)
        self._review_every = None
        if review_every is not None:
            self._review_every = whole_number("review_every", review_every, 1, MOST_ROUNDS)
        self.model, self.policies = model, policies
        if attractions is not None:
            write_attractions(self._blocks, self._attractions, self._sizes, attractions)
        for market in np.ravel(closed).tolist():
            self.close_market(market)

    def __repr__(self) -> str:
        return f"Simulation({self.model}, traders={self.traders}, rounds={self.rounds})"

    @property
    def model(self) -> Model:
        """As it was given. Policies leave it alone: see `current_model`."""
        return self._model

    @model.setter
    def model(self, model: Model) -> None:
        if model.key() != self._adopted:
            self._check_fit(model)
        self._model = model

    @property
    def current_model(self) -> Model:
        """`model` with the θ and fees that the policies have arrived at, less any trial."""
        return self.model.with_terms(self._management.terms_under(self.model.terms()))

    @property
    def policies(self) -> tuple[Policy, ...]:
        """One for each market. Assign to it to change them."""
        return self._management.policies

    @policies.setter
    def policies(self, policies: Policy | Sequence[Policy]) -> None:
        self._management.set_policies(policies)

    @property
    def open_markets(self) -> tuple[int, ...]:
        """Those that traders can choose."""
        return tuple(np.flatnonzero(self._management.open).tolist())

    def open_market(self, market: int) -> None:
        """Let traders choose it from the next round on."""
        self._set_open(market, True)

    def close_market(self, market: int) -> None:
        """Keep traders from it. Their attractions to it fade, as to any market they don't use."""
        self._set_open(market, False)

    @property
    def rounds(self) -> int:
        """The rounds played so far."""
        return int(self._exchange["rounds"])

    @property
    def time(self) -> float:
        """t, the sum of r over the rounds. Where classes differ in r, the traders' mean counts."""
        return float(self.history.times[-1]) if self.rounds else 0.0

    @property
    def imbalance(self) -> float:
        """As `history.imbalance`, but of the rounds that the slowest traders remember.

        A single round's is raised by chance, by about 1/√traders. Before the first round it is 0.
        """
        return float(imbalance_of(self.history.recent_shares(self._memory))) if self.rounds else 0.0

    @property
    def class_sizes(self) -> Ints:
        """The number of traders in each class."""
        return self._sizes.copy()

    @property
    def attractions(self) -> Floats:
        """A copy of the attractions, (traders, markets), class after class."""
        return read_attractions(self._blocks, self._attractions)

    def advance(self, rounds: int = 1) -> Self:
        """Play more rounds. After Ctrl-C the simulation stands at the end of a whole round.

        Parameters
        ----------
        rounds : int, default 1
            How many.

        Returns
        -------
        Simulation
            This one.

        Raises
        ------
        ValueError
            If the model now has another number of markets or classes, or other class sizes.
        PolicyError
            If a market's function fails.
        """
        for _ in self.advance_steps(rounds):
            pass
        return self

    def advance_until(
        self, condition: Callable[[Self], Any], rounds: int, every: int | None = None
    ) -> bool:
        """Play until a condition holds.

        Parameters
        ----------
        condition : callable
            Takes the simulation. It is asked at the start, at the end, and whenever `self.rounds`
            is a multiple of `every`.
        rounds : int
            The most to play.
        every : int, optional
            By default the 1/r rounds that the slowest traders remember.

        Returns
        -------
        bool
            Whether the condition holds.
        """
        end = self.rounds + whole_number("rounds", rounds, 0, MOST_ROUNDS)
        every = whole_number("every", self._memory if every is None else every, 1, MOST_ROUNDS)
        while not (holds := bool(condition(self))) and self.rounds < end:
            self.advance(min(every - self.rounds % every, end - self.rounds))
        return holds

    def advance_steps(self, rounds: int) -> Steps[Self]:
        """`advance`, in steps of some hundredths of a second, or of one round if that is longer."""
        left = rounds = whole_number("rounds", rounds, 0, MOST_ROUNDS)
        per_step = max(1, _WORK_PER_STEP * len(self._scratch) // self._attractions[:, 0].size)
        while left:
            self._adopt_model()
            until_mark = self._stays.until_mark(self.rounds)
            until_review = left
            if any(self.policies):
                until_review = self._management.review_if_due(
                    self._review_every or self._usual_review
                )
            table, now = self.history.make_room(min(left, per_step, until_mark, until_review))
            self._play(now, table)
            if now == until_mark:
                self._stays.mark(self.rounds, self._stay_totals())
            left -= now
            yield 1 - left / rounds, self

    def loyalty(self) -> Floats:
        """The share of each class whose highest attraction is each market, (classes, markets).

        Only open markets count. A trader whose best ones tie counts for each in equal parts.
        """
        counts = np.zeros((len(self._sizes), self._markets))
        count_favourites(self._blocks, self._attractions, self._exchange["handicaps"], counts)
        return counts / self._sizes[:, None]

    def histogram(
        self, limits: ArrayLike = (-1, 1), bins: int = 64, axes: Sequence[int] | None = None
    ) -> Histogram:
        """Count each class over one or two differences A₀ − Aₘ of attractions.

        Parameters
        ----------
        limits : array_like
            (low, high), or one such pair for each axis.
        bins : int, default 64
            Along each axis.
        axes : sequence of int, optional
            The markets m. By default 1 and 2, or 1 alone if there are only two markets.

        Returns
        -------
        Histogram
            The counts.
        """
        return count_differences(self._blocks, self._attractions, limits, bins, axes)

    def loyalty_times(self) -> LoyaltyTimes:
        """How long traders stay loyal, over the later half of the rounds since the last change."""
        return self._stays.times(self.rounds, self._stay_totals(), self._sizes)

    def restart_loyalty_times(self) -> None:
        """Declare the transient over: count all stays from now on, and none from before."""
        self._adopt_model()
        self._stays = StayLog(self.rounds, self._stay_totals(), transient=False)

    def to_frame(self) -> DataFrame:
        """A row for each trader, with their class and their attractions."""
        classes = np.repeat(np.arange(1, len(self._sizes) + 1), self._sizes)
        return from_columns({"class": classes, "attraction": self.attractions})

    def save(self, path: str | Path) -> None:
        """Write all that `load` needs to go on exactly as this simulation would.

        Parameters
        ----------
        path : str or Path
            The file, a zip of NumPy arrays that holds no code. One that exists is replaced in a
            single step, so a crash leaves it whole.

        Raises
        ------
        OSError
            If the file can't be written.
        """
        adopted = dict(zip(Model.fields(), self._adopted[1:], strict=False))
        saved = {
            "run": {"traders": self.traders, "seed": self.seed, "review_every": self._review_every},
            "model": self.model.values(),
            "adopted": adopted,  # the model of the last round, if there was one
            "policies": [*map(policy_state, self.policies)],
            "arrays": self._lasting_arrays(),
            "history": self.history.state(),
            "stays": self._stays.state(),
            "management": self._management.state(),
        }
        write_state(Path(path).expanduser(), saved)

    @classmethod
    def load(
        cls, path: str | Path, threads: int = 1, *, policies: Policy | Sequence[Policy] = None
    ) -> Self:
        """Resume a simulation that `save` wrote, with its history.

        Parameters
        ----------
        path : str or Path
            The file.
        threads : int, default 1
            As for a new simulation.
        policies : callable or sequence, optional
            If functions of yours ran some markets, give them again: one for all those markets, or a
            list with an entry for each market. `Adaptive` policies are in the file.

        Returns
        -------
        Simulation
            At the round at which it was saved.

        Raises
        ------
        InputError
            If the file is missing, damaged or of a later format, or a function is not given.
        """
        threads = whole_number("threads", threads, 1, MOST_THREADS)
        with read_state(Path(path).expanduser()) as saved:
            model, rules = Model(**saved["model"]), saved_policies(saved["policies"], policies)
            sim = cls(model, threads=threads, policies=rules, **saved["run"])
            if saved["adopted"]:
                sim.model = Model(**saved["adopted"])
                sim._adopt_model()
            sim.model = model
            fill(sim._lasting_arrays(), saved["arrays"])
            whole_number("rounds", sim.rounds, 0, np.iinfo(np.int64).max)
            sim._management.restore(saved["management"])
            sim.history.restore(saved["history"])
            sim._stays.restore(saved["stays"])
        return sim

    def _lasting_arrays(self) -> State:
        """Views of what one round hands on to the next, less what follows from the model."""
        blocks = fields_of(self._blocks, state.LASTING_IN_BLOCKS)
        exchange = fields_of(self._exchange, state.LASTING_IN_EXCHANGE)
        shared = {f"exchange.{name}": view for name, view in exchange.items()}
        return {"attractions": self._attractions, **blocks, **shared}

    @property
    def _memory(self) -> int:
        """The rounds that the slowest traders remember."""
        return round(1 / float(np.min(self.model.r)))

    def _set_open(self, market: int, is_open: bool) -> None:
        before = self.open_markets
        self._management.set_open(market, is_open)
        if self.open_markets != before:
            self._stays = StayLog(self.rounds, self._stay_totals(), transient=True)

    def _stay_totals(self) -> Floats:
        habits = self._exchange["habits"][: len(self._sizes)]
        starts = [0, *habits["end"][:-1]]
        checks, departures = (
            np.add.reduceat(self._blocks[name][:, : self._markets], starts)
            for name in ("loyal_checks", "departures")
        )
        every, r = habits["check_every"][:, None], habits["r"][:, None]
        looks = self.rounds // np.maximum(every, 1) + 0 * checks
        return np.array([checks * every * r, departures, looks * every * r])

    def _lay_out(self, random: np.random.Generator) -> None:
        per_class = -(-self._sizes // BLOCK)
        blocks, ends = int(per_class.sum()), per_class.cumsum()
        self._blocks = aligned_zeros((blocks,), state.TRADERS)
        self._blocks["trader_class"] = np.repeat(range(len(ends)), per_class)
        self._blocks["size"] = BLOCK
        self._blocks["size"][ends - 1] = (self._sizes - 1) % BLOCK + 1
        self._blocks["loyal_to"] = -1
        self._attractions = aligned_zeros((blocks, self._markets, BLOCK), np.float32)

        # An array without axes: a record's fields could not be written to after a copy.
        self._exchange = exchange = aligned_zeros((), state.EXCHANGE)
        exchange["markets"], exchange["classes"] = self._markets, len(ends)
        exchange["habits"]["size"][: len(ends)] = self._sizes
        exchange["habits"]["end"][: len(ends)] = ends
        for words in exchange["generator"]["words"], self._blocks["generator"]["words"]:
            words[:] = random.bit_generator.random_raw(words.shape)

        threads = max(1, min(self.threads, CORES, blocks // (2 * _BLOCKS_PER_PART)))
        parts = 1 if threads == 1 else threads * min(16, blocks // (threads * _BLOCKS_PER_PART))
        scratch = aligned_zeros((threads,), state.SCRATCH)
        scratch["weights"][:, 0] = 1
        self._scratch = list(scratch)
        self._workspace = (
            aligned_zeros((parts,), state.TALLY),
            np.zeros((self._markets, 2, blocks), np.int32),
            np.zeros(blocks, np.int64),
            np.zeros((blocks, 1 + self._markets)),
        )

    def _check_fit(self, model: Model) -> None:
        if (model.markets, model.classes) != (self._markets, len(self._sizes)):
            raise ValueError("a change in the number of markets or classes needs a new Simulation")
        if (class_sizes(model, self.traders) != self._sizes).any():
            raise ValueError("a change in the sizes of the classes needs a new Simulation")

    def _adopt_model(self) -> None:
        """Hand the kernels the model's present values, if they are new."""
        key = self.model.key()
        if key == self._adopted:
            return
        self._check_fit(self.model)
        model, exchange = self.model.arrays(), self._exchange
        self._management.adopt(self.model.terms())
        self._usual_review = max(_SHORTEST_REVIEW, round(_MEMORIES_PER_REVIEW / model.r.min()))
        for name in ("delta", "sigma_bid", "sigma_ask"):
            exchange[name] = getattr(model, name)
        exchange["margin"] = loyalty_margin(model)
        habits = exchange["habits"][: len(self._sizes)]
        habits["p_buy"], habits["beta"], habits["r"] = model.p_buy, model.beta, model.r
        habits["check_every"] = np.maximum(4, np.rint(0.2 / model.r))
        time_step = model.r[0] + (model.r - model.r[0]) @ self._sizes / self.traders
        if time_step != exchange["time_step"]:
            exchange["time_of_change"], exchange["round_of_change"] = self.time, self.rounds
            exchange["time_step"] = time_step
        self._stays = StayLog(self.rounds, self._stay_totals(), transient=True)
        self._adopted = key

    def _play(self, rounds: int, table: Floats) -> None:
        queue = np.zeros(QUEUE_SIZE, np.int64)
        shared = (self._exchange[()], self._blocks, self._attractions, *self._workspace, table)
        map_in_threads(lambda scratch: run_rounds(rounds, queue, scratch, *shared), self._scratch)
