#include "io/gdml/geant4_messages.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "io/text/strings.hpp"

namespace aktis {

Geant4Messages::Geant4Messages(std::string where, G4VExceptionHandler* outer)
    : where_(std::move(where)), outer_(outer) {}

Geant4Messages::~Geant4Messages() {
  // The end of a run manager replaces the streams.
  if (G4cout.rdbuf() == &discard_) G4cout.rdbuf(out_);
  if (G4cerr.rdbuf() == &discard_) G4cerr.rdbuf(err_);
  G4StateManager::GetStateManager()->SetExceptionHandler(outer_);
}

G4bool Geant4Messages::Notify(const char* origin, const char* /*code*/,
                              G4ExceptionSeverity severity, const char* description) {
  constexpr std::size_t most_warnings = 1000;
  const std::string line = fmt::format("{}", fmt::join(text::split_words(description), " "));
  if (severity != JustWarning) throw InputError(where_, line + " (" + origin + ")");
  if (warnings_.size() < most_warnings &&
      std::find(warnings_.begin(), warnings_.end(), line) == warnings_.end()) {
    warnings_.push_back(line);
  }
  return false;
}

}  // namespace aktis
