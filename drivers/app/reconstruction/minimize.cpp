#include "drivers/app/reconstruction/minimize.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>

namespace aktis {
namespace {

constexpr int most_evaluations = 5000;

/// An exception must not pass through the C library.
struct Call {
  const std::function<double(const double*)>* function;
  nlopt_opt optimizer;
  std::exception_ptr failure;

  static double evaluate(unsigned /*size*/, const double* x, double* /*gradient*/, void* self) {
    Call& call = *static_cast<Call*>(self);
    try {
      return (*call.function)(x);
    } catch (...) {
      call.failure = std::current_exception();
      nlopt_force_stop(call.optimizer);
      return HUGE_VAL;
    }
  }
};

nlopt_result checked(nlopt_result result) {
  if (result < 0 && result != NLOPT_ROUNDOFF_LIMITED) {
    throw std::runtime_error("NLopt failed with code " + std::to_string(result));
  }
  return result;
}

}  // namespace

void require_minimizer() {}

Minimum minimize(const std::function<double(const double*)>& function,
                 const std::vector<Parameter>& parameters, double tolerance) {
  Minimum minimum;
  std::vector<double> steps, lower, upper;
  for (const Parameter& parameter : parameters) {
    const double value = std::clamp(parameter.value, parameter.lower, parameter.upper);
    minimum.at.push_back(value);
    // Towards the side with more room, or a start on a bound would flatten the simplex.
    const double room = std::max(parameter.upper - value, value - parameter.lower);
    steps.push_back(std::copysign(std::min(parameter.step, room / 2),
                                  (parameter.upper - value) - (value - parameter.lower)));
    lower.push_back(parameter.lower);
    upper.push_back(parameter.upper);
  }
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimizer(
      nlopt_create(NLOPT_LN_NELDERMEAD, static_cast<unsigned>(parameters.size())), nlopt_destroy);
  Call call{&function, optimizer.get(), nullptr};
  checked(nlopt_set_min_objective(call.optimizer, Call::evaluate, &call));
  checked(nlopt_set_lower_bounds(call.optimizer, lower.data()));
  checked(nlopt_set_upper_bounds(call.optimizer, upper.data()));
  checked(nlopt_set_initial_step(call.optimizer, steps.data()));
  checked(nlopt_set_ftol_abs(call.optimizer, tolerance));
  checked(nlopt_set_maxeval(call.optimizer, most_evaluations));
  const nlopt_result result = nlopt_optimize(call.optimizer, minimum.at.data(), &minimum.value);
  if (call.failure) std::rethrow_exception(call.failure);
  minimum.converged = checked(result) != NLOPT_MAXEVAL_REACHED;
  return minimum;
}

}  // namespace aktis
