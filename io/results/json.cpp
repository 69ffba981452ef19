#include "io/results/json.hpp"

#include <nlohmann/json.hpp>

#include "core/base/format.hpp"

namespace aktis {

JsonOutput::JsonOutput() : value_(std::make_unique<nlohmann::ordered_json>()) {}
JsonOutput::JsonOutput(bool value) : JsonOutput() { *value_ = value; }
JsonOutput::JsonOutput(std::uint64_t value) : JsonOutput() { *value_ = value; }
JsonOutput::JsonOutput(double value) : JsonOutput() { *value_ = value; }
JsonOutput::JsonOutput(const std::string& bytes) : JsonOutput() { *value_ = as_utf8(bytes); }
JsonOutput::JsonOutput(const JsonOutput& other) : JsonOutput() { *value_ = *other.value_; }
JsonOutput::~JsonOutput() = default;

JsonOutput& JsonOutput::operator=(JsonOutput other) {
  value_.swap(other.value_);
  return *this;
}

JsonOutput JsonOutput::array() {
  JsonOutput result;
  *result.value_ = nlohmann::ordered_json::array();
  return result;
}

JsonOutput JsonOutput::object(std::initializer_list<std::pair<std::string, JsonOutput>> members) {
  JsonOutput result;
  *result.value_ = nlohmann::ordered_json::object();
  for (const auto& [key, value] : members) result.add(key, value);
  return result;
}

void JsonOutput::push(const JsonOutput& element) { value_->push_back(*element.value_); }

void JsonOutput::add(const std::string& key, const JsonOutput& value) {
  // operator[] would search all earlier keys, which is quadratic for many solids.
  value_->get_ref<nlohmann::ordered_json::object_t&>().emplace_back(as_utf8(key), *value.value_);
}

void JsonOutput::add_warnings(const Warnings& warnings) {
  JsonOutput texts = array(), diagnostics = array();
  for (const Diagnostic& warning : warnings) {
    texts.push(warning.text());
    diagnostics.push(
        object({{"code", warning.code}, {"place", warning.place}, {"message", warning.message}}));
  }
  add("warnings", texts);
  add("diagnostics", diagnostics);
}

std::string JsonOutput::text() const { return value_->dump(2) + '\n'; }

}  // namespace aktis
