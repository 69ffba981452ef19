// What a picture is to show.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "backends/render/render_params.hpp"

namespace aktis::app {

enum class Colouring { solid, medium, surface, side, charge, time };

struct Opacity {
  std::string argument;  ///< "opacity" or "hide", for messages
  std::string pattern;   ///< of solids' names, with a shell's wildcards
  double value = 0;

  bool operator==(const Opacity& other) const {
    return pattern == other.pattern && value == other.value;
  }
};

/// The part of a request that does not depend on the camera.
struct Style {
  std::optional<Colouring> colouring;
  std::vector<Opacity> opacities;  ///< the last that matches holds
  bool opaque = false;
  bool white_background = false;
  std::optional<std::uint64_t> event;
  bool all_events = false;
  std::optional<std::array<double, 2>> range;  ///< of the colour scale
  std::optional<std::uint64_t> tracks;         ///< how many photons' tracks to draw
  bool mark_faults = false, mark_lost = false;

  bool operator==(const Style& other) const;
};

struct Camera {
  std::optional<Vec3d> position, target;
  std::optional<std::array<double, 2>> angles;  ///< azimuth and elevation, in degrees
  Vec3d up{0, 0, 1};
  double fov = 35;  ///< from top to bottom, in degrees
};

struct RenderRequest {
  enum class Cutting { automatic, none, front, plane };
  static constexpr std::uint32_t max_side = 16384;

  Style style;
  Camera camera;
  Cutting cutting = Cutting::automatic;
  CutPlane plane;
  std::uint32_t width = 1280, height = 800, samples = 16;
  bool lit = false;
  std::optional<std::uint64_t> photons;  ///< of a lit picture
  bool legend = true;
  std::optional<std::string> title;

  // These take the words that all front ends share, and throw ArgumentError for any other.
  void set_colouring(const std::string& word);
  void set_background(const std::string& word);
  void set_up(const std::string& axis);
  void add_mark(const std::string& word);
  /// "none", "front", a half-space such as "x>0", or "NX,NY,NZ,D".
  void set_cut(const std::string& text);

  /// Throws ArgumentError for a value that is out of range, or that contradicts another.
  void validate() const;
};

const char* name_of(Colouring colouring);

/// Exactly `count` finite numbers with commas between them. For anything else it throws an
/// ArgumentError that says that `form` was expected.
std::vector<double> parse_numbers(const std::string& argument, const std::string& text,
                                  std::size_t count, const std::string& form);

}  // namespace aktis::app
