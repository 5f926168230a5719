// The symbols of liblockstep-cusolver.so.
#include "libs/cusolver/routines.h"
#include "libs/define_call.h"

struct cusolverDnParams {};
struct syevjInfo {};
struct gesvdjInfo {};

using namespace lockstep::libs;
using namespace lockstep::libs::solver;

constexpr auto at = pointee<CUSOLVER_STATUS_INVALID_VALUE>;
constexpr auto create = createDefault<CUSOLVER_STATUS_INVALID_VALUE>;
constexpr Version kVersion = {CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR, CUSOLVER_VER_PATCH};

#define LOCKSTEP_CUSOLVER_CALL(...) \
  LOCKSTEP_DEFINE_FROM_STATEMENT(CUSOLVER_STATUS_ALLOC_FAILED, __VA_ARGS__)
#include <lockstep/libs/cusolver.def>
