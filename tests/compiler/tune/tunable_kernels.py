"""Generates race-free kernels out of the pieces that tuning looks for."""

import random

PRELUDE = """#include <cstdio>
typedef unsigned u;
template <class Kernel> void run(Kernel kernel, u blocks) {
  static u *in, *out;
  const u count = 40000;
  if (!in) cudaMallocManaged(&in, count * 4), cudaMallocManaged(&out, count * 4);
  for (u i = 0; i < count; i++) in[i] = i * 2654435761u ^ i * i >> 3, out[i] = 0;
  kernel<<<blocks, 64, 256>>>(in + 512, out, blocks * 64 - 75, 3);
  u sum = cudaDeviceSynchronize();
  for (u i = 0; i < count; i++) sum = sum * 31 + out[i];
  printf("%08x\\n", sum);
}
"""


class Kernel:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.cooperates = self.rng.random() < 0.4

    def value(self):
        term = self.rng.choice(
            ["a", "b", "t", "g", "p", "gridDim.x", "in[g]", "in[t + p]", "in[a % 999]", "in[g - 1]"]
        )
        return f"({term} * {self.rng.randrange(1, 9)} + {self.rng.choice('abtg')})"

    def condition(self):
        return self.rng.choice(
            [
                "g < n",
                "g >= 130",
                "t < 40",
                "t % 2",
                "blockIdx.x % 3",
                "p > 2",
                "a & 4",
                "g % 7 < 5",
            ]
        )

    def statement(self, depth):
        target, value = self.rng.choice("ab"), self.value()
        choices = [
            f"{target} = {target} * 3 + {value};",
            f"{target} ^= {value};",
            f"out[g + 8] += {value};",
            f"atomicAdd(&out[t % 8], {value});",
        ]
        if depth < 2:
            one, other = self.statements(depth + 1, 2), self.statements(depth + 1, 1)
            choices += [
                f"if ({self.condition()}) {{ {one} }}",
                f"if ({self.condition()} && {self.condition()}) {{ {one} }} else {{ {other} }}",
                f"for (int k = 0; k < p; k++) {{ {other} }}",
            ]
        if not self.cooperates:
            choices += [f"if (!({self.condition()})) return;"]
        elif depth == 0:
            tile, source = self.rng.choice(["fixed", "sized"]), self.rng.choice(["in[t]", value])
            choices += 2 * [
                f"{tile}[t] = {source}; __syncthreads();"
                f"b += {tile}[(t + p) % 64]; __syncthreads();",
                f"{target} += __shfl_xor_sync(~0u, {value}, 1);",
            ]
        if self.rng.random() < 0.12:
            choices = [
                "for (int j = g; j < 2 * n; j += n / 3 + p) a = a * 5 + in[j / 2];",
                "for (int j = in[g] % 9; j < in[g + 1] % 41; j++) b = b * 3 + in[in[j] % 99];",
                "for (u k = 0; k < 7 * p && a % 8; k++) a = a * 5 + (a >> 9), b += k;",
                "for (int d = -4; d <= 4; d++) if (g + d >= 0 && g + d < n) a = a * 3 + in[g + d];",
            ]
        return self.rng.choice(choices)

    def statements(self, depth, count):
        return "\n".join(self.statement(depth) for _ in range(count))

    def source(self, name):
        return f"""__global__ void {name}(const u* in, u* out, int n, int p) {{
  __shared__ u fixed[64];
  extern __shared__ u sized[];
  const int t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
  u a = g * 77, b = t;
{self.statements(0, 4)}
  out[g + 8] += a + 3 * b;
}}
"""


def generate(first, count):
    seeds = range(first, first + count)
    kernels = "".join(Kernel(seed).source(f"kernel{seed}") for seed in seeds)
    launches = "".join(f"  run(kernel{seed}, {520 + seed % 5});\n" for seed in seeds)
    return f"{PRELUDE}{kernels}int main() {{\n{launches}}}\n"
