#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace reprise {

// Which rows make each batch of an epoch. It is a function of the epoch alone, so a place in the
// data is just a number.
class BatchOrder {
 public:
  // With `streams`, each row of a batch follows on from the same row of the batch before, and
  // nothing is shuffled.
  BatchOrder(std::span<const int64_t> rows, int64_t batch_size, bool streams,
             std::optional<uint64_t> shuffle_seed = std::nullopt);

  int64_t batches() const { return batches_; }
  // Valid until the next call.
  std::span<const int64_t> Rows(int64_t epoch, int64_t batch);

 private:
  std::span<const int64_t> rows_;
  int64_t batch_size_;
  int64_t batches_;
  bool streams_;
  std::optional<uint64_t> shuffle_seed_;
  std::vector<int64_t> order_;
  int64_t order_epoch_ = -1;
};

}  // namespace reprise
