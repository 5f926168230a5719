// What the compiler adds to a program under --debuggable, and the debugger reads. Plain data.
//
// PTX knows nothing of types and scopes, so clang's description of them travels beside the code, as
// the *outline*: LLVM bitcode with nothing but debug metadata. The code stays valid PTX, and points
// into the outline in two ways:
//
//     .loc 1 12 3                          line 12; the column says "this function's third place"
//     mov.b64 __variable_2, %rd7;          %rd7 is the generic address of its variable 2
#pragma once

#include <string_view>

namespace lockstep::abi {

constexpr std::string_view kDebugBuildMacro = "__LOCKSTEP_DEBUG__";

/// The .global array that holds a unit's outline.
constexpr std::string_view kOutlineVariable = "__lockstep_outline";
constexpr std::string_view kVariableMark = "__variable_";

/// The outline's named metadata: a tuple of these fields for each function of the user's.
constexpr std::string_view kOutlineFunctions = "lockstep.functions";
enum OutlineFunctionField {
  kFunctionName,  ///< As in the PTX.
  kSubprogram,
  kPlaces,     ///< DILocations. Column 1 means the first, and column 0 none.
  kVariables,  ///< Pairs of a DILocalVariable and its DIExpression.
};

/// Likewise for each __device__, __constant__ and __shared__ variable.
constexpr std::string_view kOutlineGlobals = "lockstep.globals";
enum OutlineGlobalField { kGlobalName, kGlobalDescription };

}  // namespace lockstep::abi
