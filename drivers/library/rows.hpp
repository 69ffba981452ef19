// Converts between the rows of the public interface and the columns that Aktis works with.
#pragma once

#include "aktis/aktis.hpp"
#include "drivers/app/run/run.hpp"
#include "io/sources/column_file.hpp"

namespace aktis::library {

/// `rows` must outlive the table. It has `events`, or else as many as its rows need.
std::shared_ptr<const ColumnFile> table_of(const std::vector<Simulator::Photon>& rows,
                                           std::optional<std::uint64_t> events);
std::shared_ptr<const ColumnFile> table_of(const std::vector<Simulator::Step>& rows,
                                           std::optional<std::uint64_t> events);

/// Appends the rows that `options` ask for to `result`.
class ResultSink final : public app::RunSink {
 public:
  ResultSink(const Simulator::RunOptions& options, Simulator::Result& result);

  void add(const Batch& batch) override;
  void add(const Digitized& rows) override;

 private:
  Simulator::Result& result_;
};

}  // namespace aktis::library
