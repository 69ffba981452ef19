#include "backends/render/renderer.hpp"

#include "backends/buffers.hpp"
#include "backends/kokkos_ext.hpp"
#include "backends/render/lit.hpp"

namespace aktis {
namespace {

struct AtomicAdd {
  AKTIS_FUNCTION void operator()(std::uint32_t* word, std::uint32_t count) const {
    if (count > 0) Kokkos::atomic_add(word, count);
  }
};

/// The brightest band of the cell below which lies half of the light; 0 if none is lit. A few very
/// bright cells, as at the end of a beam, are left out, so that they do not darken all others.
std::uint32_t typical_count(const Column<std::uint32_t>& counts) {
  std::vector<std::uint32_t> lit;
  for (std::size_t i = 0; i < counts.size; i += 3) {
    const std::uint32_t brightest = std::max({counts[i], counts[i + 1], counts[i + 2]});
    if (brightest > 0) lit.push_back(brightest);
  }
  std::sort(lit.begin(), lit.end());
  lit.resize(lit.size() - lit.size() / 100);
  std::uint64_t all = 0, below = 0;
  for (const std::uint32_t count : lit) all += count;
  for (const std::uint32_t count : lit) {
    below += count;
    if (2 * below >= all) return count;
  }
  return 0;
}

template <class Space>
class KokkosRenderer final : public Renderer {
 public:
  KokkosRenderer(const Space& space, const Scenery& scenery) : space_(space), scenery_(scenery) {}

  void dress(const Dress& dress) override {
    const auto upload = [&](auto& buffer, const auto& values) {
      return values.empty() ? nullptr : buffer.upload(space_, values.data(), values.size());
    };
    scenery_.looks = upload(looks_, dress.looks);
    scenery_.surfaces = upload(surfaces_, dress.surfaces);
    scenery_.channels = upload(channels_, dress.channels);
    scenery_.sided = dress.sided;
  }

  Exposed draw(const Shot& shot, bool lit, bool with_depths) override {
    const std::size_t size = std::size_t{shot.lens.width} * shot.rows;
    Paint* const pixels = pixels_.reserve(size);
    float* const depths = with_depths ? depths_.reserve(size) : nullptr;
    if (lit) {
      const Develop<LitSampler> develop{scenery_, shot, lit_, pixels, depths};
      launch("lit picture", develop.count(), develop);
    } else {
      const Develop<PlainSampler> develop{scenery_, shot, {}, pixels, depths};
      launch("picture", develop.count(), develop);
    }
    return {pixels_.download(space_, size), depths_.download(space_, with_depths ? size : 0)};
  }

  void darken(const OpticsView& optics, double cell) override {
    lit_.optics = optics;
    lit_.store = {light_.reserve(LightStore::words), scenery_.centre, static_cast<float>(1 / cell)};
    light_.zero(space_, LightStore::words);
  }

  void shine(const Birth* births, std::uint32_t count, std::uint64_t seed,
             std::uint32_t max_steps) override {
    launch("light", count,
           Shine<AtomicAdd>{{scenery_.geometry, lit_.optics, seed, max_steps}, lit_.store, births});
    space_.fence();
  }

  bool meter() override {
    const std::uint32_t typical =
        typical_count(light_.download(space_, LightStore::words / LightStore::tables));
    lit_.exposure = 0.8F / static_cast<float>(std::max(typical, 1U));
    return typical > 0;
  }

 private:
  /// Rays differ much in cost, so a CPU's threads take them as they come.
  template <class Kernel>
  void launch(const char* label, std::uint32_t count, const Kernel& kernel) const {
    auto policy = over<Space, Kokkos::Schedule<Kokkos::Dynamic>, Navigating>(space_, count);
    Kokkos::parallel_for(label, policy.set_chunk_size(256), kernel);
  }

  Space space_;
  Scenery scenery_;
  LitSampler lit_;
  Buffer<Look, Space> looks_{"looks"};
  Buffer<Paint, Space> surfaces_{"surface colours"}, channels_{"channel colours"};
  Buffer<Paint, Space> pixels_{"pixels"};
  Buffer<float, Space> depths_{"depths"};
  Buffer<std::uint32_t, Space> light_{"stored light"};
};

}  // namespace

std::unique_ptr<Renderer> make_renderer(const std::string& backend, const Scenery& scenery) {
  return with_space(backend, [&](auto space) -> std::unique_ptr<Renderer> {
    return std::make_unique<KokkosRenderer<decltype(space)>>(space, scenery);
  });
}

}  // namespace aktis
