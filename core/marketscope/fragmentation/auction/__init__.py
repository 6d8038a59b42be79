"""auction"""

__all__: list[str] = []
