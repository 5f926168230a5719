#include "cases.h"

#include <cmath>
#include <set>

#include "mnemonics.h"
#include "support/files.h"

namespace lockstep::test {
namespace {

using ptx::Kind;
using ptx::Type;

constexpr size_t kBatchPlanes = 48;
constexpr std::string_view kCaseMark = "\n// case ";

constexpr std::string_view kKernelStart = R"(
.visible .entry run(.param .u64 inputs, .param .u64 outputs, .param .u64 scratch,
                    .param .align 16 .b8 objects[168], .param .align 16 .b8 sample[16]) {
  .reg .b32 %thread, %shared, %neighbour;
  .reg .b64 %in, %out, %at4, %at8, %global, %local;
  .shared .align 128 .b8 sharedSlots[2048];
  .local .align 16 .b8 localSlot[16];
  {
    .reg .b32 block, index;
    mov.u32 block, %ctaid.x;
    mov.u32 index, %tid.x;
    mad.lo.u32 %thread, block, 128, index;
    mul.wide.u32 %at4, %thread, 4;
    mul.wide.u32 %at8, %thread, 8;
    ld.param.u64 %in, [inputs];
    ld.param.u64 %out, [outputs];
    ld.param.u64 %global, [scratch];
    mad.wide.u32 %global, %thread, 16, %global;
    mov.u32 %shared, sharedSlots;
    xor.b32 %neighbour, index, 32;
    mad.lo.u32 %neighbour, %neighbour, 16, %shared;
    mad.lo.u32 %shared, index, 16, %shared;
    mov.u64 %local, localSlot;
  }
)";

const std::string& writtenText() {
  static const std::string text = readFile(SOURCE_FOLDER "/written.ptx");
  return text;
}

/// A written case reads %a, %b and %c, and leaves its results in %r0 to %r7.
Case wrapWritten(const std::string& name, const std::string& body) {
  std::string before = ".reg .b32 %a, %b, %c, %r<8>;\n.reg .b64 %plane;\n", after;
  before += "add.u64 %plane, %in, %at4;\n";
  for (unsigned i = 0; i < 3; ++i) {
    before += std::string("ld.global.b32 %") + "abc"[i] + ", [%plane+" +
              std::to_string(inputOffset(Type::B32, Style::Edges, i)) + "];\n";
  }
  before += "add.u64 %plane, %out, %at4;\n";
  for (unsigned i = 0; i < 8; ++i) {
    const std::string result = "%r" + std::to_string(i);
    before += "mov.b32 " + result + ", 0;\n";
    after += "st.global.b32 [%plane+" + std::to_string(i * kPlaneBytes) + "], " + result + ";\n";
  }
  return {name, before + body + "\n" + after, std::vector(8, Type::B32)};
}

void addWritten(std::vector<Case>& cases) {
  const std::string& text = writtenText();
  for (size_t mark = text.find(kCaseMark); mark != std::string::npos;) {
    const size_t name = mark + kCaseMark.size(), body = text.find('\n', name);
    mark = text.find(kCaseMark, body);
    cases.push_back(wrapWritten(text.substr(name, body - name), text.substr(body, mark - body)));
  }
}

/// Where words act independently of each other, it is enough that each appears.
size_t strengthFor(const ptx::Form& form) {
  switch (form.kind) {
    case Kind::Float:
    case Kind::Approximate: return 3;
    case Kind::Compare:
    case Kind::Memory:
    case Kind::Texture:
    case Kind::Matrix: return 1;
    default: return 2;
  }
}

}  // namespace

std::vector<Case> allCases(bool everyMnemonic) {
  std::vector<Case> cases;
  std::set<std::string> seen;
  for (const ptx::Form& form : ptx::allForms()) {
    for (const std::string& text :
         mnemonicsOf(form, everyMnemonic ? SIZE_MAX : strengthFor(form))) {
      if (!seen.insert(text).second) continue;
      if (auto generated = generateCase(ptx::Mnemonic(text, {}))) cases.push_back(*generated);
    }
  }
  addWritten(cases);
  return cases;
}

std::string kernelFor(std::span<const Case> cases) {
  std::string text = writtenText().substr(0, writtenText().find(kCaseMark));
  if (cases[0].group == "legacy") text.replace(text.find("sm_90"), 5, "sm_60");
  text += kKernelStart;
  for (const Case& each : cases) {
    text += "{\n" + each.body + "}\n";
    text += "add.u64 %out, %out, " + std::to_string(each.planes.size() * kPlaneBytes) + ";\n";
  }
  return text + "ret;\n}\n";
}

std::vector<std::span<const Case>> batchesOf(const std::vector<Case>& cases) {
  std::vector<std::span<const Case>> batches;
  size_t planes = 0;
  for (const Case& next : cases) {
    planes += next.planes.size();
    if (batches.empty() || planes > kBatchPlanes || next.group.empty() ||
        next.group != batches.back()[0].group) {
      batches.emplace_back(&next, 1);
      planes = next.planes.size();
    } else {
      batches.back() = {batches.back().data(), &next + 1};
    }
  }
  return batches;
}

std::string digestOf(const Case& testCase, std::span<const uint8_t> results) {
  uint64_t hash = 0;
  const auto mix = [&](uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15 + 1;
    hash ^= hash >> 32;
  };
  for (size_t plane = 0; plane < testCase.planes.size(); ++plane) {
    const Type type = testCase.planes[plane];
    const unsigned bits = ptx::bitsOf(ptx::elementOf(type));
    const auto format = bits >= 16 ? formatOf(type) : std::nullopt;
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      const uint64_t value = valueAt(&results[plane * kPlaneBytes], type, thread);
      if (!format) mix(value);
      for (unsigned first = 0; format && first < ptx::bitsOf(type); first += bits) {
        const uint64_t element = value >> first & (2 * format->sign() - 1);
        mix(std::isnan(format->valueOf(element)) ? UINT64_MAX : element);
      }
    }
  }
  char digits[9];
  std::snprintf(digits, sizeof digits, "%08x", static_cast<uint32_t>(hash));
  return digits;
}

}  // namespace lockstep::test
