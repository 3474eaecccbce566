# With REPRISE_CUDA=1, these take the place of environment.yml's lines for the same packages.
dependencies:
  - libtorch=2.10.*=cuda130_mkl*
  # LibTorch's CMake package looks for these.
  - cuda-nvcc=13.0
  - cuda-libraries-dev=13.0
  - cuda-nvtx-dev=13.0
  # These follow from the Protobuf and the Abseil that this LibTorch was built with.
  - libprotobuf=6.33
  - libgrpc
  - libarrow
  - libparquet
