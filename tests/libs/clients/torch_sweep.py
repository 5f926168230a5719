"""Compares each operator of PyTorch's own test database on `cuda` with the CPU, in float32.

usage: lockstep run -- python torch_sweep.py [EVERY_NTH]
"""

import itertools
import sys
import warnings

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map

warnings.simplefilter("ignore")
EVERY = int(sys.argv[1]) if sys.argv[1:] else 1
SAMPLES = 8
# The first two run on one device only. The third reads outside its tensor, which a copy lacks.
LEFT_OUT = ("jiterator", "torch.ops.aten._scaled_dot_product_flash", "as_strided.partial_views")


def on_cpu(value):
    if isinstance(value, torch.Tensor):
        return value.cpu().clone()
    return "cpu" if isinstance(value, (str, torch.device)) and "cuda" in str(value) else value


def compare(op, sample):
    given = (sample.input, sample.args, sample.kwargs)
    first, rest, named = tree_map(on_cpu, given)
    try:
        expected = op(first, *rest, **named)
    except RuntimeError:
        return  # Such as LU without pivoting, which only CUDA has.
    result = op(sample.input, *sample.args, **sample.kwargs)
    sets_seed = hasattr(op.op, "__code__") and "wrapper_set_seed" in op.op.__code__.co_names
    is_random = sets_seed or "empty" in op.name
    for ours, theirs in zip(tree_leaves(result), tree_leaves(expected), strict=True):
        if not isinstance(ours, torch.Tensor):
            assert ours == theirs or ours != ours
        elif is_random:
            assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        else:
            torch.testing.assert_close(ours.cpu(), theirs, equal_nan=True, rtol=1e-3, atol=1e-4)


operators = [
    op
    for op in op_db
    if all(torch.float32 in op.supported_dtypes(device) for device in ("cpu", "cuda"))
    and not op.full_name.startswith(LEFT_OUT)
][::EVERY]
right = 0
for op in operators:
    try:
        for sample in itertools.islice(op.sample_inputs("cuda", torch.float32), SAMPLES):
            compare(op, sample)
        right += 1
    except Exception as error:
        print(op.full_name, type(error).__name__, *str(error).split("\n")[:1], flush=True)
print(right, "of", len(operators))
