#include "io/tables/curves/curve_columns.hpp"

#include <array>

#include "io/text/strings.hpp"

namespace aktis {
namespace {

struct Property {
  std::string_view keys;   ///< of the config
  std::string_view words;  ///< by which labels name it
};

constexpr std::array<Property, 9> properties{
    {{"refractive_index real", "n rindex index refractive"},
     {"imaginary", "k kappa imaginary extinction"},
     {"absorption_length",
      "absorption abs abslength abslen wlsabslength attenuation att attlength attlen"},
     {"rayleigh_length", "rayleigh scattering scatter scat rslength"},
     {"detect efficiency", "qe pde efficiency eff detect detection"},
     {"diffuse specular reflectivity reflect",
      "r reflectivity reflectance reflection refl reflect diffuse specular"},
     {"transmittance transmit", "t transmittance transmission transmit"},
     {"absorb", "absorb absorptance absorption"},
     {"spectrum", "emission intensity counts spectrum photons"}}};

}  // namespace

void require_property_column(const Header& header, const CurveColumns& columns,
                             std::string_view property) {
  const Label& label = header.label(columns[1]);
  const auto refuse = [&](const std::string& cause) {
    throw InputError(
        header.where(columns[1]),
        "the table has several columns, and " + cause +
            R"(; set "columns" to those of the wavelength and the value, counted from 0)");
  };
  const std::string taken =
      "column " + std::to_string(columns[1]) + " is " + text::excerpt(label.text);
  for (const auto& [keys, words] : properties) {
    if (!is_among(property, keys)) continue;
    const auto names_it = [words = words](const Label& l) {
      return l.has_word(words) && l.subject() != Topic::aside;
    };
    if (names_it(label)) return;
    for (std::size_t i = columns[1] + 1; i < header.width(); ++i) {
      if (!names_it(header.label(i))) continue;
      refuse(taken + " while column " + std::to_string(i) + " is " +
             text::excerpt(header.label(i).text));
    }
  }
  if (label.subject() == Topic::energy || label.has_word("err error uncertainty unc sigma")) {
    refuse(taken);
  }
}

}  // namespace aktis
