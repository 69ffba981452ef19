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
option(AKTIS_CHECK_CONTRACTS "Check preconditions and invariants, as a Debug build always does" OFF)

add_library(aktis_flags INTERFACE)
target_compile_definitions(aktis_flags INTERFACE
  $<$<OR:$<CONFIG:Debug>,$<BOOL:${AKTIS_CHECK_CONTRACTS}>>:AKTIS_CHECK_CONTRACTS>)
target_include_directories(aktis_flags INTERFACE ${PROJECT_SOURCE_DIR})
# Intel's compiler defaults to fast maths, to flushing subnormal numbers, and to a libm of its own.
set(AKTIS_INTEL_LINK_OPTIONS -fp-model=precise -no-intel-lib=libimf,libsvml)
set(AKTIS_INTEL_OPTIONS ${AKTIS_INTEL_LINK_OPTIONS} -no-ftz -Wno-overriding-option)
if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
  add_compile_options(${AKTIS_INTEL_OPTIONS})
  add_link_options(${AKTIS_INTEL_LINK_OPTIONS})
endif()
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
