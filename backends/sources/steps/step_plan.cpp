#include "backends/sources/steps/step_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace aktis {

Steps steps_of(const Source& source, const CherenkovTrack& track) {
  ParticleStep step;
  step.start = source.position;
  step.end = track.end;
  step.end_time = norm(step.end - step.start) / (track.beta * speed_of_light);
  step.start_beta = step.end_beta = static_cast<float>(track.beta);
  step.charge = 1;
  return {std::make_shared<const std::vector<ParticleStep>>(1, step), std::nullopt, true, false};
}

StepPlan::StepPlan(const Source& source, const Steps& steps, std::uint64_t events,
                   const std::vector<Material>& materials)
    : repeats(steps.events ? 1 : events), source_(&source), steps_(&steps) {
  std::vector<std::uint64_t>& sums = rows_by_event.sums;
  if (steps.events && !steps.rows->empty()) rows_by_event.first_event = steps.rows->front().event;
  std::uint32_t latest = 0;
  for (const ParticleStep& step : *steps.rows) {
    if (step.event < latest || step.event >= steps.events.value_or(1) ||
        (step.medium != none && step.medium >= materials.size())) {
      throw std::invalid_argument(
          fmt::format("step {} has an event out of order or range, or an unknown material", rows));
    }
    if (step.event >= events) break;
    latest = step.event;
    if (steps.events) sums.resize(latest - rows_by_event.first_event + 1, rows);
    bounds.add(step.start);
    ++rows;
  }
  if (steps.events) sums.push_back(rows);
  check_size(rows);
}

void StepPlan::check_size(std::uint64_t substeps) const {
  constexpr std::uint64_t max_substeps = 1U << 29U;  // over all events; 16 bytes each
  if (repeats == 0 || substeps <= max_substeps / repeats) return;
  throw InputError(
      source_->where,
      fmt::format("it has more than {} steps over all events; run fewer events at a time",
                  max_substeps));
}

void StepPlan::warn_of_no_light(Warnings& warnings) const {
  const auto is_counted = [](const ParticleStep& step) {
    return step.cherenkov_photons != none || step.scintillation_photons != none;
  };
  if (std::any_of(steps_->rows->begin(), steps_->rows->end(), is_counted)) return;
  const char* more = R"(, and scintillation a deposit in a material with "scintillation")";
  warnings.push_back({"source-without-photons", source_->where,
                      fmt::format("it gives no photons. Cherenkov light needs beta above 1 / n{}.",
                                  steps_->scintillation ? more : "")});
}

void StepPlan::report(const StepProblems& problems, Warnings& warnings) const {
  const auto name_of = [&](std::uint32_t row) {
    const std::uint32_t event = (*steps_->rows)[row].event;
    const std::uint64_t step = row - rows_by_event.host_view().before(event);
    return steps_->events ? fmt::format("step {} of event {}", step, event)
                          : fmt::format("step {}", step);
  };
  if (problems.too_many_photons != none) {
    throw InputError(source_->where, name_of(problems.too_many_photons) +
                                         " gives more photons than a run can count");
  }
  if (problems.without_light == none) return;
  warnings.push_back(
      {"given-photons-dropped", source_->where,
       fmt::format("the photons given for some steps are left out, since their material does not "
                   "scintillate or they are below its Cherenkov threshold. The first is {}.",
                   name_of(problems.without_light))});
}

}  // namespace aktis
