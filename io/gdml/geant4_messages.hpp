// Silences Geant4's output, collects its warnings, and turns its fatal errors into exceptions.
#pragma once

#include <G4StateManager.hh>
#include <G4VExceptionHandler.hh>
#include <G4ios.hh>
#include <fstream>
#include <string>
#include <vector>

namespace aktis {

/// While it lives, on this thread, G4cout and G4cerr print nothing, and any G4Exception worse than
/// a warning throws an InputError at `where`. Scopes may nest; each restores what it found.
class Geant4Messages : public G4VExceptionHandler {
 public:
  explicit Geant4Messages(std::string where)
      : Geant4Messages(std::move(where), G4StateManager::GetStateManager()->GetExceptionHandler()) {
  }
  ~Geant4Messages() override;

  G4bool Notify(const char* origin, const char* code, G4ExceptionSeverity severity,
                const char* description) override;

  /// The texts of Geant4's warnings so far, each on one line, without repeats.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  /// `outer` has to be looked up first, since the base class installs itself as the handler.
  Geant4Messages(std::string where, G4VExceptionHandler* outer);

  std::string where_;
  G4VExceptionHandler* outer_;
  mutable std::vector<std::string> warnings_;  ///< Geant4 adds to these even in a const object
  mutable std::filebuf discard_;               ///< never opened, so it takes no output
  std::streambuf* out_ = G4cout.rdbuf(&discard_);
  std::streambuf* err_ = G4cerr.rdbuf(&discard_);
};

}  // namespace aktis
