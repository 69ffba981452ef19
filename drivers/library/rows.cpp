#include "drivers/library/rows.hpp"

#include <algorithm>
#include <limits>

namespace aktis::library {
namespace {

double number(double value, std::size_t /*axis*/) { return value; }
double number(const Simulator::Vector& vector, std::size_t axis) { return vector.at(axis); }

/// NaN is a missing value.
double number(const std::optional<std::uint32_t>& count, std::size_t /*axis*/) {
  return count ? *count : std::numeric_limits<double>::quiet_NaN();
}

/// Shows the members of rows as the columns of a file.
template <class Row>
class RowTable final : public ColumnFile {
 public:
  RowTable(std::string label, const std::vector<Row>& given, std::optional<std::uint64_t> stated)
      : given_(&given) {
    name = std::move(label);
    rows = given.size();
    std::uint64_t needed = 1;
    for (const Row& row : given) needed = std::max(needed, std::uint64_t{row.event} + 1);
    events = stated.value_or(needed);
    add("event", &Row::event);
    add("track", &Row::track);
  }

  template <class T>
  void add(const char* label, T Row::*member) {
    headings.emplace_back(label);
    columns_.emplace_back(
        [member](const Row& row, std::size_t axis) { return number(row.*member, axis); });
  }

  std::vector<double> read(std::size_t column, std::size_t width, std::size_t first,
                           std::size_t count) const override {
    std::vector<double> values(count * width);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = columns_[column]((*given_)[first + i / width], i % width);
    }
    return values;
  }

  std::vector<double> read_names(std::size_t column,
                                 std::vector<std::string>& /*names*/) const override {
    throw std::logic_error(name + ": " + headings.at(column) + " holds no names");
  }

 private:
  const std::vector<Row>* given_;
  std::vector<std::function<double(const Row&, std::size_t)>> columns_;
};

}  // namespace

std::shared_ptr<const ColumnFile> table_of(const std::vector<Simulator::Photon>& rows,
                                           std::optional<std::uint64_t> events) {
  using Photon = Simulator::Photon;
  auto table = std::make_shared<RowTable<Photon>>("the photons", rows, events);
  table->add("position", &Photon::position);
  table->add("direction", &Photon::direction);
  table->add("polarization", &Photon::polarization);
  table->add("wavelength", &Photon::wavelength);
  table->add("time", &Photon::time);
  return table;
}

std::shared_ptr<const ColumnFile> table_of(const std::vector<Simulator::Step>& rows,
                                           std::optional<std::uint64_t> events) {
  using Step = Simulator::Step;
  auto table = std::make_shared<RowTable<Step>>("the steps", rows, events);
  table->add("start", &Step::start);
  table->add("end", &Step::end);
  table->add("t0", &Step::t0);
  table->add("t1", &Step::t1);
  table->add("beta0", &Step::beta0);
  table->add("beta1", &Step::beta1);
  table->add("charge", &Step::charge);
  table->add("deposit", &Step::deposit);
  table->add("length", &Step::length);
  table->add("particle", &Step::particle);
  table->add("kinetic_energy", &Step::kinetic_energy);
  table->add("cherenkov_photons", &Step::cherenkov_photons);
  table->add("scintillation_photons", &Step::scintillation_photons);
  return table;
}

}  // namespace aktis::library
