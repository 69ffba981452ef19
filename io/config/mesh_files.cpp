#include "io/config/mesh_files.hpp"

#include <array>

namespace aktis::config {
namespace {

constexpr std::array<std::pair<std::string_view, double>, 5> units{
    {{"um", 1e-3}, {"mm", 1}, {"cm", 10}, {"m", 1000}, {"in", 25.4}}};

}  // namespace

MeshRequest MeshFiles::request(const Node& owner, MeshUse use) {
  return {context_->input(owner.at("mesh")),
          choose(owner.at_or_string("unit", "mm"), "unit", units), use};
}

std::function<Shape()> MeshFiles::promise(const Node& owner, const MeshRequest& request) {
  ++files_[request.file].promises;
  return [this, name = owner.at("mesh"), request] {
    return on_behalf_of(name, [&] { return make(request); });
  };
}

Mesh MeshFiles::make(const MeshRequest& request) {
  File& file = files_.at(request.file);
  if (!file.raw) file.raw = read_raw_mesh(request.file);
  Mesh raw = --file.promises == 0 ? std::move(*file.raw) : *file.raw;
  return prepare_mesh(std::move(raw), request.file.string(), request.unit_mm, request.use,
                      context_->warnings());
}

}  // namespace aktis::config
