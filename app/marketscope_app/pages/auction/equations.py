"""The first paper's equations, as the pages show them."""

RULES = (
    (
        "Each round a trader picks market m with a chance that grows with their attraction to it.",
        r"p_m = \frac{e^{\beta A_m}}{\sum_k e^{\beta A_k}}",
    ),
    (
        "They come as a buyer with probability p_B and bid b, or else as a seller and ask a.",
        r"b \sim N(\delta, \sigma_b^2), \qquad a \sim N(0, \sigma_a^2)",
    ),
    (
        "Each market sets one price from the mean bid and ask of that round. Bids below it and "
        "asks above it are invalid; the rest are paired at random.",
        r"\pi = \langle a \rangle + \theta \, (\langle b \rangle - \langle a \rangle)",
    ),
    (
        "A buyer who trades has the surplus G = b − π, and a seller G = π − a. The market keeps "
        "the share φ of it and charges c; the paper has no fees. Everyone else scores 0.",
        r"S = (1 - \varphi) \, G - c",
    ),
    (
        "All attractions fade, and that of the chosen market gains the score.",
        r"A_m \leftarrow (1 - r) \, A_m + r \, S \, [m \text{ was chosen}]",
    ),
)

DRIFT = (
    (
        "With long memory the differences x = A₁ − Aₘ drift. P is the mean score at a market, "
        "which depends on its buyers per seller f.",
        r"\mu_m = g_m - x_m, \qquad g_m = p_1 P_1 - p_m P_m",
    ),
    (
        "They also diffuse. Q is the mean squared score.",
        r"\Sigma_{mn} = p_1 Q_1 + [m = n] \, p_m Q_m - x_m g_n - x_n g_m + x_m x_n",
    ),
)

DENSITY = (
    (
        "The density ρ of a class then obeys the paper's Eq. 4, in the time t = rounds × r.",
        r"\partial_t \rho = - \sum_m \partial_m (\mu_m \rho)"
        r" + \frac{r}{2} \sum_{m,n} \partial_m \partial_n (\Sigma_{mn} \rho)",
    ),
)

ESCAPE = (
    (
        "The action of a path measures how hard it goes against the drift, with lengths and "
        "angles in the metric Σ⁻¹. The escape path is the one of least action.",
        r"S = \int \left( |dx| \, |\mu| - \langle dx, \mu \rangle \right)",
    ),
    (
        "That is the Gaussian action. The exact one keeps the whole law of a score s, which "
        "moves x along the direction u of the chosen market.",
        r"S = \int \max_{H \le 0} q \cdot dx, \qquad"
        r" H = \ln \sum_m p_m \, \mathrm{E} \, e^{s \, q \cdot u_m} - q \cdot x",
    ),
    (
        "Escapes happen at a rate of order exp(−S/r). W is the least total action of a tree of "
        "escapes that all lead to one peak; only peaks of depth 0 stay large as r → 0.",
        r"\text{depth}_i = W_i - \min_j W_j, \qquad \text{weight}_i \sim e^{-\text{depth}_i / r}",
    ),
)

COMPETITION = (
    (
        "An adaptive market tries one of its terms x a little higher and a little lower, and moves "
        "the way that gave it more of its goal U. Its step h halves whenever it turns.",
        r"x \leftarrow x + h \cdot \mathrm{sign} \left[ U(x + h) - U(x - h) \right]",
    ),
    (
        "In an equilibrium no market can gain by other terms, once traders with long memory have "
        "answered the change.",
        r"x_m = \arg\max_x U_m(x, x_{-m})",
    ),
    (
        "Markets that seek traders mostly end at the θ at which valid bids and asks balance. Here "
        "f̄ is the whole population's buyers per seller, and Φ the normal distribution function.",
        r"\Phi(\theta \delta / \sigma_a) = \bar f \, \Phi((1 - \theta) \delta / \sigma_b)",
    ),
)
