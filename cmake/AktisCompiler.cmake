# The language standard and the flags that every target shares, as the target aktis_flags.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(AKTIS_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
option(AKTIS_ENABLE_AVX2 "On x86-64, use AVX2 and FMA (same results, several times faster)" ON)

add_library(aktis_flags INTERFACE)
target_include_directories(aktis_flags INTERFACE ${PROJECT_SOURCE_DIR})
# Without contraction, every backend rounds alike.
target_compile_options(aktis_flags INTERFACE -ffp-contract=off -fno-math-errno -Wall -Wextra)
# GCC 12 drops the rounding of a pair of doubles to floats and back when it packs them in a vector.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(aktis_flags INTERFACE -fno-tree-slp-vectorize)
endif()
if(AKTIS_WARNINGS_AS_ERRORS)
  target_compile_options(aktis_flags INTERFACE -Werror)
endif()
if(AKTIS_ENABLE_AVX2 AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(aktis_flags INTERFACE -mavx2 -mfma)
endif()
if(CMAKE_POSITION_INDEPENDENT_CODE)
  target_compile_options(aktis_flags INTERFACE -fno-semantic-interposition)
endif()
