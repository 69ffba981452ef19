add_subdirectory(solids)
