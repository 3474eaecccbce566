// LibTorch's own float products (attention's, and those of imported programs) call BLAS, and MKL
// runs at under half of oneDNN's speed on AMD's processors. These are the two entries that they
// use; a program's definitions take precedence over a shared library's.

#include <cctype>

#include "core/kernels/cpu.h"
#include "core/kernels/product.h"

namespace reprise::kernels {
namespace {

// BLAS keeps its matrices by column, so the factors change places.
void ColumnMajorProduct(bool transpose_a, bool transpose_b, int m, int n, int k, float alpha,
                        const float* a, int lda, const float* b, int ldb, float beta, float* c,
                        int ldc) {
  const auto factor = [](const float* data, int64_t rows, int64_t cols, int64_t stride,
                         bool transposed) {
    if (transposed) std::swap(rows, cols);
    return Matrix{const_cast<float*>(data), rows, cols, std::max(stride, cols), transposed};
  };
  const Matrix out = factor(c, n, m, ldc, false);
  if (m == 0 || n == 0) return;
  if (k == 0 && beta == 0) Fill(out, 0);
  for (int64_t row = 0; beta != 0 && beta != 1 && row < out.rows; ++row) {
    std::for_each_n(out.Row(row), out.cols, [=](float& value) { value *= beta; });
  }
  if (k == 0) return;
  const ThreadLimit limit(omp_in_parallel() != 0 ? 1 : omp_get_max_threads());
  Multiply(factor(b, n, k, ldb, transpose_b), factor(a, k, m, lda, transpose_a), out,
           {.add = beta != 0, .scale = alpha});
}

}  // namespace

extern "C" void sgemm_(const char* transa, const char* transb, const int* m, const int* n,
                       const int* k, const float* alpha, const float* a, const int* lda,
                       const float* b, const int* ldb, const float* beta, float* c,
                       const int* ldc) {
  ColumnMajorProduct(std::tolower(*transa) != 'n', std::tolower(*transb) != 'n', *m, *n, *k, *alpha,
                     a, *lda, b, *ldb, *beta, c, *ldc);
}

extern "C" void cblas_sgemm_batch(int layout, const int* transa, const int* transb, const int* m,
                                  const int* n, const int* k, const float* alpha, const float** a,
                                  const int* lda, const float** b, const int* ldb,
                                  const float* beta, float** c, const int* ldc, int groups,
                                  const int* sizes) {
  constexpr int kRowMajor = 101;
  constexpr int kAsItIs = 111;
  if (layout == kRowMajor) {
    std::swap(transa, transb);
    std::swap(m, n);
    std::swap(a, b);
    std::swap(lda, ldb);
  }
  for (int g = 0, first = 0; g < groups; first += sizes[g++]) {
    const int threads = ThreadsFor(sizes[g], int64_t{m[g]} * n[g] * k[g] / 32);
    OnThreads(threads, [&](int thread) {
      for (int i = first + thread; i < first + sizes[g]; i += threads) {
        ColumnMajorProduct(transa[g] != kAsItIs, transb[g] != kAsItIs, m[g], n[g], k[g], alpha[g],
                           a[i], lda[g], b[i], ldb[g], beta[g], c[i], ldc[g]);
      }
    });
  }
}

}  // namespace reprise::kernels
