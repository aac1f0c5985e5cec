// Solve a program with CGAL's exact solver, in rationals, and print the seconds and the value.
// Standard input has one item to a line: "P i j x", "q j x", "a row j x", "b row sign x", and
// "l j x" or "u j x" for a bound.
#include <CGAL/Gmpq.h>
#include <CGAL/QP_functions.h>
#include <CGAL/QP_models.h>

#include <chrono>
#include <iostream>

int main() {
  CGAL::Quadratic_program<CGAL::Gmpq> program(CGAL::EQUAL, false, 0, false, 0);
  char kind;
  int i, j = 0;
  CGAL::Gmpq x;
  while (std::cin >> kind >> i) {
    if (kind == 'P' || kind == 'a' || kind == 'b') std::cin >> j;
    std::cin >> x;
    if (kind == 'P') program.set_d(i, j, x);
    if (kind == 'q') program.set_c(i, x);
    if (kind == 'a') program.set_a(j, i, x);
    if (kind == 'b') program.set_b(i, x), program.set_r(i, CGAL::Comparison_result(j));
    if (kind == 'l') program.set_l(i, true, x);
    if (kind == 'u') program.set_u(i, true, x);
  }
  auto start = std::chrono::steady_clock::now();
  auto solution = CGAL::solve_quadratic_program(program, CGAL::Gmpq());
  std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cout << taken.count() << ' '
            << solution.objective_value_numerator() / solution.objective_value_denominator();
}
