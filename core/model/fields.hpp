// Declares the config keys of a description without any dependence on JSON. A type lists its keys
// once, in a member `fields(FieldVisitor&)`. Visitors then read the config, write it, list its
// curves and compare it with the schema.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/model/curve.hpp"

namespace aktis {

/// The rule for light beyond a table of efficiency that does not end at zero.
struct Extrapolation {
  bool end_value = false;      ///< the table's end value holds there; else such light is refused
  std::string table{}, key{};  ///< for messages: the table's place, and the key that sets the rule
};

enum class Presence {
  optional,   ///< if the key is missing, the member keeps its initial value
  omit_zero,  ///< optional, and not written if it is the constant 0
  required,
};

struct FieldKey {
  FieldKey(const char* text, Presence rule = Presence::optional) : name(text), presence(rule) {}

  std::string_view name;
  Presence presence;
};

/// What a curve's values are, which sets their units and range.
enum class CurveKind {
  probability,
  efficiency,  ///< a probability by which a surface detects, to which its Extrapolation applies
  length,
  spectrum,
  index,
  layer_index,  ///< the refractive index of a layer or a metal, in [1e-4, 1e4]
  extinction,   ///< the imaginary part of such an index, in [0, 1e4]
};

/// A curve that is looked up at a photon's wavelength, so not a spectrum.
struct NamedCurve {
  std::string key;  ///< its path in the config, below the material or surface
  const Curve* curve;
};

class FieldVisitor;

/// Declares the keys of one JSON object, in the order in which they are read.
using FieldList = std::function<void(FieldVisitor&)>;

/// `owner.fields`. Only a visitor that changes nothing may be given the list of a const object.
template <class T>
FieldList fields_of(const T& owner) {
  return [&owner](FieldVisitor& visitor) { const_cast<T&>(owner).fields(visitor); };
}

class FieldVisitor {
 public:
  using RowFields = std::function<void(FieldVisitor&, std::size_t row)>;

  virtual ~FieldVisitor() = default;

  virtual void number(FieldKey key, double& value, double lower, double upper) = 0;
  virtual void flag(FieldKey key, bool& value) = 0;
  /// Any text that is not empty. The key is required.
  virtual void name(std::string_view key, std::string& value) = 0;
  /// One of `words`, by its index. Messages call such a word a `kind`.
  virtual void word(FieldKey key, std::string_view kind, const std::vector<std::string_view>& words,
                    std::size_t& index) = 0;
  virtual void curve(FieldKey key, Curve& value, CurveKind kind) = 0;
  /// The key "beyond", which applies to the curve under the key `table`.
  virtual void extrapolation(Extrapolation& rule, std::string_view table, Curve& value) = 0;
  /// The key is required.
  virtual void object(std::string_view key, const FieldList& members) = 0;
  /// A required list of at least one object, of which `count` are held now. A reader visits further
  /// rows in order, and `row` must then append one.
  virtual void rows(std::string_view key, std::size_t count, const RowFields& row) = 0;
  /// Declares an optional key without a default, and tells whether to visit it: a reader looks in
  /// the config, and other visitors return `is_set`.
  virtual bool has(std::string_view key, bool is_set) = 0;

  /// Checks on what has been declared so far. Only a reader applies them, and its error points at
  /// `key` or at the object.
  virtual void require(bool /*holds*/, std::string_view /*key*/, std::string_view /*message*/) {}
  virtual void require_sum_at_most_one(const std::vector<NamedCurve>& /*probabilities*/) {}

  template <class Enum>
  void choice(FieldKey key, std::string_view kind, Enum& value,
              std::initializer_list<std::pair<std::string_view, Enum>> choices) {
    std::vector<std::string_view> words;
    std::size_t index = 0;
    for (const auto& [text, meaning] : choices) {
      if (meaning == value) index = words.size();
      words.push_back(text);
    }
    word(key, kind, words, index);
    if (const Enum chosen = choices.begin()[index].second; chosen != value) value = chosen;
  }

  void optional_curve(const char* key, std::optional<Curve>& value, CurveKind kind) {
    if (has(key, value.has_value())) curve(key, value ? *value : value.emplace(), kind);
  }

  template <class T>
  void optional_object(std::string_view key, std::optional<T>& value) {
    if (has(key, value.has_value())) object(key, fields_of(value ? *value : value.emplace()));
  }
};

struct FieldEntry {
  std::string path;  ///< such as "film/complex_index/real"
  Curve* curve = nullptr;
  std::optional<CurveKind> kind{};  ///< set if it is a curve
};

/// All keys in order, with those inside the objects and rows that are set.
std::vector<FieldEntry> list_fields(const FieldList& fields);

}  // namespace aktis
