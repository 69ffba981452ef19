#include "backends/maps/predict/voxel_media.hpp"

#include <cmath>

#include "backends/maps/make/voxel_source.hpp"

namespace aktis {
namespace {

constexpr std::uint32_t media_probes = 256;
constexpr double min_alike_share = 0.9;
constexpr double index_tolerance = 0.05, survival_tolerance = 0.1;

/// In 1/mm.
double attenuation(const Curve& length, double wavelength) {
  return length.coefficient ? length.at(wavelength) : 1 / length.at(wavelength);
}

}  // namespace

VoxelMedia::VoxelMedia(const Scene& scene, const HostLocator& locator, const StartView& start,
                       const VoxelGrid& grid, double wavelength)
    : locator_(&locator), start_(start), grid_(grid), answers_(scene.detector().materials.size()) {
  for (const Material& material : scene.detector().materials) {
    double loss =
        material.absorption_length ? attenuation(*material.absorption_length, wavelength) : 0;
    for (const Reemission& shifter : material.reemission) {
      loss += attenuation(shifter.absorption_length, wavelength);
    }
    optics_.push_back({material.refractive_index.at(wavelength),
                       material.has_index ? std::exp(-loss * norm(grid.voxel_size()) / 2) : 0});
  }
}

bool VoxelMedia::represents(std::uint32_t voxel, std::uint32_t medium) {
  if (start_.medium != none) return true;
  if (answers_[medium].empty()) answers_[medium].resize(grid_.voxels());
  std::optional<bool>& answer = answers_[medium][voxel];
  if (!answer) answer = probe(voxel, medium);
  return *answer;
}

bool VoxelMedia::probe(std::uint32_t voxel, std::uint32_t medium) const {
  const auto is_alike = [&own = optics_[medium]](const Optics& other) {
    return std::abs(own.index - other.index) <= index_tolerance * own.index &&
           std::abs(own.survival - other.survival) <= survival_tolerance * own.survival;
  };
  const VoxelBox box = box_of(grid_, voxel);
  const Location centre = locator_->find(grid_.centre(voxel));
  if (box_is_clear(locator_->geometry, centre.volume, grid_.centre(voxel),
                   cast<float>(0.5 * box.size))) {
    return is_alike(optics_[centre.medium]);
  }
  double starts = 0, alike = 0;
  for (std::uint32_t i = 0; i < media_probes; ++i) {
    const Location at =
        move_towards(locator_->geometry, centre, box.point(draw_uniforms(0, {i}, 0, 0)));
    if (!start_.holds(at)) continue;
    ++starts;
    if (is_alike(optics_[at.medium])) ++alike;
  }
  return alike >= min_alike_share * starts;
}

}  // namespace aktis
