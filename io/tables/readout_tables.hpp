// Reads the tables of a readout: a sensor's distributions, and the cable map of channel ids.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "io/tables/unit.hpp"

namespace aktis {

enum class Variable { time, charge };

struct DensityPoint {
  double at, density;
  std::size_t line;
};

/// The points in the order of the rows. Times are converted to ns, from `unit` if that is set;
/// charges are not converted. Throws InputError.
std::vector<DensityPoint> read_density(const std::filesystem::path& file, Variable variable,
                                       const std::optional<Unit>& unit, Warnings& warnings);

struct ListedId {
  std::uint64_t id;
  std::size_t line;
};

/// The ids in the order of the channels. `order` is "rows", or the name of the column that holds
/// the channels' numbers. Throws InputError.
std::vector<ListedId> read_ids(const std::filesystem::path& file,
                               const std::optional<std::string>& order);

}  // namespace aktis
