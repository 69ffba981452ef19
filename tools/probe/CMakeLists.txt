# Fails with the names of all LIBRARIES that cannot be found; see ../common.sh.
cmake_minimum_required(VERSION 3.22)
project(Probe LANGUAGES C CXX)

set(CMAKE_CXX_EXTENSIONS OFF)
foreach(library IN LISTS LIBRARIES)
  separate_arguments(library)
  list(POP_FRONT library debian_package name)
  find_package(${name} QUIET COMPONENTS ${library})
  if(NOT ${name}_FOUND)
    string(JOIN " " title ${name} ${library})
    message(SEND_ERROR "Missing: ${title} (in Debian: ${debian_package})")
  endif()
endforeach()
