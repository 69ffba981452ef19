// A JSON value for output: a small wrapper of nlohmann/json whose strings may hold any bytes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/base/diagnostics.hpp"
#include "core/math/vec.hpp"

namespace aktis {

class JsonOutput {
 public:
  JsonOutput();  ///< null
  JsonOutput(bool value);
  JsonOutput(std::uint64_t value);
  JsonOutput(double value);
  JsonOutput(const std::string& bytes);
  JsonOutput(const char* bytes) : JsonOutput(std::string(bytes)) {}

  template <class T, std::enable_if_t<std::is_unsigned_v<T>, int> = 0>
  JsonOutput(T value) : JsonOutput(static_cast<std::uint64_t>(value)) {}

  template <class T>
  JsonOutput(const Vec3<T>& v) : JsonOutput(std::vector<double>{v.x, v.y, v.z}) {}

  template <class T>
  JsonOutput(const std::vector<T>& values) : JsonOutput(array()) {
    for (const T& value : values) push(value);
  }

  JsonOutput(const JsonOutput& other);
  JsonOutput& operator=(JsonOutput other);
  ~JsonOutput();

  static JsonOutput array();
  /// Members keep their order.
  static JsonOutput object(std::initializer_list<std::pair<std::string, JsonOutput>> members = {});

  void push(const JsonOutput& element);
  /// Appends to an object, which must not have this key yet.
  void add(const std::string& key, const JsonOutput& value);

  /// Appends two keys to an object: "warnings", a list of texts, and "diagnostics", a list of the
  /// same warnings as {code, place, message}.
  void add_warnings(const Warnings& warnings);

  /// Indented, with a final newline.
  std::string text() const;

 private:
  std::unique_ptr<nlohmann::ordered_json> value_;
};

}  // namespace aktis
