cmake_minimum_required(VERSION 3.29)
project(reprise VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Also inside another project, which would otherwise parse LibTorch's headers for each file.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
add_link_options(LINKER:--as-needed)

include(cmake/sources.cmake)
include(cmake/dependencies.cmake)
set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
reprise_find_dependencies(base)
reprise_find_dependencies(client)

# What `scripts/run` builds: each program adds itself.
add_custom_target(programs)

add_subdirectory(proto)
add_subdirectory(core)
add_subdirectory(common)
add_subdirectory(server)
add_subdirectory(client)
include(cmake/install.cmake)

option(REPRISE_TESTS "Offer the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
if(REPRISE_TESTS)
  add_subdirectory(examples/library)
  add_subdirectory(benchmarks/tracking)
  enable_testing()
  add_subdirectory(tests)
endif()
