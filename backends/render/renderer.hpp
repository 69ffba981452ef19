// Draws a scene on one backend. This header does not include Kokkos.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/device/memory/device_scene.hpp"
#include "backends/render/render_params.hpp"
#include "backends/transport/emitter.hpp"
#include "core/model/results.hpp"

namespace aktis {

/// The tables of a RenderScene that change with the style.
struct StyleTables {
  std::vector<SolidStyle> solid_styles;          ///< by placed solid
  std::vector<PackedColour> surfaces, channels;  ///< may be empty
  bool two_sided = false;
};

/// The rows that were drawn. They are valid until the Renderer's next call.
struct RenderedRows {
  Column<PackedColour> pixels;
  Column<float> depths;  ///< from the eye, for what is drawn over the picture
};

class Renderer {
 public:
  /// The most photons that may be added between two calls of `clear_irradiance`.
  static constexpr std::uint64_t max_photons = 1U << 28U;

  virtual ~Renderer() = default;

  virtual void set_style(const StyleTables& style_tables) = 0;
  virtual RenderedRows draw(const RenderParams& params, bool lit, bool with_depths) = 0;

  /// Empties the irradiance grid, and sets the size of its cells. The optics must stay alive.
  virtual void clear_irradiance(const OpticsView& optics, double cell) = 0;
  /// Transports photons that are in device memory, and adds their light to the irradiance grid.
  virtual void add_photons(const Primary* primaries, std::uint32_t count, std::uint64_t seed,
                           std::uint32_t max_steps) = 0;
  /// Sets the exposure to suit the irradiance grid. Returns false if that holds no light.
  virtual bool set_exposure() = 0;
};

/// The geometry and the parents of `scene` must be on the backend's device.
std::unique_ptr<Renderer> make_renderer(const std::string& backend, const RenderScene& scene);

}  // namespace aktis
