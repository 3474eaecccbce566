#include "core/data/order.h"

#include <algorithm>

#include "core/base/random.h"

namespace reprise {

BatchOrder::BatchOrder(std::span<const int64_t> rows, int64_t batch_size, bool streams,
                       std::optional<uint64_t> shuffle_seed)
    : rows_(rows),
      batch_size_(batch_size),
      batches_((std::ssize(rows) + batch_size - 1) / batch_size),
      streams_(streams),
      shuffle_seed_(shuffle_seed) {}

std::span<const int64_t> BatchOrder::Rows(int64_t epoch, int64_t batch) {
  if (streams_) {
    order_.clear();
    for (int64_t i = batch; i < std::ssize(rows_); i += batches_) order_.push_back(rows_[i]);
    return order_;
  }
  if (shuffle_seed_ && epoch != order_epoch_) {
    order_.assign(rows_.begin(), rows_.end());
    Random(*shuffle_seed_, "order", order_epoch_ = epoch).Shuffle(std::span(order_));
  }
  const std::span<const int64_t> rest =
      (shuffle_seed_ ? order_ : rows_).subspan(batch * batch_size_);
  return rest.first(std::min(batch_size_, std::ssize(rest)));
}

}  // namespace reprise
