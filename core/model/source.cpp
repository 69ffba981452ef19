#include "core/model/source.hpp"

#include <algorithm>
#include <cmath>

namespace aktis {
namespace {

/// `box` holds the lower and upper corner of the points so far, or nothing.
void extend_box(std::vector<Vec3d>& box, const Vec3d& p) {
  if (box.empty()) box = {p, p};
  box[0] = {std::min(box[0].x, p.x), std::min(box[0].y, p.y), std::min(box[0].z, p.z)};
  box[1] = {std::max(box[1].x, p.x), std::max(box[1].y, p.y), std::max(box[1].z, p.z)};
}

}  // namespace

Source make_source(std::string where, SourceKind kind) {
  Source source;
  source.where = std::move(where);
  source.kind = std::move(kind);
  return source;
}

bool is_prompt_point_or_beam(const Source& source) {
  return std::holds_alternative<PointOrBeam>(source.kind) &&
         source.pulse.shape == Pulse::Shape::instant;
}

bool has_one_position(const Source& source) {
  const auto* disc = std::get_if<DiscOrCone>(&source.kind);
  return disc != nullptr ? disc->radius == 0 : std::holds_alternative<PointOrBeam>(source.kind);
}

bool has_spectrum(const Source& source) {
  if (const auto* list = std::get_if<PhotonList>(&source.kind)) {
    return list->rows->stored.wavelength == 0 && list->rows->size > 0;
  }
  return std::holds_alternative<PointOrBeam>(source.kind) ||
         std::holds_alternative<DiscOrCone>(source.kind) ||
         std::holds_alternative<VolumeSource>(source.kind);
}

bool may_emit(const Source& source) {
  if (const auto* steps = std::get_if<Steps>(&source.kind)) return !steps->rows->empty();
  if (const auto* gun = std::get_if<ParticleGun>(&source.kind)) return gun->count > 0;
  if (const auto* list = std::get_if<PhotonList>(&source.kind)) return list->rows->size > 0;
  return source.photons > 0 || std::holds_alternative<CherenkovTrack>(source.kind);
}

std::optional<std::uint64_t> own_event_count(const Source& source) {
  if (const auto* steps = std::get_if<Steps>(&source.kind)) return steps->events;
  const auto* list = std::get_if<PhotonList>(&source.kind);
  if (list == nullptr || list->rows->first_of_event.size == 0) return std::nullopt;
  return list->rows->first_event + list->rows->first_of_event.size - 1;
}

std::vector<Vec3d> bounding_points(const Source& source) {
  std::vector<Vec3d> box;
  if (const auto* steps = std::get_if<Steps>(&source.kind)) {
    for (const ParticleStep& step : *steps->rows) {
      extend_box(box, step.start);
      extend_box(box, step.end);
    }
  } else if (const auto* list = std::get_if<PhotonList>(&source.kind)) {
    if (list->rows->size > 0) box = {list->rows->ranges.lower, list->rows->ranges.upper};
  } else if (const auto* track = std::get_if<CherenkovTrack>(&source.kind)) {
    box = {source.position, track->end};
  } else if (const auto* disc = std::get_if<DiscOrCone>(&source.kind)) {
    const auto extent = [&](double cosine) {
      return disc->radius * std::sqrt(std::max(0.0, 1 - cosine * cosine));
    };
    const Vec3d axis = source.direction.value_or(Vec3d{});
    const Vec3d half{extent(axis.x), extent(axis.y), extent(axis.z)};
    box = {source.position - half, source.position + half};
  } else if (!std::holds_alternative<VolumeSource>(source.kind)) {
    box = {source.position};
  }
  return box;
}

}  // namespace aktis
