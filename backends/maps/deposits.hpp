// A config's sources, as light that a map can carry.
#pragma once

#include <optional>
#include <vector>

#include "core/error.hpp"
#include "core/light_tables.hpp"

namespace aktis {

/// Isotropic light, spread evenly along a line.
struct Deposit {
  Vec3d start, end;
  double photons = 0;  ///< their mean number
};

class Deposits {
 public:
  /// `sources` must outlive it. `medium` is the material of steps that name none. Throws InputError
  /// for a source that is neither an isotropic point nor steps.
  Deposits(const std::vector<Source>& sources, const std::vector<Material>& materials,
           std::optional<std::uint32_t> medium, Warnings& warnings);

  /// Good until the next call.
  const std::vector<Deposit>& of(std::uint64_t event);

 private:
  void add(const Steps& steps, std::uint64_t event);

  const std::vector<Source>* sources_;
  std::uint32_t medium_;
  OpticsTables spectra_{{}, {}, Velocity::phase};
  ScintillationTables tables_;
  std::vector<Deposit> deposits_;
};

}  // namespace aktis
