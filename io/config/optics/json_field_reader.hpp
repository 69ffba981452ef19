// Reads the descriptions that declare their own keys (core/model/fields.hpp): surfaces of every
// model, wavelength shifters and Mie scattering.
#pragma once

#include "io/config/context.hpp"

namespace aktis::config {

/// Reads the object at `node`, refuses other keys, and writes the defaults into the document.
void read_fields(const Node& node, Context& context, const FieldList& fields);

Surface read_surface(const std::string& name, const Node& node, Context& context);

}  // namespace aktis::config
