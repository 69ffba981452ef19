#include "core/model/fields.hpp"

#include <fmt/format.h>

namespace aktis {
namespace {

class FieldLister : public FieldVisitor {
 public:
  FieldLister(std::string prefix, std::vector<FieldEntry>& entries)
      : prefix_(std::move(prefix)), entries_(&entries) {}

  void number(FieldKey key, double&, double, double) override { add(key.name); }
  void flag(FieldKey key, bool&) override { add(key.name); }
  void name(std::string_view key, std::string&) override { add(key); }
  void extrapolation(Extrapolation&, std::string_view, Curve&) override { add("beyond"); }

  void word(FieldKey key, std::string_view, const std::vector<std::string_view>&,
            std::size_t&) override {
    add(key.name);
  }

  void curve(FieldKey key, Curve& value, CurveKind kind) override {
    entries_->push_back({prefix_ + std::string(key.name), &value, kind});
  }

  void object(std::string_view key, const FieldList& members) override {
    add(key);
    FieldLister inner(fmt::format("{}{}/", prefix_, key), *entries_);
    members(inner);
  }

  void rows(std::string_view key, std::size_t count, const RowFields& row) override {
    add(key);
    for (std::size_t i = 0; i < count; ++i) {
      FieldLister inner(fmt::format("{}{}/{}/", prefix_, key, i), *entries_);
      row(inner, i);
    }
  }

  bool has(std::string_view key, bool is_set) override {
    if (!is_set) add(key);
    return is_set;
  }

 private:
  void add(std::string_view key) { entries_->push_back({prefix_ + std::string(key)}); }

  std::string prefix_;
  std::vector<FieldEntry>* entries_;
};

}  // namespace

std::vector<FieldEntry> list_fields(const FieldList& fields) {
  std::vector<FieldEntry> entries;
  FieldLister lister("", entries);
  fields(lister);
  return entries;
}

}  // namespace aktis
