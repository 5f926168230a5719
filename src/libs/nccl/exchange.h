// An operation in progress. It has one or two rounds. In each, a rank sends one message to each of
// its partners and waits for one from each, even an empty one. The message says what its sender has
// called, so ranks that disagree find out at once.
#pragma once

#include "libs/common/scalar.h"
#include "libs/nccl/mesh.h"

namespace lockstep::libs::nccl {

enum class Pattern {
  AllReduce,
  ReduceScatter,
  Reduce,
  Broadcast,
  AllGather,
  AlltoAll,
  Gather,
  Scatter,
  Send,
  Recv
};

struct Request {
  Pattern pattern;
  const void* source;
  void* target;
  size_t count;
  ncclDataType_t type;
  std::optional<ncclRedOp_t> op;
  std::optional<int> root;  ///< Or the peer.

  bool isCollective() const { return pattern < Pattern::Send; }
  /// The channel on which it posts.
  Channel channel() const;
  std::string describe() const;
};

/// The number of calls so far, for each channel and peer.
class Tickets {
 public:
  /// Collectives are counted together, since each is with all peers.
  uint64_t& of(Channel channel, int peer = 0) {
    return counts_[{channel, channel == Channel::Collective ? 0 : peer}];
  }

 private:
  std::map<std::pair<Channel, int>, uint64_t> counts_;
};

struct Operation : Request {
  std::shared_ptr<Mesh> mesh;
  std::optional<Scalar> weight;  ///< Of this rank's input.
  uint64_t ticket;
};

class Exchange {
 public:
  Exchange(const Reach& reach, const Operation& operation, uint64_t launch);

  const Operation& operation() const { return it_; }
  bool isDone() const { return label_.round == (it_.pattern == Pattern::AllReduce ? 2 : 1); }
  /// Under the mesh's lock. False if it can only wait.
  bool advance();
  /// The first rank whose message is missing, and the label of that.
  std::optional<std::pair<int, Label>> awaited() const;

 private:
  struct Part {
    size_t first = 0, bytes = 0;
  };

  /// What this round takes from the source for a peer, and where it puts the peer's data.
  std::pair<Part, Part> partsFor(int peer) const;
  std::vector<int> partners() const;
  bool reduces() const { return it_.op && label_.round == 0; }
  Label answerLabel() const;
  void send();
  void expectAgreement(int peer, const Message& message) const;
  void deliver();

  const Operation it_;
  Label label_;
  const std::byte *source_, *weight_ = nullptr;
  std::byte* target_;
  size_t sourceBytes_ = 0;
  std::vector<std::byte> weighted_;
  bool hasSent_ = false;
  std::map<int, Message> answers_;
};

}  // namespace lockstep::libs::nccl
