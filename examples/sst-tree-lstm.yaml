# The binary Tree-LSTM of Tai, Socher and Manning (2015), with the settings of DyNet's example, on
# the Stanford Sentiment Treebank (nlp.stanford.edu/sentiment, trainDevTestTrees_PTB.zip):
#   reprise submit examples/sst-tree-lstm.yaml data.train=train.txt data.validation=dev.txt data.test=test.txt -f
# To start from GloVe, add:
#   model.inputs.0.layers.words.embedding.vectors=glove.840B.300d.txt optimizer.groups.words.lr=0.005
data:
  format: trees
  train: train.txt

model:
  inputs:
    - columns: tree
      text: {lowercase: true}
      layers:
        - name: words
          embedding: {size: 300, sparse: true}
          init: {uniform: 0.05}
  trunk:
    - tree_lstm: 150
      init: xavier
    - dropout: 0.3
  heads:
    - target: label
      task: classification
      bias: false
      reduction: sum
      metrics: [accuracy, node_accuracy]

optimizer:
  algorithm:
    adagrad: {eps: 1e-20, eps_inside_root: true}
  lr: 0.05
  l2: 1e-4
  schedule: {exp: 0.99, per: epoch}
  groups:
    - name: words
      layers: words
      l2: 0

train:
  epochs: 30
  batch_size: 25
  evaluate_every: 100
  monitor: val/accuracy
  early_stopping: {patience: 10}
