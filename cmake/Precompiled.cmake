# Reading the C++ library's and LLVM's headers takes longer than compiling most of our files. So these
# sets of them are read once. A target must have the same language options as its set.

set(standard algorithm array atomic bit bitset charconv chrono cmath cstring deque filesystem
             fstream functional map memory mutex numeric optional ranges set span sstream string
             thread tuple unordered_map variant vector)
set(numeric ${standard} complex)
set(llvm ${standard}
         llvm/ADT/PostOrderIterator.h llvm/ADT/StringExtras.h llvm/Analysis/LoopInfo.h
         llvm/Analysis/ValueTracking.h llvm/IR/DIBuilder.h llvm/IR/Dominators.h llvm/IR/IRBuilder.h
         llvm/IR/InstIterator.h llvm/IR/IntrinsicInst.h llvm/IR/Module.h llvm/IR/PatternMatch.h
         llvm/Passes/PassBuilder.h llvm/Target/TargetMachine.h llvm/Transforms/Utils/BasicBlockUtils.h
         llvm/Transforms/Utils/Cloning.h llvm/Transforms/Utils/Local.h)
set(clang ${standard}
          clang/AST/ASTContext.h clang/AST/Attr.h clang/Basic/DiagnosticSema.h
          clang/Frontend/CompilerInstance.h clang/Lex/Preprocessor.h clang/Sema/Sema.h)

file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
foreach(set standard numeric llvm clang)
  add_library(precompiled_${set} OBJECT ${PROJECT_BINARY_DIR}/nothing.cpp)
  set_target_properties(precompiled_${set} PROPERTIES UNITY_BUILD OFF)
  list(TRANSFORM ${set} REPLACE "(.+)" "<\\1>" OUTPUT_VARIABLE headers)
  target_precompile_headers(precompiled_${set} PRIVATE ${headers})
  target_link_libraries(precompiled_${set} PRIVATE llvm_headers)
endforeach()
# Without this, each product of complex numbers tests for infinities. A GPU's does not.
target_compile_options(precompiled_numeric PUBLIC -fcx-limited-range)

# lockstep_precompile(SET target...)
function(lockstep_precompile set)
  foreach(target ${ARGN})
    target_precompile_headers(${target} REUSE_FROM precompiled_${set})
  endforeach()
endfunction()
