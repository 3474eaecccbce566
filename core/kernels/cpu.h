#pragma once

// How kernels use the processor: its vector instructions, its threads and its memory.

#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <string>

namespace reprise::kernels {

enum class Isa : uint8_t { kBaseline, kAvx2, kAvx512 };

// The widest set that oneDNN uses, so that ONEDNN_MAX_CPU_ISA caps every kernel alike.
Isa BestIsa();
// For telling whether two starts of a run compute alike.
std::string DescribeCpu();

// Whether matrix products round their operands to bfloat16. Sums and results stay float.
// Throws where the processor can neither do nor imitate that.
void UseBf16(bool on);
bool UsesBf16();
bool HasBf16Instructions();

namespace detail {
template <class Work>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,fma,prefer-vector-width=512"), gnu::flatten]]
void RunAvx512(Work work) {
  work();
}
template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void RunAvx2(Work work) {
  work();
}
}  // namespace detail

// Runs `work` as compiled for this processor. A kernel is thus written once, as loops over floats,
// and the programs still run on any x86-64. Capture by value, or the loops reload what they use.
template <class Work>
void Vectorized(Work work) {
  static const Isa kIsa = BestIsa();
  if (kIsa == Isa::kAvx512) return detail::RunAvx512(work);
  if (kIsa == Isa::kAvx2) return detail::RunAvx2(work);
  work();
}

// Calls `body` with each index below `count`. The calls must be independent.
template <class Body>
[[gnu::always_inline]] inline void ForEachLane(int64_t count, Body body) {
#pragma omp simd simdlen(16)
  for (int64_t i = 0; i < count; ++i) body(i);
}

// Sets the threads of the work that this thread starts, for a scope.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) : before_(omp_get_max_threads()) {
    omp_set_num_threads(threads);
  }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit() { omp_set_num_threads(before_); }

 private:
  int before_;
};

// Calls `work` with each number below `count`, each on a thread of its own that starts no more.
template <class Work>
void OnThreads(int count, Work work) {
  if (count == 1) return work(0);
#pragma omp parallel for num_threads(count) schedule(static, 1)
  for (int thread = 0; thread < count; ++thread) {
    const ThreadLimit alone(1);
    work(thread);
  }
}

// The threads worth waking for `count` items of about `cost` floats each. It depends on nothing
// but the sizes and the thread count, so neither do results.
inline int ThreadsFor(int64_t count, int64_t cost) {
  constexpr int64_t kFloatsPerThread = 8192;
  const int64_t worth = std::min(count, count * cost / kFloatsPerThread);
  return worth < 2 ? 1 : static_cast<int>(std::min<int64_t>(worth, omp_get_max_threads()));
}

// Calls `work(begin, end)`, vectorised, on even shares of the items.
template <class Work>
void ParallelFor(int64_t count, int64_t cost, Work work) {
  const int threads = ThreadsFor(count, cost);
  OnThreads(threads, [&](int thread) {
    const int64_t begin = count * thread / threads;
    const int64_t end = count * (thread + 1) / threads;
    Vectorized([=] { work(begin, end); });
  });
}

// Calls `body` with each index below `count`, across threads and vector lanes.
template <class Body>
void ForEachElement(int64_t count, Body body) {
  constexpr int64_t kBlock = 64;  // Threads part at whole cache lines.
  ParallelFor((count + kBlock - 1) / kBlock, kBlock, [=](int64_t begin, int64_t end) {
    ForEachLane(std::min(count, end * kBlock) - begin * kBlock,
                [=](int64_t i) { body(begin * kBlock + i); });
  });
}

// About what a core's own cache holds.
inline constexpr int64_t kCachedFloats = 300'000;

// Asks for a row that will be needed soon.
inline void Prefetch(const void* row, int64_t bytes) {
  const auto* start = static_cast<const char*>(row);
  for (int64_t offset = 0; offset < bytes; offset += 64) __builtin_prefetch(start + offset);
  __builtin_prefetch(start + bytes - 1);
}

// Uninitialised memory that starts on a cache line.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(int64_t count)
      : data_(static_cast<T*>(std::aligned_alloc(64, (count * sizeof(T) / 64 + 1) * 64))) {
    if (data_ == nullptr) throw std::bad_alloc();
  }
  T* get() const { return data_.get(); }

 private:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };
  std::unique_ptr<T, Free> data_;
};

}  // namespace reprise::kernels
