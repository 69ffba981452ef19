// Detectors built in C++, and run on every backend.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/transport/simulation.hpp"

namespace aktis::test {

/// The names of the backends that have a device here, fastest first. Serial is the last.
std::vector<std::string> backends();

/// A material of constant index that neither absorbs nor scatters.
Material clear(double index);
/// A surface of constant probabilities.
Surface coating(double detect, double absorb = 0, double diffuse = 0, double specular = 0);
Transform at(const Vec3d& position, const Rotation<double>& rotation = {});

/// Unpolarised light of 400 nm.
Source point(std::uint64_t photons, const Vec3d& position = {});
/// Light of 400 nm. The vectors need not be unit vectors.
Source beam(std::uint64_t photons, const Vec3d& position, const Vec3d& direction,
            const std::optional<Vec3d>& polarization = {});

/// A row of Hits.
struct Hit {
  std::uint32_t event = 0;
  std::uint64_t photon = 0;
  std::uint32_t secondary = 0, channel = 0;
  double time = 0;
  float wavelength = 0;
  Vec3f position, direction;
  std::uint32_t flags = 0;
  float weight = 0;
};

bool operator==(const Hit& a, const Hit& b);
/// Compares bytes.
bool same(const std::vector<PhotonState>& a, const std::vector<PhotonState>& b);

/// All batches of a run, joined.
struct Result {
  Totals totals;
  std::vector<Hit> hits;
  std::vector<PhotonState> initial, final, points;
  std::vector<std::uint32_t> source_materials;  ///< of points and beams
  Warnings warnings;                            ///< of the scene and the sources

  std::uint64_t count(Process fate) const { return totals.fates.at(static_cast<int>(fate)); }
  /// How many final states have the flag of `process`.
  std::uint64_t flagged(Process process) const;
  void append(const Batch& batch);
};

/// Fails the running test if anything differs but the transport time.
void expect_same(const Totals& a, const Totals& b);

inline constexpr Keep keep_states{false, true, false}, keep_all{true, true, true};

struct Experiment {
  Detector detector;
  std::vector<Source> sources;
  RunSettings settings;

  /// The world's material is number 0.
  explicit Experiment(const Material& world = clear(1));

  /// Each returns its index. What has no name is given one.
  std::uint32_t add(Material material);
  std::uint32_t add(Surface surface);
  /// Adds an item of one solid, and returns it until the next is added.
  Item& place(Shape shape, std::uint32_t inside, const Transform& placement = {},
              std::optional<std::uint32_t> surface = {});

  /// Runs on each of backends(), fails the running test if their totals, hits, states or tracks
  /// differ in any bit, and returns Serial's.
  Result run(const Keep& keep = keep_states) const { return run(0, std::nullopt, keep); }
  /// The same, for the photons [first, first + count).
  Result run(std::uint64_t first, std::optional<std::uint64_t> count,
             const Keep& keep = keep_states) const;
};

}  // namespace aktis::test
