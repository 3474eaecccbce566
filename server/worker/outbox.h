#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <string_view>
#include <thread>
#include <variant>
#include <vector>

#include "core/train/trainer.h"
#include "server/worker/server_link.h"

namespace reprise {

// Carries what training produces to the server, in order, on a thread of its own. Adding only
// appends to memory, which is bounded: it waits while the server is far behind. Once sending has
// failed, adding throws that error. For one producing thread.
class Outbox {
 public:
  explicit Outbox(ServerLink& link) : link_(link), sender_([this] { SendAll(); }) {}
  // Sends what is left.
  ~Outbox();

  void AddPoint(std::string_view name, int64_t step, double value);
  void Add(worker::v1::ReportWorkRequest report);
  // Waits until the snapshots before these have been sent.
  void Add(std::vector<Snapshot> snapshots);

  // Sends what is left, and throws if anything could not be sent.
  void Close();

 private:
  struct PendingPoint {
    uint32_t name;
    int64_t step;
    int64_t time_ms;
    double value;
  };
  using Points = std::vector<PendingPoint>;
  using Item = std::variant<Points, worker::v1::ReportWorkRequest, std::vector<Snapshot>>;

  uint32_t IndexOf(std::string_view name);
  void Push(std::unique_lock<std::mutex>& lock, Item item);
  void SealPoints();
  void Join();

  void SendAll();
  void Send(const Points& points);
  void Send(const worker::v1::ReportWorkRequest& report) { link_.Report(report); }
  void Send(const std::vector<Snapshot>& snapshots);

  ServerLink& link_;

  // The producer's alone.
  uint32_t last_name_ = 0;
  int64_t last_step_ = -1;
  int64_t step_time_ms_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::string> names_;
  Points open_points_;
  std::deque<Item> items_;  // The first stays here while it is being sent.
  bool closed_ = false;
  std::exception_ptr failure_;
  std::thread sender_;
};

}  // namespace reprise
