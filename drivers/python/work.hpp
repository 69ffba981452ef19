// Python's calls, translated to the application layer. None of this sees Python or needs the GIL.
#pragma once

#include "drivers/app/editable_detector.hpp"
#include "drivers/app/maps/memory_map.hpp"
#include "drivers/app/render/request.hpp"
#include "drivers/python/array.hpp"
#include "drivers/python/memory_run.hpp"
#include "geometry/check/check.hpp"
#include "io/results/maps/observed_events.hpp"

namespace aktis::python {

using Path = std::filesystem::path;
using Strings = std::vector<std::string>;

/// What a call changes in the config, for itself or for good.
struct Changes : app::ConfigChanges {
  std::optional<std::uint64_t> seed;
};

struct Results {
  Arrays arrays;
  std::string json, text;  ///< the summary in both forms
};

/// The warnings of the call that is under way. The package lets in one call at a time.
inline Warnings pending_warnings;

/// The rows go to `output`, or else to the results.
Results run(app::EditableDetector& detector, const Changes& changes,
            const std::optional<Path>& output);
/// Without a seed it takes the config's.
Results trace(app::EditableDetector& detector, const Changes& changes, std::uint64_t event,
              std::uint64_t photon);
/// For a config that need not be fit to load.
Findings check_config(const Path& file, const std::optional<std::string>& text,
                      const Changes& changes);

std::shared_ptr<app::MemoryMap> make_map(app::EditableDetector& detector, const Changes& changes);
Results predict(app::EditableDetector& detector, const app::MemoryMap& map, const Changes& changes,
                bool nearest, bool sample, const Strings& accept);
/// Without a map, from live simulation.
Arrays fit(app::EditableDetector& detector, const SignalColumns& signals, app::MemoryMap* map,
           const Strings& accept);

/// The run to draw, if any, is `in_memory` or lies in `run_file`.
Array render(app::EditableDetector& detector, const app::RenderRequest& request,
             const MemoryRun* in_memory, const std::optional<Path>& run_file,
             const std::optional<Path>& output);

/// The position and rotation of each copy of the item or physical volume of this name.
Arrays placements(const app::EditableDetector& detector, const std::string& item);
/// With `orthonormalize`, the matrices are repaired as those of a table of placements are.
void move_item(app::EditableDetector& detector, const std::string& item,
               const std::vector<std::uint32_t>& copies, std::vector<Transform> placements,
               bool orthonormalize);
/// The matrix of a config's "rotation", as one row.
Array rotation_matrix(const std::string& json);

}  // namespace aktis::python
