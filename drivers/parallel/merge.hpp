// Merges the files of a job's shards.
#pragma once

#include "drivers/app/job.hpp"

namespace aktis::parallel {

/// For the `kind` of a ShardHeader; null for one that is unknown.
app::Merge merge_of_kind(const std::string& kind);

/// Throws InputError unless `shards`, in any order, are all those of one job.
app::Outcome merge_shards(const std::vector<std::string>& shards,
                          const std::filesystem::path& output);

}  // namespace aktis::parallel
