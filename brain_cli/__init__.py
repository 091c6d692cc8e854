"""A second brain for the terminal. The names in `__all__` are public; all else is private."""

# The launcher imports this file, so it imports nothing until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain_cli.api import Answer, Brain, BrainError, Filters, Hit, Memory

__all__ = ["Answer", "Brain", "BrainError", "Filters", "Hit", "Memory"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'brain_cli' has no attribute {name!r}")
    from brain_cli import api

    return getattr(api, name)
