"""The Herding page's parameters."""

from marketscope.fields import Flag
from marketscope.parameters import Parameters
from marketscope.volatility import HerdingModel, OneDayModel, Velocities
from marketscope.volatility.noise import dof_field, noise_field


class HerdingOptions(Parameters):
    from_velocities = Flag(
        False,
        label="Set p from trading velocities",
        doc="Work p out from how often shares change hands, as the paper does.",
    )
    one_day = Flag(
        False,
        label="Show the one-day model",
        doc="Add Eq. 8's model to the tails and the Hill plot. With normal noise it has no power "
        "law, yet Hill's estimator finds an exponent.",
    )
    noise = noise_field()
    dof = dof_field()

    def models(
        self, herding: HerdingModel, velocities: Velocities
    ) -> tuple[HerdingModel, OneDayModel]:
        """The herding model with the p that is in force, and its one-day counterpart."""
        model = herding.replace(p=velocities.p) if self.from_velocities else herding
        return model, OneDayModel(n0=model.n0, p=model.p, noise=self.noise, dof=self.dof)


SECTIONS = {"herding": HerdingModel, "herding_options": HerdingOptions, "velocities": Velocities}
