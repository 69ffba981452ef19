add_library(aktis_core STATIC curve.cpp material.cpp optics_tables.cpp properties.cpp source.cpp surface_tables.cpp transform.cpp)
target_link_libraries(aktis_core PUBLIC aktis_flags)
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR}
               CALL target_sources aktis_config PRIVATE io/config/optics_writer.cpp io/config/surfaces.cpp)
