#include "tools/profile/json.h"

#include <unistd.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "support/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"
#include "tools/profile/model/gpu.h"

namespace lockstep::profile {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kFormatName = "lockstep-profile";

// Each `fields` lists a structure's keys once, for writing and for reading.

void fields(Place& place, auto field) {
  field("file", place.file);
  field("line", place.line);
}

void fields(Counts& counts, auto field) {
  for (size_t i = 0; i < counts.values.size(); ++i) field(kCounterKeys[i], counts.values[i]);
}

void fields(Line& line, auto field) {
  fields(line.place, field);
  fields(line.counts, field);
}

void fields(Access& access, auto field) {
  fields(access.place, field);
  field("column", access.column);
  field("memory", access.memory);
  field("use", access.use);
  field("bytes", access.bytes);
  field("requests", access.requests);
  field("cost", access.cost);
  field("least_cost", access.leastCost);
  field("example", access.example);
  field("example_cost", access.exampleCost);
}

void fields(Limits& limits, auto field) {
  for (size_t i = 0; i < std::size(kLimitKeys); ++i) field(kLimitKeys[i], limits.microseconds[i]);
}

void fields(Limits& limits, double& microseconds, auto field) {
  field(kTimeKey, microseconds);
  std::string binding = kLimitKeys[static_cast<size_t>(limits.binding())];
  field("bound_by", binding);
  field("limits", limits);
}

void fields(Shape& shape, auto field) {
  field("threads_per_block", shape.threads);
  field("dynamic_shared_bytes", shape.dynamicSharedBytes);
  field("launches", shape.launches);
  field("blocks", shape.blocks);
  field("instructions", shape.instructions);
  fields(shape.limits, shape.microseconds, field);
}

void fields(Launch& launch, auto field) {
  field("number", launch.number);
  field("grid", launch.grid);
  field("block", launch.block);
  field("dynamic_shared_bytes", launch.dynamicSharedBytes);
  double microseconds = launch.limits.total();
  fields(launch.limits, microseconds, field);
  field("l2_read_sectors", launch.estimates.l2ReadSectors);
  field("l2_hit_percent", launch.estimates.l2HitPercent);
  field("distinct_bytes_read", launch.estimates.readBytes);
  field("distinct_bytes_written", launch.estimates.writtenBytes);
  field("occupancy_percent", launch.estimates.occupancyPercent);
  field("counts", launch.counts);
}

void fields(Reuse& reuse, auto field) {
  fields(reuse.place, field);
  field("threads", reuse.threads);
  field("reads", reuse.reads);
  field("addresses", reuse.addresses);
}

void fields(Kernel& kernel, auto field) {
  field("name", kernel.name);
  field("symbol", kernel.symbol);
  fields(kernel.place, field);
  uint64_t launches = kernel.launches();
  field("launches", launches);
  double microseconds = kernel.microseconds();
  field(kTimeKey, microseconds);
  fields(kernel.counts, field);
  field("theoretical_occupancy_percent", kernel.occupancy.percent);
  field("blocks_per_multiprocessor", kernel.occupancy.blocksPerProcessor);
  field("occupancy_limit", kernel.occupancy.limit);
  field("estimated_registers", kernel.estimatedRegisters);
  field("estimated_spilled_registers", kernel.spilledRegisters);
  field("static_shared_bytes", kernel.staticSharedBytes);
  field("local_bytes", kernel.localBytes);
  field("shapes", kernel.shapes);
  field("first_launches", kernel.firstLaunches);
  field("sampled_block", kernel.reuse);
  field("lines", kernel.lines);
  field("accesses", kernel.accesses);
}

void fields(Call& call, auto field) {
  field("action", call.action);
  field("name", call.name);
  field("stream", call.stream);
  field("blocking", call.blocking);
  field("pageable", call.pageable);
  field("callers", call.callers);
  field("count", call.count);
  field("bytes", call.bytes);
  field("written_bytes", call.writtenBytes);
  field("unchanged_count", call.unchangedCount);
  field("unchanged_bytes", call.unchangedBytes);
  field("measured_microseconds", call.microseconds);
  field(kTimeKey, call.predictedMicroseconds);
}

void fields(Timeline& timeline, auto field) {
  field("measured_on", timeline.measuredOn);
  field("calls", timeline.calls);
  field("events", timeline.events);
}

void fields(Advice& advice, auto field) {
  field("kind", advice.kind);
  field("kernel", advice.kernel);
  fields(advice.place, field);
  field("evidence", advice.evidence);
  field("change", advice.change);
  field("saved_microseconds", advice.savedMicroseconds);
  field("gain", advice.gain);
}

void fields(Report& report, auto field) {
  field("program", report.program);
  field("gpu", report.gpu);
  field("kernels", report.kernels);
  field("advice", report.advice);
  field("timeline", report.timeline);
}

constexpr auto namesOf(Memory) { return std::array{"global", "shared", "local", "constant"}; }
constexpr auto namesOf(Use) { return std::array{"load", "store", "atomic"}; }
constexpr auto namesOf(Action) {
  return std::array{"copy_to_device", "copy_to_host", "copy_on_device", "copy_on_host",
                    "fill",           "launch",       "graph",          "wait"};
}

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

template <class T>
concept List = !Scalar<T> && requires(T list) { list.emplace_back(); };

template <class T>
Json write(const T& value) {
  if constexpr (Scalar<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return namesOf(value)[static_cast<size_t>(value)];
  } else if constexpr (std::is_same_v<T, Event>) {
    const auto inNanoseconds = [](double microseconds) {
      return std::round(microseconds * 1e3) / 1e3;
    };
    return {value.call, value.bytes, inNanoseconds(value.start), inNanoseconds(value.duration)};
  } else if constexpr (List<T>) {
    Json list = Json::array();
    for (const auto& element : value) list.push_back(write(element));
    return list;
  } else {
    Json object = Json::object();
    fields(const_cast<T&>(value), [&](const char* key, auto& part) { object[key] = write(part); });
    return object;
  }
}

/// Reading uses the unordered kind of JSON, which parses any input without recursion.
template <class T>
void read(const nlohmann::json& json, T& value) {
  if constexpr (Scalar<T>) {
    json.get_to(value);
  } else if constexpr (std::is_enum_v<T>) {
    const auto names = namesOf(value);
    const auto found = std::ranges::find(names, json.get<std::string>());
    if (found == names.end()) throw UserError(tr("it has the unknown word {0}", json.dump()));
    value = static_cast<T>(found - names.begin());
  } else if constexpr (std::is_same_v<T, Event>) {
    value = {json.at(0), json.at(1)};
    if (json.size() > 2) value = {value.call, value.bytes, json.at(2), json.at(3)};
  } else if constexpr (List<T>) {
    for (const auto& element : json.get_ref<const nlohmann::json::array_t&>()) {
      read(element, value.emplace_back());
    }
  } else {
    if (!json.is_object()) throw UserError(tr("it lacks an object where one belongs"));
    fields(value, [&](const char* key, auto& part) {
      if (json.contains(key)) read(json[key], part);
    });
  }
}

Json withHeader(const Report& report) {
  Json json = {{"format", kFormatName}, {"version", kFormatVersion}};
  json.update(write(report));
  return json;
}

/// Names and sources need not be valid UTF-8.
std::string toText(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Report parseReport(const std::string& text) {
  const auto json = nlohmann::json::parse(text);
  if (!json.is_object() || json.value("format", "") != std::string(kFormatName)) {
    throw UserError(tr("`lockstep profile --json` did not write it"));
  }
  if (json.at("version").get<int>() > kFormatVersion) {
    throw UserError(
        tr("it has format version {0}, which needs a later Lockstep", json["version"].dump()));
  }
  Report report;
  read(json, report);
  for (const char* key : kCounterKeys) {
    if (!report.kernels.empty() && !json["kernels"][0].contains(key)) {
      report.missingKeys.emplace_back(key);
    }
  }
  // An earlier release predicted no times.
  const auto isTimed = [](const Call& call) { return call.predictedMicroseconds > 0; };
  if (std::ranges::none_of(report.timeline.calls, isTimed))
    report.missingKeys.emplace_back(kTimeKey);
  return report;
}

}  // namespace

std::string toJson(const Report& report) { return toText(withHeader(report)); }

Report readReport(const std::filesystem::path& file) {
  const std::string text = readFile(file);
  try {
    return parseReport(text);
  } catch (const std::exception& error) {
    throw UserError(tr("cannot read the profile '{0}': {1}", file, error.what()));
  }
}

void submit(const Report& part, std::string_view recorder) {
  try {
    const std::filesystem::path folder = environmentText(kFolderVariable).value_or(".");
    writeFile(folder / (std::to_string(getpid()) + "-" + std::string(recorder)), toJson(part));
  } catch (const std::exception& error) {
    report(error.what());
  }
}

std::string toPageJson(const Report& report, const Texts& sources, const Texts& messages) {
  const Gpu gpu = {gpus::named(report.gpu)};
  Json json = withHeader(report);
  constexpr size_t kMostEventsOfPage = 20'000;
  Json& events = json["timeline"]["events"];
  if (events.size() > kMostEventsOfPage)
    events.erase(events.begin() + kMostEventsOfPage, events.end());
  json["sources"] = sources;
  json["messages"] = messages;
  json["language"] = messageLanguage();
#define COUNTER(name, key, title) json["counters"][key] = translated(title);
#include "tools/profile/counters.def"
#undef COUNTER
  json["peak"] = {{"name", gpu.title},
                  {"operations", gpu.operationsPerSecond()},
                  {"bytes", gpu.memoryBytesPerSecond()}};
#define LIMIT(name, key, title) json["limits"][key] = translated(title);
#include "tools/profile/limits.def"
#undef LIMIT
  for (size_t i = 0; i < report.kernels.size(); ++i) {
    json["kernels"][i].erase("first_launches");
    const std::vector<Line>& lines = report.kernels[i].lines;
    for (size_t j = 0; j < lines.size(); ++j) {
      json["kernels"][i]["lines"][j]["heat"] = gpu.costOf(lines[j].counts);
    }
  }
  return toText(json);
}

std::string toChromeTrace(const Report& report) {
  const Timeline& timeline = report.timeline;
  const bool measured = !timeline.measuredOn.empty();
  std::string text = "{\"traceEvents\":[\n";
  const auto name = [&](const char* what, uint32_t track, const std::string& title) {
    return toText(
        {{"ph", "M"}, {"name", what}, {"pid", 1}, {"tid", track}, {"args", {{"name", title}}}});
  };
  text +=
      name("process_name", 0,
           measured ? timeline.measuredOn : tr("{0}, predicted", gpus::named(report.gpu).title));

  std::set<uint32_t> tracks;
  for (const Event& event : timeline.events) {
    const Call& call = timeline.calls.at(event.call);
    const bool onHost = call.action == Action::Wait && call.blocking;
    const uint32_t track = onHost ? 1 : call.stream + 2;
    if (tracks.insert(track).second) {
      text += "," + name("thread_name", track, onHost ? tr("host") : tr("stream {0}", call.stream));
    }
    Json details = write(call.place());
    details["bytes"] = event.bytes;
    text += "," + toText({{"ph", "X"},
                          {"name", call.name},
                          {"cat", write(call.action)},
                          {"pid", 1},
                          {"tid", track},
                          {"ts", event.start},
                          {"dur", event.duration},
                          {"args", details}});
  }
  return text + "]}\n";
}

}  // namespace lockstep::profile
