# A 784-256-128-10 network on Fashion-MNIST (github.com/zalandoresearch/fashion-mnist).
# The paths are those of Debian's dataset-fashion-mnist. Elsewhere, name the images files with
# data.train=… and data.test=…; their labels are found beside them.
data:
  train: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
  test: /usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz

model:
  inputs:
    - columns: image
      image:
  trunk:
    - flatten
    - dense: 256
    - relu
    - dense: 128
    - relu
  heads:
    - target: label
      task: classification

optimizer:
  algorithm: adam
  lr: 1e-3
  schedule: cosine

train:
  epochs: 15
  batch_size: 128
  monitor: val/accuracy
