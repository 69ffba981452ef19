#include "drivers/app/render/request.hpp"

#include <algorithm>

#include "backends/render/renderer.hpp"
#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "io/text/strings.hpp"

namespace aktis::cli {
namespace {

constexpr double largest_number = 1e13;
constexpr std::uint32_t largest_side = 16384, most_samples = 4096, most_tracks = 100'000;
constexpr const char* colourings[] = {"solid", "medium", "surface", "side", "charge", "time"};

[[noreturn]] void refuse(const std::string& option, const std::string& form,
                         const std::string& text) {
  throw InputError("--" + option, "expected " + form + ", not " + quote(text));
}

std::size_t choice(const std::string& option, const std::string& word, const Words& words) {
  const auto found = std::find(words.begin(), words.end(), word);
  if (found == words.end()) throw InputError("--" + option, unknown_word("value", word, words));
  return static_cast<std::size_t>(found - words.begin());
}

std::optional<Vec3d> read_point(const Arguments& arguments, const std::string& option) {
  if (!arguments.has(option)) return {};
  const std::vector<double> x = read_numbers(option, *arguments.value(option), 3, "X,Y,Z");
  return Vec3d{x[0], x[1], x[2]};
}

std::optional<std::array<double, 2>> read_pair(const Arguments& arguments,
                                               const std::string& option, const std::string& form) {
  if (!arguments.has(option)) return {};
  const std::vector<double> x = read_numbers(option, *arguments.value(option), 2, form);
  return {{x[0], x[1]}};
}

Vec3d axis_vector(std::size_t axis) {
  return {axis == 0 ? 1.0 : 0, axis == 1 ? 1.0 : 0, axis == 2 ? 1.0 : 0};
}

Camera read_camera(const Arguments& arguments) {
  Camera camera{read_point(arguments, "position"), read_point(arguments, "target"),
                read_pair(arguments, "from", "AZIMUTH,ELEVATION")};
  if (camera.position && camera.from) throw InputError("--from", "give it or --position, not both");
  if (const auto up = arguments.value("up"))
    camera.up = axis_vector(choice("up", *up, {"x", "y", "z"}));
  if (const auto fov = arguments.value("fov")) {
    const std::string form = "an angle from 0.01 to 170 degrees";
    camera.fov = read_numbers("fov", *fov, 1, form)[0];
    if (camera.fov < 0.01 || camera.fov > 170) refuse("fov", form, *fov);
  }
  return camera;
}

void read_cut(const std::string& text, Request& request) {
  const std::string form = R"("none", "front", a half such as "x>0" or "z<-150", or NX,NY,NZ,D)";
  request.cutting = text == "none"    ? Request::Cutting::none
                    : text == "front" ? Request::Cutting::front
                                      : Request::Cutting::plane;
  if (request.cutting != Request::Cutting::plane) return;
  if (text.size() > 2 && text[0] >= 'x' && text[0] <= 'z' && (text[1] == '>' || text[1] == '<')) {
    const double sign = text[1] == '>' ? 1 : -1;
    request.plane = {sign * axis_vector(text[0] - 'x'),
                     sign * read_numbers("cut", text.substr(2), 1, "a number after the sign")[0]};
    return;
  }
  const std::vector<double> x = read_numbers("cut", text, 4, form);
  const Vec3d normal{x[0], x[1], x[2]};
  if (norm(normal) < 1e-30) throw InputError("--cut", "the plane's normal is 0");
  request.plane = {normalized(normal), x[3] / norm(normal)};
}

void read_size(const std::string& text, Request& request) {
  const std::string form = "WIDTHxHEIGHT, each from 1 to " + grouped(largest_side);
  std::uint32_t* side = &request.width;
  *side = request.height = 0;
  for (const char c : text) {
    if (c == 'x' && side == &request.width) {
      side = &request.height;
      continue;
    }
    if (!text::is_digit(c)) refuse("size", form, text);
    *side = 10 * *side + static_cast<std::uint32_t>(c - '0');
    if (*side > largest_side) refuse("size", form, text);
  }
  if (request.width == 0 || request.height == 0) refuse("size", form, text);
}

std::vector<Opacity> read_opacities(const Arguments& arguments) {
  std::vector<Opacity> opacities;
  for (const std::string& text : arguments.values("opacity")) {
    const std::string form = "NAME=SHARE, with a share from 0 to 1";
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) refuse("opacity", form, text);
    const double value = read_numbers("opacity", text.substr(equals + 1), 1, form)[0];
    if (value < 0 || value > 1) refuse("opacity", form, text);
    opacities.push_back({"--opacity", text.substr(0, equals), value});
  }
  for (const std::string& name : arguments.values("hide")) opacities.push_back({"--hide", name, 0});
  return opacities;
}

std::vector<Option> style_options() {
  return {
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

Style read_style(const Arguments& arguments) {
  Style style;
  if (const auto by = arguments.value("colour")) {
    style.colouring = static_cast<Colouring>(
        choice("colour", *by, {std::begin(colourings), std::end(colourings)}));
  }
  style.opacities = read_opacities(arguments);
  style.opaque = arguments.has("opaque");
  style.white =
      choice("background", arguments.value("background").value_or("dark"), {"dark", "white"}) == 1;
  style.all_events = arguments.value("event") == "all";
  if (!style.all_events) style.event = arguments.count("event");
  style.range = read_pair(arguments, "range", "LOW,HIGH");
  if (style.range && (*style.range)[1] - (*style.range)[0] < 1e-30) {
    throw InputError("--range", "LOW must be below HIGH");
  }
  style.tracks = arguments.count("tracks", most_tracks);
  for (const std::string& what : arguments.values("mark")) {
    (choice("mark", what, {"faults", "lost"}) == 0 ? style.faults : style.lost) = true;
  }
  for (const Option& option : style_options()) {
    if (arguments.has(option.name)) style.words += " --" + option.name;
    for (const std::string& value : arguments.values(option.name)) {
      style.words += ' ' + shell_quoted(value);
    }
  }
  return style;
}

std::uint64_t read_positive(const Arguments& arguments, const std::string& option,
                            std::uint64_t most, std::uint64_t fallback) {
  const std::uint64_t count = arguments.count(option, most).value_or(fallback);
  if (count == 0) throw InputError("--" + option, "must be at least 1");
  return count;
}

}  // namespace

std::vector<Option> picture_options() {
  std::vector<Option> options{
      {"from", "AZ,EL", "look from this azimuth and elevation, in degrees; default: -60,20"},
      {"position", "X,Y,Z", "of the camera, in mm; default: where the detector fills the picture"},
      {"target", "X,Y,Z", "what it looks at; default: the detector's centre"},
      {"up", "AXIS", "x, y or z (the default)"},
      {"fov", "DEGREES", "the field of view, from top to bottom; default: 35"},
      {"cut", "PLANE", "take away a half: front, 'x>0', 'z<-150' or NX,NY,NZ,D; or none"},
      {"lit", "", "light the detector with its sources and its optics"},
      {"photons", "N", "for --lit; default: 1e6"}};
  for (const Option& option : style_options()) options.push_back(option);
  return options;
}

std::vector<double> read_numbers(const std::string& option, const std::string& text,
                                 std::size_t count, const std::string& form) {
  std::vector<double> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const auto number =
        text::to_number(text::trimmed(std::string_view(text).substr(start, end - start)));
    if (!number || !(std::abs(*number) <= largest_number)) refuse(option, form, text);
    numbers.push_back(*number);
    start = end + 1;
  }
  if (numbers.size() != count) refuse(option, form, text);
  return numbers;
}

Request read_request(const Arguments& arguments) {
  Request request;
  request.style = read_style(arguments);
  request.camera = read_camera(arguments);
  if (const auto cut = arguments.value("cut")) read_cut(*cut, request);
  if (const auto size = arguments.value("size")) read_size(*size, request);
  request.samples = read_positive(arguments, "samples", most_samples, request.samples);
  request.lit = arguments.has("lit");
  if (arguments.has("photons") && !request.lit) throw InputError("--photons", "it needs --lit");
  request.photons = read_positive(arguments, "photons", Renderer::max_photons, request.photons);
  request.legend = !arguments.has("no-legend");
  request.title = arguments.value("title");
  return request;
}

const char* name_of(Colouring colouring) { return colourings[static_cast<int>(colouring)]; }

}  // namespace aktis::cli
