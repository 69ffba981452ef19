aktis_add_test(config_test SOURCES errors_test.cpp reading_test.cpp
               LIBRARIES aktis_config aktis_mesh aktis_shapes)

add_executable(read_configs read_configs.cpp)
target_link_libraries(read_configs PRIVATE aktis_config)

# The first Python on the path need not be the one that has the system's packages.
foreach(python python3 /usr/bin/python3)
  execute_process(COMMAND ${python} -c "from jsonschema import Draft202012Validator"
                  RESULT_VARIABLE jsonschema_status OUTPUT_QUIET ERROR_QUIET)
  if(jsonschema_status EQUAL 0)
    add_test(NAME ConfigSchema COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_schema.py
                                       $<TARGET_FILE:read_configs>)
    break()
  endif()
endforeach()
if(NOT jsonschema_status EQUAL 0)
  message(WARNING "The test ConfigSchema is left out: it needs Python's jsonschema, version 4")
endif()

# With fuzzers on, aktis_files passes the sanitizers' flags to whatever links it.
if(AKTIS_BUILD_FUZZERS)
  add_executable(fuzz_config fuzz_config.cpp)
  target_link_options(fuzz_config PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_config OBJECT fuzz_config.cpp)
endif()
target_link_libraries(fuzz_config PRIVATE aktis_config aktis_files)
target_compile_definitions(fuzz_config PRIVATE AKTIS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
