#include "io/config/optics/table_coverage.hpp"

#include "geometry/check/wavelength_coverage.hpp"

namespace aktis::config {

void warn_of_light_outside_tables(const std::string& file, const Detector& detector,
                                  const std::vector<Source>& sources, Warnings& warnings) {
  const std::vector<WavelengthBand> lights = source_bands(sources);
  warn_of_end_values(file, detector, lights, warnings);
  warn_of_end_values(file, detector, shifted_bands(detector, lights), warnings);
}

}  // namespace aktis::config
