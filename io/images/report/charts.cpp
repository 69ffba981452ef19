#include "io/images/report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "geometry/bvh/bounds.hpp"
#include "io/images/report/markup.hpp"

namespace aktis {
namespace {

using namespace markup;

constexpr double page_width = 960, map_width = 830, margin = 30;
constexpr PackedColour unlit = 0x2d3546;

struct MapPanel {
  std::string title;
  std::vector<std::size_t> channels{};
  std::vector<Vec3d> places{};  ///< in mm, with z = 0

  void add(std::size_t channel, double x, double y) {
    channels.push_back(channel);
    places.push_back({x, y, 0});
  }
};

using Positions = std::vector<Vec3d>;

std::string axis_name(int axis) { return {"xyz"[axis % 3]}; }

/// Adds point `i` as seen along `axis`, with the longer of the other two axes across the page.
void project(const Positions& points, const Vec3d& size, int axis, std::size_t i, MapPanel& panel) {
  int across = (axis + 1) % 3, up = (axis + 2) % 3;
  if (size[up] > 1.05 * size[across]) std::swap(across, up);
  if (panel.channels.empty()) panel.title += ": " + axis_name(up) + " against " + axis_name(across);
  panel.add(i, points[i][across], points[i][up]);
}

/// Empty unless the channels lie in one or two planes across `axis`.
std::vector<MapPanel> as_planes(const Positions& points, const Bounds& bounds, int axis) {
  const double tolerance = 0.02 * bounds.diagonal();
  std::vector<MapPanel> panels{
      {axis_name(axis) + " = " + format_number(bounds.lower[axis], 5) + " mm"},
      {axis_name(axis) + " = " + format_number(bounds.upper[axis], 5) + " mm"}};
  for (std::size_t i = 0; i < points.size(); ++i) {
    const bool low = points[i][axis] - bounds.lower[axis] <= tolerance;
    if (!low && bounds.upper[axis] - points[i][axis] > tolerance) return {};
    project(points, bounds.upper - bounds.lower, axis, i, panels[low ? 0 : 1]);
  }
  return panels;
}

/// Empty unless the channels lie on a sphere. The sinusoidal projection keeps areas.
std::vector<MapPanel> as_sphere(const Positions& points, const Vec3d& centre) {
  const double radius = norm(points[0] - centre);
  MapPanel panel{"the sphere, with z upwards and +x in the middle"};
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3d p = points[i] - centre;
    if (std::abs(norm(p) - radius) > 0.06 * radius) return {};
    const double out = std::hypot(p.x, p.y);
    panel.add(i, out * std::atan2(p.y, p.x), radius * std::atan2(p.z, out));
  }
  return {panel};
}

/// Empty unless the channels lie on a cylinder about `axis`.
std::vector<MapPanel> as_cylinder(const Positions& points, const Bounds& bounds, int axis) {
  const Vec3d size = bounds.upper - bounds.lower, centre = fma(0.5, size, bounds.lower);
  const int first = (axis + 1) % 3, second = (axis + 2) % 3;
  const double radius = std::max(size[first], size[second]) / 2;
  const std::string name = axis_name(axis);
  std::vector<MapPanel> panels{
      {"barrel: " + name + " against the azimuth from +" + axis_name(first)},
      {"cap at +" + name},
      {"cap at -" + name}};
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3d p = points[i] - centre;
    if (std::abs(std::hypot(p[first], p[second]) - radius) < 0.01 * radius) {
      panels[0].add(i, radius * std::atan2(p[second], p[first]), p[axis]);
    } else if (std::abs(p[axis]) > 0.49 * size[axis]) {
      project(points, size, axis, i, panels[p[axis] > 0 ? 1 : 2]);
    } else {
      return {};
    }
  }
  return panels;
}

std::vector<MapPanel> panels_of(const Positions& points) {
  const Bounds bounds = bounds_of(points);
  const Vec3d size = bounds.upper - bounds.lower;
  std::array<int, 3> axes{2, 1, 0};
  std::stable_sort(axes.begin(), axes.end(), [&](int a, int b) { return size[a] < size[b]; });
  std::vector<MapPanel> panels;
  for (const int axis : axes) {
    if (panels.empty()) panels = as_planes(points, bounds, axis);
  }
  if (panels.empty()) panels = as_sphere(points, fma(0.5, size, bounds.lower));
  for (const int axis : {2, 1, 0}) {
    if (panels.empty()) panels = as_cylinder(points, bounds, axis);
  }
  if (!panels.empty()) return panels;
  MapPanel panel{"seen along " + axis_name(axes[0])};
  for (std::size_t i = 0; i < points.size(); ++i) project(points, size, axes[0], i, panel);
  return {panel};
}

/// The median distance to the nearest neighbour, over a sample of the places.
double spacing(const Positions& places) {
  std::vector<double> gaps;
  for (std::size_t i = 0; i < places.size(); i += 1 + places.size() / 31) {
    double gap = HUGE_VAL;
    for (const Vec3d& other : places) {
      if (!(other == places[i])) gap = std::min(gap, norm(other - places[i]));
    }
    gaps.push_back(gap);
  }
  std::sort(gaps.begin(), gaps.end());
  return gaps[gaps.size() / 2];
}

/// Draws a dot for each channel. Those on one spot of the page share a dot, with their mean.
std::string dots(const MapPanel& panel, const std::vector<double>& values, const ColourScale& scale,
                 const Vec3d& shift, double zoom) {
  constexpr double grain = 2.5;
  struct Dot {
    Vec3d place;
    std::size_t first = 0, count = 0;
    double sum = 0;
  };
  std::map<std::pair<double, double>, Dot> spots;
  for (std::size_t i = 0; i < panel.places.size(); ++i) {
    const Vec3d p{shift.x + zoom * panel.places[i].x, shift.y - zoom * panel.places[i].y, 0};
    Dot& dot = spots[{std::floor(p.x / grain), std::floor(p.y / grain)}];
    if (dot.count == 0) dot = {p, panel.channels[i]};
    ++dot.count;
    dot.sum += values[panel.channels[i]];
  }
  const double radius = std::clamp(0.45 * zoom * spacing(panel.places), 0.65 * grain, 14.0);
  std::string figure;
  for (const auto& [spot, dot] : spots) {
    const double mean = dot.sum / static_cast<double>(dot.count);
    const std::string tip =
        fmt::format("channel {}{}: {:.7g}", dot.first,
                    dot.count > 1 ? " and " + grouped(dot.count - 1) + " more" : "", mean);
    figure +=
        element("circle", radius > grain ? element("title", tip) : "",
                fmt::format(R"( cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="{}")", dot.place.x,
                            dot.place.y, radius, css_colour(mean > 0 ? scale.paint(mean) : unlit)));
  }
  return figure;
}

std::string colour_bar(const ColourScale& scale) {
  constexpr int pieces = 50;
  constexpr double left = page_width - 38, top = 52, length = 200;
  std::string figure = label(left + 16, 32, "end", scale.title);
  for (int i = 0; i < pieces; ++i) {
    figure += rectangle(left, top + length * i / pieces, 16, length / pieces + 0.3,
                        scale.paint_at(1 - static_cast<float>(i) / (pieces - 1)));
  }
  for (const double tick : scale.ticks()) {
    figure +=
        label(left - 6, top + length * (1 - scale.place(tick)) + 4, "end", format_number(tick, 6));
  }
  return figure;
}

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

std::string channel_map_svg(const std::vector<Channel>& channels, const std::vector<double>& values,
                            const std::string& title) {
  Positions points;
  for (const Channel& channel : channels) points.push_back(channel.placement.to_outer({}));
  std::vector<MapPanel> panels = panels_of(points);
  const auto is_empty = [](const MapPanel& panel) { return panel.places.empty(); };
  panels.erase(std::remove_if(panels.begin(), panels.end(), is_empty), panels.end());
  double extent = 1e-9;  // the length in mm that fills the page's width
  for (const MapPanel& panel : panels) {
    const Bounds bounds = bounds_of(panel.places);
    extent = std::max(
        {extent, bounds.upper.x - bounds.lower.x, 1.6 * (bounds.upper.y - bounds.lower.y)});
  }
  const double zoom = (map_width - 2 * margin) / extent;
  const ColourScale scale = charge_scale(title, values);
  std::string figure = colour_bar(scale);
  double x = margin, y = 0, bottom = 0;
  for (const MapPanel& panel : panels) {
    const Bounds bounds = bounds_of(panel.places);
    const Vec3d size = zoom * (bounds.upper - bounds.lower);
    if (x > margin && x + size.x > map_width) {
      x = margin;
      y = bottom;
    }
    figure += label(x - 10, y + 32, "start", panel.title) +
              dots(panel, values, scale,
                   {x - zoom * bounds.lower.x, y + 58 + zoom * bounds.upper.y, 0}, zoom);
    bottom = std::max(bottom, y + 68 + size.y);
    x += std::max(size.x, 220.0) + 2 * margin;
  }
  return svg(page_width, std::max(bottom + 20, 280.0), R"( class="map")", figure);
}

}  // namespace aktis
