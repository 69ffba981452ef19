// What a map was made from, and whether a config still describes that.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/physics/emission/quantiles.hpp"
#include "io/config/config.hpp"
#include "io/results/maps/map_file.hpp"

namespace aktis {

/// The JSON text of a map's /provenance. `detector` is the config's, with its shapes.
std::string provenance_of(const Config& config, const Detector& detector, const MapSettings& map);

/// The detector and the light that a map was made from, as far as its header tells. The header
/// need not have a provenance.
class MapProvenance {
 public:
  /// Throws InputError, with the map's `name`, if the header is damaged.
  MapProvenance(const std::string& name, const MapFileHeader& header);

  /// The name of the material in which the map's photons started, if that was given.
  std::optional<std::string> medium() const { return medium_; }
  /// The spectrum of the map's photons. Without a provenance it is read from the map's config, and
  /// is empty if that names a file that is not found from the folder of `config`.
  Quantiles spectrum(const Config& config) const;

  /// Names a difference that would give `config` other visibilities than the map's, as in
  /// "/surfaces/pmt/detect is 0.2, not 0.3"; empty if there is none. With `timed`, a difference in
  /// arrival times counts too.
  std::string difference(const Config& config, const Detector& detector, bool timed) const;

  /// Whether the map is from a version that traced facets where `detector` has exact curves.
  bool has_facets_for(const Detector& detector) const;

 private:
  std::string detector_difference(const Config& config, const Detector& detector) const;

  std::string detector_, wavelength_;  ///< JSON, from the map's config
  std::optional<std::string> medium_;
  std::string velocity_;
  std::uint32_t max_steps_ = 0;
  double stopped_ = 0;  ///< the share of the photons that reached that limit
  // The rest comes from the provenance, and is empty without one.
  std::string version_;
  bool exact_curves_ = false;
  std::map<std::string, std::string> hashes_, files_;
  Quantiles spectrum_;
};

}  // namespace aktis
