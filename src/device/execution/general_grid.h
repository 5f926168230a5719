// The blocks of a kernel that has the general schedule, which may wait for each other.
//
// A single-pass scan has block n spin until block n - 1 publishes its sum, and a grid-wide barrier
// has every block spin until the last arrives. So clusters start singly and in order, and one that
// waits is put aside with its memory while others run. As many may be aside as the GPU would hold.
#pragma once

#include "device/execution/cluster.h"
#include "device/execution/grid.h"

namespace lockstep::device {

class GeneralGrid final : public Grid {
 public:
  using Grid::Grid;

  uint64_t unclaimed() const override;
  bool isStuck() const override { return stuck_; }
  void giveUp() override;
  void conclude() override {
    suspended_.clear();
    Grid::conclude();
  }

 private:
  using ClusterPtr = std::unique_ptr<Cluster>;

  void runBlocks(Seat& seat) override;
  void resumeSuspended(const Seat& seat, uint64_t count);
  void startClusters(Seat& seat, uint64_t mostToSuspend);
  ClusterPtr makeCluster(Seat& seat);
  void begin(Cluster& cluster, uint64_t number);
  /// Returns whether the cluster has ended.
  bool advance(Cluster& cluster, const Seat& seat);
  GeneralBlock::Status resume(Cluster& cluster, Cluster::Block& block);
  void end(Cluster::Block& block);
  void suspend(ClusterPtr cluster);
  ClusterPtr takeSuspended();
  void watchForDeadlock();
  void takeFingerprint(Cluster::Block& block);

  const abi::Dim3 shape_ = launch_.clusterShape();
  const uint64_t clusterCount_ = launch_.grid.volume() / shape_.volume();
  const uint64_t residentLimit_ = launch_.cooperative ? clusterCount_ : launch_.residentClusters();
  std::atomic<uint64_t> started_ = 0, suspendedCount_ = 0;
  std::mutex mutex_;
  std::deque<ClusterPtr> suspended_;

  std::atomic<bool> progressed_ = true, suspicious_ = false, stuck_ = false;
  std::atomic<Clock::time_point> quietSince_;
  jit::Digest memoryFingerprint_ = {};
};

}  // namespace lockstep::device
