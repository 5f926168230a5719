"""What scripts do with PyTorch's `cuda` device. test_pytorch.py runs these under Lockstep."""

import copy

import pytest
import torch
import triton
import triton.language as tl
from torch import nn
from torch.testing import assert_close


@triton.autotune([triton.Config({"B": size}) for size in (32, 128)], key=["n"])
@triton.jit
def tuned_double(x, y, n, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    tl.store(y + i, 2 * tl.load(x + i, mask=i < n), mask=i < n)


@triton.jit
def increment(x, B: tl.constexpr):
    tl.store(x + tl.arange(0, B), tl.load(x + tl.arange(0, B)) + 1)


@pytest.mark.parametrize(
    "call",
    [
        lambda x, y: x + y,
        lambda x, y: x @ y,
        lambda x, y: torch.cat([x, y]),
        lambda x, y: y.add_(x),
        lambda x, y: x + y.to("cuda:1"),
    ],
)
def test_mixing_devices_gives_pytorchs_error(call):
    with pytest.raises(RuntimeError, match="same device"):
        call(torch.ones(2, 2, device="cuda"), torch.ones(2, 2))


def test_what_a_gpu_refuses_fails():
    x = torch.ones(4, 4, device="cuda")
    with pytest.raises(RuntimeError, match="not implemented for 'Long'"):
        x.long() @ x.long()
    with pytest.raises(RuntimeError, match="single memory location"):
        x[1:] += x[:-1]
    with pytest.raises(RuntimeError, match="generator"):
        torch.rand(2, device="cuda", generator=torch.Generator())


def test_a_kernel_that_slips_past_raises():
    indices, values = torch.tensor([[0, 0]], device="cuda"), torch.ones(2, device="cuda")
    with pytest.raises((RuntimeError, NotImplementedError)):
        torch.sparse_coo_tensor(indices, values, (2,)).coalesce().values().cpu()
    assert values.sum().item() == 2


def test_outputs_are_resized_and_views_written():
    x, out = torch.arange(6.0, device="cuda").view(2, 3), torch.empty(0, device="cuda")
    assert torch.mul(x, 2, out=out) is out
    x.t()[1].fill_(9)
    assert (out.tolist(), x.tolist()) == ([[0, 2, 4], [6, 8, 10]], [[0, 9, 2], [3, 9, 5]])


def test_each_generator_has_its_own_numbers():
    torch.manual_seed(1)
    on_cpu, state = torch.get_rng_state(), torch.cuda.get_rng_state()
    first, second = torch.rand(5, device="cuda"), torch.rand(5, device="cuda")
    assert not first.equal(second) and on_cpu.equal(torch.get_rng_state())
    torch.cuda.set_rng_state(state)
    assert first.equal(torch.rand(5, device="cuda"))
    own = torch.Generator("cuda").manual_seed(1)
    assert first.equal(torch.rand(5, device="cuda", generator=own))


def test_second_device_and_memory_statistics():
    before = torch.cuda.memory_allocated(1)
    x = torch.ones(1024, device="cuda:1")
    assert torch.cuda.memory_allocated(1) == before + 4096
    assert ((x * 2).device.index, (x * 2).to("cuda:0").sum().item()) == (1, 2048)


def test_an_operator_follows_the_kernel_before_it_in_its_stream():
    x = torch.zeros(32, device="cuda")
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(50):
            increment[(1,)](x, 32)
        total = x.sum().to("cpu", non_blocking=True)
    side.synchronize()
    assert total.item() == 1600


@pytest.mark.parametrize(
    ("make", "shape"),
    [
        (
            lambda: nn.Sequential(nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3), nn.MaxPool2d(2)),
            (2, 2, 8, 8),
        ),
        (lambda: nn.TransformerEncoderLayer(8, 2, 16, dropout=0), (3, 2, 8)),
        (lambda: nn.LSTM(4, 5, 2), (3, 2, 4)),
        (lambda: nn.GRU(4, 5), (3, 2, 4)),
        (lambda: nn.RMSNorm(4), (3, 4)),
    ],
)
def test_layers_have_the_cpus_gradients(make, shape):
    def gradients(layer, x):
        result = layer(x)
        (result[0] if isinstance(result, tuple) else result).sin().sum().backward()
        return [parameter.grad.cpu() for parameter in layer.parameters()]

    layer, x = make(), torch.randn(shape)
    ours = gradients(copy.deepcopy(layer).cuda(), x.cuda())
    assert_close(ours, gradients(layer, x), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("kind", [torch.half, torch.bfloat16])
def test_mixed_precision_trains(kind):
    layer, x = nn.Linear(8, 4).cuda(), torch.randn(16, 8).pin_memory().cuda(non_blocking=True)
    optimiser = torch.optim.Adam(layer.parameters(), lr=0.1, fused=True)
    scaler, losses = torch.amp.GradScaler(init_scale=8), []
    for _ in range(10):
        with torch.autocast("cuda", kind):
            assert layer(x).dtype == kind
            loss = nn.functional.cross_entropy(layer(x), torch.zeros(16, device="cuda").long())
        optimiser.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimiser)
        scaler.update()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 2


def test_attention_with_a_chosen_back_end():
    q = torch.randn(1, 2, 8, 16).half()
    with nn.attention.sdpa_kernel(nn.attention.SDPBackend.FLASH_ATTENTION):
        ours = nn.functional.scaled_dot_product_attention(*[q.cuda()] * 3, is_causal=True)
    expected = nn.functional.scaled_dot_product_attention(q, q, q, is_causal=True)
    assert_close(ours.cpu(), expected, atol=5e-3, rtol=5e-3)


def test_tritons_autotuner():
    x, y = torch.arange(100.0, device="cuda"), torch.empty(100, device="cuda")
    tuned_double[lambda options: (triton.cdiv(100, options["B"]),)](x, y, 100)
    assert y.equal(2 * x)


def test_compiled_function_and_its_gradient():
    def function(x, w):
        return (x @ w).relu().softmax(1).square().sum()

    x, w = torch.randn(5, 7, device="cuda"), torch.randn(7, 9, device="cuda", requires_grad=True)
    ours = torch.autograd.grad(torch.compile(function)(x, w), w)
    assert_close(ours, torch.autograd.grad(function(x, w), w))


def test_profiler_records_operators():
    with torch.profiler.profile() as profile:
        torch.ones(4, device="cuda").exp()
    assert "aten::exp" in profile.key_averages().table()


def test_a_graph_replays_own_kernels_and_refuses_operators():
    x, graph = torch.zeros(32, device="cuda"), torch.cuda.CUDAGraph()
    increment[(1,)](x, 32)
    with torch.cuda.graph(graph):
        increment[(1,)](x, 32)
    graph.replay()
    graph.replay()
    assert x.tolist() == [3] * 32
    with pytest.raises(RuntimeError, match="aten::add"), torch.cuda.graph(torch.cuda.CUDAGraph()):
        x + x
    assert x.sum().item() == 96
