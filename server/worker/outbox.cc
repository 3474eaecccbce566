#include "server/worker/outbox.h"

#include <algorithm>
#include <cstring>

#include "common/os/clock.h"
#include "common/rpc/protocol.h"

namespace reprise {
namespace {

// The longest that a point waits for others to share its message and its commit.
constexpr std::chrono::milliseconds kFlushInterval{50};
// Together they bound the waiting points at 32 MiB.
constexpr size_t kBatchPoints = 16384;
constexpr size_t kMostItems = 64;

// The header is a chunk of its own, so that a change in its length does not shift the tensors
// against the chunks, which equal layers then share.
size_t HeaderBytes(std::string_view safetensors) {
  uint64_t length = 0;
  std::memcpy(&length, safetensors.data(), std::min(sizeof(length), safetensors.size()));
  return sizeof(length) + length;
}

}  // namespace

Outbox::~Outbox() { Join(); }

uint32_t Outbox::IndexOf(std::string_view name) {
  // Names come round in the same order at each step, so the search starts after the last.
  for (size_t tried = 0; tried < names_.size(); ++tried) {
    if (++last_name_ >= names_.size()) last_name_ = 0;
    if (names_[last_name_] == name) return last_name_;
  }
  names_.emplace_back(name);
  return last_name_ = names_.size() - 1;
}

void Outbox::AddPoint(std::string_view name, int64_t step, double value) {
  if (std::exchange(last_step_, step) != step) step_time_ms_ = NowMs();
  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  open_points_.push_back({IndexOf(name), step, step_time_ms_, value});
  if (open_points_.size() == kBatchPoints) Push(lock, Points());
}

void Outbox::Add(worker::v1::ReportWorkRequest report) {
  std::unique_lock lock(mutex_);
  Push(lock, std::move(report));
}

void Outbox::Add(std::vector<Snapshot> snapshots) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    return failure_ || std::ranges::none_of(items_, [](const Item& item) {
             return std::holds_alternative<std::vector<Snapshot>>(item);
           });
  });
  Push(lock, std::move(snapshots));
}

void Outbox::Push(std::unique_lock<std::mutex>& lock, Item item) {
  changed_.wait(lock, [&] { return failure_ || items_.size() < kMostItems; });
  if (failure_) std::rethrow_exception(failure_);
  SealPoints();
  items_.push_back(std::move(item));
  changed_.notify_all();
}

void Outbox::SealPoints() {
  if (open_points_.empty()) return;
  // A copy, so that the producer keeps a buffer that has grown to its size.
  items_.emplace_back(open_points_);
  open_points_.clear();
}

void Outbox::Join() {
  if (!sender_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }
  sender_.join();
}

void Outbox::Close() {
  Join();
  if (failure_) std::rethrow_exception(failure_);
}

void Outbox::SendAll() {
  std::unique_lock lock(mutex_);
  for (bool first_points = true; !closed_ || !items_.empty() || !open_points_.empty();) {
    // The first step is what someone is waiting to see.
    const auto wait = first_points ? kFlushInterval / 10 : kFlushInterval;
    changed_.wait_for(lock, wait, [&] { return closed_ || !items_.empty(); });
    if (items_.empty()) SealPoints();
    if (items_.empty()) continue;
    const Item& item = items_.front();
    if (std::holds_alternative<Points>(item)) first_points = false;
    lock.unlock();
    try {
      std::visit([&](const auto& content) { Send(content); }, item);
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
      changed_.notify_all();
      return;
    }
    lock.lock();
    items_.pop_front();
    changed_.notify_all();
  }
}

void Outbox::Send(const Points& points) {
  if (points.empty()) return;
  worker::v1::ReportWorkRequest report;
  v1::PointBatch& batch = *report.mutable_points();
  {
    const std::scoped_lock lock(mutex_);
    batch.mutable_names()->Add(names_.begin(), names_.end());
  }
  for (const PendingPoint& point : points) {
    batch.add_name_indexes(point.name);
    batch.add_steps(point.step);
    batch.add_values(point.value);
    batch.add_times_ms(point.time_ms);
  }
  link_.Report(report);
}

void Outbox::Send(const std::vector<Snapshot>& snapshots) {
  for (const Snapshot& snapshot : snapshots) {
    const std::string_view bytes = snapshot.bytes;
    const size_t header = std::min(HeaderBytes(bytes), bytes.size());
    worker::v1::ReportWorkRequest report;
    worker::v1::SnapshotChunk& chunk = *report.mutable_chunk();
    for (size_t start = 0; start < bytes.size();) {
      const size_t end = start < header ? header : bytes.size();
      chunk.set_data(bytes.substr(start, std::min(kPayloadBytes, end - start)));
      start += chunk.data().size();
      if (start == bytes.size()) {
        *chunk.mutable_summary() = snapshot.summary;
        chunk.set_publish(&snapshot == &snapshots.back());
      }
      link_.Report(report);
    }
  }
}

}  // namespace reprise
