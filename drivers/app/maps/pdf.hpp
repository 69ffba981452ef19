// Each channel's chance of a signal, and its distributions in time and charge, for the sources.
#pragma once

#include "backends/maps/pdf/pdfs.hpp"
#include "drivers/app/loaded_detector.hpp"

namespace aktis::app {

struct PdfResult {
  ChannelPdfs pdfs;
  Totals totals;
  std::uint64_t signals = 0;  ///< of all channels in all events
  std::string failure;        ///< if too much light was lost
};

/// The config's "pdf". Throws InputError without one, and for a weighted run.
const PdfSettings& pdf_settings(const Config& config);

/// `progress` counts photons.
PdfResult make_pdfs(LoadedDetector& detector, const Progress& progress, Warnings& warnings);

}  // namespace aktis::app
