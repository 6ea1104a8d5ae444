#include "tool/alternatives.hpp"

#include <unistd.h>

#include <iostream>

#include "system/files.hpp"
#include "system/text.hpp"
#include "tool/commands.hpp"
#include "tool/installation.hpp"
#include "tool/lookup.hpp"
#include "tool/output.hpp"
#include "tool/subprocess.hpp"

namespace liftblas::tool {
namespace {

// Empty if liftblas goes on using the earlier system BLAS for small calls.
std::string cpu_blas_note(const Selection& before) {
  const std::string earlier = real_path(before.file);
  const std::string& now = cpu_library().path;
  if (before.file.empty() || folder_of(earlier) == folder_of(now) || folder_of(before.file) == library_folder() ||
      is_liftblas(earlier))
    return "";
  return "The CPU BLAS will now be " + now + ", not " + earlier +
         ". To keep that one, add to /etc/liftblas.conf: cpu_blas = " + before.file;
}

}  // namespace

Selection selection_of(const std::string& library) {
  const std::string report = capture({"update-alternatives", "--query", library + "-x86_64-linux-gnu"}).output;
  Selection selection;
  for (const std::string_view line : split(report, "\n")) {
    const std::string_view value = line.substr(line.find(' ') + 1);
    if (line.starts_with("Status: ")) selection.mode = value;
    if (line.starts_with("Value: ") && value != "none") selection.file = value;
  }
  return selection;
}

int switch_system_blas(bool enables, bool as_json) {
  const std::string action = enables ? "enable" : "disable";
  if (geteuid() != 0 && environment("DPKG_ROOT").empty()) {
    throw Failure(not_permitted,
                  "that needs root: sudo liftblas " + action + ". Without root, use: liftblas run PROGRAM");
  }
  const std::array<std::string, 3> libraries{"libblas.so.3", "libblas.so", "libblas64.so.3"};
  std::array<Selection, 3> before;
  std::ranges::transform(libraries, before.begin(), selection_of);
  // This also refuses a machine with no CPU BLAS to fall back on.
  const std::string note = enables ? cpu_blas_note(before[0]) : "";
  const Captured result = capture({library_folder() + "/alternatives", action});
  if (!result.has_succeeded) throw Failure(found_problem, std::string(trim(result.output)));

  Json changes = Json::array();
  std::string text;
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    const Selection after = selection_of(libraries[i]);
    if (after == before[i]) continue;
    changes.push_back({{"library", libraries[i]}, {"before", before[i].json()}, {"after", after.json()}});
    text += libraries[i] + " is now " + after.text_or("nothing") + "; it was " + before[i].text_or("nothing") + ".\n";
  }
  if (as_json) {
    print_json({{"enabled", enables}, {"changes", changes}, {"note", note.empty() ? Json() : Json(note)}});
  } else {
    std::cout << (text.empty() ? "Nothing changed: liftblas was already " + action + "d.\n"
                               : text + "Running programs keep the BLAS they have.\n")
              << (note.empty() ? "" : note + "\n");
  }
  return success;
}

}  // namespace liftblas::tool
