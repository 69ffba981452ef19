#include "perf/embree.hpp"

namespace aktis::perf {

void require_embree() {
  throw InputError("--with embree", "this build has no Embree; turn on AKTIS_ENABLE_EMBREE");
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one uses it up
EmbreeComparison compare_with_embree(Config /*config*/, std::uint64_t /*repeats*/) {
  require_embree();
  return {};
}

}  // namespace aktis::perf
