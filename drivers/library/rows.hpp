// Shows the rows of the public interface as the columns that Aktis works with.
#pragma once

#include "aktis/aktis.hpp"
#include "io/sources/column_file.hpp"

namespace aktis::library {

/// `rows` must outlive the table. It has `events`, or else as many as its rows need.
std::shared_ptr<const ColumnFile> table_of(const std::vector<Simulator::Photon>& rows,
                                           std::optional<std::uint64_t> events);
std::shared_ptr<const ColumnFile> table_of(const std::vector<Simulator::Step>& rows,
                                           std::optional<std::uint64_t> events);

}  // namespace aktis::library
