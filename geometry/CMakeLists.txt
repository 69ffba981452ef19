aktis_add_library(aktis_geometry *.cpp)
target_link_libraries(aktis_geometry PUBLIC aktis_core)
aktis_add_component(aktis_geometry shapes SOURCES shapes/*.cpp)
