// Tables of a sensor's distributions, and of channel ids.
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

/// In the order of the rows. A time is converted to ns, from `unit` if that is set, and a charge
/// stays as it is. Throws InputError.
std::vector<DensityPoint> read_density(const std::filesystem::path& file, Variable variable,
                                       const std::optional<Unit>& unit, Warnings& warnings);

struct ListedId {
  std::uint64_t id;
  std::size_t line;
};

/// By channel. `order` is "rows", or the name of the column that holds the channels' numbers.
/// Throws InputError.
std::vector<ListedId> read_ids(const std::filesystem::path& file,
                               const std::optional<std::string>& order);

}  // namespace aktis
