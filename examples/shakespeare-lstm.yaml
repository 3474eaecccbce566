# A character language model. Any text will do, such as data/tinyshakespeare/input.txt in
# github.com/karpathy/char-rnn:
#   reprise submit examples/shakespeare-lstm.yaml data.train=input.txt -f
#   reprise generate shakespeare-lstm
data:
  format: text
  train: input.txt
  window: 64
  validation_fraction: 0.05
  test_fraction: 0.05

model:
  inputs:
    - columns: text
      text: characters
      layers:
        - embedding: 64
  trunk:
    - lstm: 256
  heads:
    - target: next
      task: classification
      metrics: [perplexity, accuracy]

optimizer:
  lr: 5e-3
  schedule: cosine
  clip_norm: 1

train:
  epochs: 5
  batch_size: 32
  carry_state: true
  samples: {every_epochs: 1, length: 200}
