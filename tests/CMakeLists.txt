find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)

# What `scripts/test` builds.
add_custom_target(tests)
add_dependencies(tests programs)

# reprise_test(NAME FOLDERS folder... LIBRARIES library... [RUNNER script]) makes one test program.
function(reprise_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUNNER" "FOLDERS;LIBRARIES")
  add_executable(${name})
  reprise_sources(${name} ${arg_FOLDERS})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main ${RAPIDCHECK})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  # Tests spend their time in the code they call, and compile far faster unoptimised.
  target_compile_options(${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${arg_RUNNER} $<TARGET_FILE:${name}> --gtest_brief=1
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_dependencies(tests ${name})
endfunction()

add_library(reprise_test_files STATIC)
reprise_sources(reprise_test_files files)
target_link_libraries(reprise_test_files
  PRIVATE reprise_spec Parquet::parquet_shared PNG::PNG libjpeg-turbo::turbojpeg)
target_compile_options(reprise_test_files PRIVATE -O0)

add_subdirectory(core)

# These drive the real programs from Python, to compare with PyTorch or to read exports.
foreach(folder IN ITEMS pytorch examples tensorboard compatibility)
  add_test(NAME ${folder}_test
    COMMAND python -Wignore -m unittest discover -s tests/${folder}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${folder}_test PROPERTIES
    ENVIRONMENT REPRISE_PROGRAM=$<TARGET_FILE:reprise> TIMEOUT 7200)
endforeach()

# The real MLflow client, against the gateway and against a real MLflow server.
add_test(NAME mlflow_test COMMAND python -m tests.mlflow.run WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(mlflow_test PROPERTIES ENVIRONMENT REPRISE_PROGRAM=$<TARGET_FILE:reprise>)

# The service's tests run the real programs, and seed stores through the server's own code.
add_library(reprise_test_support STATIC)
reprise_sources(reprise_test_support support)
target_link_libraries(reprise_test_support PUBLIC reprise_client reprise_server GTest::gtest)
target_compile_options(reprise_test_support PRIVATE -O0)

reprise_test(faults_test FOLDERS faults LIBRARIES reprise_test_support reprise_test_files)
reprise_test(e2e_test FOLDERS e2e LIBRARIES reprise_test_support reprise_test_files)
reprise_test(lab_test FOLDERS lab LIBRARIES reprise_test_support reprise_test_files
  RUNNER ${CMAKE_CURRENT_SOURCE_DIR}/lab/run)
reprise_test(server_test FOLDERS server LIBRARIES reprise_test_support SQLite3::SQLite3)
reprise_test(client_test FOLDERS client LIBRARIES reprise_output)

# The dashboard's tests stand beside its page, whose npm packages they share.
add_test(NAME dashboard_test COMMAND npm test --silent
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/client/web)
set_tests_properties(dashboard_test PROPERTIES ENVIRONMENT REPRISE_PROGRAM=$<TARGET_FILE:reprise>)
add_dependencies(tests reprise-gateway)

# Only Clang has libFuzzer. Other builds know the file, so that it is linted.
add_executable(fuzz_parsers EXCLUDE_FROM_ALL fuzz/parsers.cc ../server/query/filter.cc
  ../server/sweeps/dimension.cc ../client/gateway/mlflow/filter.cc)
set_target_properties(fuzz_parsers PROPERTIES UNITY_BUILD OFF)
target_link_libraries(fuzz_parsers PRIVATE reprise_core reprise_data reprise_service_proto torch GTest::gmock)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)

add_test(NAME soak_test COMMAND python -m tests.soak.soak --kills 30
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(soak_test PROPERTIES ENVIRONMENT REPRISE_PROGRAM=$<TARGET_FILE:reprise>)
