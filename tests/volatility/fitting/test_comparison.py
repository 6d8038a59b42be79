import numpy as np
import pytest
from arch import arch_model
from scipy.signal import lfilter

from marketscope import prices
from marketscope import volatility as vo
from marketscope.volatility.fitting import compare_models, comparison, contenders
from tests.volatility.fitting.test_fit import estimates, literal_terms
from tests.volatility.fitting.test_student_fits import returned

SP500 = 100 * prices.builtin("sp500").returns


def test_the_horizon_model_loses_on_the_sp500():
    found = compare_models(SP500, noise="normal")
    horizon, garch, figarch, *_ = found.scores
    likelihoods = [each.log_likelihood for each in (horizon, garch, figarch)]
    assert likelihoods == pytest.approx([-6412.9, -6119.3, -6110.1], abs=0.06)
    assert figarch.bic == pytest.approx(4 * np.log(4530) + 2 * 6110.1, abs=0.2)
    assert horizon.loss > max(garch.loss, figarch.loss)
    assert all(each.converged for each in found.scores)


def test_ours_beats_garch_and_every_rival_is_scored_as_arch_scores_it():
    found = compare_models(SP500)
    assert found.difference("Leverage", "GARCH(1,1)").verdict == "better"
    assert found.difference("Horizon", "GARCH(1,1)").verdict == "worse"
    assert found.difference("Leverage", "TARCH").verdict == "undecided"
    assert {name: part.verdict for name, part in found.parts.items()} == dict.fromkeys(
        contenders.PARTS, "better"
    )
    for score in found.scores[1:6]:
        options = contenders.CONTENDERS[score.name]
        fit = arch_model(SP500, mean="Zero", dist="t", hold_back=500, **options).fit(disp="off")
        assert (score.log_likelihood, score.bic) == pytest.approx(
            (fit.loglikelihood, fit.bic), abs=0.05
        )


def test_the_horizon_model_wins_on_its_own_returns():
    returns = vo.HorizonModel(B=0.15, d=1.3, M=20).simulate(days=3000, seed=1).returns
    found = compare_models(returns, M=20, noise="normal")
    assert found.best("bic").name == "Horizon"
    assert found.difference("Horizon", "GARCH(1,1)").verdict == "better"
    early = vo.HorizonModel.fit(returns[: -found.held_out], M=20)
    terms = literal_terms(returns, *estimates(early), 20)
    assert found.scores[0].loss == pytest.approx(-terms[-found.held_out :].mean())


@pytest.mark.parametrize("name", contenders.CONTENDERS)
def test_no_contender_sees_the_day_that_it_forecasts(name):
    def sigma(returns):
        model = contenders.CONTENDERS[name]
        return returned(contenders.fitted_steps(model, returns, 50, "student", 600)).sigma

    changed = SP500[:900].copy()
    changed[600:] *= -3
    before, after = sigma(SP500[:900]), sigma(changed)
    assert (before[:551] == after[:551]).all()
    assert before[551] != after[551]


@pytest.mark.parametrize(("fault", "problem"), [("sigma", "blew up"), ("flag", "not converged")])
def test_a_rival_that_fails_is_marked_and_never_counted(fault, problem, monkeypatch):
    from arch.univariate import EGARCH
    from arch.univariate.base import ARCHModelResult

    if fault == "flag":
        failing = property(lambda fit: 9 * isinstance(fit.model.volatility, EGARCH))
        monkeypatch.setattr(ARCHModelResult, "convergence_flag", failing)
    else:
        usual = EGARCH.compute_variance

        def soaring(process, parameters, resids, sigma2, *rest):
            usual(process, parameters, resids, sigma2, *rest)[700:] *= 1e8
            return sigma2

        monkeypatch.setattr(EGARCH, "compute_variance", soaring)
    found = compare_models(SP500[:800], M=50)
    assert {s.name: s.problem for s in found.scores if not s.converged} == {"EGARCH": problem}
    assert found.difference("Leverage", "EGARCH") is None
    assert "EGARCH" not in {
        found.best(measure).name for measure in ("log_likelihood", "bic", "loss")
    }
    assert problem in repr(found)


def test_the_test_keeps_its_level_where_days_depend_on_each_other():
    leads = lfilter([1], [1, -0.4], np.random.default_rng(0).normal(size=(400, 1500)))
    found = [comparison._difference(each, np.zeros(1500)) for each in leads]
    assert 0.03 < np.mean([each.p_value < 0.05 for each in found]) < 0.09  # 0.2 if that is ignored
    assert all((each.p_value < 0.05) == (each.verdict != "undecided") for each in found)


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="too few"):
        compare_models(np.random.default_rng(0).normal(size=110))
    with pytest.raises(ValueError, match="did you mean 'student'"):
        compare_models(SP500, noise="students")
