#include "io/results/totals_file.hpp"

namespace aktis {
namespace {

template <class Group, class AnyTotals>
void each_member(const Group& member, AnyTotals& totals) {
  member("photons", totals.photons);
  member("secondaries", totals.secondaries);
  member("steps", totals.steps);
  member("fates", totals.fates);
  member("detected_by_channel", totals.detected_by_channel);
  member("weight_by_channel", totals.weight_by_channel);
  member("absorbed_by_material", totals.absorbed_by_material);
  member("absorbed_by_surface", totals.absorbed_by_surface);
  member("sum_of_ones", totals.sums.one);
  member("sum_of_weights", totals.sums.weight);
  member("sum_of_wavelengths", totals.sums.wavelength);
  member("sum_of_times", totals.sums.time);
  member("sum_of_squared_times", totals.sums.time_squared);
  member("digest", totals.digest);
  member("first_lost", totals.first_lost);
  member("first_step_limit", totals.first_step_limit);
  member("transport_seconds", totals.transport_seconds);
}

}  // namespace

void write_totals(hdf5::Writer& file, const Totals& totals) {
  each_member(GroupWriter(file, "portion/totals"), totals);
}

Totals read_totals(const hdf5::Reader& file) {
  Totals totals;
  each_member(GroupReader(file, "portion/totals"), totals);
  return totals;
}

}  // namespace aktis
