find_package(HDF5 REQUIRED COMPONENTS C)

add_library(aktis_map_files STATIC dense_map.cpp map_file.cpp observed.cpp)
target_link_libraries(aktis_map_files PUBLIC aktis_output HDF5::HDF5 PRIVATE aktis_files)
