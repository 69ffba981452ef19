#include "core/base/error.hpp"
#include "drivers/app/reconstruction/minimize.hpp"

namespace aktis {

void require_minimizer() {
  throw InputError("fit", "this build has no NLopt; configure with -DAKTIS_ENABLE_NLOPT=ON");
}

Minimum minimize(const std::function<double(const double*)>& /*function*/,
                 const std::vector<Parameter>& /*parameters*/, double /*tolerance*/) {
  require_minimizer();
  return {};
}

}  // namespace aktis
