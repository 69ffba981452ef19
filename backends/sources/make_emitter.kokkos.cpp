#include "backends/sources/make_emitter.hpp"

#include <stdexcept>
#include <utility>

#include "backends/sources/analytic_generator.hpp"
#include "backends/sources/list_generator.hpp"
#include "backends/sources/steps/step_generator.hpp"
#include "backends/sources/volume/volume_generator.hpp"
#include "core/base/format.hpp"
#include "core/base/search.hpp"
#include "geometry/check/wavelength_coverage.hpp"

namespace aktis {
namespace {

struct LocateCells {
  GeometryView geometry;
  LocatorLayout layout;
  LocatorCell* cells;

  AKTIS_FUNCTION void operator()(std::uint32_t cell) const {
    cells[cell] = layout.locator_grid.locate_cell(geometry, layout.root, cell);
  }
};

bool is_analytic(const Source& source) {
  return std::holds_alternative<PointOrBeam>(source.kind) ||
         std::holds_alternative<DiscOrCone>(source.kind);
}

/// The generator of a source that is not analytic. `number` is its index among the sources.
template <class Space>
std::unique_ptr<PrimaryGenerator> make_generator(const DeviceScene& device, const Source& source,
                                                 std::uint32_t number, std::uint64_t events,
                                                 Warnings& warnings) {
  if (const auto* volume = std::get_if<VolumeSource>(&source.kind)) {
    return std::make_unique<VolumeGenerator<Space>>(device, source, *volume);
  }
  if (const auto* list = std::get_if<PhotonList>(&source.kind)) {
    return std::make_unique<ListGenerator<Space>>(device, source, *list, events);
  }
  if (const auto* steps = std::get_if<Steps>(&source.kind)) {
    return std::make_unique<StepGenerator<Space>>(device, source, number, *steps, events, warnings);
  }
  const auto* track = std::get_if<CherenkovTrack>(&source.kind);
  if (track == nullptr) throw std::invalid_argument("a particle gun was not turned into steps");
  return std::make_unique<StepGenerator<Space>>(device, source, number, steps_of(source, *track),
                                                events, warnings);
}

/// Interleaves the photons of its generators, event by event.
template <class Space>
class SourceEmitter final : public Emitter {
 public:
  SourceEmitter(const DeviceScene& device, const std::vector<Source>& sources, std::uint64_t events,
                Warnings& warnings)
      : events_(events) {
    for (std::uint32_t i = 0; i < sources.size();) {
      const Source& first = sources[i];
      if (!is_analytic(first)) {
        add(make_generator<Space>(device, first, i++, events, warnings), first);
        continue;
      }
      std::vector<const Source*> analytic;
      while (i < sources.size() && is_analytic(sources[i])) analytic.push_back(&sources[i++]);
      add(std::make_unique<AnalyticGenerator<Space>>(device, analytic, events, warnings), first);
    }
    all_on_device_ = all_.view(tables_);
  }

  std::uint64_t events() const override { return events_; }
  std::uint64_t first_of(std::uint64_t event) const override {
    return all_.host_view().before(event);
  }

  PhotonId id(std::uint64_t index) const override {
    const auto event =
        partition_index<std::uint64_t>(0, std::max<std::uint64_t>(events_, 1) - 1,
                                       [&](std::uint64_t e) { return first_of(e + 1) <= index; });
    return {index - first_of(event), static_cast<std::uint32_t>(event)};
  }

  PrimaryBatch emit(std::uint64_t first, std::uint32_t count) override {
    Primary* primaries = primaries_.reserve(std::max(count, 1U));
    std::int32_t* tracks = has_tracks_ ? tracks_.reserve(std::max(count, 1U)) : nullptr;
    const PhotonId from = id(first), to = id(first + count);
    for (const Member& member : members_) {
      const std::uint64_t begin = member.photons_before(from), end = member.photons_before(to);
      if (begin == end) continue;
      member.generator->emit(begin, static_cast<std::uint32_t>(end - begin),
                             {member.earlier_on_device, all_on_device_, first, primaries, tracks});
    }
    space_.fence();
    return {primaries, tracks};
  }

 private:
  struct Member {
    std::unique_ptr<PrimaryGenerator> generator;
    EventCounts earlier;  ///< photons by event of the generators before this one
    CountsView earlier_on_device;

    /// How many of this generator's photons come before the photon `id` in the run.
    std::uint64_t photons_before(const PhotonId& id) const {
      const CountsView own = generator->counts().host_view();
      const std::uint64_t others = std::min(earlier.host_view().in(id.event), id.photon);
      return own.before(id.event) + std::min(id.photon - others, own.in(id.event));
    }
  };

  void add(std::unique_ptr<PrimaryGenerator> generator, const Source& source) {
    has_tracks_ = has_tracks_ || generator->has_tracks();
    EventCounts total = all_ + generator->counts();
    if (total.maximum() > limits::photons_per_event ||
        total.host_view().before(events_) > limits::photons) {
      throw InputError(source.where, "with this source, there are more than " +
                                         grouped(limits::photons_per_event) +
                                         " photons in an event, or " + grouped(limits::photons) +
                                         " in the run");
    }
    const CountsView earlier = all_.view(tables_);
    members_.push_back({std::move(generator), std::exchange(all_, std::move(total)), earlier});
  }

  Space space_;
  DeviceTables tables_{backend_name<Space>()};
  std::uint64_t events_;
  std::vector<Member> members_;
  EventCounts all_;
  CountsView all_on_device_;
  bool has_tracks_ = false;
  Buffer<Primary, Space> primaries_{"primaries"};
  Buffer<std::int32_t, Space> tracks_{"parent tracks"};
};

}  // namespace

LocatorGrid PrimaryGenerator::build_locator(const Bounds& box, double queries) {
  LocatorLayout layout = lay_out_locator(*device_.scene, box, queries);
  const std::uint32_t count = layout.locator_grid.cell_count();
  LocatorCell* cells = locator_cells_.emplace_back(device_.backend, "locator cells").reserve(count);
  with_space(device_.backend, [&](auto space) {
    Kokkos::parallel_for("aktis::locate cells", range_policy(space, count),
                         LocateCells{device_.geometry, layout, cells});
  });
  layout.locator_grid.cells = cells;
  return layout.locator_grid;
}

std::unique_ptr<Emitter> make_emitter(const DeviceScene& device, const std::vector<Source>& sources,
                                      std::uint64_t events, Warnings& warnings) {
  require_efficiencies(device.scene->detector(), sources);
  return with_space(device.backend, [&](auto space) -> std::unique_ptr<Emitter> {
    return std::make_unique<SourceEmitter<decltype(space)>>(device, sources, events, warnings);
  });
}

}  // namespace aktis
