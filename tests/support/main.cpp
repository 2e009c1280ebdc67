#define CATCH_CONFIG_RUNNER
#include "support/budget.h"
#include "tests/support/catch.h"

int main(int argc, char** argv) {
  int status = 0;
  doppio::os::run_watched([&] { status = Catch::Session().run(argc, argv); });
  return status;
}
