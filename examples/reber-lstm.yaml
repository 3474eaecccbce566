# An LSTM of 12 cells learns which symbols the embedded Reber grammar allows next. To close a
# string it must remember the second symbol. The data is generated.
data:
  generator:
    reber: {rows: 1000}

model:
  inputs:
    - columns: symbols
      text:
      layers: [one_hot]
  trunk:
    - lstm: 12
  heads:
    - target: next
      task: binary

optimizer:
  lr: 0.02
  clip_norm: 1

train:
  epochs: 500
  batch_size: 16
  goal: 1e-4

resources:
  threads: 1
