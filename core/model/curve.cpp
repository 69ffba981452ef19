#include "core/model/curve.hpp"

#include <algorithm>

#include "core/base/assert.hpp"

namespace aktis {

double Curve::at(double wavelength) const {
  AKTIS_EXPECT(y.size() == std::max<std::size_t>(x.size(), 1));
  const double position = axis == Axis::energy ? hc / wavelength : wavelength;
  if (x.empty() || position <= x.front()) return y.front();
  if (position >= x.back()) return y.back();
  const auto i = std::upper_bound(x.begin(), x.end(), position) - x.begin();
  const double f = (position - x[i - 1]) / (x[i] - x[i - 1]);
  return (1 - f) * y[i - 1] + f * y[i];
}

std::vector<double> Curve::wavelengths() const {
  if (axis == Axis::wavelength) return x;
  std::vector<double> result(x.size());
  std::transform(x.rbegin(), x.rend(), result.begin(), [](double energy) { return hc / energy; });
  return result;
}

double Curve::maximum() const { return *std::max_element(y.begin(), y.end()); }

}  // namespace aktis
