// What a picture is to show. The viewer's page asks with the same options as the command line.
#pragma once

#include <array>
#include <optional>

#include "backends/render/render_params.hpp"
#include "drivers/cli/command.hpp"

namespace aktis::cli {

enum class Colouring { solid, medium, surface, side, charge, time };

struct Opacity {
  std::string option;
  std::string pattern;  ///< of solids' names, as a shell has them
  double value = 0;
};

/// All that does not depend on the camera.
struct Style {
  std::optional<Colouring> colouring;
  std::vector<Opacity> opacities;  ///< the last that matches holds
  bool opaque = false;
  bool white = false;  ///< the background
  std::optional<std::uint64_t> event;
  bool all_events = false;
  std::optional<std::array<double, 2>> range;
  std::optional<std::uint64_t> tracks;
  bool faults = false, lost = false;

  /// Equal for equal styles.
  std::string words;
};

struct Camera {
  std::optional<Vec3d> position, target;
  std::optional<std::array<double, 2>> from;  ///< azimuth and elevation, in degrees
  Vec3d up{0, 0, 1};
  double fov = 35;  ///< from top to bottom, in degrees
};

struct Request {
  enum class Cutting { automatic, none, front, plane };

  Style style;
  Camera camera;
  Cutting cutting = Cutting::automatic;
  CutPlane plane;
  std::uint32_t width = 1280, height = 800, samples = 16;
  bool lit = false;
  std::uint64_t photons = 1'000'000;
  bool legend = true;
  std::optional<std::string> title;
};

std::vector<Option> picture_options();

/// Throws InputError.
Request read_request(const Arguments& arguments);

/// Exactly `count` finite numbers with commas between them. `form` names them in the message.
std::vector<double> read_numbers(const std::string& option, const std::string& text,
                                 std::size_t count, const std::string& form);

const char* name_of(Colouring colouring);

}  // namespace aktis::cli
