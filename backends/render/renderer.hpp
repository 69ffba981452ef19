// Draws a scene on one backend. No Kokkos is seen from here.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/emitter.hpp"
#include "backends/render/shot.hpp"
#include "backends/stage.hpp"
#include "core/results.hpp"

namespace aktis {

/// The tables of a Scenery that change with the style.
struct Dress {
  std::vector<Look> looks;                ///< by placed solid
  std::vector<Paint> surfaces, channels;  ///< may be empty
  bool sided = false;
};

/// The rows of a Shot, which the Renderer keeps until its next call.
struct Exposed {
  Column<Paint> pixels;
  Column<float> depths;  ///< from the eye, for what is drawn over the picture
};

class Renderer {
 public:
  /// The most photons that `shine` may be given between two calls of `darken`.
  static constexpr std::uint64_t most_photons = 1U << 28U;

  virtual ~Renderer() = default;

  virtual void dress(const Dress& dress) = 0;
  virtual Exposed draw(const Shot& shot, bool lit, bool with_depths) = 0;

  /// Empties the store of light, and sets the size of its cells. The optics must stay alive.
  virtual void darken(const OpticsView& optics, double cell) = 0;
  /// Adds the light of photons in device memory.
  virtual void shine(const Birth* births, std::uint32_t count, std::uint64_t seed,
                     std::uint32_t max_steps) = 0;
  /// Sets the exposure for the light in the store. False if there is none.
  virtual bool meter() = 0;
};

/// `scenery` has its geometry and lineages on the backend's device.
std::unique_ptr<Renderer> make_renderer(const std::string& backend, const Scenery& scenery);

}  // namespace aktis
