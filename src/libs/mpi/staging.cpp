#include "libs/mpi/staging.h"

#include <utility>

namespace lockstep::mpi {

Staging::~Staging() {
  if (room_) release(room_->type);
}

bool Staging::mirror(void*& buffer, const Blocks& blocks) {
  if (buffer == MPI_IN_PLACE || blocks.empty()) return false;
  std::optional<Mirror> mirror = Mirror::of(buffer, spanOf(blocks));
  if (!mirror) return false;
  buffer = mirror->standIn();
  buffers_.push_back({std::move(*mirror)});
  return true;
}

void Staging::reads(const void*& buffer, const Blocks& blocks) {
  void* address = const_cast<void*>(buffer);
  changes(address, blocks, {});
  buffer = address;
}

void Staging::changes(void*& buffer, const Blocks& read, const Blocks& written) {
  Blocks all = read;
  all.insert(all.end(), written.begin(), written.end());
  if (!mirror(buffer, all)) return;
  buffers_.back().read = rowsOf(read);
  buffers_.back().written = rowsOf(written);
}

void Staging::exchanges(const void*& from, const Blocks& sent, void*& to, const Blocks& received) {
  changes(to, from == MPI_IN_PLACE ? received : Blocks(), received);
  reads(from, sent);
}

void Staging::receives(void*& buffer, int count, MPI_Datatype type, const Blocks& read) {
  const Blocks room = items(count, type);
  if (!mirror(buffer, room)) return;
  buffers_.back().read = rowsOf(read);
  // The program may free its datatype before the message arrives.
  room_ = {0, count, keep(type)};
}

void Staging::watches(MPI_Status*& status) {
  if (room_ && status == MPI_STATUS_IGNORE) status = &ownStatus_;
  if (room_) status_ = status;
}

void Staging::start() {
  for (const Buffer& buffer : buffers_) buffer.mirror.download(buffer.read);
  isUnderWay_ = true;
}

void Staging::finish(const MPI_Status& status) {
  if (!std::exchange(isUnderWay_, false)) return;
  if (room_) {
    int isCancelled = 0;
    MPI_Count bytes = 0;
    PMPI_Test_cancelled(&status, &isCancelled);
    if (isCancelled == 0) PMPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    buffers_.back().written = rowsOf(*room_, bytes);
  }
  for (const Buffer& buffer : buffers_) buffer.mirror.upload(buffer.written);
}

}  // namespace lockstep::mpi
