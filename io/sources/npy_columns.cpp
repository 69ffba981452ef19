// NumPy's .npy format: a header that is a Python dictionary, and then the array's bytes.
#include <algorithm>

#include "core/base/intrinsics.hpp"
#include "io/sources/column_file.hpp"
#include "io/text/fail_at.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

/// Reads the header's Python literals from left to right.
class PythonLiterals {
 public:
  PythonLiterals(std::string_view header, const std::string& file) : rest_(header), file_(file) {}

  /// A reader that starts at the value of `key`.
  PythonLiterals at(const std::string& key) const {
    const std::size_t found = rest_.rfind("'" + key + "':");
    if (found == std::string_view::npos) fail();
    return {rest_.substr(found + key.size() + 3), file_};
  }

  /// Skips `mark` if that comes next, after any commas.
  bool takes(std::string_view mark) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" ,"), rest_.size()));
    if (!text::starts_with(rest_, mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  void expect(std::string_view mark) {
    if (!takes(mark)) fail();
  }

  std::string string() {
    expect("'");
    std::string result(rest_.substr(0, rest_.find('\'')));
    rest_.remove_prefix(result.size());
    expect("'");
    return result;
  }

  /// The rest of a tuple of whole numbers, after its opening bracket.
  std::vector<std::size_t> shape() {
    std::vector<std::size_t> sizes;
    while (!takes(")")) {
      const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      if (digits.empty() || digits.size() > 12) fail();
      sizes.push_back(std::stoull(std::string(digits)));
      rest_.remove_prefix(digits.size());
    }
    return sizes;
  }

 private:
  [[noreturn]] void fail() const {
    throw InputError(file_, "its header is damaged, or describes nested records");
  }

  std::string_view rest_;
  const std::string& file_;
};

/// A type such as "<f8".
struct NpyType {
  std::string code;
  std::size_t bytes = 0;

  NpyType(std::string given, const std::string& file) : code(std::move(given)) {
    const auto size = code.size() > 2 ? text::to_number(code.substr(2)) : std::nullopt;
    if (!size || *size < 1 || *size > 1e6) {
      throw InputError(file, "arrays of type " + quote(code) + " cannot be read");
    }
    bytes = static_cast<std::size_t>(*size) * (code[1] == 'U' ? 4 : 1);
  }

  bool is_number() const {
    return code[1] == 'f' ? bytes == 4 || bytes == 8
                          : (code[1] == 'i' || code[1] == 'u') && bytes <= 8;
  }

  double at(const char* data) const {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < bytes; ++i) {
      bits = bits << 8U | static_cast<unsigned char>(data[code[0] == '>' ? i : bytes - 1 - i]);
    }
    if (code[1] == 'u') return static_cast<double>(bits);
    if (code[1] == 'i') {
      const std::uint64_t sign = std::uint64_t{1} << (8 * bytes - 1) % 64;
      return static_cast<double>(static_cast<std::int64_t>((bits ^ sign) - sign));
    }
    return bytes == 8 ? bit_cast<double>(bits) : bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
};

class NpyColumns final : public ColumnFile {
 public:
  NpyColumns(std::string bytes, const std::string& file, bool photons) : bytes_(std::move(bytes)) {
    name = file;
    const PythonLiterals keys(take_header(), name);
    PythonLiterals size = keys.at("shape"), type = keys.at("descr");
    size.expect("(");
    const std::vector<std::size_t> shape = size.shape();
    if (shape.empty()) throw InputError(name, "it holds one value, not an array");
    rows = shape[0];
    std::size_t row_bytes = 0;
    if (type.takes("[")) {
      if (shape.size() != 1) throw InputError(name, "an array of records must have one dimension");
      row_bytes = stride_ = read_records(type);
    } else if (photons) {
      row_bytes = read_plain({type.string(), name}, shape, keys.at("fortran_order").takes("True"));
    } else {
      throw InputError(name, "its columns have no names; save a structured array");
    }
    if (row_bytes == 0 || (bytes_.size() - start_) / row_bytes < rows) {
      throw InputError(name, "it is cut short: its header declares " + counted(rows, "row"));
    }
    header = header_of(*this);
  }

  std::vector<double> read(std::size_t column, std::size_t width, std::size_t first,
                           std::size_t count) const override {
    const Field& field = fields_[column];
    if (field.width != width || !field.type.is_number()) {
      fail_at(name, "{} must have {} in each row: integers, float32 or float64",
              quote(headings[column]), counted(width, "number"));
    }
    std::vector<double> values(width * count);
    const char* row = bytes_.data() + start_ + field.offset + first * stride_;
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = field.type.at(row + i / width * stride_ + i % width * field.type.bytes);
    }
    return values;
  }

  std::vector<double> read_names(std::size_t /*column*/,
                                 std::vector<std::string>& /*names*/) const override {
    throw InputError(name, "materials can be named only in HDF5 and text files");
  }

 private:
  struct Field {
    NpyType type;
    std::size_t offset, width;
  };

  std::string_view take_header() {
    if (bytes_.size() >= 12) {
      const bool first_version = bytes_[6] == 1;
      const std::size_t from = first_version ? 10 : 12;
      const auto size =
          static_cast<std::size_t>(NpyType(first_version ? "<u2" : "<u4", name).at(&bytes_[8]));
      start_ = from + size;
      if (start_ <= bytes_.size()) return std::string_view(bytes_).substr(from, size);
    }
    throw InputError(name, "it is cut short within its header");
  }

  /// Returns the size of a record.
  std::size_t read_records(PythonLiterals& list) {
    std::size_t offset = 0;
    while (!list.takes("]")) {
      list.expect("(");
      const std::string label = list.string();
      Field field{{list.string(), name}, offset, 1};
      for (const std::size_t size : list.takes("(") ? list.shape() : std::vector<std::size_t>{}) {
        field.width *= size;
        if (field.width > 1'000'000) throw InputError(name, "its records are too large");
      }
      list.expect(")");
      offset += field.width * field.type.bytes;
      headings.emplace_back(label);
      fields_.push_back(field);
    }
    return offset;
  }

  /// Returns the size of a row.
  std::size_t read_plain(const NpyType& type, const std::vector<std::size_t>& shape,
                         bool by_column) {
    std::vector<std::string> labels{"x",          "y",    "z",     "dir_x", "dir_y", "dir_z",
                                    "wavelength", "time", "pol_x", "pol_y", "pol_z"};
    const std::size_t width = shape.size() == 2 ? shape[1] : 0;
    if (width != 11 && (width < 6 || width > 8)) {
      throw InputError(name,
                       "an array without names must have 6, 7, 8 or 11 columns: position, "
                       "direction, and then wavelength, time and polarization");
    }
    stride_ = type.bytes * (by_column ? 1 : width);
    for (std::size_t i = 0; i < width; ++i) {
      headings.emplace_back(labels[i]);
      fields_.push_back({type, i * type.bytes * (by_column ? rows : 1), 1});
    }
    return width * type.bytes;
  }

  std::string bytes_;
  std::size_t start_ = 0, stride_ = 0;
  std::vector<Field> fields_;
};

}  // namespace

std::unique_ptr<ColumnFile> npy_columns(std::string bytes, const std::string& name, bool photons) {
  return std::make_unique<NpyColumns>(std::move(bytes), name, photons);
}

}  // namespace aktis
