#include "device/execution/print_format.h"

#include <gtest/gtest.h>

#include <cstring>
#include <vector>

namespace lockstep::device {
namespace {

template <class... Values>
Printed print(const char* format, Values... values) {
  std::vector<std::byte> buffer;
  [[maybe_unused]] const auto pack = [&]<class Value>(Value value) {
    buffer.resize((buffer.size() + sizeof(Value) - 1) / sizeof(Value) * sizeof(Value) +
                  sizeof(Value));
    std::memcpy(&buffer[buffer.size() - sizeof(Value)], static_cast<const void*>(&value),
                sizeof(Value));
  };
  (pack(values), ...);
  return formatPrint(format, buffer.data(),
                     [](uint64_t address) { return reinterpret_cast<const char*>(address); });
}

TEST(PrintFormat, ArgumentsOfMixedSizesKeepTheirPlaces) {
  const Printed printed =
      print("%d %5.1f %c %zu %hhx %s%%", -3, 2.25, int{'q'}, size_t{1} << 40, 0x1ff, "done");
  EXPECT_EQ(printed.text, "-3   2.2 q 1099511627776 ff done%");
  EXPECT_EQ(printed.argumentCount, 6);
}

TEST(PrintFormat, WidthsAndPrecisionsMayBeArguments) {
  const char unterminated[] = {'a', 'b', 'c'};
  EXPECT_EQ(print("[%*d] [%*d] [%.*s]", 4, 7, -4, 7, 2, +unterminated).text, "[   7] [7   ] [ab]");
}

TEST(PrintFormat, OddFormatsAreHarmless) {
  EXPECT_EQ(print("%n %y 100%").text, "%n %y 100%");
  EXPECT_EQ(print("%s", static_cast<const char*>(nullptr)).text, "(null)");
  EXPECT_EQ(print("%99999999999999d", 1).text.size(), 1 << 20);
}

}  // namespace
}  // namespace lockstep::device
