import pytest


@pytest.fixture(autouse=True)
def prepared_models(brain):
    """Their first use is slow, and tests here count on what a later one does."""
    other = brain.another("preparing")
    other.add("Anything", "--scope", "preparing")
    other.hits("anything", "--scope", "preparing")
