# TensorBoard, which reads exported event files back in a test.
channels: [conda-forge, nodefaults]
dependencies:
  - tensorboard
