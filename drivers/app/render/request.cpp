#include "drivers/app/render/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "backends/render/renderer.hpp"
#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "io/text/strings.hpp"

namespace aktis::app {
namespace {

constexpr const char* colourings[] = {"solid", "medium", "surface", "side", "charge", "time"};

bool is_moderate(double number) { return std::abs(number) <= 1e13; }

std::size_t choice(const char* argument, const std::string& word, const Words& words) {
  const auto found = std::find(words.begin(), words.end(), word);
  if (found == words.end()) throw ArgumentError(argument, unknown_word("value", word, words));
  return static_cast<std::size_t>(found - words.begin());
}

Vec3d axis_vector(std::size_t axis) {
  return {axis == 0 ? 1.0 : 0, axis == 1 ? 1.0 : 0, axis == 2 ? 1.0 : 0};
}

void require(bool holds, const char* argument, const char* cause) {
  if (!holds) throw ArgumentError(argument, cause);
}

void require_count(const char* argument, std::uint64_t count, std::uint64_t min,
                   std::uint64_t max) {
  if (count >= min && count <= max) return;
  throw ArgumentError(argument, fmt::format("expected a whole number from {} to {}, not {}", min,
                                            grouped(max), count));
}

void require_moderate(const char* argument, std::initializer_list<double> numbers) {
  require(std::all_of(numbers.begin(), numbers.end(), is_moderate), argument,
          "expected finite numbers of at most 1e13");
}

}  // namespace

bool Style::operator==(const Style& other) const {
  const auto members = [](const Style& s) {
    return std::tie(s.colouring, s.opacities, s.opaque, s.white_background, s.event, s.all_events,
                    s.range, s.tracks, s.mark_faults, s.mark_lost);
  };
  return members(*this) == members(other);
}

void RenderRequest::set_colouring(const std::string& word) {
  style.colouring = static_cast<Colouring>(
      choice("colour", word, {std::begin(colourings), std::end(colourings)}));
}

void RenderRequest::set_background(const std::string& word) {
  style.white_background = choice("background", word, {"dark", "white"}) == 1;
}

void RenderRequest::set_up(const std::string& axis) {
  camera.up = axis_vector(choice("up", axis, {"x", "y", "z"}));
}

void RenderRequest::add_mark(const std::string& word) {
  (choice("mark", word, {"faults", "lost"}) == 0 ? style.mark_faults : style.mark_lost) = true;
}

void RenderRequest::set_cut(const std::string& text) {
  cutting = text == "none" ? Cutting::none : text == "front" ? Cutting::front : Cutting::plane;
  if (cutting != Cutting::plane) return;
  if (text.size() > 2 && text[0] >= 'x' && text[0] <= 'z' && (text[1] == '>' || text[1] == '<')) {
    const double sign = text[1] == '>' ? 1 : -1;
    plane = {sign * axis_vector(text[0] - 'x'),
             sign * parse_numbers("cut", text.substr(2), 1, "a number after the sign")[0]};
    return;
  }
  const std::vector<double> x = parse_numbers(
      "cut", text, 4, R"("none", "front", a half such as "x>0" or "z<-150", or NX,NY,NZ,D)");
  const Vec3d normal{x[0], x[1], x[2]};
  require(norm(normal) >= 1e-30, "cut", "the plane's normal is 0");
  plane = {normalized(normal), x[3] / norm(normal)};
}

void RenderRequest::validate() const {
  for (const Opacity& opacity : style.opacities) {
    require(opacity.value >= 0 && opacity.value <= 1, "opacity", "expected a share from 0 to 1");
  }
  if (const auto& range = style.range) {
    require_moderate("range", {(*range)[0], (*range)[1]});
    require((*range)[1] - (*range)[0] >= 1e-30, "range", "the low end must be below the high end");
  }
  require_count("tracks", style.tracks.value_or(0), 0, 100'000);
  if (const auto& p = camera.position) require_moderate("position", {p->x, p->y, p->z});
  if (const auto& p = camera.target) require_moderate("target", {p->x, p->y, p->z});
  if (const auto& angles = camera.angles) require_moderate("angles", {(*angles)[0], (*angles)[1]});
  require(!camera.position || !camera.angles, "position",
          "give it or the angles to look from, not both");
  require(camera.fov >= 0.01 && camera.fov <= 170, "fov",
          "expected an angle from 0.01 to 170 degrees");
  for (const std::uint32_t side : {width, height}) require_count("size", side, 1, max_side);
  require_count("samples", samples, 1, 4096);
  require(lit || !photons, "photons", "it applies only to a lit picture");
  require_count("photons", photons.value_or(1), 1, Renderer::max_photons);
}

const char* name_of(Colouring colouring) { return colourings[static_cast<int>(colouring)]; }

std::vector<double> parse_numbers(const std::string& argument, const std::string& text,
                                  std::size_t count, const std::string& form) {
  std::vector<double> numbers;
  bool valid = true;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const auto number =
        text::to_number(text::trimmed(std::string_view(text).substr(start, end - start)));
    valid = valid && number && is_moderate(*number);
    numbers.push_back(number.value_or(0));
    start = end + 1;
  }
  if (valid && numbers.size() == count) return numbers;
  throw ArgumentError(argument, fmt::format("expected {}, not {}", form, quote(text)));
}

}  // namespace aktis::app
