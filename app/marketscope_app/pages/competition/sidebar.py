"""The Competition page's controls: what all markets do, and what the one in focus does."""

from dataclasses import replace

from marketscope import fragmentation as fr
from marketscope.fields import Choice
from marketscope_app.pages.auction.sidebar import model_groups
from marketscope_app.pages.competition.run import opening_rounds
from marketscope_app.scenario import Scenario
from marketscope_app.sections import Rivalry
from marketscope_app.session.content import Event
from marketscope_app.session.controls import Control, Group, Menu, Setting

_MIXED = ""
_MENUS = {
    f"{scope} {name}": Choice(each.default, options=each.options, label=label, doc=each.doc)
    for scope, name, label in (
        ("all", "adapt", "Every market moves"),
        ("all", "goal", "Every market seeks"),
        ("one", "adapt", "This market moves"),
        ("one", "goal", "This market seeks"),
        ("one", "presence", "This market is"),
    )
    for each in [Rivalry.param[name].each]
}
_START = "Where markets start. A slider that you move overrules its market."


def groups(model: fr.Model, rivalry: Rivalry) -> list[Group]:
    focus = rivalry.focus(model.markets)

    def menu(action: str) -> Menu:
        scope, name = action.split()
        field, names = _MENUS[action], rivalry.each(name, model.markets)
        if scope == "one" or len(set(names)) == 1:
            return Menu(field, action, field.options, names[focus])
        return Menu(field, action, {_MIXED: "Each its own way"} | field.options, _MIXED)

    numbers = {m: f"Market {m}" for m in range(1, model.markets + 1)}
    one: list[Control] = [Setting("competition.market", options=numbers, value=focus + 1)]
    one += [*map(menu, ("one adapt", "one goal", "one presence"))]
    if "late" in rivalry.each("presence", model.markets):
        one.append("competition.entry")
    main, fees, *rest = model_groups(model, [], running=True)
    terms = [Setting("markets.theta", note=_START), "markets.profit_fee", *main.controls[1:]]
    return [
        Group("Competition", [menu("all adapt"), menu("all goal")]),
        replace(main, controls=terms),
        Group("One market", [*one, "competition.fee"]),
        replace(fees, title="Trade fee", controls=["markets.trade_fee"]),
        *rest,
        Group("View", ["competition.speed"], folded=True),
    ]


def choose(scenario: Scenario, event: Event) -> Scenario | None:
    """Take the choice of one of the menus."""
    if event.action not in _MENUS or event.value == _MIXED:
        return None
    rivalry, markets = scenario[Rivalry], scenario[fr.Model].markets
    scope, name = event.action.split()
    names = rivalry.each(name, markets) if scope == "one" else [event.value]
    names[rivalry.focus(len(names))] = event.value
    rivalry = rivalry.replace(**{name: names[0] if len(set(names)) == 1 else names})
    opening_rounds(rivalry, markets)  # refuses to close the last market
    return scenario.with_sections(rivalry)
