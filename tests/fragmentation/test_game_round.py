import numpy as np
import pytest

from marketscope import fragmentation as fr

MODEL = fr.Model(theta=(0.3, 0.45, 0.6), profit_fee=0.3, beta=10, r=0.1)
ROUND = fr.GameRound(MODEL, traders=400, auctions=60, seed=3)


def test_takings_are_the_means_of_a_plain_simulation():
    history = fr.Simulation(MODEL, 400, 3).advance(60).history
    share, trades, revenue = ROUND.takings()
    assert share == pytest.approx(history.shares.mean(axis=0))
    assert trades == pytest.approx(history.trades.sum(axis=0) / 400 / 60)
    assert revenue == pytest.approx(history.revenue.mean(axis=0))


def test_traders_remember_the_last_round():
    following = ROUND.next()
    learnt = fr.Simulation(MODEL, 400, 3).advance(60).attractions
    assert np.array_equal(following.start().attractions, learnt)
    assert following.seed != ROUND.seed


@pytest.mark.parametrize(("goal", "adapt"), [("share", "theta"), ("revenue", "theta_profit_fee")])
def test_a_best_response_scores_what_it_says_and_beats_a_grid(goal, adapt):
    *best, payoff = ROUND.best_response(0, goal, adapt)

    def score(own):
        terms = MODEL.terms()
        terms[:, 0] = own
        return getattr(ROUND.under(terms).takings(), goal)[0]

    assert score(best) == payoff > score(MODEL.terms()[:, 0])
    fees = np.linspace(0, 1, 6) if goal == "revenue" else [0.3]
    assert payoff >= max(score([theta, fee, 0]) for theta in np.linspace(0, 1, 6) for fee in fees)
    assert best[2] == 0
    assert best[0] == pytest.approx(0.5, abs=0.1)  # fair, as buyers and sellers are equally many


def test_a_market_that_moves_nothing_keeps_its_terms_and_bad_names_are_refused():
    assert ROUND.best_response(1, adapt="fixed") == (0.45, 0.3, 0, ROUND.takings().share[1])
    for arguments, words in ((3,), "from 0 to 2"), ((0, "shaer"), "did you mean 'share'"):
        with pytest.raises(ValueError, match=words):
            ROUND.best_response(*arguments)
