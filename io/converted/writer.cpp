#include <fmt/format.h>

#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "io/config/optics/writer.hpp"
#include "io/converted/converted.hpp"
#include "io/converted/layout.hpp"

namespace aktis {
namespace {

class ConvertedWriter {
 public:
  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }

  static int format() { return converted::format; }

  std::string bytes;

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
    } else {
      converted::fields(value, *this);
    }
  }

  void put(const CsgSolid& solid) { put(solid.tree()); }

  void put(const std::string& text) {
    put(static_cast<std::uint64_t>(text.size()));
    bytes += text;
  }

  template <class T>
  void put(const std::vector<T>& list) {
    put(static_cast<std::uint64_t>(list.size()));
    for (const T& element : list) put(element);
  }

  template <class T>
  void put(const std::optional<T>& value) {
    put(static_cast<std::uint8_t>(value.has_value()));
    if (value) put(*value);
  }

  template <class... T>
  void put(const std::variant<T...>& value) {
    put(converted::kind_code(value));
    std::visit(*this, value);
  }
};

std::string gzipped(std::string_view bytes) {
  z_stream stream{};
  constexpr int memory_level = 8;
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, deflateEnd);
  std::string result;
  std::array<char, 1U << 16U> buffer{};
  for (int status = Z_OK; status != Z_STREAM_END;) {
    const auto offered = static_cast<uInt>(std::min(bytes.size(), buffer.size()));
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = static_cast<uInt>(buffer.size());
    status = deflate(&stream, offered == bytes.size() ? Z_FINISH : Z_NO_FLUSH);
    bytes.remove_prefix(offered - stream.avail_in);
    result.append(buffer.data(), buffer.size() - stream.avail_out);
  }
  return result;
}

converted::Optics optics_of(const Detector& detector) {
  converted::Optics optics;
  for (const Material& material : detector.materials) {
    optics.materials.push_back({material.name, config::write_material(material)});
  }
  for (const Surface& surface : detector.surfaces) {
    optics.surfaces.push_back({surface.name, config::write_surface(surface)});
  }
  return optics;
}

}  // namespace

std::string tree_bytes(const CsgNode& tree) {
  ConvertedWriter writer;
  writer(tree);
  return std::move(writer.bytes);
}

std::string import_bytes(const Import& import, const Warnings& warnings) {
  ConvertedWriter writer;
  writer(warnings, std::vector<std::string>(import.inputs.begin(), import.inputs.end()),
         optics_of(import.detector), import.detector);
  return std::move(writer.bytes);
}

std::string converted_bytes(const Detector& detector) {
  ConvertedWriter writer;
  writer.bytes = fmt::format("{}{}\n", converted::signature, converted::format);
  writer(optics_of(detector), detector);
  writer(converted::checksum(writer.bytes));
  return gzipped(writer.bytes);
}

}  // namespace aktis
