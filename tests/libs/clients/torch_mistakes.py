"""Tests that `lockstep check -- pytest` must tell apart."""

import torch
import triton
import triton.language as tl


@triton.jit
def double(x, y, n, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    tl.store(y + i, 2 * tl.load(x + i, mask=i < n), mask=i < n)  # kernel


def doubled(count, claimed, blocks):
    given = torch.ones(count, device="cuda")
    result = torch.empty_like(given)
    double[(blocks,)](given, result, claimed, 64)  # launch
    return result


def test_wrong_overrun():
    doubled(100, 128, 2)


def test_right_after_a_fault():
    assert doubled(100, 100, 2).sum().item() == 200


def test_wrong_grid_rounded_down():
    doubled(100, 100, 1).sum()


def test_right_views_and_gradients():
    table = torch.empty(4, 6, 8, device="cuda")
    table[:, ::2, 1:5] = 1
    weight = torch.ones(4, device="cuda", requires_grad=True)
    (table[:, ::2, 1:5] * weight).sum().backward()
    assert table.clone()[0, 0, 1].item() == 1


def test_wrong_stream_is_not_awaited():
    with torch.cuda.stream(torch.cuda.Stream()):
        result = doubled(100, 100, 2)
    result.sum()
