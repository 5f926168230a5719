#include "support/encodings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"
#include "tools/profile/json.h"
#include "tools/profile/show/views.h"

namespace lockstep::profile {
namespace {

constexpr uintmax_t kMaxSourceBytes = 4 << 20;

// The build joins page.html, page.css and page.js into one string.
constexpr std::string_view kPage =
#include "page.inc"
    ;
constexpr std::string_view kPlaceOfData = "\"the report\"";

/// The translation of each literal that the script passes to its own tr, and of the report's names.
Texts pageMessages(const Report& report) {
  Texts messages;
  const auto add = [&](const std::string& text) { messages[text] = translated(text.c_str()); };
  constexpr std::string_view kCall = "tr(\"";
  for (size_t at = kPage.find(kCall); at != std::string_view::npos; at = kPage.find(kCall, at)) {
    at += kCall.size();
    add(std::string(kPage.substr(at, kPage.find('"', at) - at)));
  }
  for (const Kernel& kernel : report.kernels) add(kernel.occupancy.limit);
  for (const Call& call : report.timeline.calls) {
    if (call.action != Action::Launch) add(call.name);
  }
  return messages;
}

Texts readSources(const Report& report) {
  Texts sources;
  const auto add = [&](const Place& place) {
    std::error_code unreadable;
    if (sources.contains(place.file) ||
        std::filesystem::file_size(place.file, unreadable) > kMaxSourceBytes) {
      return;
    }
    try {
      sources[place.file] = plainText(readFile(place.file), report.encoding);
    } catch (const UserError&) {
      sources[place.file] = "";
    }
  };
  for (const Kernel& kernel : report.kernels) {
    for (const Line& line : kernel.lines) add(line.place);
  }
  for (const Advice& advice : report.advice) add(advice.place);
  return sources;
}

}  // namespace

std::string page(const Report& report) {
  const size_t at = kPage.find(kPlaceOfData);
  std::string text(kPage.substr(0, at));
  // Without a "<", nothing in the data can end its script element or start a comment.
  for (const char c : toPageJson(report, readSources(report), pageMessages(report))) {
    c == '<' ? text += "\\u003c" : text += c;
  }
  return text.append(kPage.substr(at + kPlaceOfData.size()));
}

}  // namespace lockstep::profile
