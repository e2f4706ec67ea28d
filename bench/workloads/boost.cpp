// The steps of boost.py.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/function.hpp>
#include <boost/compute/functional/math.hpp>

namespace compute = boost::compute;

namespace {

// They are never freed, since the runtime may be gone before this library's destructors run.
compute::vector<float>* input;
compute::vector<float>* output;

}  // namespace

extern "C" {

void load(const float* numbers, int count) {
  input = new compute::vector<float>(numbers, numbers + count);
  output = new compute::vector<float>(count);
}

void finish() {
  compute::system::finish();
}

void fetch(float* numbers) {
  compute::copy(output->begin(), output->end(), numbers);
}

void run_transform() {
  compute::transform(input->begin(), input->end(), output->begin(), compute::erfc<float>());
}

void run_sort() {
  compute::copy(input->begin(), input->end(), output->begin());
  compute::sort(output->begin(), output->end());
}

void run_scan() {
  compute::inclusive_scan(input->begin(), input->end(), output->begin());
}

void run_options() {
  const auto price = compute::make_function_from_source<float(float)>("price", R"(
      float price(float years) {
        float spread = 0.3f * sqrt(years), d = (log(0.9f + 0.1f * years) + 0.065f * years) / spread;
        return 0.5f * erfc(-d * M_SQRT1_2_F) - 0.5f * exp(-0.02f * years) * erfc((spread - d) * M_SQRT1_2_F);
      })");
  compute::transform(input->begin(), input->end(), output->begin(), price);
}
}
