"""The operators that only CUDA has, or that it does in another way than the CPU."""

from __future__ import annotations

from typing import Any

import torch

from .torch_operators import Operator, hide_from_compiler, kernels

aten = torch.ops.aten


class Copy(Operator):
    """A plain copy stays a cudaMemcpy, so that the tools see one."""

    @hide_from_compiler
    def __call__(self, keys: Any, *arguments: Any, **options: Any) -> Any:
        to, source = arguments[:2]
        if isinstance(source, torch.Tensor):
            forms = [
                (it.dtype, it.shape, it.is_contiguous(), it.is_conj(), it.is_neg())
                for it in (to, source)
            ]
            if to.device != source.device or (forms[0] == forms[1] and to.is_contiguous()):
                return self.original.call_boxed(keys, *arguments, **options)
        return super().__call__(keys, *arguments, **options)


def widening(softmax: Any) -> Any:
    return lambda x, axis, widens, **out: softmax(x.float() if widens else x, axis, False, **out)


def narrowing(backward: Any) -> Any:
    def kernel(gradient: Any, output: Any, axis: int, kind: Any, **out: Any) -> Any:
        result = backward(gradient, output, axis, output.dtype).to(kind)
        return next(iter(out.values())).resize_as_(result).copy_(result) if out else result

    return kernel


kernels.update(
    _softmax=widening(aten._softmax),
    _log_softmax=widening(aten._log_softmax),
    _softmax_backward_data=narrowing(aten._softmax_backward_data),
    _log_softmax_backward_data=narrowing(aten._log_softmax_backward_data),
    _use_cudnn_ctc_loss=lambda *_: False,
)


def plus(gates: Any, bias: Any) -> Any:
    return gates if bias is None else gates + bias


def lstm_cell(
    inputs: Any, hidden: Any, cell: Any, input_bias: Any = None, hidden_bias: Any = None
) -> Any:
    gates = plus(inputs, input_bias) + plus(hidden, hidden_bias)
    enter, forget, news, leave = gates.chunk(4, 1)
    cell = forget.sigmoid() * cell + enter.sigmoid() * news.tanh()
    return leave.sigmoid() * cell.tanh(), cell, gates


def gru_cell(
    inputs: Any, hidden: Any, state: Any, input_bias: Any = None, hidden_bias: Any = None
) -> Any:
    inputs, hidden = plus(inputs, input_bias).chunk(3, 1), plus(hidden, hidden_bias).chunk(3, 1)
    reset, keep = (inputs[0] + hidden[0]).sigmoid(), (inputs[1] + hidden[1]).sigmoid()
    news = (inputs[2] + reset * hidden[2]).tanh()
    return news + keep * (state - news), news


def attention(
    q: Any,
    k: Any,
    v: Any,
    mask: Any = None,
    dropout: float = 0,
    is_causal: bool = False,
    **options: Any,
) -> Any:
    """By its definition, whichever back end the program asks for."""
    if mask is not None and mask.dtype == torch.bool:
        mask = torch.zeros_like(mask, dtype=q.dtype).masked_fill_(~mask, -torch.inf)
    return aten._scaled_dot_product_attention_math(q, k, v, mask, dropout, is_causal, **options)[0]


# Made of other operators, so autograd knows their gradients.
COMPOSITES = {
    "aten::_thnn_fused_lstm_cell": lstm_cell,
    "aten::_thnn_fused_gru_cell": gru_cell,
    "aten::scaled_dot_product_attention": attention,
}
