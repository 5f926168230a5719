// All the ladders as one program, since most of a ladder's build goes into the headers that they
// share. Its first argument names the ladder.
#include <cuda_pipeline.h>

#include <cfloat>

#include "common/cub_peer.h"
#include "common/gemm.h"
#include "common/png.h"
#include "common/reduce.h"
#include "common/tensor_cores.h"

namespace add {
#include "add.cu"
}
namespace blur {
#include "blur.cu"
}
namespace convolution {
#include "convolution.cu"
}
namespace hgemm {
#include "hgemm.cu"
}
namespace histogram {
#include "histogram.cu"
}
namespace reduce {
#include "reduce.cu"
}
namespace scan {
#include "scan.cu"
}
namespace sgemm {
#include "sgemm.cu"
}
namespace softmax {
#include "softmax.cu"
}
namespace transpose {
#include "transpose.cu"
}

namespace faulty {

int main(int argc, char** argv) {
  const Options options(argc, argv, {{"COUNT", 3, 3}});
  const Buffer<float> zeros(3);
  Ladder ladder(options, zeros, bytesMoved(12), {0.25});
  const auto set = [&](float last) {
    const float values[] = {0, 0, last};
    check(cudaMemcpy(zeros.device.data, values, sizeof values, cudaMemcpyHostToDevice));
  };
  ladder.step("right", [&] { set(0.25); });
  ladder.step("idle", [] {});
  ladder.step("wrong", [&] { set(0.5); });
  return ladder.exitStatus();
}

}  // namespace faulty

int main(int argc, char** argv) {
  const char* name = argv[1];
#define LADDER(ladder) \
  if (std::strcmp(name, #ladder) == 0) return ladder::main(argc - 1, argv + 1);
  LADDER(add)
  LADDER(blur)
  LADDER(convolution)
  LADDER(faulty)
  LADDER(hgemm)
  LADDER(histogram)
  LADDER(reduce)
  LADDER(scan)
  LADDER(sgemm)
  LADDER(softmax)
  LADDER(transpose)
  fail("no ladder is named %s", name);
}
