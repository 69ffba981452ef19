// Minimising without derivatives, through NLopt.
#pragma once

#include <functional>
#include <vector>

namespace aktis {

struct Parameter {
  double value = 0;
  double step = 1;  ///< the first one
  double lower = 0, upper = 0;
};

struct Minimum {
  std::vector<double> at;
  double value = 0;
  bool converged = false;
};

/// Throws InputError in a build without NLopt.
void require_minimizer();

/// By Nelder and Mead's simplex, which an interpolated function's kinks do not trouble. It stops
/// when the simplex's values lie within `tolerance`.
Minimum minimize(const std::function<double(const double*)>& function,
                 const std::vector<Parameter>& parameters, double tolerance);

}  // namespace aktis
