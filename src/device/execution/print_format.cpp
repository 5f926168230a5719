#include "device/execution/print_format.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string_view>

namespace lockstep::device {
namespace {

/// A wider field or a longer precision is cut to this.
constexpr int kMaxField = 1 << 20;

class Formatter {
 public:
  Formatter(const char* format, const std::byte* arguments,
            const std::function<const char*(uint64_t)>& locate)
      : next_(format), arguments_(arguments), locate_(locate) {}

  Printed run() {
    while (*next_ != '\0') {
      if (*next_ == '%') {
        convert();
      } else {
        printed_.text += *next_++;
      }
    }
    return std::move(printed_);
  }

 private:
  template <class T>
  T argument() {
    offset_ = (offset_ + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    T value;
    std::memcpy(static_cast<void*>(&value), arguments_ + offset_, sizeof value);
    offset_ += sizeof value;
    ++printed_.argumentCount;
    return value;
  }

  std::string_view takeAny(const char* characters) {
    const std::string_view taken(next_, std::strspn(next_, characters));
    next_ += taken.size();
    return taken;
  }

  int takeNumber() {
    if (*next_ == '*') {
      ++next_;
      return std::clamp(argument<int>(), -kMaxField, kMaxField);
    }
    int number = 0;
    for (const char digit : takeAny("0123456789"))
      number = std::min(number * 10 + digit - '0', kMaxField);
    return number;
  }

  template <class T>
  void append(const std::string& specification, T value) {
    std::string& text = printed_.text;
    const size_t start = text.size();
    const int length = std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0);
    text.resize(start + length);
    std::snprintf(text.data() + start, length + 1, specification.c_str(), value);
  }

  void convert() {
    const char* const start = next_++;
    std::string specification = "%" + std::string(takeAny("#0- +"));
    if (const int width = takeNumber(); width != 0) specification += std::to_string(width);
    int precision = -1;
    if (*next_ == '.') {
      ++next_;
      precision = takeNumber();
      if (precision >= 0) specification += "." + std::to_string(precision);
    }
    const std::string_view size = takeAny("hlzjt");
    const char kind = *next_;
    if (kind != '\0') ++next_;
    const auto isOneOf = [&](std::string_view kinds) { return kinds.find(kind) != kinds.npos; };

    if (kind == '%') {
      printed_.text += '%';
    } else if (isOneOf("diouxX") && (size.empty() || size[0] == 'h')) {
      append(specification + std::string(std::min<size_t>(size.size(), 2), 'h') + kind,
             argument<int>());
    } else if (isOneOf("diouxX")) {
      append(specification + "ll" + kind, argument<long long>());
    } else if (isOneOf("aAeEfFgG")) {
      append(specification + kind, argument<double>());
    } else if (kind == 'c') {
      append(specification + kind, argument<int>());
    } else if (kind == 'p') {
      append(specification + kind, argument<void*>());
    } else if (kind == 's') {
      append(specification + kind, readString(precision).c_str());
    } else {
      printed_.text.append(start, next_);
    }
  }

  std::string readString(int precision) {
    const auto address = argument<uint64_t>();
    if (address == 0) return "(null)";
    const char* text = locate_(address);
    return {text, precision >= 0 ? strnlen(text, precision) : std::strlen(text)};
  }

  const char* next_;
  const std::byte* arguments_;
  const std::function<const char*(uint64_t)>& locate_;
  size_t offset_ = 0;
  Printed printed_;
};

}  // namespace

Printed formatPrint(const char* format, const std::byte* arguments,
                    const std::function<const char*(uint64_t)>& locate) {
  return Formatter(format, arguments, locate).run();
}

}  // namespace lockstep::device
