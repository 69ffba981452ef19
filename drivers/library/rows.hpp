// Between the rows of the public interface and the columns within.
#pragma once

#include "aktis/aktis.hpp"
#include "core/model/readout.hpp"
#include "io/sources/column_file.hpp"

namespace aktis::library {

/// `rows` must outlive the table. It has `events`, or else as many as its rows need.
std::shared_ptr<const ColumnFile> table_of(const std::vector<Simulator::Photon>& rows,
                                           std::optional<std::uint64_t> events);
std::shared_ptr<const ColumnFile> table_of(const std::vector<Simulator::Step>& rows,
                                           std::optional<std::uint64_t> events);

void append(const Hits& hits, std::vector<Simulator::Hit>& rows);
void append(const Photoelectrons& photoelectrons, std::vector<Simulator::Photoelectron>& rows);
void append(const Signals& signals, std::vector<Simulator::Signal>& rows);

}  // namespace aktis::library
