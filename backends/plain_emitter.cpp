#include "backends/plain_emitter.hpp"

#include "geometry/scene/locate.hpp"

namespace aktis {
namespace {

Location place(const SceneData& scene, const Source& source, Warnings& warnings) {
  if (scene.world.distance(source.position) > 0) {
    throw std::invalid_argument("a source lies outside the world that its scene was built for");
  }
  const Location location = locate(scene, source.position, source.direction);
  const std::string medium = '"' + scene.detector.materials[location.medium].name + '"';
  if (location.on_solid != none && !source.direction) {
    warnings.push_back(source.where + ": the source lies on a face of " +
                       scene.expansion.label(location.on_solid) + ", and is taken to be in " +
                       medium + ". Move it a little to the side that is meant.");
  }
  if (!location.unanimous) {
    warnings.push_back(source.where + ": the faces around the source disagree about its medium, " +
                       "which is taken to be " + medium +
                       ". Check `inside` and `outside` of the open meshes near it.");
  }
  return location;
}

}  // namespace

PlainEmitter::PlainEmitter(const Stage& stage, const std::vector<Source>& sources,
                           std::uint64_t events, Warnings& warnings)
    : events_(events), tables_(stage.backend) {
  OpticsTables spectra({}, {}, Velocity::phase);
  std::vector<SourceRecord> records;
  for (const Source& source : sources) {
    const Location location = place(stage.scene->data(), source, warnings);
    const SpectrumRef spectrum = std::visit(
        [&](const auto& given) { return spectra.add_spectrum(given); }, source.wavelength);
    births_.per_event += source.photons;
    records.push_back({location.position, source.time, births_.per_event, spectrum,
                       cast<float>(source.direction.value_or(Vec3d{})),
                       cast<float>(source.polarization.value_or(Vec3d{})), location.medium,
                       location.volume});
  }
  births_.sources = {tables_("sources", records), static_cast<std::uint32_t>(records.size())};
  births_.spectra = spectra.view(tables_).pieces;
}

PhotonId PlainEmitter::id(std::uint64_t index) const {
  return {index % births_.per_event, static_cast<std::uint32_t>(index / births_.per_event)};
}

Births PlainEmitter::emit(std::uint64_t first, std::uint32_t /*count*/) {
  births_.first = id(first);
  return births_;
}

}  // namespace aktis
