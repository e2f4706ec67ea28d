// The steps of viennacl.py. The numbers are the points of a square grid.
#define CL_TARGET_OPENCL_VERSION 120
#define VIENNACL_WITH_OPENCL
#include <cmath>
#include <map>
#include <vector>
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>
#include <viennacl/vector.hpp>

namespace {

// They are never freed, since the runtime may be gone before this library's destructors run.
viennacl::vector<float>* input;
viennacl::vector<float>* output;
int side;

const viennacl::compressed_matrix<float>& laplacian() {
  static const auto* const matrix = [] {
    const int count = side * side;
    std::vector<std::map<unsigned, float>> rows(count);
    for (int row = 0; row < count; ++row)
      for (const int column : {row - side, row - 1, row, row + 1, row + side})
        if (column >= 0 && column < count) rows[row][column] = column == row ? 4.1F : -1;
    auto* made = new viennacl::compressed_matrix<float>(count, count);
    viennacl::copy(rows, *made);
    return made;
  }();
  return *matrix;
}

}  // namespace

extern "C" {

void load(const float* numbers, int count) {
  side = static_cast<int>(std::sqrt(count));
  input = new viennacl::vector<float>(count);
  output = new viennacl::vector<float>(count);
  viennacl::fast_copy(numbers, numbers + count, input->begin());
}

void finish() {
  viennacl::backend::finish();
}

void fetch(float* numbers) {
  viennacl::fast_copy(output->begin(), output->end(), numbers);
}

void run_sparse() {
  *output = viennacl::linalg::prod(laplacian(), *input);
}

void run_dense() {
  const viennacl::matrix<float> factor(input->handle().opencl_handle().get(), side, side);
  viennacl::matrix<float> product(output->handle().opencl_handle().get(), side, side);
  product = viennacl::linalg::prod(factor, factor);
}

void run_solve() {
  *output = viennacl::linalg::solve(laplacian(), *input, viennacl::linalg::cg_tag(1e-20, 20));
}
}
