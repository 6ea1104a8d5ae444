// Runs commands as real processes, with a time limit.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "tests/support/places.hpp"
#include "tests/support/scratch.hpp"

namespace liftblas::testing {

struct Outcome {
  int status = 0;
  std::string output;  // standard output and error

  [[nodiscard]] int count(const std::string& text) const;
  // What follows "key=", up to the next blank.
  [[nodiscard]] double number(const std::string& key) const;
};

// In a scratch folder, with liftblas on the library path, every call logged and sent to the test's device, and none of
// the user's settings. $LIB is the build's lib, $TESTS its tests (also on the PATH), $SOURCE the source of the tests,
// and $SYSTEM the system's libraries.
Outcome shell(const std::string& command, int seconds = 60);

// The command must succeed, print each of `present`, and print none of `absent`.
::testing::AssertionResult succeeds(const std::string& command, const std::vector<std::string>& present = {},
                                    const std::vector<std::string>& absent = {"warning"}, int seconds = 60);

}  // namespace liftblas::testing
