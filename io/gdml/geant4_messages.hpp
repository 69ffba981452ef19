// Silences Geant4's output, collects its warnings, and turns its fatal errors into exceptions.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace aktis {

/// While it lives, on this thread, G4cout and G4cerr print nothing, and any G4Exception worse than
/// a warning throws an InputError at `where`. Scopes may nest; each restores what it found.
class Geant4Messages {
 public:
  explicit Geant4Messages(std::string where);
  Geant4Messages(const Geant4Messages&) = delete;
  Geant4Messages& operator=(const Geant4Messages&) = delete;
  ~Geant4Messages();

  /// The texts of Geant4's warnings so far, each on one line, without repeats.
  const std::vector<std::string>& warnings() const;

 private:
  class Handler;

  std::unique_ptr<Handler> handler_;
};

}  // namespace aktis
