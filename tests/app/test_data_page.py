import gzip
from pathlib import Path
from weakref import WeakKeyDictionary, ref

import numpy as np
import pytest

from marketscope import InputError, prices, stats
from marketscope import volatility as vo
from marketscope.experiments.estimators import Estimators
from marketscope.steps import finish
from marketscope_app.compute import reading
from marketscope_app.pages.data import measuring, selection, uploads
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import Event
from tests.app.viewing import session_at
from tests.experiments.sweeps.rigged import until

FILES = Path(__file__).parents[1] / "prices" / "files"


class Visit:
    def __init__(self, **changes):
        self.session = session_at(Scenario("data").edit({"horizon.M": 20, **changes}))
        self.page = self.session.page

    @property
    def scenario(self):
        return self.session.scenario

    def act(self, action, value=None):
        self.session.act(Event(action, value))
        return self.view

    def upload(self, name):
        return self.act("upload", (name, (FILES / name).read_bytes()))

    def press(self, card, label):
        button = next(each for each in self.view.card(card).buttons if each.label == label)
        return self.act(button.action, button.value)

    def menu(self, action):
        controls = (each for group in self.page.controls(self.scenario) for each in group.controls)
        return next(each for each in controls if getattr(each, "action", "") == action)

    @property
    def view(self):
        return self.page.draw(self.scenario)


def keys(view):
    return [card.key for card in view.cards]


def test_the_sp500_beside_the_model_and_its_fit_sent_to_the_sliders():
    visit = Visit(**{"horizon.M": 500})
    view = visit.view
    expected = {"days": 5030, "hill": 3.77, "gamma1": 0.44, "gamma2": 0.68, "fit_d": 1.558}
    assert {name: view.facts[name] for name in expected} == pytest.approx(expected, abs=0.006)
    assert view.facts["best_bic"] == "Guyon–Lekeufack"
    assert view.facts["leverage"] == pytest.approx(-0.083, abs=5e-4)
    assert view.facts["missed"] == "linear leverage gaussian"
    assert "matches 3 of 6 facts" in view.headline
    assert view.facts["model_hill_low"] < view.facts["hill"] < view.facts["model_hill_high"]
    assert len(view.card("tails")["95% of model runs"][0]["x"]) > 20
    fitted = visit.press("fit", "Send to the sliders")
    model = visit.scenario[vo.HorizonModel]
    assert (model.d, model.B, model.A, model.M) == (1.558, 0.1551, 0.003541, 500)
    assert fitted.facts["model_gamma1"] > view.facts["model_gamma1"]


def test_the_herding_model_has_no_memory_to_match():
    view = Visit(**{"data.model": "herding", "data.start": "2006", "data.end": "2010"}).view
    assert view.facts["days"] == 1259
    assert "model_gamma1" not in view.facts
    assert "memory" in view.headline.partition("misses")[2]
    assert "model_volume" in view.facts


def test_pooling_normalises_and_the_script_gives_the_same_numbers(tmp_path, monkeypatch):
    visit = Visit(**{"data.start": "2023-02"})
    visit.upload("yfinance_two_tickers.csv")
    view = visit.act("series", "pool")
    found = prices.read(FILES / "yfinance_two_tickers.csv").values()
    parts = [series.between("2023-02").returns for series in found]
    sizes = np.abs(np.concatenate([(r - r.mean()) / r.std() for r in parts]))
    assert view.facts["hill"] == pytest.approx(stats.hill(sizes).exponent)
    printed = []
    monkeypatch.chdir(FILES)
    exec(visit.page.script(visit.scenario), {"print": printed.append})
    assert printed[0].exponent == view.facts["hill"]
    assert printed[-3].exponents["hill"].value == view.facts["model_hill"]
    assert printed[-2].model.d == view.facts["fit_d"]


def test_a_refusal_leaves_the_loaded_series_in_place():
    visit = Visit()
    before = visit.upload("nasdaq.csv")
    assert ["Order", "newest first, now reversed"] in before.card("understood").cells
    after = visit.upload("refuse_negative.csv")
    assert "Row 79" in after.card("refusal").text
    assert (after.facts, after.card("returns").title) == (before.facts, "nasdaq.csv")
    assert keys(visit.press("refusal", "Dismiss")) == keys(before)
    assert visit.act("read kind", "log").facts != before.facts
    assert "Open" in visit.menu("read column").options


def test_a_second_upload_of_one_name_is_kept_beside_the_first():
    visit = Visit()
    first, second = ((FILES / name).read_bytes() for name in ("nasdaq.csv", "stooq_en.csv"))
    for content in (first, second, first):
        visit.act("upload", ("prices.csv", content))
    assert visit.page.uploads() == ["prices.csv", "prices.csv (2)"]
    keys = {label: key for key, label in visit.menu("series").options.items()}
    assert visit.act("series", keys["prices.csv (2)"]).card("returns").title == "prices.csv (2)"
    assert "prices.read('prices.csv')" in visit.page.script(visit.scenario)


def test_a_refused_file_does_not_keep_the_reading_options():
    visit = Visit()
    before = visit.upload("nasdaq.csv")
    visit.upload("refuse_negative.csv")
    opening = visit.act("read column", "Open")
    assert opening.card("returns").title == "nasdaq.csv"
    assert "refusal" not in keys(opening)
    assert opening.facts != before.facts
    assert visit.menu("read column").value == "Open"


def test_a_memory_preset_keeps_the_chosen_upload():
    visit = Visit()
    visit.upload("nasdaq.csv")
    visit.session.turn_to("memory")
    visit.session.preset("memory-3-no-feedback")
    visit.session.turn_to("data")
    assert visit.scenario[vo.HorizonModel].B == 0
    assert visit.view.card("returns").title == "nasdaq.csv"


def test_a_pin_keeps_the_garch_table():
    visit = Visit()
    table = visit.upload("nasdaq.csv").card("comparison")
    visit.session.frame()
    visit.session.pin()
    pinned = visit.session.frame().view
    assert pinned.card("pinned").title == "Compared with the pinned run"
    assert pinned.card("comparison").cells == table.cells
    assert any("GARCH" in row[0] for row in table.cells)


def test_an_ambiguity_is_settled_by_a_button():
    visit = Visit(**{"data.start": "2018"})
    assert visit.upload("bare_returns.txt").card("returns").title == "S&P 500"
    view = visit.press("refusal", "Simple returns (0.01 is 1%)")
    assert view.facts["days"] == 299
    assert visit.menu("read kind").value == "simple"


def test_a_split_can_be_left_out_and_put_back():
    visit = Visit()
    assert "2-for-1 split" in visit.upload("warn_unadjusted_split.csv").card("warnings").text
    view = visit.press("warnings", "Leave out 2023-07-31")
    assert view.facts["days"] == 298
    assert "warnings" not in keys(view)
    assert view.card("returns")["Return"]["y"].min() > -10
    assert visit.press("returns", "Put the days back").facts["days"] == 299


def test_a_range_without_returns_offers_a_way_out():
    visit = Visit(**{"data.end": "1990"})
    assert "no returns" in visit.upload("nasdaq.csv").card("unmeasured").text
    assert visit.press("unmeasured", "Use all dates").facts["days"] == 299
    with pytest.raises(InputError, match="start must be a date"):
        visit.scenario.edit({"data.start": "1/2/03"})


def test_a_tiny_file_still_shows_how_it_was_read():
    view = Visit().act("upload", ("tiny.csv", b"Close\n100\n101\n99"))
    assert "at least 30 returns" in view.card("unmeasured").text
    assert ["Column", "Close"] in view.card("understood").cells


def test_uploads_stay_out_of_links_and_other_viewers_menus(monkeypatch):
    visit = Visit(**{"data.start": "2018"})
    link = visit.scenario.link()
    visit.upload("stooq_en.csv")
    assert visit.scenario.link() == link
    key = visit.menu("series").value
    with pytest.raises(InputError, match="unknown series"):
        Visit().act("series", key)
    monkeypatch.setattr(uploads, "MAX_FILES", 1)
    with pytest.raises(InputError, match="Remove a file first"):
        visit.upload("nasdaq.csv")
    assert visit.act("remove").card("returns").title == "S&P 500"


def test_a_random_walk_is_not_within_the_range_of_a_model_with_memory():
    walk = np.exp(0.01 * np.random.default_rng(3).standard_normal(3000).cumsum())
    view = Visit(**{"horizon.M": 500}).act(
        "upload", ("walk.txt", "\n".join(map(str, walk)).encode())
    )
    assert "gamma1" not in view.facts
    assert {"hill", "clustering", "gamma1"} <= {*view.facts["missed"].split()}
    assert "memory" in view.headline.partition("misses")[2]


def test_a_fit_that_did_not_converge_cannot_be_sent_to_the_sliders():
    fit = Visit(**{"data.start": "2017", "data.end": "2017"}).view.card("fit")
    assert "Not converged" in fit.caption
    assert not fit.buttons


def test_garbled_names_are_mended_from_the_menu():
    visit = Visit()
    visit.upload("more/code_page_932.csv")
    assert "Japanese" in visit.menu("read encoding").options.values()
    assert ["Column", "終値"] in visit.act("read encoding", "cp932").card("understood").cells


def packed(seed):
    """A small file that takes a megabyte once it is read."""
    return gzip.compress(f"Close\n{seed + 3}\n".encode() + b"100.5\n101.5\n" * 30_000)


def test_what_is_kept_is_counted_for_each_viewer_and_for_the_server(monkeypatch):
    monkeypatch.setattr(uploads, "_kept", WeakKeyDictionary())
    monkeypatch.setattr(uploads, "MAX_BYTES", 2_500_000)
    monkeypatch.setattr(uploads, "SERVER_BYTES", 3_500_000)

    def upload(visit, number):
        visit.session.act(Event("upload", (f"{number}.gz", packed(number))))
        visit.page.controls(visit.scenario)
        return str(getattr(visit.page._uploads.waiting, "refusal", ""))

    first, second = Visit(), Visit()
    assert [upload(first, 0), upload(first, 1), upload(second, 0)] == [""] * 3
    assert "would take 3 MB of memory" in upload(first, 2)
    assert "for all viewers together" in upload(second, 1)
    assert (first.page.uploads(), second.page.uploads()) == (["0.gz", "1.gz"], ["0.gz"])
    first.session.close()
    assert upload(second, 1) == ""


def test_an_old_frame_keeps_only_its_own_series_of_an_outdated_reading():
    kept, content = uploads.Uploads(), (FILES / "yfinance_two_tickers.csv").read_bytes()
    kept.accept(finish(uploads.read_steps(uploads.File("two", "two", content))))
    shown, other = kept.entries.values()
    other = ref(other.series.returns)
    kept.accept(finish(uploads.read_steps(shown.file.read_with("decimal", "point"))))
    until(lambda: other() is None)


def test_an_upload_is_let_go_once_the_reader_has_taken_it():
    content = reading.ReadOnce((FILES / "nasdaq.csv").read_bytes())
    assert reading.read(content, {}, uploads.SERVER_BYTES).series
    assert content.closed


def test_a_pool_measured_in_steps_is_the_whole_pool(monkeypatch):
    monkeypatch.setattr(measuring, "_SERIES_PER_STEP", 1)
    both = selection.Selection(("sp500", "nasdaq"), left_out=(("S&P 500", "2008"),))
    stepwise = finish(measuring.measure_steps(both, Estimators())).memory
    sample = stats.pool(series.returns for series in both.used())
    assert stepwise.acfs.squared == pytest.approx(stats.return_acfs(sample).squared)
    assert stepwise.signed_null == pytest.approx(stats.robust_null_band(sample))
