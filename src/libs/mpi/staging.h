#pragma once

#include "libs/mpi/mirror.h"

namespace lockstep::mpi {

/// The device buffers of one operation. A call first names its buffers, and each that is on the
/// device is replaced by its mirror. What is read goes there at the start, and what is written
/// comes back at the finish.
class Staging {
 public:
  Staging() = default;
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  void reads(const void*& buffer, const Blocks& blocks);
  void writes(void*& buffer, const Blocks& blocks) { changes(buffer, {}, blocks); }
  void changes(void*& buffer, const Blocks& read, const Blocks& written);
  /// For the collectives in which MPI_IN_PLACE means that the input is in the output's buffer.
  void exchanges(const void*& from, const Blocks& sent, void*& to, const Blocks& received);
  /// A message may be shorter than the room for it. `read` is for MPI_Sendrecv_replace.
  void receives(void*& buffer, int count, MPI_Datatype type, const Blocks& read = {});
  /// Names the status in which a blocking call will tell the message's length.
  void watches(MPI_Status*& status);

  bool isEmpty() const { return buffers_.empty(); }

  /// These throw Failure. A finish without a start does nothing.
  void start();
  void finish() { finish(*status_); }
  void finish(const MPI_Status& status);

 private:
  struct Buffer {
    Mirror mirror;
    std::vector<Rows> read, written;
  };

  /// False if the buffer stays as it is.
  bool mirror(void*& buffer, const Blocks& blocks);

  std::vector<Buffer> buffers_;
  std::optional<Block> room_;  ///< In the last buffer.
  MPI_Status ownStatus_ = {};
  MPI_Status* status_ = &ownStatus_;
  bool isUnderWay_ = false;
};

/// Gives what `call` gives. If that throws, the communicator's error handler hears of it.
template <class Call>
int guarded(MPI_Comm comm, Call call) {
  int code = MPI_SUCCESS;
  try {
    return call();
  } catch (const Failure& failure) {
    code = failure.code;
  } catch (const std::bad_alloc&) {
    code = MPI_ERR_NO_MEM;
  }
  PMPI_Comm_call_errhandler(comm, code);
  return code;
}

}  // namespace lockstep::mpi
