// Reads the config's materials and surfaces.
#pragma once

#include "io/config/context.hpp"

namespace aktis::config {

/// The config's words for a choice in a material, which the reader and the writer share.
template <class Choice, std::size_t Count>
using ChoiceNames = std::array<std::pair<std::string_view, Choice>, Count>;

inline constexpr ChoiceNames<BoundaryRules, 2> rules_names{
    {{"aktis", BoundaryRules::aktis}, {"geant4", BoundaryRules::geant4}}};

inline constexpr ChoiceNames<Particle, 6> particle_names{{{"electron", Particle::electron},
                                                          {"proton", Particle::proton},
                                                          {"deuteron", Particle::deuteron},
                                                          {"triton", Particle::triton},
                                                          {"alpha", Particle::alpha},
                                                          {"ion", Particle::ion}}};

/// Reads a description that declares its own keys (core/model/fields.hpp), such as a wavelength
/// shifter. Refuses other keys, and writes the defaults into the document.
void read_fields(const Node& node, Context& context, const FieldList& fields);

Surface read_surface(const std::string& name, const Node& node, Context& context);

/// Reads the key "beyond": what the curves `efficiencies` give beyond their ends. `table` is their
/// key, for messages. For "zero", each curve gains a point of 0 just outside each end.
Extrapolation read_beyond(const Node& owner, std::string_view table,
                          const std::vector<Curve*>& efficiencies);

/// Reads a curve from which wavelengths can be drawn.
Curve read_spectrum(const Node& node, Context& context);

/// Fills a detector's materials and surfaces, and finds them by name.
class Optics {
 public:
  Optics(const Node& root, Context& context, Detector& detector);

  /// Adds a built-in material on its first use, unless the config defines one of that name.
  std::uint32_t material(const Node& name);
  std::uint32_t surface(const Node& name) const { return surfaces_.at(name); }

 private:
  Detector* detector_;
  NameIndex materials_{"material"}, surfaces_{"surface"};
};

}  // namespace aktis::config
