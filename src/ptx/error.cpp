#include "ptx/error.h"

#include "support/language.h"

namespace lockstep::ptx {

Error::Error(Position where, const std::string& message)
    : UserError(tr("PTX line {0}, column {1}: {2}", where.line, where.column, message)),
      position(where) {}

}  // namespace lockstep::ptx
