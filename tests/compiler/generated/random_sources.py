"""Writes random CUDA kernels that have one right result, for threads.h to check on the host.

A kernel has no undefined behaviour and no race: signed arithmetic stays small or wraps by casts,
a thread writes only its own cells, and barriers and shuffles stand where all threads come.
"""

import random
from collections.abc import Callable

TYPES = {
    "int8_t": 8,
    "uint8_t": 8,
    "int16_t": 16,
    "uint16_t": 16,
    "int32_t": 32,
    "uint32_t": 32,
    "int64_t": 64,
    "uint64_t": 64,
}
BLOCKS = [
    (1, 1, 1),
    (7, 1, 1),
    (32, 1, 1),
    (33, 1, 1),
    (64, 1, 1),
    (100, 1, 1),
    (256, 1, 1),
    (5, 3, 1),
    (16, 4, 1),
    (8, 8, 2),
    (3, 5, 7),
    (17, 6, 1),
    (2, 33, 1),
]
EDGES = [0, 1, 2, 3, 7, 16, 31, 32, 127, 128, 255, 32767, 32768, 65535, 2**31 - 1, 2**31, 2**32 - 1]
CELLS = 4  # Of the output, for each thread.


def unsigned(kind: str) -> str:
    """The type in which arithmetic on `kind` wraps."""
    return "uint64_t" if TYPES[kind] == 64 else "uint32_t"


class Kernel:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.block = self.random.choice(BLOCKS)
        self.threads = self.block[0] * self.block[1] * self.block[2]
        # Only a large grid gets the tuned form that merges blocks.
        self.grid = self.random.choice([1, 2, 3, 3, 70 if self.threads <= 64 else 5])
        self.variables = {f"v{i}": self.random.choice(list(TYPES)) for i in range(4)}
        self.counters: list[str] = []
        self.ready: list[str] = []
        self.layout = self.random.choice(
            [
                "id * 4 + {}",
                "{} * total + id",
                "(total - 1 - id) * 4 + {}",
                "{} * total + (id + 5) % total",
            ]
        )

    def one_of(self, *makers: Callable[[], str]) -> str:
        return self.random.choice(makers)()

    def small(self) -> str:
        """An int far from overflow, so that the compiler may trust its sums."""
        pick = self.random.choice
        base = pick(
            ["id", "id", "rank", "(int)threadIdx.x", "(int)threadIdx.y", "first", *self.counters]
        )
        factor = pick([1, 1, 1, 2, 3, 4, 8, -1, -4])
        return f"({base} * {factor} + {pick(['0', '1', '16', '-3', 'first', 'first * 4', '100'])})"

    def index(self) -> str:
        """Within the table, which reaches 65536 elements each way."""
        narrow = self.random.choice(["int8_t", "uint8_t", "int16_t", "int16_t", "uint16_t"])
        edge = self.random.choice([16, 120, 250, 32760, 65530, -32760])
        return self.one_of(
            lambda: f"({narrow})({self.small()} + {edge})",
            lambda: f"({narrow}){self.small()} + {self.random.randrange(-9, 1)}",
            lambda: f"({narrow})({self.expression(1)})",
            lambda: f"(int)((uint32_t){self.small()} + wrap + 0x7ffffff0u)",
            lambda: f"(uint32_t)id + 0x7ffffff0u + wrap + {self.random.randrange(9)}u",
            lambda: f"({self.small()} & {self.random.choice([7, 31, 255, 0xFFF0])})",
            lambda: f"{self.small()} % {self.random.choice(['5', '64', 'period'])}",
            lambda: f"{self.small()} / {self.random.choice(['2', '3', 'period'])}",
            self.small,
        )

    def load(self) -> str:
        return f"((const {self.random.choice(list(TYPES))}*)table)[{self.index()}]"

    def cell(self) -> str:
        """One of the thread's own, or a part of it. `out` and `alias` are the same memory."""
        kind = self.random.choice(["uint64_t", "uint64_t", "int32_t", "uint16_t", "int8_t"])
        place = self.layout.format(self.random.randrange(CELLS))
        parts = 64 // TYPES[kind]
        pointer = self.random.choice(["out", "alias"])
        return f"(({kind}*){pointer})[({place}) * {parts} + {self.random.randrange(parts)}]"

    def leaf(self) -> str:
        if self.ready and self.random.random() < 0.5:
            return self.random.choice(self.ready)
        return self.one_of(
            self.small,
            self.load,
            self.cell,
            lambda: f"{self.random.choice(EDGES)}u",
            lambda: f"{self.random.getrandbits(64)}ull",
        )

    def expression(self, depth: int = 2) -> str:
        if depth == 0 or self.random.random() < 0.2:
            return self.leaf()
        pick = self.random.choice
        kind = pick(list(TYPES))
        wide = unsigned(kind)
        a, b = self.expression(depth - 1), self.expression(depth - 1)
        shift = f"(({wide}){b} & {max(TYPES[kind], 32) - 1})"
        return self.one_of(
            lambda: f"({kind})(({wide}){a} {pick('+-*')} ({wide}){b})",
            lambda: f"({kind})(({wide}){a} {pick('+-*')} ({wide}){b})",
            lambda: f"(({kind}){a} {pick('&|^')} ({kind}){b})",
            lambda: f"({kind})(({wide}){a} << {shift})",
            lambda: f"(({kind}){a} >> {shift})",
            lambda: f"(({kind}){a} {pick('/%')} ({kind})((({wide}){b} & 63) + 1))",
            lambda: f"(({kind}){a} {pick('/%')} ({kind}){pick([3, 7, 10, 16])})",
            lambda: f"({self.condition(depth - 1)} ? ({kind}){a} : ({kind}){b})",
            lambda: f"{pick(['least', 'greatest'])}<{kind}>({a}, {b})",
            lambda: f"__builtin_popcountll({a})",
        )

    def condition(self, depth: int = 1) -> str:
        pick = self.random.choice
        kind, order = pick(list(TYPES)), pick(["<", "<=", ">", ">=", "==", "!="])
        return self.one_of(
            lambda: f"(({kind}){self.expression(depth)} {order} ({kind}){self.expression(depth)})",
            lambda: (
                f"(({kind}){self.small()} {order} ({kind}){pick(['first', 'period', '20', '130'])})"
            ),
            lambda: f"(rank {order} {self.random.randrange(self.threads + 1)})",
            lambda: f"(({self.expression(depth)} & {pick([1, 2, 6])}) != 0)",
        )

    def mix(self, value: str) -> str:
        name = self.random.choice(self.ready)
        return f"{name} = (uint64_t){name} * 3 + (uint64_t)({value});"

    def loop(self, header: str, body: Callable[[], str]) -> str:
        counter = f"i{len(self.counters)}"
        self.counters.append(counter)
        text = f"for ({header.replace('@', counter)}) {{ {body()} }}"
        self.counters.pop()
        return text

    def divergent(self, depth: int, in_loop: bool = False) -> str:
        """A statement that some threads may pass over."""
        makers: list[Callable[[], str]] = [
            lambda: self.mix(self.expression()),
            lambda: self.mix(self.load()),
            lambda: f"{self.cell()} = {self.expression()};",
            lambda: f"own[(uint32_t){self.leaf()} % 5] ^= {self.leaf()};",
            lambda: (
                f"atomicAdd(sums + (uint32_t){self.leaf()} % {self.random.choice([1, 8])}, "
                f"(uint32_t){self.leaf()});"
            ),
        ]
        if in_loop:
            makers.append(
                lambda: f"if {self.condition()} {self.random.choice(['break', 'continue'])};"
            )
        if depth > 0:

            def inner(looping: bool = in_loop) -> str:
                return " ".join(
                    self.divergent(depth - 1, looping) for _ in range(self.random.randint(1, 2))
                )

            def header() -> str:
                return self.one_of(
                    lambda: f"int @ = 0, @end = (uint32_t){self.leaf()} % 5; @ < @end; ++@",
                    lambda: f"int @ = rank; @ < {self.threads + 44}; @ += {max(self.threads, 16)}",
                    lambda: "int @ = rank % 7; @ > 0; @ >>= 1",
                )

            makers += [
                lambda: f"if {self.condition()} {{ {inner()} }}",
                lambda: f"if {self.condition()} {{ {inner()} }} else {{ {inner()} }}",
                lambda: self.loop(header(), lambda: inner(True)),
                lambda: self.loop(header(), lambda: inner(True)),
            ]
        return self.one_of(*makers)

    def exchange(self) -> str:
        count = self.threads
        kind = self.random.choice(["uint8_t", "int16_t", "uint32_t", "uint64_t"])
        mine = self.random.choice(["rank", f"{count - 1} - rank", f"(rank + 3) % {count}"])
        other = self.one_of(
            lambda: f"(uint32_t){self.leaf()} % {count}",
            lambda: f"(rank + 1) % {count}",
            lambda: "rank / 2",
            lambda: "rank > 0 ? rank - 1 : 0",
        )
        return (
            f"(({kind}*)tile)[{mine}] = {self.expression(1)}; __syncthreads(); "
            f"{self.mix(f'(({kind}*)tile)[{other}]')} __syncthreads();"
        )

    def shuffle(self) -> str:
        """A lane that reads from one that does not exist drops what it gets."""
        value = f"({self.random.choice(['uint32_t', 'uint64_t'])}){self.leaf()}"
        step = self.random.choice([1, 2, 5, 16])
        return self.one_of(
            lambda: self.mix(f"__shfl_sync(members, {value}, (uint32_t){self.leaf()} % lanes)"),
            lambda: self.mix(f"__shfl_up_sync(members, {value}, {step})"),
            lambda: self.mix(
                f"__shfl_down_sync(members, {value}, {step}) * (lane + {step} < lanes)"
            ),
            lambda: self.mix(
                f"__shfl_xor_sync(members, {value}, {step}) * ((lane ^ {step}) < lanes)"
            ),
            lambda: self.mix(f"__ballot_sync(members, {self.condition()})"),
            lambda: (
                f"if (const uint32_t some = __ballot_sync(members, {self.condition()}); "
                "some >> lane & 1) " + self.mix(f"__shfl_sync(some, {value}, __builtin_ctz(some))")
            ),
        )

    def uniform(self, depth: int) -> str:
        """A statement to which all threads of the block come."""
        makers: list[Callable[[], str]] = [
            lambda: self.divergent(2),
            lambda: self.divergent(1),
            lambda: self.divergent(0),
            self.exchange,
            self.shuffle,
            lambda: self.mix(f"__syncthreads_count({self.condition()})"),
        ]
        if depth > 0:

            def inner() -> str:
                parts = [self.uniform(depth - 1) for _ in range(self.random.randint(1, 2))]
                parts.insert(
                    self.random.randint(0, 1), self.random.choice(["", "__syncthreads();"])
                )
                return " ".join(parts)

            bound = self.random.choice(["2", "rounds", "rounds", "(int)blockIdx.x % 3"])
            makers += [
                lambda: self.loop(f"int @ = 0; @ < {bound}; ++@", inner),
                lambda: self.loop(f"int @ = 0; @ < {bound}; ++@", inner),
                lambda: f"if (blockIdx.x % 2 == {self.random.randrange(2)}) {{ {inner()} }}",
            ]
        return self.one_of(*makers)

    def source(self) -> str:
        lines = [f"KERNEL(k{self.seed}) {{", f"BEGIN({self.threads})"]
        for name, kind in self.variables.items():
            lines.append(f"{kind} {name} = {self.leaf()};")
            self.ready.append(name)
        lines += [self.uniform(1) for _ in range(self.random.randint(1, 3))]
        digest = " + ".join(f"(uint64_t){name} * {2 * i + 1}" for i, name in enumerate(self.ready))
        lines.append(f"out[{self.layout.format(0)}] ^= {digest} + own[rank % 5];")
        return "\n  ".join(lines) + "\n}\n"

    def launch(self) -> str:
        first = random.Random(self.seed).choice([0, 1, 30, -70, 8186])
        shape = ", ".join(map(str, self.block))
        return f"COMPARE(k{self.seed}, {self.grid}, dim3({shape}), {first});"


def program(seeds: range) -> str:
    """Prints the name of each kernel whose result differs from the host's, and then their count."""
    kernels = [Kernel(seed) for seed in seeds]
    bodies = "".join(kernel.source() for kernel in kernels)
    launches = "\n  ".join(kernel.launch() for kernel in kernels)
    return (
        f'#include "threads.h"\n{bodies}\n#include "on_host.h"\nnamespace host {{\n{bodies}}}\n'
        f'int main() {{\n  {launches}\n  printf("%d differ\\n", differing);\n}}\n'
    )
