aktis_add_test(
  scene_test
  SOURCES arrangement.cpp rays_test.cpp sides_test.cpp
  LIBRARIES aktis_test_support)
