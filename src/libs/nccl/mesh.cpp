#include "libs/nccl/mesh.h"

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <deque>
#include <thread>

namespace lockstep::libs::nccl {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

constexpr uint64_t kPumpsBeforeSleep = 100;

struct Header {
  Label label;
  uint64_t noteBytes, payloadBytes;
};

struct Outgoing {
  Header header;
  std::string note;
  const std::byte* payload;
};

struct Peer {
  asio::generic::stream_protocol::socket socket;
  std::deque<Outgoing> queue;
  Header header;
  Message incoming;
  bool hasLeft = false;
};

Message messageOf(std::string note, size_t bytes) {
  return {std::move(note), bytes, std::make_unique_for_overwrite<std::byte[]>(bytes)};
}

/// Asio would otherwise move 64 KiB at a time.
size_t untilError(const boost::system::error_code& error, size_t) { return error ? 0 : SIZE_MAX; }

}  // namespace

struct Mesh::Sockets {
  asio::io_context io;
  std::deque<Peer> peers;
};

Mesh::Mesh(const Links& links) : links_(links), sockets_(std::make_unique<Sockets>()) {
  for (int peer = 0; peer < size(); ++peer) {
    auto& socket =
        sockets_->peers.emplace_back(asio::generic::stream_protocol::socket(sockets_->io)).socket;
    if (peer == rank()) continue;
    socket.assign({AF_UNSPEC, 0}, links.sockets[peer]);
    readFrom(peer);
  }
}

Mesh::~Mesh() = default;

void Mesh::readFrom(int peer) {
  Peer& it = sockets_->peers[peer];
  asio::async_read(
      it.socket, asio::buffer(&it.header, sizeof it.header), [this, peer, &it](auto error, size_t) {
        if (error) return void(it.hasLeft = true);
        const std::span<std::byte> place = places_[{peer, it.header.label}];
        it.incoming = {std::string(it.header.noteBytes, 0), it.header.payloadBytes};
        if (place.size() != it.incoming.bytes)
          it.incoming = messageOf(it.incoming.note, it.incoming.bytes);
        std::byte* target = it.incoming.payload ? it.incoming.payload.get() : place.data();
        const std::array<asio::mutable_buffer, 2> parts = {asio::buffer(it.incoming.note),
                                                           asio::buffer(target, it.incoming.bytes)};
        asio::async_read(it.socket, parts, untilError, [this, peer, &it](auto failure, size_t) {
          if (failure) return void(it.hasLeft = true);
          inbox_.emplace(std::pair(peer, it.header.label), std::move(it.incoming));
          readFrom(peer);
        });
      });
}

void Mesh::writeTo(int peer) {
  Peer& it = sockets_->peers[peer];
  const Outgoing& next = it.queue.front();
  const std::array<asio::const_buffer, 3> parts = {
      asio::buffer(&next.header, sizeof next.header), asio::buffer(next.note),
      asio::buffer(next.payload, next.header.payloadBytes)};
  // If the peer has left, reading from it tells so.
  asio::async_write(it.socket, parts, untilError, [this, peer, &it](auto, size_t) {
    it.queue.pop_front();
    if (!it.queue.empty()) writeTo(peer);
  });
}

void Mesh::post(int peer, Label label, std::string note, std::span<const std::byte> payload) {
  if (peer == rank()) {
    Message message = messageOf(std::move(note), payload.size());
    std::ranges::copy(payload, message.payload.get());
    inbox_.emplace(std::pair(peer, label), std::move(message));
    return;
  }
  std::deque<Outgoing>& queue = sockets_->peers[peer].queue;
  queue.push_back({{label, note.size(), payload.size()}, std::move(note), payload.data()});
  if (queue.size() == 1) writeTo(peer);
}

bool Mesh::isFlushed() const {
  return std::ranges::all_of(sockets_->peers, [](const Peer& peer) { return peer.queue.empty(); });
}

std::optional<Message> Mesh::take(int peer, Label label) {
  auto node = inbox_.extract({peer, label});
  if (node) places_.erase({peer, label});
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

bool Mesh::neverSends(int peer, Label label) const {
  return sockets_->peers[peer].hasLeft && !inbox_.contains({peer, label});
}

bool Mesh::pump() {
  asio::io_context& io = sockets_->io;
  io.restart();
  idlePumps_ = io.poll() > 0 ? 0 : idlePumps_ + 1;
  if (idlePumps_ < kPumpsBeforeSleep) return idlePumps_ == 0;
  // A rank of this process may need this very thread, and Asio waits a millisecond at least.
  if (!isInOneProcess() && !io.stopped()) return io.run_one_for(1ms) > 0;
  std::this_thread::sleep_for(20us);
  return false;
}

void Mesh::fail() {
  hasFailed_ = true;
  for (Peer& peer : sockets_->peers) peer.socket.close();
}

void Mesh::abort() {
  isAborted_ = true;
  const std::lock_guard lock(mutex);
  fail();
}

}  // namespace lockstep::libs::nccl
