#include "jit/cache/linker.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

#include <mutex>

#include "support/error.h"

namespace lockstep::jit {
namespace {

namespace orc = llvm::orc;

void check(llvm::Error error) {
  if (error) throw InternalError(llvm::toString(std::move(error)));
}

template <class T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::forward<T>(*result);
}

class ResolverGenerator : public orc::DefinitionGenerator {
 public:
  explicit ResolverGenerator(const Linker::Resolver& resolver) : resolver_(resolver) {}

  llvm::Error tryToGenerate(orc::LookupState&, orc::LookupKind, orc::JITDylib& library,
                            orc::JITDylibLookupFlags, const orc::SymbolLookupSet& wanted) override {
    orc::SymbolMap found;
    for (const auto& [name, flags] : wanted) {
      if (void* address = resolver_((*name).str())) {
        found[name] = {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
      }
    }
    if (found.empty()) return llvm::Error::success();
    return library.define(orc::absoluteSymbols(std::move(found)));
  }

 private:
  const Linker::Resolver& resolver_;
};

/// Notes where each section lands, since the line table counts from the start of one.
class SectionRecorder : public orc::ObjectLinkingLayer::Plugin {
 public:
  std::vector<LoadedSection> sections;

  void modifyPassConfig(orc::MaterializationResponsibility&, llvm::jitlink::LinkGraph&,
                        llvm::jitlink::PassConfiguration& passes) override {
    passes.PostAllocationPasses.emplace_back([this](llvm::jitlink::LinkGraph& graph) {
      for (const llvm::jitlink::Section& section : graph.sections()) {
        if (section.getMemLifetime() == orc::MemLifetime::NoAlloc) continue;
        const llvm::jitlink::SectionRange range(section);
        sections.push_back(
            {section.getName().str(), {range.getStart().getValue(), range.getSize()}});
      }
      return llvm::Error::success();
    });
  }

  llvm::Error notifyFailed(orc::MaterializationResponsibility&) override {
    return llvm::Error::success();
  }
  llvm::Error notifyRemovingResources(orc::JITDylib&, orc::ResourceKey) override {
    return llvm::Error::success();
  }
  void notifyTransferringResources(orc::JITDylib&, orc::ResourceKey, orc::ResourceKey) override {}
};

}  // namespace

struct Linker::Session {
  Resolver resolver;
  orc::ExecutionSession execution{checked(orc::SelfExecutorProcessControl::Create())};
  orc::ObjectLinkingLayer layer{execution};
  std::shared_ptr<SectionRecorder> recorder = std::make_shared<SectionRecorder>();
  std::mutex mutex;
  uint64_t libraryCount = 0;

  void unload(orc::JITDylib& library) {
    const std::lock_guard lock(mutex);
    llvm::consumeError(execution.removeJITDylib(library));
  }
};

Linker::Linker(Resolver resolver) : session_(std::make_unique<Session>()) {
  session_->resolver = std::move(resolver);
  session_->layer.addPlugin(session_->recorder);
}

Linker::~Linker() { llvm::consumeError(session_->execution.endSession()); }

std::shared_ptr<const LinkedKernel> Linker::link(std::vector<char> object, MovedLines moved) {
  Session& session = *session_;
  std::shared_ptr<LinkedKernel> code;  // Outlives the lock, which unloading takes.
  const std::lock_guard lock(session.mutex);

  // Every kernel exports the same symbol, so each has a library of its own.
  orc::JITDylib& library =
      session.execution.createBareJITDylib(std::to_string(++session.libraryCount));
  code.reset(new LinkedKernel{.object = std::move(object), .moved = std::move(moved)},
             [&session, &library](LinkedKernel* unused) {
               session.unload(library);
               delete unused;
             });
  library.addGenerator(std::make_unique<ResolverGenerator>(session.resolver));
  session.recorder->sections.clear();
  check(session.layer.add(
      library, llvm::MemoryBuffer::getMemBufferCopy({code->object.data(), code->object.size()})));
  const auto order =
      orc::makeJITDylibSearchOrder(&library, orc::JITDylibLookupFlags::MatchAllSymbols);
  code->kernel =
      checked(session.execution.lookup(order, session.execution.intern(abi::kKernelSymbol)))
          .getAddress()
          .toPtr<const abi::Kernel*>();
  code->sections = session.recorder->sections;
  return code;
}

}  // namespace lockstep::jit
