// Checks that a light map describes the detector and the light that it is used with.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "drivers/app/maps/memory_map.hpp"
#include "geometry/scene/scene.hpp"
#include "io/results/maps/provenance.hpp"

namespace aktis::app {

/// The ways in which a map may not describe the light.
enum class Mismatch { detector, spectrum, cherenkov, unmapped, mixed, lost };
using Mismatches = std::set<Mismatch>;

/// Throws ArgumentError for a word that names no mismatch.
Mismatches mismatches_named(const std::vector<std::string>& words);

/// A mismatch that the user has not accepted. The message ends with a remedy, to which a front end
/// adds how to accept `name`.
class MismatchError : public InputError {
 public:
  MismatchError(Mismatch mismatch, const std::string& where, const std::string& cause,
                const std::string& remedy);

  const char* name() const { return name_; }

 private:
  const char* name_;
};

/// Each check throws MismatchError for a mismatch, or warns of it if it is accepted.
class MapCompatibility {
 public:
  /// All but `accepted` must outlive it.
  MapCompatibility(const MemoryMap& map, Mismatches accepted, const Config& config,
                   const Scene& scene, Warnings& warnings);

  /// With `timed`, the map's arrival times must hold too.
  void check_detector(bool timed) const;
  /// `material` gives the source's light, or is null.
  void check_spectrum(const Source& source, const Material* material, const Quantiles& light) const;

  /// The index, among the scene's materials, of the map's "medium".
  std::optional<std::uint32_t> medium() const;
  /// The median wavelength of the map's light.
  double wavelength() const;

 private:
  void report(Mismatch mismatch, const std::string& where, const std::string& cause,
              const std::string& remedy) const;

  const MemoryMap& map_;
  MapProvenance provenance_;
  Mismatches accepted_;
  const Config& config_;
  const Scene& scene_;
  Warnings& warnings_;
  Quantiles spectrum_;  ///< the map's; empty if it is not known
};

/// Why the map's channels are not the scene's; empty if they are.
std::string channel_difference(const MapLayout& map, const Scene& scene);

}  // namespace aktis::app
