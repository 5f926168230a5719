#include "libs/nccl/exchange.h"

#include <numeric>
#include <utility>

#include "libs/nccl/numbers.h"
#include "support/language.h"

namespace lockstep::libs::nccl {
namespace {

constexpr const char* kPatternNames[] = {
    "ncclAllReduce", "ncclReduceScatter", "ncclReduce",  "ncclBroadcast", "ncclAllGather",
    "ncclAlltoAll",  "ncclGather",        "ncclScatter", "ncclSend",      "ncclRecv"};

}  // namespace

Channel Request::channel() const {
  return isCollective()             ? Channel::Collective
         : pattern == Pattern::Send ? Channel::Data
                                    : Channel::Receipt;
}

std::string Request::describe() const {
  std::string text = std::string(kPatternNames[static_cast<int>(pattern)]) + "(count " +
                     std::to_string(count) + ", " + nameOf(type);
  if (op) text += std::string(", ") + nameOf(*op);
  if (root) text += (isCollective() ? ", root " : ", peer ") + std::to_string(*root);
  return text + ")";
}

Exchange::Exchange(const Reach& reach, const Operation& operation, uint64_t launch)
    : it_(operation), label_{it_.channel(), it_.ticket, launch} {
  size_t targetBytes = it_.pattern == Pattern::AllReduce ? it_.count * sizeOf(it_.type) : 0;
  for (const int peer : partners()) {
    const auto [out, in] = partsFor(peer);
    sourceBytes_ = std::max(sourceBytes_, out.first + out.bytes);
    targetBytes = std::max(targetBytes, in.first + in.bytes);
  }
  source_ = reach.find(vectorAt("sendbuff", {it_.source, CUDA_R_8I}, sourceBytes_), Use::Read);
  target_ = reach.find(vectorAt("recvbuff", {it_.target, CUDA_R_8I}, targetBytes), Use::Write);
  if (it_.weight) weight_ = it_.weight->find(reach);
}

std::pair<Exchange::Part, Exchange::Part> Exchange::partsFor(int peer) const {
  const int rank = it_.mesh->rank(), ranks = it_.mesh->size();
  const size_t size = sizeOf(it_.type);
  const Part whole = {0, it_.count * size};
  const auto onlyIf = [](bool condition, Part part) { return condition ? part : Part(); };
  const auto blockOf = [&](int owner) { return Part{owner * whole.bytes, whole.bytes}; };
  const auto shareOf = [&](int owner) {
    const size_t begin = it_.count * owner / ranks, end = it_.count * (owner + 1) / ranks;
    return Part{begin * size, (end - begin) * size};
  };
  switch (it_.pattern) {
    // Each rank reduces its share, and then hands that round.
    case Pattern::AllReduce:
      return label_.round == 0 ? std::pair(shareOf(peer), shareOf(rank))
                               : std::pair(shareOf(rank), shareOf(peer));
    case Pattern::ReduceScatter: return {blockOf(peer), whole};
    case Pattern::Reduce: return {onlyIf(peer == it_.root, whole), onlyIf(rank == it_.root, whole)};
    case Pattern::Broadcast:
      return {onlyIf(rank == it_.root, whole), onlyIf(peer == it_.root, whole)};
    case Pattern::AllGather: return {whole, blockOf(peer)};
    case Pattern::AlltoAll: return {blockOf(peer), blockOf(peer)};
    case Pattern::Gather:
      return {onlyIf(peer == it_.root, whole), onlyIf(rank == it_.root, blockOf(peer))};
    case Pattern::Scatter:
      return {onlyIf(rank == it_.root, blockOf(peer)), onlyIf(peer == it_.root, whole)};
    case Pattern::Send: return {whole, {}};
    default: return {{}, whole};
  }
}

std::vector<int> Exchange::partners() const {
  if (!it_.isCollective()) return {it_.root.value_or(0)};
  std::vector<int> all(it_.mesh->size());
  std::iota(all.begin(), all.end(), 0);
  if (label_.round > 0) std::erase(all, it_.mesh->rank());
  return all;
}

Label Exchange::answerLabel() const {
  Label label = label_;
  if (!it_.isCollective())
    label.channel = it_.pattern == Pattern::Send ? Channel::Receipt : Channel::Data;
  return label;
}

void Exchange::send() {
  const std::byte* from = label_.round == 0 ? source_ : target_;
  if (weight_ != nullptr && label_.round == 0) {
    weighted_.assign(source_, source_ + sourceBytes_);
    scale(it_.type, weight_, weighted_);
    from = weighted_.data();
  }
  for (const int peer : partners()) {
    const auto [out, in] = partsFor(peer);
    if (!reduces()) it_.mesh->reserve(peer, answerLabel(), {target_ + in.first, in.bytes});
    it_.mesh->post(peer, label_, it_.describe(), {from + out.first, out.bytes});
  }
}

void Exchange::expectAgreement(int peer, const Message& message) const {
  Request partner = it_;
  if (!it_.isCollective()) {
    partner.pattern = it_.pattern == Pattern::Send ? Pattern::Recv : Pattern::Send;
    partner.root = it_.mesh->rank();
  }
  if (message.note == partner.describe()) return;
  throw abi::Misuse(
      abi::Misuse::Kind::Disagreement,
      tr("rank {0} calls {1}, but rank {2} calls {3}", it_.mesh->rank(), it_.describe(), peer,
         message.note),
      tr("ranks must make matching calls in the same order, or a GPU hangs or gives wrong data"));
}

void Exchange::deliver() {
  std::vector<const std::byte*> terms;
  for (const auto& [peer, message] : answers_) {
    if (reduces())
      terms.push_back(message.payload.get());
    else if (message.payload)
      std::copy_n(message.payload.get(), message.bytes, target_ + partsFor(peer).second.first);
  }
  const Part in = partsFor(0).second;
  if (it_.op && reduces()) reduce(*it_.op, it_.type, terms, {target_ + in.first, in.bytes});
}

bool Exchange::advance() {
  const bool begins = !std::exchange(hasSent_, true);
  if (begins) send();
  for (const int peer : partners()) {
    if (answers_.contains(peer)) continue;
    if (std::optional<Message> message = it_.mesh->take(peer, answerLabel())) {
      expectAgreement(peer, *message);
      answers_.emplace(peer, std::move(*message));
    }
  }
  // The target may be the source.
  if (awaited() || !it_.mesh->isFlushed()) return begins;
  deliver();
  answers_.clear();
  hasSent_ = false;
  ++label_.round;
  return true;
}

std::optional<std::pair<int, Label>> Exchange::awaited() const {
  if (!hasSent_) return {};
  for (const int peer : partners()) {
    if (!answers_.contains(peer)) return std::pair(peer, answerLabel());
  }
  return {};
}

}  // namespace lockstep::libs::nccl
