#include "ptx/link.h"

#include <gmock/gmock.h>

#include "compiler/build/image.h"
#include "ptx/syntax/parser.h"

namespace lockstep::compiler {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

ptx::LinkInput input(const char* name, const std::string& body, bool fromLibrary = false) {
  return {name, ".version 8.0\n.target sm_75\n.address_size 64\n" + body, fromLibrary};
}

const ptx::Variable& variable(const ptx::Module& module, const char* name) {
  return module.variables[module.variableIndex.at(name)];
}

TEST(DeviceLink, TheStrongestDefinitionWins) {
  const ptx::Module linked =
      ptx::parse(ptx::link({input("weak", ".weak .global .u8 x = 1;"),
                            input("library", ".visible .global .u8 x = 2;", true),
                            input("object", ".visible .global .u8 x = 3;"),
                            input("user", ".extern .global .u8 x;\n.extern .global .u8 y;")}));
  EXPECT_THAT(variable(linked, "x").initialBytes, ElementsAre(3));
  EXPECT_THAT(ptx::undefinedNames(linked), ElementsAre("y"));
}

TEST(DeviceLink, InternalNamesStayApart) {
  const ptx::Module linked = ptx::parse(
      ptx::link({input("a", ".global .u8 x = 1;\n.visible .global .u64 a = generic(x);"),
                 input("b", ".global .u8 x = 2;\n.visible .global .u64 b = generic(x);")}));
  const auto target = [&](const char* name) {
    return linked.variables[variable(linked, name).relocations.at(0).index].initialBytes;
  };
  EXPECT_THAT(target("a"), ElementsAre(1));
  EXPECT_THAT(target("b"), ElementsAre(2));
}

TEST(DeviceLink, EachInstructionKeepsItsSourceFile) {
  const auto kernel = [](const std::string& name) {
    return ".visible .entry " + name + "() {\n.loc 1 7 1\nret;\n}\n.file 1 \"" + name + ".cu\"\n";
  };
  const ptx::Module linked =
      ptx::parse(ptx::link({input("a", kernel("a")), input("b", kernel("b"))}));
  const ptx::SourceLine& line = linked.findKernel("b")->sourceLines.at(0);
  EXPECT_EQ(linked.files.at(line.file), "b.cu");
  EXPECT_EQ(line.line, 7U);
}

TEST(DeviceLink, CodeFromALaterReleaseIsRefused) {
  EXPECT_THAT([] { unitsIn("// lockstep-relocatable-image 3\n", "new.o"); },
              ThrowsMessage<UserError>(HasSubstr("'new.o' holds device code from a later")));
}

}  // namespace
}  // namespace lockstep::compiler
