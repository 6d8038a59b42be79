"""What a shared server allows. The library and the command line go as far as the bounds do."""

from marketscope.errors import InputError
from marketscope_app.scenario import Scenario

MAX_VIEWERS = 100
MAX_WITH_RETURNING = 200  # a lost connection counts on for a while beside its successor
MAX_WAITING_REQUESTS = 200
LARGEST = {"run.traders": 1_000_000, "sample.days": 1_000_000}


def check_limits(scenario: Scenario) -> None:
    for path, largest in LARGEST.items():
        section, field = scenario.locate(path)
        if (value := getattr(section, str(field.name))) > largest:
            raise InputError(
                f"{path} can be at most {largest:,} in the dashboard, not {value:,}; "
                "use `marketscope run` for more"
            )
