#include "cpu/observer.h"

#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::cpu {
namespace {

// Like the System that it watches, it is never destroyed. Signal handlers need it too.
Observer* theObserver = nullptr;
std::string_view theName;

auto& kinds() {
  static std::map<std::string_view, std::unique_ptr<Observer> (*)(System&)> kinds;
  return kinds;
}

}  // namespace

ObserverKind::ObserverKind(std::string_view name, std::unique_ptr<Observer> (*create)(System&)) {
  kinds()[name] = create;
}

void startObserver(System& system) {
  const auto name = environmentText("LOCKSTEP_OBSERVER");
  if (!name) return;
  const auto found = kinds().find(*name);
  if (found == kinds().end()) throw UserError(tr("there is no observer called '{0}'", *name));
  theName = found->first;
  theObserver = found->second(system).release();
}

Observer* observer() { return theObserver; }
std::string_view observerName() { return theName; }

}  // namespace lockstep::cpu
