"""The equations of Feng et al. (2012) and of our leverage model, each after a sentence."""

HERDING = (
    (
        "Each day the n₀ traders fall at random into c groups. A group buys with probability "
        "p, sells with probability p, or holds. The return and the number of trades are",
        r"r_t = n_\text{buy} - n_\text{sell}, \qquad N_t = n_\text{buy} + n_\text{sell}",
    ),
    (
        "A large move leaves fewer groups. Their number is rounded and kept within 1 to n₀. "
        "These forms are our reconstruction from a summary of the paper.",
        r"c_{t+1} \sim \mathcal{N}(m, b\,m), \qquad "
        r"m = \min\left(n_0, \left(\frac{n_0}{\max(|r_t|, 1)}\right)^{\omega}\right)",
    ),
    (
        "The paper measures p from trading velocities and the institutions' share s.",
        r"p = \frac{1}{2 \cdot 250}\,\frac{V - s\,V_f}{1 - s}",
    ),
    (
        "Given yesterday's return, today's variance is exactly",
        r"E(r_t^2) = 2p\,n_0 \left(1 + (n_0 - 1)\,E(1/c_t)\right)",
    ),
    (
        "The paper's Eq. 8 approximates that, and gives the one-day model.",
        r"r_t = \sigma_t \eta_t, \qquad \sigma_t^2 = 2p\,n_0\,|r_{t-1}|",
    ),
    (
        "Hill's exponent comes from the k values above a threshold u.",
        r"\xi = \frac{k}{\sum_{i=1}^{k} \ln(x_i / u)}",
    ),
)

LEVERAGE = (
    (
        "The leverage model is ours, not the paper's. It weighs rises and falls apart, and adds "
        "the sizes of past daily moves. The weights w ∝ i^−d and v ∝ (j + j₀)^−e each sum to 1.",
        r"\begin{aligned} \sigma_{t+1} = A &+ \sum_{i=1}^{M} w_i \left[B_+ (s_t - s_{t-i})_+ "
        r"+ B_- (s_{t-i} - s_t)_+\right] \\ &+ C \sum_{j=1}^{M} v_j\,|r_{t+1-j}| \end{aligned}",
    ),
)

HORIZON = (
    (
        "A return is the day's volatility times noise of zero mean and unit variance.",
        r"s_{t} - s_{t-1} = r_t = \sigma_t \eta_t",
    ),
    (
        "A trader with a horizon of i days reacts to the change of the log price over those "
        "days, and the share of such traders falls as a power of i (Eq. 11).",
        r"\sigma_{t+1} = A + B \sum_{i=1}^{M} i^{-d}\,|s_t - s_{t-i}|",
    ),
    (
        "The correlations of |r| and r² are fitted with powers of the lag.",
        r"\rho_{|r|}(\ell) \propto \ell^{-\gamma_1}, \qquad "
        r"\rho_{r^2}(\ell) \propto \ell^{-\gamma_2}",
    ),
    (
        "The paper ties both exponents to d (Eq. 12).",
        r"\gamma_1 = 2d - 2, \qquad 2d - 2 \le \gamma_2 \le 4d - 4",
    ),
    (
        "The limit B*, or F* for B₊ + B₋ + C, is the feedback at which the volatility, with "
        "A = 0, neither grows nor dies.",
        r"\lim_{t \to \infty} \frac{\ln \sigma_t}{t} = 0",
    ),
)
