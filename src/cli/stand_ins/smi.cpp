// nvidia-smi, for the CPU device.
#include <format>

#include "cli/stand_ins/stand_ins.h"
#include "cli/terminal_text.h"
#include "compiler/toolkit.h"
#include "gpus/model.h"
#include "runtime/driver/driver.h"
#include "support/error.h"
#include "support/language.h"
#include "tools/profile/show/words.h"

namespace lockstep::cli {
namespace {

/// By the names of --query-gpu.
using Fields = std::map<std::string, std::string>;

constexpr std::string_view kMebibytes = " MiB";

Fields fieldsOf(const driver::Driver& calls, int ordinal, int count) {
  CUdevice device = 0;
  std::array<char, 256> name{};
  size_t bytes = 0;
  int major = 0, minor = 0;
  calls.cuDeviceGet(&device, ordinal);
  calls.cuDeviceGetName(name.data(), name.size() - 1, device);
  calls.cuDeviceTotalMem(&bytes, device);
  calls.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  calls.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  Fields fields = {{"index", std::to_string(ordinal)},
                   {"count", std::to_string(count)},
                   {"name", name.data()},
                   {"gpu_name", name.data()},
                   {"compute_cap", std::format("{}.{}", major, minor)},
                   {"memory.total", std::to_string(bytes >> 20).append(kMebibytes)}};
  // Each process has a CPU device of its own, so there is nothing to watch from outside.
  for (const char* unknown : {"driver_version", "memory.used", "memory.free", "utilization.gpu",
                              "utilization.memory", "temperature.gpu", "power.draw"})
    fields[unknown] = "[N/A]";
  return fields;
}

std::string answer(const std::vector<Fields>& devices, const Strings& asked,
                   const std::string& format) {
  std::string text;
  for (const Fields& fields : devices) {
    Strings heads, values;
    for (const std::string& word : asked) {
      const auto found = fields.find(std::string(trim(word)));
      if (found == fields.end()) throw UserError(tr("the field '{0}' is not supported", word));
      const auto& [name, value] = *found;
      heads.push_back(name.starts_with("memory.") ? name + " [MiB]" : name);
      values.push_back(
          value.substr(0, contains(format, "nounits") ? value.rfind(kMebibytes) : value.size()));
    }
    if (text.empty() && !contains(format, "noheader")) text = join(heads, ", ") + "\n";
    text += join(values, ", ") + "\n";
  }
  return text;
}

std::string overview(const driver::Driver& calls, const std::vector<Fields>& devices) {
  int version = 0;
  calls.cuDriverGetVersion(&version);
  std::vector<Strings> rows = {{"GPU", "Name", "Compute Cap.", "Memory"}};
  for (const Fields& fields : devices)
    rows.push_back({fields.at("index"), fields.at("name"), fields.at("compute_cap"),
                    fields.at("memory.total")});
  return std::format("Lockstep {}    CUDA Version: {}.{}\n\n{}\n", LOCKSTEP_VERSION, version / 1000,
                     version % 1000 / 10, profile::table(rows, 2)) +
         (calls.kind == driver::Kind::Cpu
              ? tr("Kernels run on the CPU, so there is no temperature, power or load to show.") +
                    "\n"
              : "");
}

}  // namespace

int nvidiaSmi(const Strings& arguments) {
  if (gpus::simulated() == nullptr) deferToNvidia("nvidia-smi", arguments);
  const Arguments given = parseAs(
      "nvidia-smi", arguments, {{"-L"}, {"--list-gpus"}, {"--query-gpu", "X"}, {"--format", "X"}});
  if (!given.tail.empty()) throw UserError(tr("`nvidia-smi {0}` is not supported", given.tail[0]));
  setenv("LOCKSTEP_HOME", compiler::Toolkit::ours().root.c_str(), true);
  const driver::Driver& calls = driver::load();
  int count = 0;
  if (calls.cuDeviceGetCount(&count) != CUDA_SUCCESS) throw UserError(tr("there is no device"));
  std::vector<Fields> devices(count);
  for (int ordinal = 0; ordinal < count; ++ordinal)
    devices[ordinal] = fieldsOf(calls, ordinal, count);

  if (const auto query = given["--query-gpu"]) {
    show(answer(devices, split(*query, ','), given["--format"].value_or("")));
  } else if (given["-L"] || given["--list-gpus"]) {
    for (const Fields& fields : devices)
      show("GPU " + fields.at("index") + ": " + fields.at("name") + "\n");
  } else {
    show(overview(calls, devices));
  }
  return EXIT_SUCCESS;
}

}  // namespace lockstep::cli
