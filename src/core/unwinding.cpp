// Makes our frames transparent to any unwinding that we did not begin: pthread_exit in a signal handler, cancellation,
// or an exception from the program's xerbla_. Our private copy of the C++ runtime would abort the process on those.
// Skipping our destructors does no harm, since we hold nothing wherever the program's code can run: a longjmp skips
// them too.
#include <unwind.h>

// NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker fixes these names
extern "C" {
[[gnu::visibility("hidden")]] extern const char __ehdr_start, __etext;

_Unwind_Reason_Code __real___gxx_personality_v0(int, _Unwind_Action, _Unwind_Exception_Class, _Unwind_Exception*,
                                                _Unwind_Context*);

_Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                                _Unwind_Exception* exception, _Unwind_Context* context) {
  const auto* const unwinder = static_cast<const char*>(__builtin_return_address(0));
  if (unwinder < &__ehdr_start || unwinder >= &__etext) return _URC_CONTINUE_UNWIND;
  return __real___gxx_personality_v0(version, actions, kind, exception, context);
}
}
// NOLINTEND(clang-diagnostic-reserved-identifier)
