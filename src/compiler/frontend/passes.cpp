#include "compiler/frontend/passes.h"
namespace lockstep::compiler { void addPasses(clang::CompilerInstance&) {} }
