// Reads the descriptions that declare their own keys: surfaces, shifters and Mie scattering.
#include <algorithm>
#include <cmath>

#include "io/config/optics/reader.hpp"

namespace aktis::config {
namespace {

/// The wavelengths at which the sum of the curves can be largest. Between two points it has the
/// form a + b w + c / w, since each curve is linear in either the wavelength w or the energy.
std::vector<double> possible_peaks(const std::vector<NamedCurve>& curves) {
  std::vector<double> points;
  for (const auto& [key, curve] : curves) {
    const std::vector<double> own = curve->wavelengths();
    points.insert(points.end(), own.begin(), own.end());
  }
  std::sort(points.begin(), points.end());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  for (std::size_t i = 1, count = points.size(); i < count; ++i) {
    const double lower = points[i - 1], upper = points[i];
    double b = 0, c = 0;
    for (const auto& [key, curve] : curves) {
      const double rise = curve->at(upper) - curve->at(lower);
      if (curve->axis == Axis::energy) {
        c += rise / (1 / upper - 1 / lower);
      } else {
        b += rise / (upper - lower);
      }
    }
    if (b < 0 && c < 0 && std::isfinite(c / b)) {
      points.push_back(std::clamp(std::sqrt(c / b), lower, upper));
    }
  }
  return points;
}

class JsonFieldReader : public FieldVisitor {
 public:
  JsonFieldReader(Node node, Context& context) : node_(std::move(node)), context_(&context) {}

  void number(FieldKey key, double& value, double lower, double upper) override {
    value = member(key, fmt::format("{}", value)).number({lower, upper});
  }

  void flag(FieldKey key, bool& value) override {
    value = member(key, value ? "true" : "false").boolean();
  }

  void name(std::string_view key, std::string& value) override { value = node_.at(key).name(); }

  void word(FieldKey key, std::string_view kind, const Words& words, std::size_t& index) override {
    index = member(key, quote(words[index])).choice(kind, words);
  }

  void curve(FieldKey key, Curve& value, CurveKind kind) override {
    AKTIS_EXPECT(value.x.empty());
    value = read_curve(member(key, fmt::format("{}", value.y.front())), kind);
  }

  void extrapolation(Extrapolation& rule, std::string_view table, Curve& value) override {
    rule = read_beyond(node_, table, {&value});
  }

  void object(std::string_view key, const FieldList& members) override {
    read_fields(node_.at(key), *context_, members);
  }

  void rows(std::string_view key, std::size_t /*count*/, const RowFields& row) override {
    const std::vector<Node> nodes = node_.at(key).list();
    if (nodes.empty()) node_.at(key).expected("a list of at least one row");
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      read_fields(nodes[i], *context_, [&](FieldVisitor& visitor) { row(visitor, i); });
    }
  }

  bool has(std::string_view key, bool /*is_set*/) override { return node_.find(key).has_value(); }

  void require(bool holds, std::string_view key, std::string_view message) override {
    if (!holds) node_.at(key).fail(std::string(message));
  }

  void require_sum_at_most_one(const std::vector<NamedCurve>& curves) override {
    // Four probabilities that are written to three decimals can exceed 1 by this much.
    constexpr double rounding = 0.002;
    std::vector<double> wavelengths = possible_peaks(curves);
    const bool constant = wavelengths.empty();
    if (constant) wavelengths.push_back(1);
    const auto sum = [&curves](double wavelength) {
      double total = 0;
      for (const NamedCurve& term : curves) total += term.curve->at(wavelength);
      return total;
    };
    const double peak = *std::max_element(wavelengths.begin(), wavelengths.end(),
                                          [&sum](double a, double b) { return sum(a) < sum(b); });
    if (sum(peak) <= 1 + rounding) return;
    std::string terms;
    for (const auto& [key, values] : curves)
      terms += (terms.empty() ? "" : ", ") + key + " " + format_number(values->at(peak));
    node_.fail("the probabilities add up to {}{}, more than 1 ({})", format_number(sum(peak)),
               constant ? "" : fmt::format(" at {} nm", format_number(peak)), terms);
  }

 private:
  Node member(FieldKey key, std::string_view fallback) const {
    return key.presence == Presence::required ? node_.at(key.name) : node_.at(key.name, fallback);
  }

  Curve read_curve(const Node& node, CurveKind kind) const {
    switch (kind) {
      case CurveKind::probability:
      case CurveKind::efficiency:
        return context_->curve(node, Quantity::probability);
      case CurveKind::length:
        return context_->curve(node, Quantity::length);
      case CurveKind::spectrum:
        return read_spectrum(node, *context_);
      case CurveKind::index:
        return context_->curve(node, Quantity::index);
      case CurveKind::layer_index:
      case CurveKind::extinction:
        break;
    }
    // Within these limits, the squares of a complex index's products stay finite floats.
    const bool real = kind == CurveKind::layer_index;
    const double lower = real ? 1e-4 : 0, upper = 1e4;
    Curve part = context_->curve(node, real ? Quantity::index : Quantity::amount);
    if (*std::min_element(part.y.begin(), part.y.end()) < lower || part.maximum() > upper) {
      node.fail("this must lie within {} to {}", lower, upper);
    }
    return part;
  }

  Node node_;
  Context* context_;
};

/// Appends the keys of the object itself, without those of the objects within it.
void append_keys(const FieldList& fields, std::vector<std::string>& keys) {
  for (FieldEntry& field : list_fields(fields)) {
    if (field.path.find('/') == std::string::npos) keys.push_back(std::move(field.path));
  }
}

/// The model whose key the surface has, or else the default one. Any unknown key is refused.
SurfaceModel choose_surface_model(const Node& node) {
  const std::vector<SurfaceModel> models = all_surface_models();
  std::vector<std::string> keys;
  std::vector<std::size_t> first_keys;
  for (const SurfaceModel& model : models) {
    first_keys.push_back(keys.size());
    append_keys(fields_of(model), keys);
  }
  Words allowed(keys.begin(), keys.end());
  allowed.emplace_back("beyond");
  node.allow(allowed);
  for (std::size_t i = 1; i < models.size(); ++i) {
    const std::string& key = keys[first_keys[i]];
    if (!node.find(key)) continue;
    for (const std::string& other : keys) {
      if (other != key) node.forbid(other, "a surface with " + quote(key) + " has no other key");
    }
    return models[i];
  }
  // Alone, "beyond" would quietly put a bare face in the place of an imported surface.
  if (!node.find("detect")) node.forbid("beyond", R"(this needs the table of "detect" beside it)");
  return models.front();
}

void end_at_zero(Curve* curve) {
  constexpr double step_width = 1e-6;  // relative; kernels hold wavelengths as floats
  if (curve->x.size() < 2) return;
  if (curve->y.front() > 0) {
    curve->x.insert(curve->x.begin(), curve->x.front() * (1 - step_width));
    curve->y.insert(curve->y.begin(), 0);
  }
  if (curve->y.back() > 0) {
    curve->x.push_back(curve->x.back() * (1 + step_width));
    curve->y.push_back(0);
  }
}

}  // namespace

Extrapolation read_beyond(const Node& owner, std::string_view table,
                          const std::vector<Curve*>& efficiencies) {
  const Words rules{"refuse", "zero", "end_value"};
  const std::optional<Node> given = owner.find("beyond");
  const std::string_view rule = given ? rules[given->choice("rule", rules)] : "refuse";
  if (rule == "zero") std::for_each(efficiencies.begin(), efficiencies.end(), end_at_zero);
  const std::string place = owner.place();
  return {rule == "end_value", fmt::format("{}/{}", place, table),
          place.substr(place.rfind(": /") + 2) + "/beyond"};
}

void read_fields(const Node& node, Context& context, const FieldList& fields) {
  std::vector<std::string> keys;
  append_keys(fields, keys);
  node.allow(Words(keys.begin(), keys.end()));
  JsonFieldReader reader(node, context);
  fields(reader);
}

Surface read_surface(const std::string& name, const Node& node, Context& context) {
  Surface surface{name, choose_surface_model(node)};
  const FieldList fields = fields_of(surface.model);
  JsonFieldReader reader(node, context);
  fields(reader);

  std::vector<Curve*> curves;
  std::string table;  // for messages: the key of the efficiency, or of the list whose rows have one
  for (const FieldEntry& field : list_fields(fields)) {
    if (field.kind != CurveKind::efficiency) continue;
    if (curves.empty()) table = field.path.substr(0, field.path.find("/0/"));
    curves.push_back(field.curve);
  }
  surface.beyond = read_beyond(node, table, curves);
  return surface;
}

}  // namespace aktis::config
