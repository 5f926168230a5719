"""Random CUDA source gives the host's results, through the real front end and both builds."""

import pytest
from compare_kernels import BATCH, differences
from harness import LOCKSTEP


@pytest.mark.parametrize("first", range(0, 300, BATCH))
def test_kernels_agree_with_the_host(first):
    assert differences(str(LOCKSTEP), range(first, first + BATCH)) == ""


def test_a_byte_that_wraps_between_lanes_keeps_its_sign_in_64_bits():
    assert differences(str(LOCKSTEP), range(1678, 1679)) == ""
