#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>

namespace reprise {

// Tells readers that a run has changed, and nothing else: they read the change from the store, so a
// slow one costs no memory and delays nobody. Thread-safe.
class Changes {
 public:
  // Subscribe before reading, and no change is missed.
  class Subscription {
   public:
    Subscription(Changes& changes, int64_t run_id);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription();

    // Whether the run has changed since the last call. Throws kUnavailable once closed.
    bool Wait(std::chrono::milliseconds timeout);

   private:
    friend Changes;
    Changes& changes_;
    std::multimap<int64_t, Subscription*>::iterator entry_;
    std::condition_variable wake_;
    bool changed_ = false;
  };

  void Notify(int64_t run_id);
  // Ends all waits, for a server that is shutting down.
  void Close();

 private:
  std::mutex mutex_;
  std::multimap<int64_t, Subscription*> subscriptions_;
  bool closed_ = false;
};

}  // namespace reprise
