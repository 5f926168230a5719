#pragma once

namespace clang {
class AttributePool;
class CompilerInstance;
class Sema;
}  // namespace clang

namespace lockstep::compiler {

/// From now on, declarations that differ only in __host__ and __device__ are of one function. The
/// pool must last as long as the compilation.
void mergeExecutionSpaces(clang::Sema& sema, clang::AttributePool& pool);

/// Whether clang is in the middle of a function that runs only on the device, in either pass.
bool isInDeviceCode(const clang::Sema& sema);

/// Whether this is the device pass, and it is in the middle of a function for the host.
bool isSkimmingHostCode(const clang::CompilerInstance& compiler);

}  // namespace lockstep::compiler
