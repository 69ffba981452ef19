// Reads the strings in other programs' HDF5 files: of fixed or variable length, in ASCII or UTF-8.
#pragma once

#include <string>
#include <vector>

#include "io/hdf5/writer.hpp"

namespace aktis::hdf5 {

/// A type for reading one `member` of records as `type`, or `type` itself if `member` is empty.
Handle member_type(const std::string& member, hid_t type);

/// All texts of a dataset, or of one `member` of its records, whose type is `stored`. False if they
/// cannot be read.
bool read_texts(hid_t dataset, const std::string& member, hid_t stored,
                std::vector<std::string>& texts);

struct UnitAttribute {
  std::string name;
  std::vector<std::string> texts;  ///< empty if it holds something else
};

/// The attributes of an object whose names refer to units or to a scale factor.
std::vector<UnitAttribute> unit_attributes(hid_t object);

}  // namespace aktis::hdf5
