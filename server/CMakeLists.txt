find_package(SQLite3 3.51.3 REQUIRED)
# Its own CMake package names a deprecated target, and warns on every first build.
find_library(SQLITECPP SQLiteCpp REQUIRED)
find_package(spdlog REQUIRED)

# Each migration becomes one string literal, in the order of their numbers.
file(GLOB migration_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/migrations/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migration_files})
foreach(file IN LISTS migration_files)
  file(READ ${file} sql)
  string(APPEND migrations "R\"sql(${sql})sql\",\n")
endforeach()
file(CONFIGURE OUTPUT migrations.inc CONTENT "@migrations@" @ONLY)

# The server without its gRPC surface.
add_library(reprise_server STATIC)
reprise_sources(reprise_server db store runs query queue sweeps launch)
target_include_directories(reprise_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(reprise_server PRIVATE REPRISE_HAS_CUDA=$<TARGET_EXISTS:torch_cuda>)
target_link_libraries(reprise_server PUBLIC reprise_common spdlog::spdlog
  PRIVATE ${SQLITECPP} SQLite3::SQLite3)

# Nothing refers to it, so it is linked whole.
reprise_proto_library(reprise_health_proto rpc/health.proto)

add_executable(reprise-server)
reprise_sources(reprise-server rpc daemon)
target_link_libraries(reprise-server PRIVATE reprise_server reprise_cli11 gRPC::grpc++_reflection
  OpenSSL::Crypto $<LINK_LIBRARY:WHOLE_ARCHIVE,reprise_health_proto>)
target_compile_options(reprise-server PRIVATE -O1)

add_executable(reprise-worker)
reprise_sources(reprise-worker worker)
target_link_libraries(reprise-worker PRIVATE reprise_common reprise_core)

add_dependencies(programs reprise-server reprise-worker)
