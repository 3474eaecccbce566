# PyTorch on OpenBLAS, which is faster than MKL on some processors.
channels: [conda-forge, nodefaults]
dependencies:
  - pytorch=2.13.*=cpu_generic*
  - libblas=*=*openblas
  - numpy
  - safetensors
