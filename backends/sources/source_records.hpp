// Turns the description of a source into what kernels read, on the host.
#pragma once

#include "core/physics/emission/distributions.hpp"
#include "core/physics/optics_tables.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis {

PulseRecord add_pulse(const Pulse& pulse, OpticsTables& spectra);

/// Locates the source, and warns if its position is doubtful. The caller sets the record's `end`.
SourceRecord source_record(const SceneData& scene, const Source& source, OpticsTables& spectra,
                           Warnings& warnings);

}  // namespace aktis
