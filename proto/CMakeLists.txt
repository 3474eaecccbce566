# Generated code is not held to our warnings, nor linted.
function(reprise_proto_library target)
  add_library(${target} STATIC ${ARGN})
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
  target_compile_options(${target} PRIVATE -w -O1)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  protobuf_generate(TARGET ${target} IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

# The messages of the trainer core, which knows nothing of gRPC.
reprise_proto_library(reprise_core_proto
  reprise/v1/rule.proto reprise/v1/data.proto reprise/v1/model.proto reprise/v1/optimizer.proto
  reprise/v1/spec.proto reprise/v1/training.proto reprise/v1/snapshot.proto
  reprise/v1/results.proto)

# The messages of the public API and of the worker protocol.
reprise_proto_library(reprise_service_proto
  reprise/v1/run.proto reprise/v1/query.proto reprise/v1/outside.proto reprise/v1/service.proto
  reprise/v1/experiment.proto reprise/v1/file.proto reprise/v1/search.proto
  reprise/v1/queue.proto reprise/v1/sweep.proto reprise/worker/v1/worker.proto)
target_link_libraries(reprise_service_proto PUBLIC reprise_core_proto)

# Their gRPC stubs.
add_library(reprise_grpc STATIC)
protobuf_generate(TARGET reprise_grpc LANGUAGE grpc
  PROTOS reprise/v1/service.proto reprise/worker/v1/worker.proto
  IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR}
  PLUGIN protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>
  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc)
target_link_libraries(reprise_grpc PUBLIC reprise_service_proto gRPC::grpc++)
target_compile_options(reprise_grpc PRIVATE -w -O0)

# What the dashboard's page asks of the gateway.
reprise_proto_library(reprise_dashboard_proto reprise/dashboard/v1/dashboard.proto)
target_link_libraries(reprise_dashboard_proto PUBLIC reprise_service_proto)

# The generated headers alone, for tools that read the sources without building them.
set(generated_headers)
foreach(library IN ITEMS reprise_core_proto reprise_service_proto reprise_grpc
    reprise_dashboard_proto)
  get_target_property(sources ${library} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.h$")
  list(APPEND generated_headers ${sources})
endforeach()
add_custom_target(generated DEPENDS ${generated_headers})
