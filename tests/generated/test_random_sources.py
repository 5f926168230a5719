"""Random CUDA source gives the host's results, through the real front end and both builds."""

import pytest
from compare_kernels import BATCH, differences
from harness import LOCKSTEP


@pytest.mark.parametrize("first", range(0, 300, BATCH))
def test_kernels_agree_with_the_host(first):
    assert differences(str(LOCKSTEP), range(first, first + BATCH)) == ""
