// What debug_build.cpp and stand_ins.cpp share.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

#include "compiler/frontend/ir/debug_build.h"

namespace lockstep::compiler {

inline bool isIn(const Folders& folders, const llvm::DIFile* file) {
  if (file == nullptr) return true;
  const auto normal = [](const std::filesystem::path& path) {
    return absolute(path).lexically_normal().string();
  };
  const std::string path =
      normal(std::filesystem::path(file->getDirectory().str()) / file->getFilename().str());
  return llvm::any_of(folders,
                      [&](const auto& folder) { return path.starts_with(normal(folder / "")); });
}

template <class List, class Predicate>
llvm::MDTuple* without(llvm::LLVMContext& context, const List& list, Predicate isUnwanted) {
  llvm::SmallVector<llvm::Metadata*> kept;
  for (auto* element : list) {
    if (!isUnwanted(element)) kept.push_back(element);
  }
  return llvm::MDTuple::get(context, kept);
}

inline void callAssembly(llvm::IRBuilder<>& builder, const llvm::Twine& text,
                         llvm::ArrayRef<llvm::Value*> address = {}) {
  auto* type = address.empty()
                   ? llvm::FunctionType::get(builder.getVoidTy(), false)
                   : llvm::FunctionType::get(builder.getVoidTy(), address[0]->getType(), false);
  builder
      .CreateCall(llvm::InlineAsm::get(type, text.str(), address.empty() ? "" : "l", true), address)
      ->setDoesNotThrow();
}

}  // namespace lockstep::compiler
