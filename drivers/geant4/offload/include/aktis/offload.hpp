// Lets a Geant4 application hand its optical photons to Aktis.
//
//   aktis::Offload offload;                        // in main, before the run manager
//   physics->RegisterPhysics(offload.physics());   // after G4OpticalPhysics
//   for (const auto& hit : offload.hits()) ...     // in EndOfEventAction
//
// Quantities are in Geant4's units. Failures and warnings are G4Exceptions.
#pragma once

#include <G4ThreeVector.hh>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

class G4VPhysicalVolume;
class G4VPhysicsConstructor;

namespace aktis {

/// A process has one. It is made on the master thread, and outlives the last run.
class __attribute__((visibility("default"))) Offload {
 public:
  struct Options {
    /// A config file without sources: for changes to the optics, for sensors, and for "run",
    /// "readout" and "output".
    std::optional<std::string> config;
    std::optional<std::string> backend;  ///< by default the fastest that has a device
    std::optional<int> device;
    /// A promise that volumes and optics stay as they are, so only the first run converts them.
    bool same_detector = false;
    /// A folder in which each run leaves its light and its detector, for `aktis run`.
    std::optional<std::string> save_to;
    /// Events may call neither `hits` nor `submit`. An output file then has no rows for them.
    bool skip_events = false;
  };

  struct Level {
    const G4VPhysicalVolume* volume = nullptr;
    int copy_number = 0;
  };

  struct Hit {
    /// The volume that the photon was entering, then its mother, and so on up to the world: the
    /// levels of a G4VTouchable. They last until the next run starts.
    const std::vector<Level>* levels = nullptr;
    std::uint32_t channel = 0;  ///< numbers the placed volumes that can detect, from 0
    int parent_id = 0;          ///< of the track that made the light; 0 for a primary photon
    double time = 0;            ///< global
    double energy = 0;
    G4ThreeVector position, direction;
    double weight = 1;
    std::uint32_t flags = 0;  ///< the photon's history, as in an output file

    const G4VPhysicalVolume* volume(std::size_t depth = 0) const {
      return levels->at(depth).volume;
    }
    int copy_number(std::size_t depth = 0) const { return levels->at(depth).copy_number; }
  };

  /// The channel that gave a photoelectron or a signal, with the members that a Hit has.
  struct ChannelVolume {
    const std::vector<Level>* levels = nullptr;
    std::uint32_t channel = 0;

    const G4VPhysicalVolume* volume(std::size_t depth = 0) const {
      return levels->at(depth).volume;
    }
    int copy_number(std::size_t depth = 0) const { return levels->at(depth).copy_number; }
  };

  /// What the config's "readout" makes of a hit, or a dark count.
  struct Photoelectron : ChannelVolume {
    double time = 0;    ///< global, with the sensor's transit time
    double charge = 0;  ///< in the unit of the sensor's "charge"
    std::uint32_t flags = 0;
    bool dark = false;
  };

  /// The sum of a channel's photoelectrons in an event, if it reaches the sensor's threshold.
  struct Signal : ChannelVolume {
    double time = 0;  ///< of the earliest photoelectron
    double charge = 0;
    std::uint64_t count = 0;  ///< of photoelectrons
    std::uint32_t flags = 0;
  };

  /// All that an event gives. Without a "readout" it has only hits.
  struct Result {
    std::vector<Hit> hits;
    std::vector<Photoelectron> photoelectrons;  ///< in the order of the hits; then the dark counts
    std::vector<Signal> signals;                ///< by channel
  };

  using Receiver = std::function<void(std::vector<Hit>)>;
  using ResultReceiver = std::function<void(Result)>;

  Offload();
  explicit Offload(Options options);
  Offload(const Offload&) = delete;
  Offload& operator=(const Offload&) = delete;
  ~Offload();

  /// For a modular physics list, which then owns it. With it, Geant4 follows no optical photon.
  G4VPhysicsConstructor* physics();

  /// In EndOfEventAction: follows the event's light at once, with any other that is waiting.
  std::vector<Hit> hits();

  /// In EndOfEventAction, in place of `hits`: lets the event's light wait for a full batch.
  /// `receive` is called once, on this thread, within this or a later `submit` or `flush`. A
  /// thread's events are received in the order in which they were submitted.
  void submit(Receiver receive);
  /// In each thread's EndOfRunAction: returns once all of this thread's events are received.
  void flush();

  /// As `hits` and `submit`, with the readout too. An event calls only one of the four.
  Result result();
  void submit_for_result(ResultReceiver receive);

 private:
  class State;

  std::shared_ptr<State> state_;
};

}  // namespace aktis
