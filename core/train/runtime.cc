#include "core/train/runtime.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <malloc.h>
#include <torch/version.h>

#include <filesystem>
#include <fstream>

#include "core/base/error.h"
#include "core/kernels/cpu.h"

namespace reprise {
namespace {

c10::Device ChooseDevice(const std::string& wanted) {
  if (wanted == "cpu") return c10::kCPU;
  const int gpus = at::hasCUDA() ? at::detail::getCUDAHooks().deviceCount() : 0;
  if (wanted == "auto") return gpus > 0 ? c10::Device(c10::kCUDA, 0) : c10::kCPU;
  const c10::Device device(wanted == "cuda" ? "cuda:0" : wanted);
  if (device.index() >= gpus) {
    throw Error(Code::kFailedPrecondition,
                "resources.device is {}, but this build finds {} CUDA GPUs here; use cpu or auto",
                wanted, gpus);
  }
  return device;
}

// Arithmetic on denormals is very slow, and the switch belongs to each thread.
class DenormalsFlushed {
 public:
  explicit DenormalsFlushed(int threads) : threads_(threads) { Set(true); }
  DenormalsFlushed(const DenormalsFlushed&) = delete;
  DenormalsFlushed& operator=(const DenormalsFlushed&) = delete;
  ~DenormalsFlushed() { Set(false); }

 private:
  void Set(bool on) const {
    kernels::OnThreads(threads_, [on](int) { at::Context::setFlushDenormal(on); });
  }

  int threads_;
};

// Each step frees and takes the same blocks, and giving them back to the kernel costs page faults.
void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 256 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

// The models of the machine's GPUs, as their driver lists them.
std::string DescribeGpus() {
  std::string models;
  std::error_code absent;
  for (const auto& gpu : std::filesystem::directory_iterator("/proc/driver/nvidia/gpus", absent)) {
    std::string model;
    std::getline(std::ifstream(gpu.path() / "information"), model);
    if (models.find(model) == std::string::npos) models += model;
  }
  return models;
}

}  // namespace

void WithRuntime(const v1::JobSpec& spec, const std::function<void(c10::Device)>& work) {
  const c10::Device device = ChooseDevice(spec.resources().device());
  const bool bf16 = spec.train().precision() == v1::TrainSpec::PRECISION_BF16;
  if (bf16 && !device.is_cpu()) {
    throw Error(Code::kFailedPrecondition, "train.precision: bf16 needs resources.device: cpu");
  }
  kernels::UseBf16(bf16);
  const auto threads = static_cast<int>(spec.resources().threads());
  omp_set_dynamic(0);
  at::set_num_threads(threads);
  at::globalContext().setDeterministicAlgorithms(true, /*warn_only=*/false);
  at::globalContext().setDeterministicFillUninitializedMemory(false);
  at::globalContext().setDeterministicMkldnn(true);
  at::globalContext().setDeterministicCuDNN(true);
  if (device.is_cuda()) setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", /*overwrite=*/1);
  KeepFreedMemory();
  const DenormalsFlushed flushed(threads);
  try {
    work(device);
  } catch (const c10::Error& error) {
    throw Error(Code::kInternal, "{}", error.what_without_backtrace());
  } catch (const std::bad_alloc&) {
    throw Error(Code::kResourceExhausted, "out of memory; try a smaller train.batch_size or model");
  }
}

std::string DescribePlatform(const v1::JobSpec& spec, c10::Device device) {
  return fmt::format("LibTorch {} ({}), {}, {} threads", TORCH_VERSION, at::get_cpu_capability(),
                     device.is_cpu() ? kernels::DescribeCpu() : DescribeGpus(),
                     spec.resources().threads());
}

}  // namespace reprise
