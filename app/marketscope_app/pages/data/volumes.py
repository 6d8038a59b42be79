"""Do the data show herding? The tails of their returns and volumes, against that model's."""

from collections.abc import Mapping
from dataclasses import replace

from marketscope import stats
from marketscope import volatility as vo
from marketscope.experiments.analysis import suit, volumes_of
from marketscope.experiments.estimators import Estimators, RunSettings
from marketscope.steps import Steps
from marketscope.volatility.calibration import omega_at, omega_scan_steps
from marketscope_app.compute.jobs import at_end
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.pages.daily.live import printing
from marketscope_app.pages.data import notices
from marketscope_app.pages.data.measuring import Tails, tails_steps
from marketscope_app.pages.data.selection import Chosen, Overview
from marketscope_app.plots.cards import Card, Note, based_on
from marketscope_app.plots.returns import volumes as plots
from marketscope_app.plots.returns.tails import Tail, measure_tail, tails_plot
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import View

CARDS = ["volumes", "volume-tails", "omega", "calibration"]
RUN_DAYS = 200_000
NO_VOLUMES = Note(
    key="volume-tails",
    title="No volumes",
    text="There are no volumes here, or fewer than 30. If your file has them under a name that was "
    "not recognised, choose that column under “How the file is read”.",
)


def view(cache: ResultCache, scenario: Scenario, chosen: Chosen) -> View:
    selection, overview, loading = chosen
    measuring = cache.job(tails_steps, selection, scenario[Estimators], quick=True)
    if not (measured := measuring.latest):
        return notices.nothing(measuring, [], selection)
    model = scenario[vo.HerdingModel]
    tail = measured.suited.settings.tail
    seed = scenario[RunSettings].seed
    running = cache.job(_run_steps, model, tail, seed, quick=True)
    scanning = cache.job(_scan_steps, cache.ignoring(model, "omega"), tail, seed)
    run = running.latest or {}
    fits = _fits({"returns": measured.returns, "trades": measured.volumes})
    found = cache.memo(_calibrations, measured, scanning.value)
    over_time = based_on(loading, *cache.memo(_over_time, overview))
    tails = cache.memo(volume_tails, measured, run.get("trades"), width=5 if over_time else 12)
    table = plots.calibration_table(fits, _fits(run), found, job=scanning, rows=0)
    # These two show the run as well, which follows another slider.
    basis = running if running.outdated else measuring
    cards = [*over_time, replace(tails, basis=basis, rows=len(over_time))]
    cards += [
        plots.omega_plot(scanning.value, fits, found, job=scanning, basis=measuring),
        replace(table, basis=basis),
    ]

    omegas = {kind: each for kind, each in found.items() if isinstance(each, vo.Calibration)}
    facts = {f"hill_{kind}": fit.exponent for kind, fit in fits.items()}
    facts |= {f"omega_{kind}": each.omega.value for kind, each in omegas.items()}
    return View(f"{measured.name}: {_findings(fits, omegas)}.", cards, facts, basis=measuring)


def script(scenario: Scenario, overview: Overview) -> list[str]:
    tail = suit(scenario[Estimators], [*map(len, overview.used)]).settings.tail
    options = f"model, tail={tail}, seed={scenario[RunSettings].seed}"
    return [
        "sample = stats.pool(each.returns for each in series)",
        "volumes = analysis.volume_pool(analysis.volumes_of(series))",
        f"model = vo.{scenario[vo.HerdingModel]!r}",
        f"run = model.simulate({RUN_DAYS}, seed={scenario[RunSettings].seed})",
        *printing(
            *(
                f"stats.hill({name}, tail={tail})"
                for name in ("sample", "run.returns", "run.trades")
            )
        ),
        *printing(f"by_returns := vo.calibrate_omega(sample, {options})"),
        *printing(f"volumes and stats.hill(volumes, tail={tail})"),
        *printing(f"volumes and vo.calibrate_omega(volumes, {options}, of='trades')"),
    ]


def volume_tails(measured: Tails, trades: Tail | None, width: int) -> Card:
    if not measured.volumes:
        return replace(NO_VOLUMES, width=width)
    plot = tails_plot([measured.volumes, *filter(None, [trades])], symbol="Volume", width=width)
    aliases = {"Trades": "Model's trades"}
    return replace(plot, key="volume-tails", title="Tail of detrended volumes", aliases=aliases)


def _over_time(overview: Overview) -> list[Card]:
    """Of the longest series that has volumes."""
    for series in overview.used:
        if (detrended := volumes_of([series])[0]) is not None:
            return [plots.volumes_plot(series, detrended, width=7)]
    return []


def _run_steps(model: vo.HerdingModel, tail: float, seed: int) -> Steps[dict[str, Tail] | None]:
    def tails(run: vo.HerdingRun) -> dict[str, Tail]:
        return {
            kind: measure_tail(name, getattr(run, kind), tail)
            for kind, (name, _) in plots.KINDS.items()
        }

    return at_end(model.simulate_steps(RUN_DAYS, seed), tails)


def _scan_steps(model: vo.HerdingModel, tail: float, seed: int) -> Steps[vo.Scan | None]:
    return at_end(omega_scan_steps(model, tail, seed), lambda scan: scan)


def _fits(tails: Mapping[str, Tail | None]) -> dict[str, stats.TailFit]:
    return {kind: tail.fit for kind, tail in tails.items() if tail and tail.fit}


def _calibrations(measured: Tails, scan: vo.Scan | None) -> plots.Calibrations:
    found: dict[str, vo.Calibration | str] = {}
    for kind, fit in _fits({"returns": measured.returns, "trades": measured.volumes}).items():
        try:
            found |= {kind: omega_at(fit, scan, kind)} if scan else {}
        except stats.NoExponentError as error:
            found[kind] = str(error)
    return found


def _findings(fits: Mapping[str, stats.TailFit], omegas: Mapping[str, vo.Calibration]) -> str:
    def finding(kind: str) -> str:
        omega = f" (as at ω = {omegas[kind].omega.value:.2f})" if kind in omegas else ""
        return f"{plots.KINDS[kind][1].lower()} have ξ = {fits[kind].exponent:.2f}{omega}"

    return "; ".join(map(finding, fits)) or "there is no tail to measure"
