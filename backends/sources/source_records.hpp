// Turns the description of a source into what kernels read, on the host.
#pragma once

#include "backends/sources/event_counts.hpp"
#include "core/base/error.hpp"
#include "core/physics/emission/distributions.hpp"
#include "core/physics/optics_tables.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis {

/// Optics tables without materials, to which sources add their spectra.
inline OpticsTables empty_spectrum_tables() { return {{}, {}, Velocity::phase}; }

SpectrumRef add_wavelength(const std::variant<UniformWavelength, Curve>& wavelength,
                           OpticsTables& spectra);
PulseRecord add_pulse(const Pulse& pulse, OpticsTables& spectra);

/// Locates the source, and warns if its position is doubtful. The caller sets the record's `end`.
SourceRecord source_record(const SceneData& scene, const Source& source, OpticsTables& spectra,
                           Warnings& warnings);

EmissionCone cone_of(const DiscOrCone& shape);

/// The photons of a list in each of the first `events` events. Throws std::invalid_argument for
/// columns that do not fit together.
EventCounts counts_of(const PhotonColumns& columns, std::uint64_t events);

/// The bounding box of a sample of about 16,000 of the points.
Bounds rough_bounds(const std::vector<Vec3d>& points);

}  // namespace aktis
