// Minimising without derivatives, through NLopt.
#pragma once

#include <functional>
#include <vector>

namespace aktis {

struct Parameter {
  double value = 0;
  double step = 1;  ///< the size of the first step
  double lower = 0, upper = 0;
};

struct Minimum {
  std::vector<double> at;
  double value = 0;
  bool converged = false;
};

/// Throws InputError in a build without NLopt.
void require_minimizer();

/// Minimises by the Nelder-Mead simplex method, which tolerates the kinks of an interpolated
/// function. It stops when the values at the simplex's vertices lie within `tolerance`.
Minimum minimize(const std::function<double(const double*)>& function,
                 const std::vector<Parameter>& parameters, double tolerance);

}  // namespace aktis
