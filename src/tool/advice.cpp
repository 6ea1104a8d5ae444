// Each cause of time on the CPU has its remedy, and the one with the most time wins.
#include "blas/symbols.hpp"
#include "blas/vector_routines.hpp"
#include "lapack/symbols.hpp"
#include "tool/installation.hpp"
#include "tool/report.hpp"

namespace liftblas::tool {
namespace {

// Of the run time. Less is not worth a user's trouble.
constexpr double least_share = 0.1;

struct Advice {
  double seconds = 0;
  std::string text;
};

const char* remedy_for(Reason reason) {
  switch (reason) {
    case Reason::off: return "leave the GPU on";
    case Reason::small:
    case Reason::cpu_faster: return "larger calls might gain, so join small ones where you can";
    case Reason::start_up: return "do more such work in one process";
    case Reason::busy: return "call from fewer threads at once";
    case Reason::no_memory: return "free the card's memory, or lift LIFTBLAS_DEVICE_MEMORY";
    case Reason::rounding_mode: return "round to nearest during these calls";
    case Reason::no_solver:
      return "`liftblas doctor` says whether cuSOLVER is missing; left eigenvectors always stay on the CPU";
    case Reason::unfit_input: return "remove NaN and Inf, or scale the data nearer to 1";
    case Reason::singular: return "regularise the matrix, or use least squares";
    case Reason::graded: return "choose units that make its rows and columns of like size";
    case Reason::inaccurate: return "remove rows and columns that are zero or negligible";
    case Reason::device_error:
    case Reason::wrong_result: return "test the card with `liftblas stress`";
    default: return nullptr;
  }
}

Advice on_missing_gpu(const Report& report, const Report::Estimate& estimate) {
  return {estimate.saved_seconds, "A GPU: by the estimate, one " + std::string(estimate.card) + " would save " +
                                      duration(estimate.saved_seconds) + ". None was usable, because " + report.gpu +
                                      ". Fix: " + fix_here(report.gpu_fault) + "."};
}

std::vector<Advice> all_advice(const Report& report) {
  std::vector<Advice> all;
  for (std::size_t index = 0; index < report.by_reason.size(); ++index) {
    const auto reason = static_cast<Reason>(index);
    const double on_purpose = reason == Reason::off ? report.held_back_seconds : 0;
    const double seconds = (report.by_reason[index].seconds - on_purpose) * report.weight_of_calls;
    if (reason == Reason::no_gpu && report.by_reason[index].calls > 0 && report.estimate)
      all.push_back(on_missing_gpu(report, *report.estimate));
    if (const char* const remedy = remedy_for(reason))
      all.push_back(
          {seconds, duration(seconds) + " stayed on the CPU, because " + explanation_of(reason) + ": " + remedy + "."});
  }
  const double by_choice = report.by_reason[static_cast<std::size_t>(Reason::small)].seconds +
                           report.by_reason[static_cast<std::size_t>(Reason::cpu_faster)].seconds;
  for (const auto& [routine, tally] : report.routines) {
    const double seconds = tally.cpu.seconds * report.weight_of_calls;
    if (!level2_symbol(routine + "_")) continue;
    // It says more than the remedy for their reason, so it has a little more weight.
    all.push_back(
        {1.05 * std::min(seconds, by_choice * report.weight_of_calls),
         routine + " took " + duration(seconds) +
             " on the CPU. It gains only on a large matrix that stays unchanged, " +
             (report.why_untracked.empty() ? "so else treat several vectors as one matrix, as block methods do."
                                           : "and whose writes can be tracked, but " + report.why_untracked + ".")});
  }
  for (const auto& [routine, tally] : report.not_offloaded) {
    const double seconds = tally.seconds * report.weight_of_calls;
    all.push_back({seconds, routine + " took " + duration(seconds) +
                                ", and never runs on the GPU: " + std::string(way_round(routine)) + "."});
  }
  for (const auto& [call, seconds] : report.unfinished)
    all.push_back({seconds, call + " had not returned after " + duration(seconds) +
                                ". Let it end, or try a smaller problem, to learn more."});
  all.push_back(
      {report.small_page_seconds, "Page faults took about " + duration(report.small_page_seconds) +
                                      ": try `liftblas run --huge-pages`, if the program has memory to spare."});
  return all;
}

}  // namespace

std::string_view way_round(std::string_view routine) {
  if (const std::optional<lapack::Symbol> symbol = lapack::symbol_named(routine))
    return symbol->description().way_round;
  const VectorRoutine* const vector = vector_routine_named(routine);
  if (vector == nullptr) return "";
  return vector->level == 2 ? "where several vectors are at hand, treat them as one matrix, as block methods do"
                            : "it waits for the memory, so work on whole matrices at once, or in single precision";
}

std::string advice_for(const Report& report) {
  if (!report.call_arrived) {
    return "Nothing, if the program makes no large product or solve. If it does, link it to a shared BLAS, or, if it "
           "finds its BLAS by dlsym as Java does, " +
           (is_python_package() ? "build liftblas from source for its provider."
                                : "run it with LD_LIBRARY_PATH=" + provider_folder() + ".");
  }
  const std::vector<Advice> all = all_advice(report);
  const Advice& best = *std::ranges::max_element(all, {}, &Advice::seconds);
  if (best.seconds >= least_share * report.seconds) return best.text;
  if (report.gpu_seconds > report.seconds / 2) return "Nothing: most of the time is spent on the GPU already.";
  if (report.held_back_seconds * report.weight_of_calls > report.seconds / 2)
    return "Nothing: most of the time is in calls that the program keeps on the CPU on purpose.";
  if (report.by_reason[static_cast<std::size_t>(Reason::no_gpu)].calls > 0)
    return "No GPU was usable, because " + report.gpu + ". One would save little in a run like this, by the estimate.";
  const double elsewhere = report.seconds - report.gpu_seconds - report.cpu_seconds;
  return "Profile the program itself: " + duration(elsewhere) + " of its " + duration(report.seconds) +
         " are outside large calls of BLAS and LAPACK.";
}

}  // namespace liftblas::tool
