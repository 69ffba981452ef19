// What a map was made from, and whether a config still describes that.
#pragma once

#include <memory>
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
  ~MapProvenance();

  /// The name of the material in which its photons started, if that was given.
  std::optional<std::string> medium() const;
  /// The spectrum of the map's photons. Without a provenance it is read from the map's config, and
  /// is empty if that names a file that is not found from the folder of `config`.
  Quantiles spectrum(const Config& config) const;

  /// Names a difference that would give `config` other visibilities than the map's, as in
  /// "/surfaces/pmt/detect is 0.2, not 0.3"; empty if there is none. With `timed`, a difference in
  /// arrival times counts too.
  std::string difference(const Config& config, const Detector& detector, bool timed) const;

 private:
  struct Stored;

  std::string detector_difference(const Config& config, const Detector& detector) const;

  std::unique_ptr<Stored> stored_;
};

}  // namespace aktis
