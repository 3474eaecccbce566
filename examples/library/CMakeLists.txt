# A project of its own that uses Reprise's two libraries: those installed under CMAKE_PREFIX_PATH or,
# with -DREPRISE_GIT=URL, built from that repository.
cmake_minimum_required(VERSION 3.29)
project(uses_reprise LANGUAGES CXX)

if(REPRISE_GIT)
  include(FetchContent)
  FetchContent_Declare(Reprise GIT_REPOSITORY ${REPRISE_GIT} GIT_TAG main EXCLUDE_FROM_ALL)
  FetchContent_MakeAvailable(Reprise)
elseif(PROJECT_IS_TOP_LEVEL)
  find_package(Reprise REQUIRED COMPONENTS client core)
endif()

add_executable(train_alone train_alone.cc)
target_link_libraries(train_alone PRIVATE Reprise::core)

add_executable(submit_and_wait submit_and_wait.cc)
target_link_libraries(submit_and_wait PRIVATE Reprise::client)
