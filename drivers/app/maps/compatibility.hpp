// Holds a config and its light to the map through which they are seen.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "drivers/cli/command.hpp"
#include "geometry/scene/scene.hpp"
#include "io/results/maps/provenance.hpp"

namespace aktis::cli {

/// The ways in which a map may not describe the light.
enum class Mismatch { detector, spectrum, cherenkov, unmapped, mixed, lost };

/// The mismatches that the user has accepted.
class Accepted {
 public:
  /// Messages put a word between `before` and `after`. Throws InputError for an unknown word.
  Accepted(const std::vector<std::string>& words, std::string before, std::string after);
  /// Of --accept.
  explicit Accepted(const Arguments& arguments);

  bool has(Mismatch mismatch) const { return mismatches_.count(mismatch) > 0; }
  /// Throws InputError.
  [[noreturn]] void refuse(Mismatch mismatch, const std::string& where, const std::string& cause,
                           const std::string& remedy) const;

 private:
  std::set<Mismatch> mismatches_;
  std::string before_, after_;
};

/// Each check throws InputError for a mismatch, or warns of it if it is accepted.
class MapCompatibility {
 public:
  /// `name` is the map's. The last three must outlive it.
  MapCompatibility(std::string name, const MapFileHeader& header, Accepted accepted,
                   const Config& config, const Scene& scene, Warnings& warnings);

  /// With `timed`, the map's arrival times must hold too.
  void check_detector(const MapLayout& layout, bool timed) const;
  /// `material` gives the source's light, or is null.
  void check_spectrum(const Source& source, const Material* material, const Quantiles& light) const;

  /// The map's, among the scene's materials.
  std::optional<std::uint32_t> medium() const;
  /// The median of the map's light.
  double wavelength() const;

  const std::string& name() const { return name_; }
  const Accepted& accepted() const { return accepted_; }
  const Config& config() const { return *config_; }
  const Scene& scene() const { return *scene_; }
  Warnings& warnings() const { return *warnings_; }

 private:
  void report(Mismatch mismatch, const std::string& where, const std::string& cause,
              const std::string& remedy) const;

  std::string name_;
  MapProvenance origin_;
  Accepted accepted_;
  const Config* config_;
  const Scene* scene_;
  Warnings* warnings_;
  Quantiles spectrum_;  ///< the map's; empty if it is not known
};

/// Why the map's channels are not the scene's, or nothing.
std::string channel_difference(const MapLayout& map, const Scene& scene);

}  // namespace aktis::cli
