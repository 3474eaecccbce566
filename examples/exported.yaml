# Trains a model that was written in PyTorch, on generated spirals:
#   python examples/exported.py
#   reprise submit examples/exported.yaml -f
data:
  generator: spirals

model:
  exported: exported.pt2
  inputs:
    - columns: [x, y]
  heads:
    - target: arm
      task: classification

optimizer:
  lr: 0.01
  schedule: cosine

train:
  epochs: 30

resources:
  threads: 1
