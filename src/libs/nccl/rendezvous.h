// How ranks find each other. An invitation names a thread that listens for them, and a secret. Each
// rank tells that thread where it listens itself, learns the same of all others, and connects to
// those before it. Then nothing listens any more.
#pragma once

#include <nccl.h>

#include <vector>

namespace lockstep::libs::nccl {

struct Links {
  int rank;
  std::vector<int> sockets;  ///< To each rank. Its own is -1.
  bool areInOneProcess;
};

ncclUniqueId invite();
/// Returns when all ranks have come.
Links meet(const ncclUniqueId& invitation, int rank, int count, int device, int deviceCount);
/// For the ranks of one thread, without any listening.
std::vector<Links> linkAll(int count);

}  // namespace lockstep::libs::nccl
