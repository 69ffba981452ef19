add_library(aktis_shapes STATIC layout.cpp meshing.cpp outline.cpp require.cpp revolve.cpp
                                solids.cpp tessellate.cpp)
target_link_libraries(aktis_shapes PUBLIC aktis_core)
