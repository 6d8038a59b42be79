from importlib.metadata import distribution
from pathlib import Path

INDEX_FILE = Path(distribution("great-tables").locate_file("great_tables/data/04-sp500.csv"))
