# The Aim experiment tracker.
channels: [conda-forge, nodefaults]
dependencies:
  - aim
