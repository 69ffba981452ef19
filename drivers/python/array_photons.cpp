#include "drivers/python/array_photons.hpp"

#include <atomic>

#include "backends/device/runtime/thread_team.hpp"
#include "core/base/assert.hpp"
#include "io/sources/field_reader.hpp"
#include "io/sources/source_files.hpp"

namespace aktis::python {
namespace {

template <class>
using GivenPointer = const ArrayColumn*;  ///< null for a column that is not given

/// A few rows, converted and checked within a core's cache. The checks are those of read_photons,
/// but stricter by what the conversion may round, and they name no cause.
class PhotonBlock {
 public:
  static constexpr std::size_t capacity = 512;

  explicit PhotonBlock(const PhotonTable<GivenPointer>& given) : given_(given) {}

  /// Reads the rows [first, first + count), and tells whether they are all valid.
  bool read(std::size_t first, std::size_t count) {
    AKTIS_EXPECT(count <= capacity);
    // Columns of one row keep their values from the last call.
    const bool is_filled = count <= filled_;
    filled_ = count;
    const auto is_due = [&](const ArrayColumn* column) {
      return column != nullptr && !(is_filled && column->rows == 1);
    };
    const auto read_within = [&](const ArrayColumn* column, auto* to, const Field& field) {
      if (!is_due(column)) return true;
      column->read(first, count, to);
      return all_within(to, count * column->width, field);
    };
    return read_within(given_.position, position_, fields::place("")) &&
           read_within(given_.wavelength, wavelength_, fields::wavelength) &&
           read_within(given_.time, time_, fields::time("")) &&
           (!is_due(given_.track) ||
            read_whole(*given_.track, first, count, fields::track, track_)) &&
           (!(is_due(given_.direction) || is_due(given_.polarization)) || read_light(first, count));
  }

  /// As `read`, for a column of whole numbers.
  template <class T>
  static bool read_whole(const ArrayColumn& column, std::size_t first, std::size_t count,
                         const Field& field, T* to) {
    double numbers[capacity];
    column.read(first, count, numbers);
    if (!all_within(numbers, count, field)) return false;
    std::uint64_t fractions = 0;
    for (std::size_t i = 0; i < count; ++i) {
      to[i] = static_cast<T>(numbers[i]);
      fractions |= static_cast<double>(to[i]) != numbers[i] ? 1U : 0U;
    }
    return fractions == 0;
  }

  /// The rows of the last `read`.
  PhotonTable<PointerColumn> columns() {
    return {reinterpret_cast<Vec3d*>(position_),
            reinterpret_cast<Vec3f*>(direction_),
            reinterpret_cast<Vec3f*>(polarization_),
            wavelength_,
            time_,
            track_};
  }

 private:
  /// A float that equals a limit may have been rounded from beyond it.
  template <class T>
  static bool all_within(const T* values, std::size_t size, const Field& field) {
    auto lower = static_cast<T>(field.lower), upper = static_cast<T>(field.upper);
    if constexpr (std::is_same_v<T, float>) {
      lower = std::nextafter(lower, upper);
      upper = std::nextafter(upper, lower);
    }
    // With a flag as wide as a value, and no branch, the compiler tests several values at a time.
    std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> beyond = 0;
    for (std::size_t i = 0; i < size; ++i) {
      beyond |= (values[i] >= lower ? 0U : 1U) | (values[i] <= upper ? 0U : 1U);
    }
    return beyond == 0;
  }

  static Vec3d row_of(const float* vectors, std::size_t row) {
    return {vectors[3 * row], vectors[3 * row + 1], vectors[3 * row + 2]};
  }

  static bool is_usual_square(double square) {
    constexpr double most = fields::most_direction / 2;
    return square > 1 / (most * most) && square < most * most;
  }

  bool read_light(std::size_t first, std::size_t count) {
    constexpr double cosine = 0.999 * cosine_rounding;
    given_.direction->read(first, count, direction_);
    if (given_.polarization != nullptr) given_.polarization->read(first, count, polarization_);
    for (std::size_t row = 0; row < count; ++row) {
      const Vec3d d = row_of(direction_, row);
      const double dd = d.x * d.x + d.y * d.y + d.z * d.z;
      if (!is_usual_square(dd)) return false;
      if (given_.polarization == nullptr) continue;
      const Vec3d p = row_of(polarization_, row);
      const double pp = p.x * p.x + p.y * p.y + p.z * p.z, dp = d.x * p.x + d.y * p.y + d.z * p.z;
      if (is_usual_square(pp) && dp * dp < cosine * cosine * dd * pp) continue;
      if (!lacks_polarization(first + row)) return false;
      std::fill_n(&polarization_[3 * row], 3, 0.F);
    }
    return true;
  }

  bool lacks_polarization(std::size_t row) const {
    const ArrayColumn& column = *given_.polarization;
    const auto lacks = [&](const auto* numbers) {
      const auto* p = numbers + (column.rows == 1 ? 0 : 3 * row);
      return (p[0] == 0 && p[1] == 0 && p[2] == 0) ||
             (std::isnan(p[0]) && std::isnan(p[1]) && std::isnan(p[2]));
    };
    return std::visit(lacks, column.data);
  }

  const PhotonTable<GivenPointer>& given_;
  std::size_t filled_ = 0;
  // Plain numbers, since vectors would be set to zero first.
  double position_[3 * capacity], time_[capacity];
  float direction_[3 * capacity], polarization_[3 * capacity], wavelength_[capacity];
  std::int32_t track_[capacity];
};

class ArrayPhotons final : public PhotonRows {
 public:
  explicit ArrayPhotons(const std::shared_ptr<const MemoryColumns>& table)
      : table_(table), event_(table->find(fields::event.name, 1)) {
    size = table->rows;
    const auto find = [&](const ColumnInfo& info, const ArrayColumn*& column, std::size_t& count,
                          const auto& value) {
      column = table->find(info.name, std::is_class_v<std::decay_t<decltype(value)>> ? 3 : 1);
      count = column != nullptr ? column->rows : 0;
      known_columns_ += column != nullptr ? 1 : 0;
    };
    PhotonTable<Count>::for_each_column(find, given_, stored, PhotonTable<SingleValue>{});
  }

  /// Finds the ranges and the events. False unless all rows are valid, and in the order of events.
  bool survey(const MemoryColumns& table) {
    if (known_columns_ + (event_ != nullptr ? 1 : 0) != table.headings.size() ||
        stored.position == 0 || stored.direction == 0 || stored.wavelength == 0 || size == 0) {
      return false;
    }
    std::vector<Part> parts((size + part_rows - 1) / part_rows);
    std::atomic<bool> valid{true};
    ThreadTeam(size * usual_row_bytes).for_each(parts.size(), [&](std::size_t i) {
      if (valid && !survey(i * part_rows, parts[i])) valid = false;
    });
    for (const Part& part : parts) ranges.add(part.ranges);
    return valid && (event_ == nullptr || number_events(parts, table.events));
  }

  /// Another thread may write to the arrays during a run, so each row is checked again here.
  void copy(std::size_t first, std::size_t count,
            const PhotonTable<PointerColumn>& to) const override {
    AKTIS_EXPECT(!table_.expired() && first + count <= size);
    PhotonBlock block(given_);
    for (std::size_t done = 0; done < count; done += PhotonBlock::capacity) {
      const std::size_t rows = std::min(PhotonBlock::capacity, count - done);
      if (!block.read(first + done, rows)) {
        throw InputError(table_.lock()->name, "its arrays were changed during the run");
      }
      const auto store = [&](const ColumnInfo&, auto* target, const auto* values) {
        if (target != nullptr) std::copy_n(values, rows, target + done);
      };
      PhotonTable<Count>::for_each_column(store, to, block.columns());
    }
  }

 private:
  static constexpr std::size_t part_rows = 1 << 15, usual_row_bytes = 64;

  /// What a thread finds in `part_rows` consecutive rows.
  struct Part {
    PhotonRanges ranges;
    std::vector<std::pair<std::uint32_t, std::size_t>> events;  ///< each with its first row here
  };

  bool survey(std::size_t first, Part& part) const {
    PhotonBlock block(given_);
    for (const std::size_t end = std::min(first + part_rows, size); first < end;) {
      const std::size_t rows = std::min(PhotonBlock::capacity, end - first);
      if (!block.read(first, rows) || !survey_events(first, rows, part)) return false;
      part.ranges.add({block.columns().position, std::min(rows, stored.position)},
                      {block.columns().wavelength, std::min(rows, stored.wavelength)});
      first += rows;
    }
    return true;
  }

  bool survey_events(std::size_t first, std::size_t rows, Part& part) const {
    if (event_ == nullptr) return true;
    std::uint32_t events[PhotonBlock::capacity];
    if (!PhotonBlock::read_whole(*event_, first, rows, fields::event, events)) return false;
    if (part.events.empty()) part.events.emplace_back(events[0], first);
    for (std::size_t row = 0; row < rows; ++row) {
      if (events[row] == part.events.back().first) continue;
      if (events[row] < part.events.back().first) return false;
      part.events.emplace_back(events[row], first + row);
    }
    return true;
  }

  bool number_events(const std::vector<Part>& parts, std::optional<std::uint64_t> stated) {
    for (std::size_t i = 1; i < parts.size(); ++i) {
      if (parts[i].events.front().first < parts[i - 1].events.back().first) return false;
    }
    first_event = parts.front().events.front().first;
    const std::uint64_t last = parts.back().events.back().first, count = stated.value_or(last + 1);
    if (count <= last || count > limits::events || count - first_event > most_event_span) {
      return false;
    }
    firsts_.reserve(count - first_event + 1);
    for (const Part& part : parts) {
      for (const auto& [event, row] : part.events) firsts_.resize(event - first_event + 1, row);
    }
    firsts_.resize(count - first_event + 1, size);
    first_of_event = view_of(firsts_);
    return true;
  }

  /// A detector holds its last run's sources until the next, but need not hold the user's arrays.
  std::weak_ptr<const MemoryColumns> table_;
  PhotonTable<GivenPointer> given_;
  const ArrayColumn* event_;
  std::size_t known_columns_ = 0;
  std::vector<std::uint64_t> firsts_;
};

}  // namespace

std::shared_ptr<const PhotonRows> array_photons(const std::shared_ptr<const MemoryColumns>& table) {
  auto photons = std::make_shared<ArrayPhotons>(table);
  if (!photons->survey(*table)) return nullptr;
  return photons;
}

}  // namespace aktis::python
