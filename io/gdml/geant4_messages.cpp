#include "io/gdml/geant4_messages.hpp"

#include <G4StateManager.hh>
#include <G4VExceptionHandler.hh>
#include <G4ios.hh>
#include <algorithm>
#include <streambuf>

#include "core/base/error.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

constexpr std::size_t most_warnings = 1000;

std::string one_line(std::string_view text) {
  std::string line;
  for (auto word = text::take_word(text); !word.empty(); word = text::take_word(text)) {
    line.append(line.empty() ? "" : " ").append(word);
  }
  return line;
}

}  // namespace

class NullStreamBuffer : public std::streambuf {
  int_type overflow(int_type c) override { return traits_type::not_eof(c); }
  std::streamsize xsputn(const char* /*text*/, std::streamsize count) override { return count; }
};

/// Geant4's handler and streams. They are saved before a new handler is made, which installs
/// itself.
struct Geant4OutputState {
  G4VExceptionHandler* handler = G4StateManager::GetStateManager()->GetExceptionHandler();
  std::streambuf* out = G4cout.rdbuf();
  std::streambuf* err = G4cerr.rdbuf();
};

class Geant4Messages::Handler : public G4VExceptionHandler {
 public:
  Handler(std::string where, const Geant4OutputState& before)
      : where_(std::move(where)), before_(before) {
    G4cout.rdbuf(&discard_);
    G4cerr.rdbuf(&discard_);
  }
  Handler(const Handler&) = delete;
  Handler& operator=(const Handler&) = delete;

  ~Handler() override {
    // The end of a run manager replaces the streams.
    if (G4cout.rdbuf() == &discard_) G4cout.rdbuf(before_.out);
    if (G4cerr.rdbuf() == &discard_) G4cerr.rdbuf(before_.err);
    G4StateManager::GetStateManager()->SetExceptionHandler(before_.handler);
  }

  G4bool Notify(const char* origin, const char* /*code*/, G4ExceptionSeverity severity,
                const char* description) override {
    const std::string text = one_line(description);
    if (severity != JustWarning) throw InputError(where_, text + " (" + origin + ")");
    if (warnings.size() < most_warnings &&
        std::find(warnings.begin(), warnings.end(), text) == warnings.end()) {
      warnings.push_back(text);
    }
    return false;
  }

  std::vector<std::string> warnings;

 private:
  std::string where_;
  Geant4OutputState before_;
  NullStreamBuffer discard_;
};

Geant4Messages::Geant4Messages(std::string where)
    : handler_(std::make_unique<Handler>(std::move(where), Geant4OutputState{})) {}

Geant4Messages::~Geant4Messages() = default;

const std::vector<std::string>& Geant4Messages::warnings() const { return handler_->warnings; }

}  // namespace aktis
