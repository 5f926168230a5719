#include "ptx/analysis/layout.h"
#include "ptx/analysis/unsupported.h"
#include "ptx/link.h"
#include "ptx/syntax/parser.h"
#include "ptx/syntax/printer.h"
#include "support/text.h"
#include "targets.h"

namespace lockstep::fuzz {
namespace {

ptx::Module parseOurs(const std::string& text) {
  try {
    return ptx::parse(text);
  } catch (const ptx::Error& error) {
    throw std::logic_error(std::string("our own PTX is refused: ") + error.what() + "\n" + text);
  }
}

void examine(const ptx::Module& module) {
  ptx::findUnsupported(module);
  ptx::undefinedNames(module);
  for (const ptx::Function& function : module.functions) {
    if (function.isKernel && function.isDefined) ptx::layOut(module, function);
  }
  const std::string printed = ptx::print(module);
  require(ptx::print(parseOurs(printed)) == printed, "printed PTX prints as itself");
}

}  // namespace

void modules(std::string_view input) try {
  std::vector<ptx::LinkInput> inputs;
  for (const std::string& text : split(input, '\f')) {
    examine(ptx::parse(text));
    inputs.push_back({"input", text, inputs.size() == 2});
  }
  // Inputs that disagree about a name may link to PTX that is then refused.
  const std::string linked = ptx::link(inputs);
  examine(ptx::parse(linked));
} catch (const UserError&) {
  return;
}

}  // namespace lockstep::fuzz
