#include "compiler/build/device_link.h"

#include <set>

#include "abi/image.h"
#include "compiler/build/device_code.h"
#include "compiler/build/frontend_job.h"
#include "compiler/build/link.h"
#include "compiler/protocol.h"
#include "ptx/link.h"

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

/// Each unit brings its newest code that is no newer than the target. One without tuned code brings
/// its portable code twice.
std::optional<DeviceCode> linkFor(abi::Target target, const PendingUnits& units) {
  std::vector<ptx::LinkInput> portable, tuned;
  std::string manifest;
  bool isTuned = false;
  for (const PendingUnit& unit : units) {
    const auto code = std::ranges::find_if(
        unit.image, [&](const DeviceCode& code) { return abi::targetOf(code.ptx) <= target; });
    if (code == unit.image.end()) return std::nullopt;
    portable.push_back({unit.fileName, code->ptx, unit.fromLibrary});
    tuned.push_back(
        {unit.fileName, code->tuned.empty() ? code->ptx : code->tuned, unit.fromLibrary});
    manifest += abi::manifestOf(code->tuned);
    isTuned |= !code->tuned.empty();
  }
  return DeviceCode{ptx::link(portable), isTuned ? manifest + ptx::link(tuned) : ""};
}

Image linkImage(const Session& session, const PendingUnits& units) {
  if (units.empty()) return {{ptx::link({})}};
  std::set<abi::Target, std::greater<>> targets;
  for (const PendingUnit& unit : units) {
    for (const DeviceCode& code : unit.image) targets.insert(abi::targetOf(code.ptx));
  }
  Image image;
  for (const abi::Target target : targets) {
    auto code = linkFor(target, units);
    if (!code) continue;
    checkDeviceCode(session, code->ptx, {});
    image.push_back(std::move(*code));
  }
  return image;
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
      found.push_back({std::move(unit), session.nameOf(file), bytes.starts_with("!<arch>")});
    }
  }
  std::erase_if(found, [&](const PendingUnit& unit) { return !taken.insert(unit.id).second; });
  return found;
}

void deviceLink(Session& session, const PendingUnits& units, const std::filesystem::path& object) {
  Strings ids;
  for (const PendingUnit& unit : units) ids.push_back(unit.id);
  const std::filesystem::path folder = session.scratchFile("-dlink");
  create_directory(folder);
  writeFile(folder / "image.bin",
            executableImage(linkImage(session, units)) + linkedUnitsNote(ids));
  std::string source(kRegistration);
  for (const std::string& id : ids) {
    source.append("[[gnu::weak, gnu::visibility(\"hidden\")]] void ")
        .append(kRegisterUnitPrefix)
        .append(id)
        .append("(void (*names)(void**)) { registerUnit(names); }\n");
  }
  writeFile(folder / "link.c", source);
  FrontendJob(session, {"-std=c23", "-fPIC", "-c", folder / "link.c", "-o", object}).finish();
}

}  // namespace lockstep::compiler
