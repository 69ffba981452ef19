#include "backends/sources/make_emitter.hpp"

#include <stdexcept>
#include <utility>

#include "backends/device/device_scene.hpp"
#include "backends/sources/analytic_generator.hpp"
#include "backends/sources/list_generator.hpp"
#include "backends/sources/steps/step_generator.hpp"
#include "backends/sources/volume_generator.hpp"
#include "geometry/check/wavelength_coverage.hpp"

namespace aktis {
namespace {

bool is_lamp(const Source& source) {
  return std::holds_alternative<PointOrBeam>(source.kind) ||
         std::holds_alternative<DiscOrCone>(source.kind);
}

/// For a source that is no lamp.
template <class Space>
std::unique_ptr<LightPart> make_part(const DeviceScene& stage, const Source& source,
                                     std::uint32_t number, std::uint64_t events,
                                     Warnings& warnings) {
  if (const auto* fill = std::get_if<VolumeSource>(&source.kind)) {
    return std::make_unique<FillLight<Space>>(stage, source, *fill, events);
  }
  if (const auto* list = std::get_if<PhotonList>(&source.kind)) {
    return std::make_unique<ListedLight<Space>>(stage, source, *list, events);
  }
  if (const auto* steps = std::get_if<Steps>(&source.kind)) {
    return std::make_unique<StepLight<Space>>(stage, source, number, *steps, events, warnings);
  }
  const auto* track = std::get_if<CherenkovTrack>(&source.kind);
  if (track == nullptr) throw std::invalid_argument("a particle gun was not turned into steps");
  return std::make_unique<StepLight<Space>>(stage, source, number, steps_of(source, *track), events,
                                            warnings);
}

/// Interleaves the photons of its parts, event by event.
template <class Space>
class MixedEmitter final : public Emitter {
 public:
  MixedEmitter(const DeviceScene& stage, const std::vector<Source>& sources, std::uint64_t events,
               Warnings& warnings)
      : events_(events) {
    for (std::uint32_t i = 0; i < sources.size();) {
      const Source& first = sources[i];
      if (!is_lamp(first)) {
        add(make_part<Space>(stage, first, i++, events, warnings), first);
        continue;
      }
      std::vector<const Source*> lamps;
      while (i < sources.size() && is_lamp(sources[i])) lamps.push_back(&sources[i++]);
      add(std::make_unique<Lamps<Space>>(stage, lamps, events, warnings), first);
    }
    all_on_device_ = all_.view(uploads_);
  }

  std::uint64_t events() const override { return events_; }
  std::uint64_t first_of(std::uint64_t event) const override {
    return all_.host_view().before(event);
  }

  PhotonId id(std::uint64_t index) const override {
    std::uint64_t low = 0;
    for (std::uint64_t high = events_; high - low > 1;) {
      const std::uint64_t middle = (low + high) / 2;
      (first_of(middle) <= index ? low : high) = middle;
    }
    return {index - first_of(low), static_cast<std::uint32_t>(low)};
  }

  PrimaryBatch emit(std::uint64_t first, std::uint32_t count) override {
    Primary* births = births_.reserve(std::max(count, 1U));
    std::int32_t* tracks = has_tracks_ ? tracks_.reserve(std::max(count, 1U)) : nullptr;
    const PhotonId from = id(first), to = id(first + count);
    for (const Member& member : members_) {
      const std::uint64_t begin = member.photons_before(from), end = member.photons_before(to);
      if (begin == end) continue;
      member.part->emit(begin, static_cast<std::uint32_t>(end - begin),
                        {member.earlier_on_device, all_on_device_, first, births, tracks});
    }
    space_.fence();
    return {births, tracks};
  }

 private:
  struct Member {
    std::unique_ptr<LightPart> part;
    EventCounts earlier;  ///< of the parts before it
    CountsView earlier_on_device;

    /// How many of its photons come before one of the run.
    std::uint64_t photons_before(const PhotonId& id) const {
      const CountsView own = part->counts().host_view();
      const std::uint64_t others = std::min(earlier.host_view().in(id.event), id.photon);
      return own.before(id.event) + std::min(id.photon - others, own.in(id.event));
    }
  };

  void add(std::unique_ptr<LightPart> part, const Source& source) {
    has_tracks_ = has_tracks_ || part->has_tracks();
    EventCounts with_it = all_ + part->counts();
    if (with_it.most() > limits::photons_per_event ||
        with_it.host_view().before(events_) > limits::photons) {
      throw InputError(source.where, "with this source, there are more than " +
                                         std::to_string(limits::photons_per_event) +
                                         " photons in an event, or " +
                                         std::to_string(limits::photons) + " in the run");
    }
    const CountsView earlier = all_.view(uploads_);
    members_.push_back({std::move(part), std::exchange(all_, std::move(with_it)), earlier});
  }

  Space space_;
  DeviceTables uploads_{backend_name<Space>()};
  std::uint64_t events_;
  std::vector<Member> members_;
  EventCounts all_;
  CountsView all_on_device_;
  bool has_tracks_ = false;
  Buffer<Primary, Space> births_{"births"};
  Buffer<std::int32_t, Space> tracks_{"parent tracks"};
};

}  // namespace

std::unique_ptr<Emitter> make_emitter(const DeviceScene& stage, const std::vector<Source>& sources,
                                      std::uint64_t events, Warnings& warnings) {
  require_efficiencies(stage.scene->detector(), sources);
  return with_space(stage.backend, [&](auto space) -> std::unique_ptr<Emitter> {
    return std::make_unique<MixedEmitter<decltype(space)>>(stage, sources, events, warnings);
  });
}

}  // namespace aktis
