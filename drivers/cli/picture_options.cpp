#include "drivers/cli/picture_options.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/base/format.hpp"
#include "drivers/cli/setup.hpp"
#include "geometry/check/check.hpp"

namespace aktis::cli {
namespace {

using app::parse_numbers;
using app::RenderRequest;

std::optional<Vec3d> read_point(const Arguments& arguments, const std::string& option) {
  if (!arguments.has(option)) return {};
  const std::vector<double> x = parse_numbers(option, *arguments.value(option), 3, "X,Y,Z");
  return Vec3d{x[0], x[1], x[2]};
}

std::optional<std::array<double, 2>> read_pair(const Arguments& arguments,
                                               const std::string& option, const std::string& form) {
  if (!arguments.has(option)) return {};
  const std::vector<double> x = parse_numbers(option, *arguments.value(option), 2, form);
  return {{x[0], x[1]}};
}

void read_size(const std::string& text, RenderRequest& request) {
  const char* const end = text.data() + text.size();
  request.width = request.height = 0;
  const char* const cross = std::from_chars(text.data(), end, request.width).ptr;
  if (*cross == 'x' && std::from_chars(cross + 1, end, request.height).ptr == end &&
      request.width > 0 && request.height > 0) {
    return;
  }
  throw ArgumentError("size", fmt::format("expected WIDTHxHEIGHT, each from 1 to {}, not {}",
                                          grouped(RenderRequest::max_side), quote(text)));
}

void read_style(const Arguments& arguments, RenderRequest& request) {
  app::Style& style = request.style;
  if (const auto by = arguments.value("colour")) request.set_colouring(*by);
  for (const std::string& text : arguments.values("opacity")) {
    const std::string form = "NAME=SHARE, with a share from 0 to 1";
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) {
      throw ArgumentError("opacity", fmt::format("expected {}, not {}", form, quote(text)));
    }
    style.opacities.push_back({"opacity", text.substr(0, equals),
                               parse_numbers("opacity", text.substr(equals + 1), 1, form)[0]});
  }
  for (const std::string& name : arguments.values("hide"))
    style.opacities.push_back({"hide", name, 0});
  style.opaque = arguments.has("opaque");
  if (const auto name = arguments.value("background")) request.set_background(*name);
  style.all_events = arguments.value("event") == "all";
  if (!style.all_events) style.event = arguments.count("event");
  style.range = read_pair(arguments, "range", "LOW,HIGH");
  style.tracks = arguments.count("tracks");
  for (const std::string& what : arguments.values("mark")) request.add_mark(what);
}

Config load_drawable(const Arguments& arguments, Warnings& warnings) {
  Config config = load_config(arguments, warnings, OpenSolids::keep);
  app::make_drawable(config.detector, warnings);
  return config;
}

}  // namespace

std::vector<Option> picture_options() {
  return {
      {"from", "AZ,EL", "look from this azimuth and elevation, in degrees; default: -60,20"},
      {"position", "X,Y,Z", "of the camera, in mm; default: where the detector fills the picture"},
      {"target", "X,Y,Z", "what it looks at; default: the detector's centre"},
      {"up", "AXIS", "x, y or z (the default)"},
      {"fov", "DEGREES", "the field of view, from top to bottom; default: 35"},
      {"cut", "PLANE", "take away a half: front, 'x>0', 'z<-150' or NX,NY,NZ,D; or none"},
      {"lit", "", "light the detector with its sources and its optics"},
      {"photons", "N", "for --lit; default: 1e6"},
      {"colour", "BY",
       "solid, medium, surface or side; with RUN also charge (the default) or time"},
      {"hide", "NAME", "leave out solids; * and ? are wildcards; repeatable", true},
      {"opacity", "NAME=SHARE", "from 0 to 1; repeatable", true},
      {"opaque", "", "draw the first face only, which is fastest"},
      {"background", "NAME", "dark (the default) or white"},
      {"event", "N", "of RUN, from 0, or \"all\"; default: 0"},
      {"range", "LOW,HIGH", "of the colour scale of charge or time"},
      {"tracks", "N", "draw the tracks of this many photons; default: 150 if RUN has any"},
      {"mark", "WHAT", "faults that `check` finds, or photons that RUN lost; repeatable", true}};
}

RenderRequest read_request(const Arguments& arguments) {
  RenderRequest request;
  read_style(arguments, request);
  request.camera = {read_point(arguments, "position"), read_point(arguments, "target"),
                    read_pair(arguments, "from", "AZIMUTH,ELEVATION")};
  if (const auto up = arguments.value("up")) request.set_up(*up);
  if (const auto fov = arguments.value("fov")) {
    request.camera.fov = parse_numbers("fov", *fov, 1, "an angle in degrees")[0];
  }
  if (const auto cut = arguments.value("cut")) request.set_cut(*cut);
  if (const auto size = arguments.value("size")) read_size(*size, request);
  request.samples = arguments.count("samples", UINT32_MAX).value_or(request.samples);
  request.lit = arguments.has("lit");
  request.photons = arguments.count("photons");
  request.legend = !arguments.has("no-legend");
  request.title = arguments.value("title");
  request.validate();
  return request;
}

PictureInput::PictureInput(const Arguments& arguments, const Runtime& runtime, Warnings& warnings)
    : detector_(load_drawable(arguments, warnings), &runtime, warnings),
      files_(detector_.config().inputs) {
  if (!arguments.operands.empty()) {
    columns_.emplace(run_.emplace(files_.emplace_back(arguments.operands.front())));
  }
  // The loaded detector has sheets in place of its open solids, and so lacks their faults.
  renderer_.emplace(detector_, run(), warnings, [&arguments] {
    Warnings again;
    Config config = load_config(arguments, again, OpenSolids::keep);
    return check_detector(std::move(config.detector), config.sources, config.mesh_units);
  });
}

}  // namespace aktis::cli
