#include "server/db/changes.h"

#include <utility>

#include "core/base/error.h"

namespace reprise {

Changes::Subscription::Subscription(Changes& changes, int64_t run_id) : changes_(changes) {
  const std::scoped_lock lock(changes_.mutex_);
  entry_ = changes_.subscriptions_.emplace(run_id, this);
}

Changes::Subscription::~Subscription() {
  const std::scoped_lock lock(changes_.mutex_);
  changes_.subscriptions_.erase(entry_);
}

bool Changes::Subscription::Wait(std::chrono::milliseconds timeout) {
  std::unique_lock lock(changes_.mutex_);
  wake_.wait_for(lock, timeout, [&] { return changed_ || changes_.closed_; });
  if (!changed_ && changes_.closed_) throw Error(Code::kUnavailable, "the server is stopping");
  return std::exchange(changed_, false);
}

void Changes::Notify(int64_t run_id) {
  const std::scoped_lock lock(mutex_);
  for (auto [entry, end] = subscriptions_.equal_range(run_id); entry != end; ++entry) {
    entry->second->changed_ = true;
    entry->second->wake_.notify_one();
  }
}

void Changes::Close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (const auto& [run_id, subscription] : subscriptions_) subscription->wake_.notify_one();
}

}  // namespace reprise
