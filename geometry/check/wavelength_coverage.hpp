// Checks that the tables of a detector's materials and surfaces cover the wavelengths of its light.
#pragma once

#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "geometry/detector.hpp"

namespace aktis {

/// The range of wavelengths of some light, or of a table.
struct WavelengthBand {
  std::string name;
  double lower, upper;
};

/// For messages: "400 to 500 nm", or "128 nm".
std::string wavelength_text(double lower, double upper);

/// What messages call a source: its JSON pointer, if it has one.
std::string source_name(const Source& source);

/// The band of a spectrum, without the intervals at either end that hold next to no light.
WavelengthBand spectrum_band(std::string name, const Curve& spectrum);

/// The light that wavelength shifters emit when excited by `lights`, or by each other.
std::vector<WavelengthBand> shifted_bands(const Detector& detector,
                                          const std::vector<WavelengthBand>& lights);

/// Throws InputError if any of the light, or what shifters make of it, lies beyond a table of
/// efficiency that neither ends at zero on that side nor is meant to keep its end value.
void require_efficiencies(const Detector& detector, std::vector<WavelengthBand> lights);
void require_efficiencies(const Detector& detector, const std::vector<Source>& sources);

/// Adds one warning, at `where`, if the light lies beyond any table other than an efficiency. The
/// tables of a GDML geometry follow Geant4's rule, and are left out.
void warn_of_end_values(const std::string& where, const Detector& detector,
                        const std::vector<WavelengthBand>& lights, Warnings& warnings);

/// The same for the sources that state their wavelengths, and again for their re-emitted light.
void warn_of_light_outside_tables(const std::string& where, const Detector& detector,
                                  const std::vector<Source>& sources, Warnings& warnings);

}  // namespace aktis
