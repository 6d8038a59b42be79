"""phases"""

__all__: list[str] = []
