"""The horizon model's fit against the FIGARCH fit of `arch`, on the same days."""

from functools import partial

from arch import arch_model

from marketscope import prices
from marketscope import volatility as vo
from tests.benchmarks.harness import compare


def figarch(returns, M):
    model = arch_model(returns / returns.std(), mean="Zero", vol="FIGARCH", hold_back=M)
    return model.fit(disp="off")


def measure():
    sp500 = prices.builtin("sp500").returns
    student = vo.HorizonModel(d=1.4, B=0.1, noise="student")
    cases = [
        ("S&P 500, 1,000 days", sp500[-1000:], 500),
        ("S&P 500, 5,030 days", sp500, 500),
        ("NASDAQ, 5,030 days", prices.builtin("nasdaq").returns, 500),
        ("S&P 500, M = 20", sp500, 20),
        ("simulated, 50,000 days", vo.HorizonModel().simulate(50_000, seed=3).returns, 500),
        ("Student-t, 20,000 days, M = 5,000", student.simulate(20_000, seed=3).returns, 5000),
    ]
    for size, returns, M in cases:
        ours, theirs = partial(vo.HorizonModel.fit, returns, M=M), partial(figarch, returns, M)
        yield compare("Horizon fit", size, ours, "arch FIGARCH", theirs, target=2)
