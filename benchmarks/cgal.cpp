// Minimise w'Mw over the simplex with CGAL's exact solver. Reads n and then M from standard input,
// and prints the median seconds, whether CGAL's own check accepts the answer, and the weights.
#include <CGAL/Gmpzf.h>
#include <CGAL/QP_functions.h>
#include <CGAL/QP_models.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <vector>

int main() {
  int n;
  std::cin >> n;
  std::vector<std::vector<double>> M(n, std::vector<double>(n));
  std::vector<double*> rows, sum;
  double one = 1;
  for (auto& row : M) {
    for (auto& entry : row) std::cin >> entry;
    rows.push_back(row.data());
    sum.push_back(&one);
  }
  std::vector<double> linear(n);
  CGAL::Comparison_result equal = CGAL::EQUAL;
  auto program = CGAL::make_nonnegative_quadratic_program_from_iterators(
      n, 1, sum.data(), &one, &equal, rows.data(), linear.data(), 0.0);

  CGAL::Quadratic_program_solution<CGAL::Gmpzf> solution;
  std::vector<double> times;
  for (double total = 0; times.size() < 21 && total < 2; total += times.back()) {
    auto start = std::chrono::steady_clock::now();
    solution = CGAL::solve_nonnegative_quadratic_program(program, CGAL::Gmpzf());
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  std::cout.precision(17);
  std::cout << times[times.size() / 2] << ' ' << solution.solves_nonnegative_quadratic_program(program);
  for (auto w = solution.variable_values_begin(); w != solution.variable_values_end(); ++w)
    std::cout << ' ' << CGAL::to_double(*w);
}
