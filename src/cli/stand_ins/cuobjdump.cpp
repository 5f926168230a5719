// cuobjdump, for the PTX in what Lockstep has built.
#include <format>

#include "abi/image.h"
#include "cli/stand_ins/stand_ins.h"
#include "cli/terminal_text.h"
#include "compiler/build/image.h"
#include "compiler/build/resources.h"
#include "ptx/syntax/parser.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"

namespace lockstep::cli {

int cuobjdump(const Strings& arguments) {
  const auto name = std::ranges::find_if(
      arguments, [](const std::string& word) { return std::filesystem::is_regular_file(word); });
  const compiler::Image image =
      name != arguments.end() ? compiler::deviceCodeIn(readFile(*name), *name) : compiler::Image();
  if (image.empty()) deferToNvidia("cuobjdump", arguments);
  for (const std::string& word : arguments) {
    if (isOneOf(word, {"-sass", "--dump-sass", "-elf", "--dump-elf"}))
      throw UserError(tr(
          "{0} is not supported: Lockstep stores PTX, and the GPU's driver makes the machine code",
          word));
  }
  const Arguments given = parseAs("cuobjdump", arguments,
                                  {{"-ptx"},
                                   {"--dump-ptx"},
                                   {"-lptx"},
                                   {"--list-ptx"},
                                   {"-res-usage"},
                                   {"--dump-resource-usage"},
                                   {"-all"},
                                   {"--all-fatbin"}},
                                  Arguments::End::AtDashes);
  if (given.flags.size() != 1) throw UserError(tr("usage: {0}", "cuobjdump -ptx FILE"));
  if (image.empty()) {
    readFile(given.flags[0]);  // It may say why not.
    throw UserError(tr("'{0}' holds no device code that Lockstep built", given.flags[0]));
  }
  for (size_t i = 0; i < image.size(); ++i) {
    const std::string& text = image[i].ptx;
    const int architecture = abi::targetOf(text).number;
    if (given["-res-usage"] || given["--dump-resource-usage"]) {
      show(compiler::resourceUsage(ptx::parse(text)));
    } else if (given["-ptx"] || given["--dump-ptx"]) {
      show(std::format("\nFatbin ptx code:\n================\narch = sm_{}\n\n{}", architecture,
                       text));
    } else {
      show(std::format("PTX file {:4}: sm_{}\n", i + 1, architecture));
    }
  }
  return EXIT_SUCCESS;
}

}  // namespace lockstep::cli
