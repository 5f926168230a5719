"""Trains a small transformer with one CUDA and one Triton kernel, and compares with the CPU.

lockstep run -- python transformer.py
lockstep check -- python transformer.py --overrun
"""

import copy
import sys
from pathlib import Path
from typing import Any

import torch
import triton
import triton.language as tl
from torch import nn
from torch.utils.cpp_extension import load

WORDS, WIDTH, LENGTH, BATCH, STEPS = 17, 24, 9, 3, 8

swish = load("swish", [str(Path(__file__).with_name("swish.cu"))])


class Swish(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: torch.Tensor) -> Any:
        context.save_for_backward(x)
        return swish.forward(x, "--overrun" not in sys.argv)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        return swish.backward(context.saved_tensors[0], gradient.contiguous())


@triton.jit
def softmax_rows(
    scores: tl.tensor, weights: tl.tensor, length: tl.tensor, BLOCK: tl.constexpr
) -> None:
    column = tl.arange(0, BLOCK)
    place = tl.program_id(0) * length + column
    row = tl.load(scores + place, mask=column < length, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(weights + place, powers / tl.sum(powers, 0), mask=column < length)


class Softmax(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, scores: torch.Tensor) -> Any:
        weights, length = torch.empty_like(scores), scores.shape[-1]
        rows = scores.numel() // length
        softmax_rows[(rows,)](scores, weights, length, triton.next_power_of_2(length))
        context.save_for_backward(weights)
        return weights

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        (weights,) = context.saved_tensors
        return weights * (gradient - (gradient * weights).sum(-1, keepdim=True))


class Transformer(nn.Module):
    """On the CPU it uses PyTorch's own softmax and swish."""

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.guess = nn.Embedding(WORDS, WIDTH), nn.Linear(WIDTH, WORDS)
        self.norm, self.project = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, words: torch.Tensor) -> Any:
        x = self.embed(words)
        query, key, value = self.project(self.norm(x)).chunk(3, -1)
        future = torch.full((LENGTH, LENGTH), -torch.inf, device=x.device).triu(1)
        scores = query @ key.mT / WIDTH**0.5 + future
        x = x + (Softmax.apply(scores) if x.is_cuda else scores.softmax(-1)) @ value
        activate = Swish.apply if x.is_cuda else nn.functional.silu
        return self.guess(x + self.narrow(activate(self.widen(x))))


def train(model: nn.Module, text: torch.Tensor) -> list[float]:
    optimiser = torch.optim.AdamW(model.parameters(), lr=0.01)
    losses = []
    for _ in range(STEPS):
        loss = nn.functional.cross_entropy(model(text[:, :-1]).mT, text[:, 1:])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


torch.manual_seed(0)
model, text = Transformer(), torch.randint(WORDS, (BATCH, LENGTH + 1))
on_device = train(copy.deepcopy(model).cuda(), text.cuda())
torch.testing.assert_close(on_device, train(model, text), rtol=1e-3, atol=0)
print(f"the loss falls from {on_device[0]:.2f} to {on_device[-1]:.2f}, as on the CPU")
