// Runs Aktis within a C++ program.
//
//   aktis::Simulator simulator("tank.json");
//   for (const auto& hit : simulator.run().hits) ...
//
// Quantities are in mm, ns, nm and MeV. Later versions may add members to the end of any struct, so
// set them by name.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "aktis/version.hpp"

namespace aktis {

/// Of the library that is loaded, such as "0.1.0".
__attribute__((visibility("default"))) std::string library_version();

/// The caller's config, files or values are at fault. The message names the place and the cause.
/// Any other std::exception means that the work itself failed.
class __attribute__((visibility("default"))) BadInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A detector that is ready to run. A process may have any number, and use them from any threads:
/// one call runs at a time. A call that throws BadInput has changed nothing.
class __attribute__((visibility("default"))) Simulator {
 public:
  using Vector = std::array<double, 3>;

  struct Mesh {
    std::vector<Vector> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;  ///< indices of vertices
  };

  struct Options {
    /// The config as JSON, in place of the file's content. The file need not exist: it names the
    /// config in messages, and the files that the config names lie beside it.
    std::optional<std::string> text;
    std::vector<std::string> changes;    ///< each POINTER=JSON, as for `aktis run --set`
    std::map<std::string, Mesh> meshes;  ///< in place of the files that "mesh" keys name
    std::optional<std::string> backend;  ///< by default the fastest that has a device
    std::optional<int> device;           ///< by default that of the running Kokkos, or else 0
  };

  /// outer = rotation * local + position
  struct Placement {
    Vector position{};
    std::array<Vector, 3> rotation{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  ///< by rows
  };

  /// A placed solid that can detect.
  struct Channel {
    std::string name;      ///< the solid's
    std::uint64_t id = 0;  ///< from the config's "channel_ids", or else its number
    Placement placement;   ///< in the world
  };

  struct Photon {
    Vector position{};
    Vector direction{};     ///< of any length but zero
    Vector polarization{};  ///< across the direction; zero for a random one
    double wavelength = 0;
    double time = 0;
    std::uint32_t event = 0;
    std::int32_t track = -1;  ///< an id that its hits carry
  };

  /// A straight segment of a particle's path, which gives Cherenkov light and scintillation.
  struct Step {
    Vector start{}, end{};
    double t0 = 0, t1 = 0;        ///< the times there
    double beta0 = 0, beta1 = 0;  ///< the speeds there, over that of light
    double charge = 1;            ///< in units of e
    double deposit = 0;           ///< of energy
    double length = 0;            ///< of the true path; 0 for the distance between the ends
    std::int32_t particle = 0;    ///< the PDG code, for yields by particle
    double kinetic_energy = 0;    ///< at the start, likewise
    std::uint32_t event = 0;
    std::int32_t track = 0;  ///< an id that its hits carry
    /// The numbers of photons, if the caller has drawn them already.
    std::optional<std::uint32_t> cherenkov_photons, scintillation_photons;
  };

  struct RunOptions {
    /// By default a new one for each run, from a sequence that starts with the config's.
    std::optional<std::uint64_t> seed;
    /// By default the config's; for photons or steps, one more than their highest event.
    std::optional<std::uint64_t> events;
    /// What the result holds. The counts and the summary are always there.
    bool hits = true, photoelectrons = true, signals = true;
    /// An HDF5 file to write too, with what the config's /output/save lists.
    std::optional<std::string> output;
    /// Called on this thread several times a second, with the share that is done. False cancels.
    std::function<bool(double)> progress;
  };

  struct Hit {
    std::uint32_t event = 0;
    std::uint32_t channel = 0;
    std::uint64_t photon = 0;     ///< counted within its event
    std::uint32_t secondary = 0;  ///< 0 for the photon itself
    std::int32_t track = -1;      ///< of the step or the photon that it came from
    double time = 0;
    float wavelength = 0;
    float weight = 1;
    std::array<float, 3> position{}, direction{};
    std::uint32_t flags = 0;  ///< the photon's history, as in an output file
  };

  struct Photoelectron {
    std::uint32_t event = 0;
    std::uint32_t channel = 0;
    std::uint64_t photon = 0;  ///< as of its hit; all bits are set for a dark count
    std::uint32_t secondary = 0;
    std::uint32_t flags = 0;
    double time = 0;
    float charge = 0;
  };

  /// What a channel saw in an event.
  struct Signal {
    std::uint32_t event = 0;
    std::uint32_t channel = 0;
    double time = 0;  ///< the earliest
    double charge = 0;
    std::uint64_t count = 0;  ///< of photoelectrons
    std::uint32_t flags = 0;
  };

  /// A warning in parts.
  struct Diagnostic {
    std::string code;   ///< names the cause, as in "lost-photons"
    std::string place;  ///< a file with a JSON pointer or a line; empty for the run as a whole
    std::string message;
  };

  struct Result {
    std::vector<Hit> hits;                      ///< sorted by event, photon and secondary
    std::vector<Photoelectron> photoelectrons;  ///< if the config has a "readout"
    std::vector<Signal> signals;                ///< likewise
    std::vector<std::uint64_t> hits_by_channel;
    std::uint64_t photons = 0;  ///< that were emitted
    std::string digest;         ///< equal for runs in which all photons end alike
    std::string summary;        ///< JSON, as `aktis run --json` prints it
    /// The warnings of this run, and of the loading and the changes since the previous run.
    std::vector<std::string> warnings;
    bool cancelled = false;               ///< the rest then tells of the first photons only
    std::uint64_t seed = 0;               ///< in RunOptions, it repeats this run
    std::vector<Diagnostic> diagnostics;  ///< the same as `warnings`, in parts
  };

  explicit Simulator(const std::string& config_file);
  Simulator(const std::string& config_file, const Options& options);
  /// `other` can then only be assigned to or destroyed.
  Simulator(Simulator&& other) noexcept;
  Simulator& operator=(Simulator&& other) noexcept;
  ~Simulator();

  /// Runs the config's sources. Equal seeds give equal results. All runs may throw LostLight.
  Result run();
  Result run(const RunOptions& options);
  /// In place of the config's sources.
  Result run_photons(const std::vector<Photon>& photons);
  Result run_photons(const std::vector<Photon>& photons, const RunOptions& options);
  Result run_steps(const std::vector<Step>& steps);
  Result run_steps(const std::vector<Step>& steps, const RunOptions& options);

  /// Changes the config for all later runs; each is POINTER=JSON. Only a change to the solids
  /// builds the detector anew.
  void set(const std::vector<std::string>& changes);
  /// Gives a new place to one copy of an item of /geometry/items, in the world, or of a physical
  /// volume from GDML, in its mother. What it holds moves with it. This changes the config.
  void move(const std::string& name, std::uint32_t copy, const Placement& placement);

  /// By the number that results call `channel`.
  std::vector<Channel> channels() const;
  /// JSON, with the changes and moves applied and the defaults filled in.
  std::string config() const;

 private:
  class State;

  State& state() const;

  std::unique_ptr<State> state_;
};

/// A run lost more photons, or stopped more at the default step limit, than the config's
/// /run/max_lost_fraction accepts. Its output file is kept, and marked.
class __attribute__((visibility("default"))) LostLight : public std::runtime_error {
 public:
  LostLight(const std::string& message, Simulator::Result result)
      : std::runtime_error(message),
        result_(std::make_shared<const Simulator::Result>(std::move(result))) {}

  /// What the run gave all the same.
  const Simulator::Result& result() const { return *result_; }

 private:
  std::shared_ptr<const Simulator::Result> result_;
};

}  // namespace aktis
