#include "compiler/device_link.h"

#include "abi/image.h"
#include "compiler/device_code.h"
#include "compiler/frontend/protocol.h"
#include "compiler/frontend_job.h"
#include "compiler/image.h"
#include "compiler/link.h"

namespace lockstep::compiler {
namespace {

/// C, for an object that holds image.bin and registers it when the first unit asks.
constexpr std::string_view kRegistration = R"(
void** __cudaRegisterFatBinary(const void*);
void __cudaRegisterFatBinaryEnd(void**);
void __cudaUnregisterFatBinary(void**);
int atexit(void (*)(void));

[[gnu::aligned(8)]] static const unsigned char image[] = {
#embed "image.bin"
};
static const struct { int magic, version; const void *image, *unused; } wrapper = {
    0x466243b1, 1, image};
static void** module;

static void unregister(void) { __cudaUnregisterFatBinary(module); }

static void registerUnit(void (*registerNames)(void**)) {
  if (!module) {
    module = __cudaRegisterFatBinary(&wrapper);
    atexit(unregister);
  }
  registerNames(module);
  __cudaRegisterFatBinaryEnd(module);
}
)";

/// A unit without tuned code brings its portable code.
std::string linkTuned(const PendingUnits& units) {
  if (std::ranges::all_of(units.tuned, &std::string::empty)) return {};
  auto code = units.code;
  std::string manifest;
  for (size_t i = 0; i < code.size(); ++i) {
    std::string_view text = units.tuned[i];
    if (text.empty()) continue;
    manifest += abi::manifestOf(text);
    code[i].text = text;
  }
  return manifest + ptx::link(code);
}

}  // namespace

PendingUnits findPendingUnits(const Session& session, const Strings& files) {
  if (session.options.dryRun) return {};
  Strings searched = files;
  append(searched, staticLibraries(session.options));
  std::set<std::string> taken;
  PendingUnits found;
  for (const std::string& file : searched) {
    if (contains(std::filesystem::path(file).filename().string(), ".so")) continue;
    const std::string bytes = readFile(file);
    for (const std::string& id : linkedUnitsIn(bytes, file)) taken.insert(id);
    for (Unit& unit : unitsIn(bytes, file)) {
      found.ids.push_back(unit.id);
      found.code.push_back(
          {session.nameOf(file), std::move(unit.code.ptx), bytes.starts_with("!<arch>")});
      found.tuned.push_back(std::move(unit.code.tuned));
    }
  }
  PendingUnits pending;
  for (size_t i = 0; i < found.ids.size(); ++i) {
    if (!taken.insert(found.ids[i]).second) continue;
    pending.ids.push_back(found.ids[i]);
    pending.code.push_back(std::move(found.code[i]));
    pending.tuned.push_back(std::move(found.tuned[i]));
  }
  return pending;
}

void deviceLink(Session& session, const PendingUnits& units, const std::filesystem::path& object) {
  const std::string ptx = ptx::link(units.code);
  checkDeviceCode(session, ptx, {});

  const std::filesystem::path folder = session.scratchFile("-dlink");
  create_directory(folder);
  writeFile(folder / "image.bin",
            executableImage({ptx, linkTuned(units)}) + linkedUnitsNote(units.ids));
  std::string source(kRegistration);
  for (const std::string& id : units.ids) {
    source.append("[[gnu::weak, gnu::visibility(\"hidden\")]] void ")
        .append(kRegisterUnitPrefix)
        .append(id)
        .append("(void (*names)(void**)) { registerUnit(names); }\n");
  }
  writeFile(folder / "link.c", source);
  FrontendJob(session, {"-std=c23", "-fPIC", "-c", folder / "link.c", "-o", object}).finish();
}

}  // namespace lockstep::compiler
