find_library(XXHASH xxhash REQUIRED)

# The part of the core that every program uses. It links neither LibTorch nor Arrow.
add_library(reprise_spec STATIC)
reprise_sources(reprise_spec base spec schedule snapshot)
target_include_directories(reprise_spec PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(reprise_spec PUBLIC cxx_std_20)
target_link_libraries(reprise_spec
  PUBLIC reprise_core_proto fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE yaml-cpp::yaml-cpp ${XXHASH})

reprise_find_dependencies(core)

# Readers, preprocessing and splits. Arrow goes no further than this.
add_library(reprise_data STATIC)
reprise_sources(reprise_data data data/read data/images data/prepare data/infer)
target_link_libraries(reprise_data
  PUBLIC reprise_spec absl::flat_hash_map
  PRIVATE Arrow::arrow_shared Parquet::parquet_shared PNG::PNG libjpeg-turbo::turbojpeg
    Iconv::Iconv OpenMP::OpenMP_CXX re2::re2 ${XXHASH})

# The fast forms of the hot layers, on plain floats. oneDNN goes no further than this.
add_library(reprise_kernels STATIC)
reprise_sources(reprise_kernels kernels)
target_link_libraries(reprise_kernels
  PUBLIC reprise_spec OpenMP::OpenMP_CXX
  PRIVATE DNNL::dnnl absl::node_hash_map)
# These let loops vectorise, tails included, and change no result.
target_compile_options(reprise_kernels PUBLIC
  -fno-math-errno -fno-trapping-math
  $<$<CXX_COMPILER_ID:GNU>:--param=vect-partial-vector-usage=1>)

# The trainer. Its public headers, train/trainer.h and the like, do not include LibTorch.
add_library(reprise_core STATIC)
reprise_sources(reprise_core data/batch model model/layers model/exported optim optim/rules train
  apply)
target_link_libraries(reprise_core PUBLIC reprise_spec PRIVATE reprise_data reprise_kernels torch)
reprise_precompile(reprise_core <ATen/Functions.h> <ATen/core/Tensor.h> <reprise/v1/spec.pb.h>)
