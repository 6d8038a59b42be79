"""A file of made-up stocks, three of which are of no use."""

import numpy as np
import pandas as pd

from marketscope import volatility as vo


def panel(days=700):
    returns = dict(
        zip(
            ["AAA", "=B1", "NEW", "THIN", "FLAT"],
            vo.LeverageModel(M=50).ensemble(days, 5),
            strict=True,
        )
    )
    returns["THIN"][np.arange(days) % 4 > 0] = 0
    returns["FLAT"][:] = 0
    table = 100 * np.exp(pd.DataFrame(returns, pd.bdate_range("2015-01-05", periods=days)).cumsum())
    table.iloc[:-20, 2] = np.nan
    return table.to_csv(index_label="Date").encode()
