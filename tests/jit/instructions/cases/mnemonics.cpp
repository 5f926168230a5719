#include "mnemonics.h"

#include <bit>
#include <set>

namespace lockstep::test {
namespace {

/// A word from each group, or the empty word.
using Choice = std::vector<std::string_view>;

std::vector<Choice> allChoices(const ptx::Form& form) {
  std::vector<Choice> choices(1);
  for (const ptx::WordGroup& group : form.groups) {
    Choice words(group.optional ? 1 : 0);
    if (!group.inert) words.insert(words.end(), group.words.begin(), group.words.end());
    std::vector<Choice> longer;
    for (const Choice& start : choices) {
      for (const std::string_view word : words) longer.emplace_back(start).push_back(word);
    }
    choices = std::move(longer);
  }
  return choices;
}

/// Each set of `strength` groups, with the words that `choice` takes from them.
std::vector<std::string> meetingsIn(const Choice& choice, size_t strength) {
  std::vector<std::string> meetings;
  for (unsigned groups = 0; groups < 1U << choice.size(); ++groups) {
    if (std::popcount(groups) != static_cast<int>(std::min(strength, choice.size()))) continue;
    std::string& meeting = meetings.emplace_back(std::to_string(groups));
    for (size_t i = 0; i < choice.size(); ++i) {
      if ((groups >> i & 1) != 0) meeting += "." + std::string(choice[i]);
    }
  }
  return meetings;
}

std::string spell(const Choice& choice) {
  std::string text;
  for (const std::string_view word : choice) {
    if (!word.empty()) text += (text.empty() ? "" : ".") + std::string(word);
  }
  return text;
}

}  // namespace

std::vector<std::string> mnemonicsOf(const ptx::Form& form, size_t strength) {
  const std::vector<Choice> choices = allChoices(form);
  std::vector<std::vector<std::string>> meetings;
  meetings.reserve(choices.size());
  for (const Choice& choice : choices) meetings.push_back(meetingsIn(choice, strength));

  // Greedily, the choices that bring the most that is new come first.
  std::vector<std::string> mnemonics;
  std::set<std::string> met;
  const auto isNew = [&](const std::string& meeting) { return !met.contains(meeting); };
  for (size_t least = meetings[0].size(); least > 0; --least) {
    for (size_t i = 0; i < choices.size(); ++i) {
      if (static_cast<size_t>(std::ranges::count_if(meetings[i], isNew)) < least) continue;
      met.insert(meetings[i].begin(), meetings[i].end());
      mnemonics.push_back(spell(choices[i]));
    }
  }
  for (size_t group = 0; group < form.groups.size(); ++group) {
    if (!form.groups[group].inert) continue;
    Choice choice = choices[0];
    for (const std::string_view word : form.groups[group].words) {
      choice[group] = word;
      mnemonics.push_back(spell(choice));
    }
  }
  return mnemonics;
}

}  // namespace lockstep::test
