#include "compiler/text/dialect.h"

#include <cctype>

#include "compiler/text/edits.h"
#include "compiler/text/tokens.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

bool startsRegisterName(std::string_view rest) {
  return !rest.empty() && (std::isalpha(static_cast<unsigned char>(rest[0])) || rest[0] == '_');
}

/// Each rule is called at the token that begins its construct, and gives the first token that
/// needs looking at afterwards.
class Respeller {
 public:
  Respeller(std::string_view text, bool isForDevice)
      : text_(text), tokens_(tokenize(text)), isForDevice_(isForDevice) {}

  std::vector<Edit> findEdits() && {
    for (size_t i = 0; i < tokens_.size();) {
      if (isRun(i, '<') && at(i - 1) != "operator") {
        i = launch(i);
      } else if (isOneOf(at(i), {"asm", "__asm", "__asm__"})) {
        i = assembly(i);
      } else {
        if (isUnrollPragma(i)) unrollPragma(i);
        ++i;
      }
    }
    return std::move(edits_);
  }

 private:
  std::string_view at(size_t i) const { return i < tokens_.size() ? tokens_[i].text : ""; }
  size_t offset(size_t i) const { return at(i).data() - text_.data(); }
  bool touchesNext(size_t i) const { return offset(i) + at(i).size() == offset(i + 1); }
  void insert(size_t where, const char* text) { edits_.push_back({where, 0, text}); }

  int nestingChange(size_t i) const {
    return isOneOf(at(i), {"(", "[", "{"}) - isOneOf(at(i), {")", "]", "}"});
  }

  /// Three of the symbol, of which the first two touch.
  bool isRun(size_t i, char symbol) const {
    const std::string_view text(&symbol, 1);
    return at(i) == text && at(i + 1) == text && at(i + 2) == text && touchesNext(i);
  }

  /// Moves the third symbol of a run up to the second.
  void closeUp(size_t i) {
    if (touchesNext(i + 1)) return;
    const size_t gap = offset(i + 1) + 1;
    edits_.push_back({gap, text_[gap] == ' ' ? size_t{1} : 0, std::string(at(i))});
    edits_.push_back({offset(i + 2), 1, ""});
  }

  size_t launch(size_t open) {
    closeUp(open);
    int depth = 0;
    size_t i = open + 3;
    for (; i < tokens_.size() && at(i) != ";" && depth >= 0 && !isRun(i, '<'); ++i) {
      if (depth == 0 && at(i) == "{" && (i == open + 3 || at(i - 1) == ",")) {
        insert(offset(i), "dim3");
      }
      if (depth == 0 && isRun(i, '>') && at(i + 3) != ">") {
        closeUp(i);
        return i + 3;
      }
      depth += nestingChange(i);
    }
    return i;
  }

  void escapeRegisterNames(size_t literal) {
    const std::string_view text = at(literal);
    for (size_t i = 0; i < text.size(); ++i) {
      if (text[i] != '%') continue;
      if (startsRegisterName(text.substr(i + 1))) insert(offset(literal) + i, "%");
      ++i;
    }
  }

  size_t assembly(size_t keyword) {
    size_t open = keyword + 1;
    while (isOneOf(at(open), {"volatile", "__volatile", "__volatile__", "inline"})) ++open;
    if (at(open) != "(") return open;
    size_t firstColon = 0;
    size_t i = open + 1;
    for (int depth = 1; depth > 0 && i < tokens_.size(); depth += nestingChange(i++)) {
      if (depth > 1) continue;
      if (firstColon == 0 && at(i) == ":") firstColon = i;
      if (firstColon != 0 && at(i).starts_with('"') && at(i - 1) == ")" && at(i + 1) == "(") {
        insert(offset(i - 1) + 1, ",");
      }
    }
    // Without operands, the text is taken as it stands.
    for (size_t part = open + 1; part < firstColon; ++part) {
      if (isForDevice_ && tokens_[part].kind == Token::Kind::Literal) escapeRegisterNames(part);
    }
    return i;
  }

  bool isUnrollPragma(size_t i) const {
    return at(i) == "#" && tokens_[i].startsLine && at(i + 1) == "pragma" &&
           isOneOf(at(i + 2), {"unroll", "nounroll"});
  }

  void unrollPragma(size_t hash) {
    size_t next = hash + 1;
    while (next < tokens_.size() && !tokens_[next].startsLine) ++next;
    if (!mayBeginLoop(next)) {
      edits_.push_back({offset(hash), offset(next - 1) + at(next - 1).size() - offset(hash), ""});
    }
  }

  /// A directive may choose between loops.
  bool mayBeginLoop(size_t i) const {
    return at(i) == "#" ? !isUnrollPragma(i) : isOneOf(at(i), {"for", "while", "do"});
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  bool isForDevice_;
  std::vector<Edit> edits_;
};

}  // namespace

std::string respellForClang(std::string_view text, bool isForDevice) {
  return applyEdits(text, Respeller(text, isForDevice).findEdits());
}

}  // namespace lockstep::compiler
