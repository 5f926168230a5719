"""Generates kernels with tangled control flow, and computes what they must print.

Every piece is written twice: in CUDA, and in Python for one thread. The Python version is a
generator that yields at barriers and warp-wide operations, so the expected result comes from plain
thread-by-thread execution that shares nothing with Lockstep.

usage: random_kernels.py SEED COUNT NAME     writes NAME.cu and NAME.expected
"""

import random
import sys
from collections import defaultdict
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path

MASK = 0xFFFFFFFF
BLOCKS = 3
INPUTS = 16384
ROW = 4
VARIABLES = "abcd"
SHAPES = [
    (1, 1, 1), (5, 1, 1), (32, 1, 1), (33, 1, 1), (64, 1, 1), (100, 1, 1), (128, 1, 1), (8, 8, 1),
    (16, 4, 1), (32, 3, 1), (7, 5, 3), (4, 4, 4), (20, 6, 1), (2, 24, 1), (48, 2, 1), (16, 3, 2),
]  # fmt: skip

PRELUDE = f"""#include <cstdio>
#include <vector>
typedef unsigned u;
__device__ __noinline__ u mix(u x, u y) {{ return x & 1 ? x * 3 + y : x / 2 ^ y; }}
__device__ u tree(u x, u depth) {{
  return depth ? tree(x + 1, depth - 1) * tree(x ^ 5, depth / 2) + x : x;
}}
template <class Kernel> void run(const char* name, Kernel kernel, dim3 block) {{
  std::vector<u> in({INPUTS}), out({BLOCKS} * block.x * block.y * block.z * {ROW + 1} + 8);
  for (u i = 0; i < in.size(); i++) in[i] = i * 2654435761u ^ i * i >> 3;
  u *deviceIn, *deviceOut, sum = 0;
  cudaMalloc(&deviceIn, in.size() * 4);
  cudaMalloc(&deviceOut, out.size() * 4);
  cudaMemcpy(deviceIn, in.data(), in.size() * 4, cudaMemcpyHostToDevice);
  cudaMemset(deviceOut, 0, out.size() * 4);
  u* rows = deviceOut + 8;
  u* flat = rows + (out.size() - 8) / {ROW + 1} * {ROW};
  kernel<<<{BLOCKS}, block>>>(deviceIn, deviceOut, rows, flat, 7);
  cudaError_t error = cudaMemcpy(out.data(), deviceOut, out.size() * 4, cudaMemcpyDeviceToHost);
  for (u word : out) sum = sum * 31 + word;
  printf("%s %s %08x\\n", name, cudaGetErrorName(error), sum);
  cudaFree(deviceIn);
  cudaFree(deviceOut);
}}
"""


def mix(x, y):
    return (x * 3 + y) & MASK if x & 1 else x // 2 ^ y


def tree(x, depth):
    return (tree(x + 1 & MASK, depth - 1) * tree(x ^ 5, depth // 2) + x) & MASK if depth else x


def signed(x):
    return x - (x >> 31 << 32)


class Jump(Exception):
    """A `goto` out of several loops."""


@dataclass(frozen=True)
class Scope:
    depth: int = 0
    together: bool = True  # All threads that have not exited come here, equally often.
    uniforms: tuple = ("blockIdx_x", "p")
    counters: tuple = ()
    in_free_loop: bool = False  # The nearest loop has no barrier, so lanes may leave it alone.
    label: str = ""  # Where a `goto` may lead.


class Kernel:
    def __init__(self, name, rng):
        self.name, self.rng, self.shape = name, rng, rng.choice(SHAPES)
        self.threads = prod(self.shape)
        self.recurses = rng.random() < 0.1
        self.cuda, self.python, self.indent, self.names = [], [], 1, 0
        self.statements(Scope(), 6)

    def line(self, cuda, python=None):
        if cuda:
            self.cuda.append("  " * self.indent + cuda)
        if python:
            self.python.append("  " * self.indent + python)

    def nest(self, cuda, python, scope, count):
        self.line(cuda + " {", python + ":")
        self.indent += 1
        self.line("", "pass")
        self.statements(replace(scope, depth=scope.depth + 1), count)
        self.indent -= 1
        self.line("}")

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def index(self, scope):
        """A small expression, valid in both languages, that mostly has a regular shape."""
        pick = self.rng.choice
        thread = pick(
            [
                "g",
                "t",
                "x",
                "y",
                "(t / 4)",
                "(t % 16)",
                "(t ^ 5)",
                "(127 - t)",
                "(x + y * p)",
                "(y + x * p)",
            ]
        )
        other = pick([*scope.uniforms, *scope.counters, "0", "3"])
        return f"({thread} * {pick([1, 1, 1, 2, 3, 4, 33])} + {other})"

    def value(self, scope, depth=2):
        pick = self.rng.choice
        if depth == 0:
            text = pick([*VARIABLES * 2, *scope.uniforms, *scope.counters, "t", "x", "y", "z", "g"])
            return text, text.replace("/", "//")
        (c1, p1), (c2, p2) = (self.value(scope, self.rng.randrange(depth)) for _ in range(2))
        index = self.index(scope)
        where = index.replace("/", "//")
        constant = self.rng.randrange(1, 32)
        operator = pick("+-*^&|")
        choices = [
            *[(f"{c1} {operator} {c2}", f"{p1} {operator} {p2}")] * 4,
            (f"{c1} * {constant}u + 1", f"{p1} * {constant} + 1"),
            (f"{c1} >> {constant}", f"{p1} >> {constant}"),
            (f"{c1} / ({c2} % 9 + 1)", f"{p1} // ({p2} % 9 + 1)"),
            (f"{c2} ? {c1} % {c2} : 1", f"{p1} % {p2} if {p2} else 1"),
            (f"u(min(int({c1}), int({c2})))", f"min(signed({p1}), signed({p2}))"),
            (f"mix({c1}, {c2})", f"mix({p1}, {p2})"),
            (f"in[{index}]", f"inputs[{where}]"),
            (f"in[int{index}]", f"inputs[{where}]"),
            (f"in[{index} % (p * 9)]", f"inputs[{where} % (p * 9)]"),
            (f"in[min({index}, p * 11)]", f"inputs[min({where}, p * 11)]"),
            (f"in[{c1} % {INPUTS}]", f"inputs[{p1} % {INPUTS}]"),
            (
                f"g >= {constant} ? in[g - {constant}] : 9",
                f"inputs[g - {constant}] if g >= {constant} else 9",
            ),
            (
                f"u(((const unsigned char*)in)[{index}])",
                f"inputs[{where} // 4] >> {where} % 4 * 8 & 255",
            ),
            (
                f"u(((const size_t*)in)[g] >> {constant})",
                f"(inputs[2 * g] | inputs[2 * g + 1] << 32) >> {constant}",
            ),
            (
                "((const uint4*)in)[g].x + ((const uint4*)in)[g].z",
                "inputs[4 * g] + inputs[4 * g + 2]",
            ),
            (f"own[{c1} % 6]", f"own[{p1} % 6]"),
        ]
        if self.recurses:
            choices += [(f"tree({c1}, {c2} % 4)", f"tree({p1}, {p2} % 4)")] * 2
        cuda, python = pick(choices)
        return f"({cuda})", f"(({python}) & {MASK})"

    def condition(self, scope):
        cuda, python = self.value(scope, 1)
        limit = self.rng.randrange(self.threads + 1)
        index = self.index(scope)
        return self.rng.choice(
            [
                (f"{cuda} % 3 == 1", f"{python} % 3 == 1"),
                (f"{cuda} & 4", f"{python} & 4"),
                (f"t < {limit}", f"t < {limit}"),
                (f"t == {limit}", f"t == {limit}"),
                (f"t - 9 < {limit}u", f"(t - 9) & {MASK} < {limit}"),
                (f"{index} > p * 5 && x != 2", f"{index.replace('/', '//')} > p * 5 and x != 2"),
                (f"int(g) - 40 < int(p) || {cuda} & 1", f"g - 40 < p or {python} & 1"),
            ]
        )

    def statements(self, scope, count):
        for _ in range(count):
            kinds = [self.assign] * 3 + [self.store, self.count, self.leave]
            if scope.depth < 4:
                kinds += [self.branch, self.branch, self.loop, self.loop]
            if scope.together:
                kinds += [self.exchange, self.exchange, self.shuffle, self.vote]
            self.rng.choice(kinds)(scope)

    def assign(self, scope):
        target = self.rng.choice([*VARIABLES, "own[(a + t) % 6]", "own[p % 6]"])
        cuda, python = self.value(scope)
        target_in_python = target.replace("(a + t)", f"(a + t & {MASK})")
        self.line(
            f"{target} += {cuda};", f"{target_in_python} = {target_in_python} + {python} & {MASK}"
        )

    def store(self, scope):
        cuda, python = self.value(scope)
        if self.rng.random() < 0.3:
            self.line(
                "((uint4*)rows)[g] = make_uint4(a, b, c, d);",
                "rows[4 * g : 4 * g + 4] = a, b, c, d",
            )
        else:
            place = self.rng.choice(["flat[g]", "rows[4 * g + 1]", "rows[4 * g + b % 4]"])
            self.line(f"{place} ^= {cuda};", f"{place} ^= {python}")

    def count(self, scope):
        cuda, python = self.value(scope, 1)
        slot = self.rng.choice(["0", "t % 8", "a % 8"])
        self.line(f"atomicAdd(&totals[{slot}], {cuda});", f"totals[{slot}] += {python}")

    def leave(self, scope):
        ways = [("return;", "return")] if self.rng.random() < 0.4 else []
        if scope.in_free_loop:
            ways += [("break;", "break"), ("continue;", "continue")]
        if scope.label:
            ways += [(f"goto {scope.label};", "raise Jump")]
        if ways:
            (cuda, python), way = self.condition(scope), self.rng.choice(ways)
            self.line(
                f"if (({cuda}) && (b ^ t) % 4 == 0) {way[0]}",
                f"if ({python}) and (b ^ t) % 4 == 0: {way[1]}",
            )

    def branch(self, scope):
        if self.rng.random() < 0.3:
            cuda = python = f"({self.rng.choice(scope.uniforms)} + {self.rng.randrange(2)}) & 1"
        else:
            (cuda, python), scope = self.condition(scope), replace(scope, together=False)
        self.nest(f"if ({cuda})", f"if {python}", scope, 2)
        if self.rng.random() < 0.5:
            self.nest("else", "else", scope, 2)

    def loop(self, scope):
        counter = self.fresh("i")
        is_uniform = self.rng.random() < 0.5
        if is_uniform:
            cuda = python = f"{self.rng.choice(scope.uniforms)} % 3 + 1"
        else:
            cuda, python = (f"{text} % 4" for text in self.value(scope, 1))
        if is_uniform and scope.together and self.rng.random() < 0.7:
            inner = replace(scope, uniforms=(*scope.uniforms, counter), in_free_loop=False)
        else:
            inner = replace(
                scope, together=False, counters=(*scope.counters, counter), in_free_loop=True
            )
            inner = replace(inner, label=scope.label or self.fresh("after"))
        if inner.label != scope.label:
            self.line("{", "try:")
            self.indent += 1
        head = f"for (u {counter} = 0, end = {cuda}; {counter} < end; {counter}++)"
        self.nest(head, f"for {counter} in range({python})", inner, 3)
        if inner.label != scope.label:
            self.indent -= 1
            self.line(f"}} {inner.label}:;", "except Jump: pass")

    def exchange(self, scope):
        cuda, python = self.value(scope, 1)
        source = f"{self.rng.choice([self.index(scope), 'c', 'p'])} % {self.threads}"
        target = self.rng.choice(VARIABLES)
        self.line(f"shared[t] = {cuda};", f"shared[t] = {python}")
        self.line("__syncthreads();", "yield 'barrier', 0")
        self.line(
            f"{target} ^= shared[{source}];", f"{target} ^= shared[{source.replace('/', '//')}]"
        )
        if self.rng.random() < 0.8:
            self.line("__syncthreads();", "yield 'barrier', 0")
        else:
            self.line(
                "d += __syncthreads_count(a & 1);", f"d = d + (yield 'barrier', a & 1) & {MASK}"
            )

    def shuffle(self, scope):
        cuda, python = self.rng.choice([self.condition(scope), ("true", "True")])
        source = self.rng.choice(["(t ^ 1)", "(t + 4)", "(t + p)", "p", "b"]) + " % 32"
        self.line(
            f"members = __ballot_sync(~0u, {cuda});", f"members = ballot((yield 'warp', {python}))"
        )
        self.line(f"if (members >> t % 32 & 1) {{ u got = __shfl_sync(members, a, {source});")
        self.line(f"  if (members >> {source} & 1) c += got; }}", "values = yield 'warp', a")
        self.line(
            "", f"if members >> t % 32 & members >> {source} & 1: c = c + values[{source}] & {MASK}"
        )

    def vote(self, scope):
        cuda, python = self.condition(scope)
        self.line(
            f"b += __ballot_sync(~0u, {cuda});",
            f"b = b + ballot((yield 'warp', {python})) & {MASK}",
        )

    def source(self):
        x, y, _ = self.shape
        return f"""__global__ void {self.name}(const u* in, u* totals, u* rows, u* flat, u p) {{
  __shared__ u shared[{self.threads}];
  const u x = threadIdx.x, y = threadIdx.y, z = threadIdx.z, blockIdx_x = blockIdx.x;
  const u t = x + {x} * (y + {y} * z), g = blockIdx.x * {self.threads} + t;
  u a = in[g], b = t, c = p, d = 1, own[6] = {{}}, members;
  shared[t] = g;
{chr(10).join(self.cuda)}
  flat[g] += a + 3 * b + 5 * c + 7 * d + own[t % 6];
}}
"""

    def expected(self):
        size = BLOCKS * self.threads
        inputs = [(i * 2654435761 & MASK) ^ (i * i >> 3) for i in range(INPUTS)]
        memory = {"inputs": inputs, "totals": [0] * 8, "rows": [0] * size * ROW, "flat": [0] * size}
        helpers = {"mix": mix, "tree": tree, "signed": signed, "Jump": Jump, "ballot": ballot}
        program = [
            "def thread(blockIdx_x, t, g, x, y, z, shared, p=7):",
            "  a, b, c, d, own = inputs[g], t, p, 1, [0] * 6",
            "  shared[t] = g",
            *self.python,
            "  flat[g] += a + 3 * b + 5 * c + 7 * d + own[t % 6]",
            "  yield from ()",
        ]
        names = {**memory, **helpers}
        exec("\n".join(program), names)
        width, height, _ = self.shape
        for block in range(BLOCKS):
            shared = [0] * self.threads
            run_block(
                {
                    t: names["thread"](
                        block,
                        t,
                        block * self.threads + t,
                        t % width,
                        t // width % height,
                        t // width // height,
                        shared,
                    )
                    for t in range(self.threads)
                }
            )
        checksum = 0
        for word in memory["totals"] + memory["rows"] + memory["flat"]:
            checksum = checksum * 31 + word & MASK
        return f"{self.name} cudaSuccess {checksum:08x}\n"


def ballot(votes):
    return sum(1 << lane for lane, vote in votes.items() if vote)


def run_block(threads):
    """All threads that have not exited always wait at the same operation."""
    replies = dict.fromkeys(threads)
    while replies:
        requests = {
            t: request for t, reply in replies.items() if (request := resume(threads[t], reply))
        }
        warps = defaultdict(dict)
        for t, (_, value) in requests.items():
            warps[t // 32][t % 32] = value
        total = sum(value for kind, value in requests.values() if kind == "barrier")
        replies = {
            t: warps[t // 32] if kind == "warp" else total for t, (kind, _) in requests.items()
        }


def resume(thread, reply):
    try:
        return thread.send(reply)
    except StopIteration:
        return None


def generate(seed, count):
    """A program with `count` kernels, and its output."""
    kernels = [Kernel(f"kernel{n}", random.Random(n)) for n in range(seed, seed + count)]
    launches = "".join(f'  run("{k.name}", {k.name}, dim3{k.shape});\n' for k in kernels)
    source = PRELUDE + "".join(k.source() for k in kernels) + f"int main() {{\n{launches}}}\n"
    return source, "".join(k.expected() for k in kernels)


if __name__ == "__main__":
    for suffix, text in zip((".cu", ".expected"), generate(*map(int, sys.argv[1:3])), strict=True):
        Path(sys.argv[3] + suffix).write_text(text)
