// The report's figures, as SVG.
#pragma once

#include <string>
#include <vector>

#include "geometry/scene/scene.hpp"
#include "io/images/colour_scale.hpp"

namespace aktis {

/// Equal bins from `axis.lower` to `axis.upper`.
struct Histogram {
  ColourScale axis;
  std::vector<double> bins;
  double overflow = 0;  ///< the weight above `axis.upper`
};

/// `counted` names what the bins count. Counts that span a wide range get a logarithmic axis.
std::string histogram_svg(const Histogram& histogram, const std::string& counted);

/// Lays the channels out flat: plane by plane, as an unrolled cylinder or sphere, or in projection.
std::string channel_map_svg(const std::vector<Channel>& channels, const std::vector<double>& values,
                            const std::string& title);

}  // namespace aktis
