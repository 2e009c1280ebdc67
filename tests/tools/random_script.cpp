// Prints the random specification of a seed, with its commands: random-script SEED [partial]
#include <cstdio>
#include <cstdlib>

#include "tests/support/random_spec.h"

int main(int argc, char** argv) {
  const auto seed = static_cast<unsigned>(argc > 1 ? std::stoul(argv[1]) : 0);
  std::fputs(doppio::testing::random_spec(seed, argc > 2).script().c_str(), stdout);
}
