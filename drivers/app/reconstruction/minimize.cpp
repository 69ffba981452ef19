#include "drivers/app/reconstruction/minimize.hpp"

#include <fmt/format.h>
#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <stdexcept>

namespace aktis {
namespace {

constexpr int max_evaluations = 5000;

/// Wraps the objective function, since an exception must not pass through the C library.
struct Objective {
  const std::function<double(const double*)>* function;
  nlopt_opt optimizer;
  std::exception_ptr failure;

  static double evaluate(unsigned /*size*/, const double* x, double* /*gradient*/, void* self) {
    Objective& objective = *static_cast<Objective*>(self);
    try {
      return (*objective.function)(x);
    } catch (...) {
      objective.failure = std::current_exception();
      nlopt_force_stop(objective.optimizer);
      return HUGE_VAL;
    }
  }
};

nlopt_result checked(nlopt_result result) {
  if (result < 0 && result != NLOPT_ROUNDOFF_LIMITED) {
    throw std::runtime_error(fmt::format("NLopt failed with code {}", static_cast<int>(result)));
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
    // Step towards the side with more room, since a start on a bound would flatten the simplex.
    const double room = std::max(parameter.upper - value, value - parameter.lower);
    steps.push_back(std::copysign(std::min(parameter.step, room / 2),
                                  (parameter.upper - value) - (value - parameter.lower)));
    lower.push_back(parameter.lower);
    upper.push_back(parameter.upper);
  }
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimizer(
      nlopt_create(NLOPT_LN_NELDERMEAD, static_cast<unsigned>(parameters.size())), nlopt_destroy);
  Objective objective{&function, optimizer.get(), nullptr};
  checked(nlopt_set_min_objective(objective.optimizer, Objective::evaluate, &objective));
  checked(nlopt_set_lower_bounds(objective.optimizer, lower.data()));
  checked(nlopt_set_upper_bounds(objective.optimizer, upper.data()));
  checked(nlopt_set_initial_step(objective.optimizer, steps.data()));
  checked(nlopt_set_ftol_abs(objective.optimizer, tolerance));
  checked(nlopt_set_maxeval(objective.optimizer, max_evaluations));
  const nlopt_result result =
      nlopt_optimize(objective.optimizer, minimum.at.data(), &minimum.value);
  if (objective.failure) std::rethrow_exception(objective.failure);
  minimum.converged = checked(result) != NLOPT_MAXEVAL_REACHED;
  return minimum;
}

}  // namespace aktis
