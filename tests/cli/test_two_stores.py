import pytest

from tests.two_stores import TwoStores


@pytest.mark.parametrize("seed", range(4))
def test_what_stands_is_what_a_plain_model_says(quick, seed):
    TwoStores(quick, seed).run(60)
