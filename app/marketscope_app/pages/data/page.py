"""The Data page: real returns beside the models, and models fitted to them."""

from dataclasses import replace
from functools import cached_property

from marketscope import prices
from marketscope.experiments.estimators import Estimators
from marketscope.fields import Choice
from marketscope.volatility.warm_up import warm_up
from marketscope_app.pages.base import Page, banner
from marketscope_app.pages.daily.equations import HORIZON, LEVERAGE
from marketscope_app.pages.daily.live import path_controls
from marketscope_app.pages.data import notices
from marketscope_app.pages.data.results import VIEWS, results
from marketscope_app.pages.data.script import script
from marketscope_app.pages.data.selection import Selection
from marketscope_app.pages.data.uploads import File, Uploads, read_steps
from marketscope_app.plots.cards import Button, Card
from marketscope_app.scenario import Scenario
from marketscope_app.sections import FITTED, POOLS, WHOSE, Data
from marketscope_app.session.content import Event, View
from marketscope_app.session.controls import Control, Group, Menu, Setting, Upload

POOL = "pool"  # of all uploads
_CANCEL = Button("Cancel", "dismiss")
_UPLOAD = Upload(
    "Your own prices",
    "upload",
    prices.MAX_BYTES,
    help="CSV, text, a workbook or Parquet of up to 50 MB, as you downloaded it. Only you see it, "
    "unless you show it to your class, and it is never written to disk. Add more files to pool "
    "them.",
)


class DataPage(Page):
    key = "data"
    kernels = (warm_up,)
    equations = (
        ("A return is the change of the log price.", r"r_t = \ln(P_t / P_{t-1})"),
        *HORIZON[:3],
        *LEVERAGE,
        (
            "A fit maximises the log-likelihood of the n days after the first M, f being the "
            "density of the noise.",
            r"\ln L = \sum_t \ln \frac{f(r_t / \sigma_t)}{\sigma_t}",
        ),
        (
            "GARCH(1,1) forgets exponentially. FIGARCH weighs past r² by a power of the lag.",
            r"\sigma_{t+1}^2 = \omega + \alpha\,r_t^2 + \beta\,\sigma_t^2",
        ),
        ("BIC charges a model for its k parameters.", r"\text{BIC} = k \ln n - 2 \ln L"),
        (
            "The value at risk is the loss that a day exceeds with the chance α, and the expected "
            "shortfall is the mean loss when it does.",
            r"P(-r_t > \text{VaR}_t) = \alpha, \qquad "
            r"\text{ES}_t = E(-r_t \mid -r_t > \text{VaR}_t)",
        ),
    )

    _chosen = ""  # an upload's key, or POOL; empty for the scenario's built-in series
    _left_out: tuple[tuple[str, str | int], ...] = ()
    _built_in = ""  # the scenario's series, as it was last seen

    @cached_property
    def _uploads(self) -> Uploads:
        return Uploads()

    @classmethod
    def card_keys(cls, scenario: Scenario) -> list[str]:
        return list(VIEWS[scenario[Data].view].CARDS)

    def uploads(self) -> list[str]:
        return list(self._uploads.files)

    def close(self) -> None:
        self._uploads.remove(*self._uploads.files)

    def controls(self, scenario: Scenario) -> list[Group]:
        self._take_in(scenario)
        data, entries = scenario[Data], self._uploads.entries
        field = Data.fields()["series"]
        assert isinstance(field, Choice)
        options = field.options | {key: entry.label for key, entry in entries.items()}
        if len(entries) > 1:
            options[POOL] = f"All {len(entries):,} of yours, pooled"
        chosen = self._choice(data)
        if data.view == "stocks":
            options = {
                key: words for key, words in options.items() if key in (*POOLS, POOL, chosen)
            }
        source: list[Control] = ["data.view", Menu(field, "series", options, chosen), _UPLOAD]
        if chosen not in entries or entries[chosen].series.dates is not None:
            source += ["data.start", "data.end"]
        groups = [Group("Prices", [*source, "data.open_to_close"])]
        if (refused := self._uploads.waiting) and refused.refusal:
            again = _reading_menus(refused, "retry")
            groups.append(Group(f"Try {refused.name} again", again, folded=True))
        if file := self._file():
            reading = [*_reading_menus(file, "read"), Button("Remove this file", "remove")]
            groups.append(Group("How the file is read", reading, folded=True))
        measurement = [*(f"estimators.{name}" for name in Estimators.fields()), "sample.seed"]
        return [
            groups[0],
            Group("Model", _model_controls(scenario)),
            *groups[1:],
            Group("Measurement", measurement, folded=True),
        ]

    def draw(self, scenario: Scenario) -> View:
        self._take_in(scenario)
        view = results(self.cache, scenario, self._selection(scenario[Data]))
        on_top: list[Card] = []
        if (file := self._uploads.waiting) and file.refusal:
            on_top = [notices.refusal_note(file)]
        elif file:
            job = self.cache.job(read_steps, file)
            on_top = [banner("reading", f"Reading {file.name}…", job=job, buttons=[_CANCEL])]
        return replace(view, cards=[*on_top, *view.cards])

    def script(self, scenario: Scenario) -> str:
        return script(scenario, self._selection(scenario[Data]))

    def act(self, scenario: Scenario, event: Event) -> Scenario | None:
        action, value, uploads, file = event.action, event.value, self._uploads, self._file()
        verb, _, option = action.partition(" ")
        if action == "upload":
            self.files_given += 1
            uploads.offer(*value)
        elif target := {"read": file, "retry": uploads.waiting}.get(verb):
            uploads.waiting = target.read_with(option, value)
        elif action == "dismiss":
            uploads.remove()
        elif action == "remove" and file:
            uploads.remove(file.name)
            self._chosen = next(iter(uploads.entries), "")
        elif action == "series":
            uploaded = value in uploads.entries or (value == POOL and uploads.entries)
            chosen = None if uploaded else scenario.edit({"data.series": value})
            self._chosen = value if uploaded else ""
            uploads.remove()
            return chosen
        elif action == "leave_out":
            entries = uploads.entries.values()
            offered = {(each.label, s.day) for each in entries for s in each.series.suspects}
            asked = (day for day in map(tuple, value) if day in offered)
            self._left_out = tuple(dict.fromkeys([*self._left_out, *asked]))
        elif action == "put_back":
            self._left_out = ()
        elif action == "all_days":
            return scenario.edit({"data.start": "", "data.end": ""})
        elif action == "closes":
            return scenario.edit({"data.open_to_close": False})
        elif action == "use_fit":
            return scenario.edit(value)
        return None

    def _take_in(self, scenario: Scenario) -> None:
        """Show a series that was asked for, or a file once it is read and not refused."""
        if self._built_in not in ("", series := scenario[Data].series):
            self._chosen = ""
        self._built_in = series
        uploads = self._uploads
        if not uploads.waiting or uploads.waiting.refusal:
            return
        file = self.cache.job(read_steps, uploads.waiting, quick=True).value
        before = uploads.entries
        if file and file.refusal:
            uploads.waiting = file
        elif file and (first := uploads.accept(file)):
            replaced = {e.label for e in before.values() if e.file.name == file.name}
            self._left_out = tuple(day for day in self._left_out if day[0] not in replaced)
            kept = uploads.entries.get(self._chosen)
            if not kept or kept.file.name != file.name:
                self._chosen = first

    def _file(self) -> File | None:
        """The upload on show."""
        entry = self._uploads.entries.get(self._chosen)
        return self._uploads.files[entry.file.name] if entry else None

    def _choice(self, data: Data) -> str:
        """The key of what is shown. For many stocks, one series stands for its group."""
        if data.view != "stocks":
            return self._chosen or data.series
        if self._chosen:
            return POOL if len(self._uploads.entries) > 1 else self._chosen
        return data.series if data.series in POOLS else "shares"

    def _selection(self, data: Data) -> Selection:
        choice, entries = self._choice(data), self._uploads.entries
        days = data.start, data.end, data.open_to_close
        if not self._chosen:
            return Selection(POOLS.get(choice, (choice,)), *days)
        chosen = tuple(entries.values()) if choice == POOL else (entries[choice],)
        labels = {entry.label for entry in chosen}
        return Selection(chosen, *days, tuple(day for day in self._left_out if day[0] in labels))


def _model_controls(scenario: Scenario) -> list[Control]:
    data, herding = scenario[Data], ["herding.omega", "herding.n0", "herding.p"]
    if data.view == "volumes":
        return [*herding]
    if data.view == "facts":
        own = path_controls(data.model, scenario) if data.model in FITTED else herding
        return ["data.model", *own]
    # These views fit the model, so its sliders have no say.
    fitted = Setting("data.model", options=WHOSE, value=data.fitted), f"{data.fitted}.noise"
    risk = ["risk.level", "risk.empirical", "risk.days"] if data.view == "forecasts" else []
    return [*fitted, *risk]


def _reading_menus(file: File, verb: str) -> list[Control]:
    choices = next((dict(series.choices) for series in file.series.values()), {})
    if isinstance(file.refusal, prices.Ambiguous):
        choices[file.refusal.option] = file.refusal.choices
    menus: list[Control] = []
    for name, field in prices.ReadOptions.fields().items():
        value = file.options.get(name, field.default)
        found = choices.get(name, {value: value} if value else {})
        options = getattr(field, "options", None) or {"": "As the file shows"} | found
        if len(options) > 1:
            menus.append(Menu(field, f"{verb} {name}", options, value))
    return menus
