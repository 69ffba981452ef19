// What Python asks of a detector. No Python is seen from here, and none of it needs the GIL.
#pragma once

#include "drivers/app/loaded_detector.hpp"
#include "drivers/app/maps/memory_map.hpp"
#include "drivers/cli/arguments.hpp"
#include "io/results/maps/observed_events.hpp"

namespace aktis::python {

/// For the time of one call.
struct Call {
  library::LoadedDetector& detector;
  const std::string& name;  ///< of the config
  Warnings& warnings;
  /// Called often, on the calling thread. It throws to end the call.
  void (*poll)();
};

/// Each is POINTER=JSON.
struct Changes {
  std::vector<std::string> assignments;
  InMemoryInputs in_memory;
};

struct Results {
  Arrays arrays;
  std::string json, text;  ///< of the summary
};

/// `save` is what the changes make of /output/save, if they change it. The rows go to `output`, or
/// else to the results.
Results run(const Call& call, const Changes& changes,
            const std::optional<std::vector<std::string>>& save,
            const std::optional<std::filesystem::path>& output);

MemoryMap make_map(const Call& call, const Changes& changes);
Results predict(const Call& call, const MemoryMap& map, const Changes& changes, bool nearest,
                bool sample, const std::vector<std::string>& accept);
/// Without a map, from live simulation.
Arrays fit(const Call& call, const SignalColumns& signals, const MemoryMap* map,
           const std::vector<std::string>& accept);

/// Rows of red, green and blue. The options are those of `aktis render`, as is the operand RUN.
Array render(const Call& call, const cli::Arguments& arguments);

}  // namespace aktis::python
