#include <algorithm>

#include "io/images/report/charts.hpp"
#include "io/images/report/markup.hpp"

namespace aktis {
namespace {

ColourScale count_axis(std::vector<double> bins) {
  bins.erase(std::remove_if(bins.begin(), bins.end(), [](double x) { return !(x > 0); }),
             bins.end());
  ColourScale axis;
  if (bins.empty()) return axis;
  std::sort(bins.begin(), bins.end());
  axis.logarithmic = bins.back() > 30 * bins[bins.size() / 2];
  axis.lower = axis.logarithmic ? bins.front() / 2 : 0;
  axis.upper = bins.back() * (axis.logarithmic ? 1.5 : 1.05);
  return axis;
}

}  // namespace

std::string histogram_svg(const Histogram& histogram, const std::string& counted) {
  using namespace markup;
  constexpr double left = 62, top = 28, width = 392, height = 220;
  const ColourScale counts = count_axis(histogram.bins);
  const ColourScale& axis = histogram.axis;
  const auto size = static_cast<double>(histogram.bins.size());
  std::string figure =
      label(left, 16, "start",
            counted + " in bins of " + format_number((axis.upper - axis.lower) / size, 3)) +
      label(left + width / 2, top + height + 40, "middle", axis.title);
  for (const double tick : counts.ticks()) {
    const double y = top + height * (1 - counts.place(tick));
    figure += rectangle(left, y, width, 1, 0xe1e5eb) +
              label(left - 6, y + 4, "end", format_number(tick, 6));
  }
  for (std::size_t bin = 0; bin < histogram.bins.size(); ++bin) {
    const double place = static_cast<double>(bin) / size;
    const double tall = height * counts.place(histogram.bins[bin]);
    if (tall == 0) continue;
    const bool spectral = axis.colours == ColourScale::Colours::spectrum;
    figure +=
        rectangle(left + width * place, top + height - tall, width / size + 0.2, tall,
                  spectral ? axis.paint_at(static_cast<float>(place + 0.5 / size)) : 0x3264cd);
  }
  for (const double tick : axis.ticks()) {
    const double x = left + width * axis.place(tick);
    figure += rectangle(x, top + height, 1, 5, 0x5a6474) +
              label(x, top + height + 20, "middle", format_number(tick, 9));
  }
  if (histogram.overflow > 0) {
    figure += label(left + width, 16, "end", format_number(histogram.overflow, 6) + " beyond");
  }
  return svg(470, 296, "", figure + rectangle(left, top + height, width, 1, 0x5a6474));
}

}  // namespace aktis
