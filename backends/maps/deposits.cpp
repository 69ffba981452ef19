#include "backends/maps/deposits.hpp"

#include <algorithm>

namespace aktis {
namespace {

void check_steps(const Source& source, const Steps& steps, const std::vector<Material>& materials,
                 std::uint32_t medium, Warnings& warnings) {
  const auto any_row = [&](const auto& test) {
    return std::any_of(steps.rows->begin(), steps.rows->end(), test);
  };
  if (steps.scintillation && any_row([](const ParticleStep& row) { return row.medium == none; })) {
    if (medium == none) {
      throw InputError(source.where,
                       "set /map/medium to the material in which these steps scintillate");
    }
    if (!materials[medium].scintillation) {
      throw InputError(source.where, "these steps lie in /map/medium, but \"" +
                                         materials[medium].name + R"(" has no "scintillation")");
    }
  }
  const auto radiates = [](const ParticleStep& row) {
    return row.charge != 0 && row.start_beta + row.end_beta > 0;
  };
  if (steps.cherenkov && any_row(radiates)) {
    warnings.push_back(source.where +
                       ": a map holds isotropic light, so Cherenkov light is left out");
  }
}

}  // namespace

Deposits::Deposits(const std::vector<Source>& sources, const std::vector<Material>& materials,
                   std::optional<std::uint32_t> medium, Warnings& warnings)
    : sources_(&sources), medium_(medium.value_or(none)), tables_(materials, spectra_) {
  for (const Source& source : sources) {
    if (const auto* steps = std::get_if<Steps>(&source.kind)) {
      check_steps(source, *steps, materials, medium_, warnings);
    } else if (!std::holds_alternative<PointOrBeam>(source.kind) || source.direction) {
      throw InputError(source.where,
                       "a map predicts only the light of isotropic points and of scintillating "
                       "steps; use `aktis run` for this source");
    }
  }
}

const std::vector<Deposit>& Deposits::of(std::uint64_t event) {
  deposits_.clear();
  for (const Source& source : *sources_) {
    if (const auto* steps = std::get_if<Steps>(&source.kind)) {
      if (steps->scintillation) add(*steps, steps->events ? event : 0);
    } else {
      deposits_.push_back({source.position, source.position, static_cast<double>(source.photons)});
    }
  }
  return deposits_;
}

void Deposits::add(const Steps& steps, std::uint64_t event) {
  const ScintillationView light = tables_.view(InPlace{});
  auto row = std::partition_point(steps.rows->begin(), steps.rows->end(),
                                  [&](const ParticleStep& step) { return step.event < event; });
  for (; row != steps.rows->end() && row->event == event; ++row) {
    const Scintillator& medium =
        light.of(row->medium != none ? row->medium : medium_, row->particle);
    if (medium.components == 0) continue;
    const bool drawn = row->scintillation_photons != none;
    deposits_.push_back({row->start, row->end,
                         drawn ? row->scintillation_photons : light.mean_photons(medium, *row)});
  }
}

}  // namespace aktis
