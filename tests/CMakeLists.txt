find_package(GTest REQUIRED)
include(GoogleTest)

# aktis_add_test(NAME SOURCES ... LIBRARIES ...) builds a GoogleTest program. It has GoogleTest's
# main unless a library brings its own, and AKTIS_SOURCE_DIR names the project's root.
function(aktis_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name} PRIVATE AKTIS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(geometry)
add_subdirectory(backends)
add_subdirectory(io)
add_subdirectory(drivers)
add_subdirectory(check)
