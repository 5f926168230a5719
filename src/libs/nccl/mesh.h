// Messages between the ranks of a communicator. They move only while someone calls `pump`, so the
// library has no threads of its own.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "libs/nccl/rendezvous.h"

namespace lockstep::libs::nccl {

/// A send's data is answered by the receiver's receipt, since neither ends without the other.
enum class Channel : uint64_t { Collective, Data, Receipt, Host, Probe };

struct Label {
  Channel channel;
  uint64_t ticket = 0;  ///< Counts the channel's calls between two ranks.
  uint64_t launch = 0;  ///< Of a graph.
  uint64_t round = 0;

  auto operator<=>(const Label&) const = default;
};

struct Message {
  std::string note;
  size_t bytes = 0;
  std::unique_ptr<std::byte[]> payload;  ///< Null if it went straight to its place.
};

class Mesh {
 public:
  explicit Mesh(const Links& links);
  ~Mesh();

  int rank() const { return links_.rank; }
  int size() const { return static_cast<int>(links_.sockets.size()); }
  bool isInOneProcess() const { return links_.areInOneProcess; }
  bool hasFailed() const { return hasFailed_; }
  bool isAborted() const { return isAborted_; }
  void abort();

  /// The functions below need this.
  std::mutex mutex;

  /// The payload must stay as it is until the mesh is flushed.
  void post(int peer, Label label, std::string note, std::span<const std::byte> payload = {});
  bool isFlushed() const;
  /// The payload of that message may go here, if it has this size and has not begun to come.
  void reserve(int peer, Label label, std::span<std::byte> place) {
    places_[{peer, label}] = place;
  }
  std::optional<Message> take(int peer, Label label);
  /// Whether the peer has left without sending this.
  bool neverSends(int peer, Label label) const;
  /// False if nothing moved. When that has lasted, it sleeps a little.
  bool pump();
  /// The others see this rank leave.
  void fail();

 private:
  struct Sockets;

  void readFrom(int peer);
  void writeTo(int peer);

  Links links_;
  std::unique_ptr<Sockets> sockets_;
  std::multimap<std::pair<int, Label>, Message> inbox_;
  std::map<std::pair<int, Label>, std::span<std::byte>> places_;
  uint64_t idlePumps_ = 0;
  std::atomic<bool> hasFailed_ = false, isAborted_ = false;
};

}  // namespace lockstep::libs::nccl
