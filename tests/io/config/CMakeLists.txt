aktis_add_test(config_test SOURCES errors_test.cpp reading_test.cpp
               LIBRARIES aktis_config aktis_mesh aktis_shapes)

add_executable(read_configs read_configs.cpp)
target_link_libraries(read_configs PRIVATE aktis_config)
