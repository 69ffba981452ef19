#include "backends/render/renderer.hpp"

#include "backends/device/kokkos_ext.hpp"
#include "backends/device/memory/buffers.hpp"
#include "backends/render/lit_view.hpp"

namespace aktis {
namespace {

struct AtomicAdd {
  AKTIS_FUNCTION void operator()(std::uint32_t* word, std::uint32_t count) const {
    if (count > 0) Kokkos::atomic_add(word, count);
  }
};

/// The median cell's count, weighted by light and taken in the brightest colour band; 0 without any
/// light. The brightest 1% of the cells, as at the end of a beam, are left out, so that they do not
/// darken all others.
std::uint32_t typical_count(const Column<std::uint32_t>& counts) {
  std::vector<std::uint32_t> cells;
  for (std::size_t i = 0; i < counts.size; i += 3) {
    const std::uint32_t brightest = std::max({counts[i], counts[i + 1], counts[i + 2]});
    if (brightest > 0) cells.push_back(brightest);
  }
  std::sort(cells.begin(), cells.end());
  cells.resize(cells.size() - cells.size() / 100);
  std::uint64_t all = 0, below = 0;
  for (const std::uint32_t count : cells) all += count;
  for (const std::uint32_t count : cells) {
    below += count;
    if (2 * below >= all) return count;
  }
  return 0;
}

template <class Space>
class KokkosRenderer final : public Renderer {
 public:
  KokkosRenderer(const Space& space, const RenderScene& scene) : space_(space), scene_(scene) {}

  void set_style(const StyleTables& style_tables) override {
    const auto upload = [&](auto& buffer, const auto& values) {
      return values.empty() ? nullptr : buffer.upload(space_, values.data(), values.size());
    };
    scene_.solid_styles = upload(solid_styles_, style_tables.solid_styles);
    scene_.surfaces = upload(surfaces_, style_tables.surfaces);
    scene_.channels = upload(channels_, style_tables.channels);
    scene_.two_sided = style_tables.two_sided;
  }

  RenderedRows draw(const RenderParams& params, bool lit, bool with_depths) override {
    const std::size_t size = std::size_t{params.camera.width} * params.rows;
    PackedColour* const pixels = pixels_.reserve(size);
    float* const depths = with_depths ? depths_.reserve(size) : nullptr;
    if (lit) {
      const DrawPixels<LitSampler> kernel{scene_, params, lit_, pixels, depths};
      launch("lit picture", kernel.count(), kernel);
    } else {
      const DrawPixels<ShadedSampler> kernel{scene_, params, {}, pixels, depths};
      launch("picture", kernel.count(), kernel);
    }
    return {pixels_.download(space_, size), depths_.download(space_, with_depths ? size : 0)};
  }

  void clear_irradiance(const OpticsView& optics, double cell) override {
    lit_.optics = optics;
    lit_.store = {irradiance_.reserve(IrradianceGrid::words), scene_.centre,
                  static_cast<float>(1 / cell)};
    irradiance_.zero(space_, IrradianceGrid::words);
  }

  void add_photons(const Primary* primaries, std::uint32_t count, std::uint64_t seed,
                   std::uint32_t max_steps) override {
    launch("light", count,
           LightPass<AtomicAdd>{
               {scene_.geometry, lit_.optics, seed, max_steps}, lit_.store, primaries});
    space_.fence();
  }

  bool set_exposure() override {
    const std::uint32_t typical =
        typical_count(irradiance_.download(space_, IrradianceGrid::words / IrradianceGrid::tables));
    lit_.exposure = 0.8F / static_cast<float>(std::max(typical, 1U));
    return typical > 0;
  }

 private:
  /// Rays differ much in cost, so a CPU's threads are scheduled dynamically.
  template <class Kernel>
  void launch(const char* label, std::uint32_t count, const Kernel& kernel) const {
    auto policy =
        range_policy<Space, Kokkos::Schedule<Kokkos::Dynamic>, NavigationBounds>(space_, count);
    Kokkos::parallel_for(label, policy.set_chunk_size(256), kernel);
  }

  Space space_;
  RenderScene scene_;
  LitSampler lit_;
  Buffer<SolidStyle, Space> solid_styles_{"solid styles"};
  Buffer<PackedColour, Space> surfaces_{"surface colours"}, channels_{"channel colours"};
  Buffer<PackedColour, Space> pixels_{"pixels"};
  Buffer<float, Space> depths_{"depths"};
  Buffer<std::uint32_t, Space> irradiance_{"irradiance"};
};

}  // namespace

std::unique_ptr<Renderer> make_renderer(const std::string& backend, const RenderScene& scene) {
  return with_space(backend, [&](auto space) -> std::unique_ptr<Renderer> {
    return std::make_unique<KokkosRenderer<decltype(space)>>(space, scene);
  });
}

}  // namespace aktis
