# Tells three spirals apart. The data is generated, so this needs nothing else.
data:
  generator:
    spirals: {rows: 20000, arms: 3, noise: 0.06}

model:
  inputs:
    - columns: [x, y]
  trunk:
    - dense: 128
    - relu
    - dropout: 0.1
    - dense: 128
    - relu
  heads:
    - target: arm
      task: classification

optimizer:
  algorithm: adamw
  lr: 3e-3
  schedule: cosine

train:
  epochs: 30
  batch_size: 32
