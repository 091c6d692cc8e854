"""The public Python names."""

from brain_cli.brain import Brain
from brain_cli.errors import BrainError
from brain_cli.model import Filters, Memory
from brain_cli.results import Answer, Hit

__all__ = ["Answer", "Brain", "BrainError", "Filters", "Hit", "Memory"]
