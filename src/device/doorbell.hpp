// How each side of a channel wakes the other, and how that learns of its end. It is a robust futex: the kernel itself
// rings when the owner's thread dies or its process executes another program, so no descriptor has to stay open.
#pragma once

#include <linux/futex.h>

#include "system/futex.hpp"

namespace liftblas {

class Doorbell {
 public:
  // For the owner, after it has written its news.
  void ring() {
    if ((word_ & FUTEX_WAITERS) == 0) return;
    word_ &= ~static_cast<std::uint32_t>(FUTEX_WAITERS);
    syscall(SYS_futex, &word_, FUTEX_WAKE, INT_MAX);
  }

  [[nodiscard]] bool is_owned() const { return (word_ & FUTEX_TID_MASK) != 0; }
  [[nodiscard]] bool is_abandoned() const { return (word_ & FUTEX_OWNER_DIED) != 0; }

  // It may return early.
  template <class HasNews>
  void wait(const HasNews& has_news, double seconds) {
    const std::uint32_t seen = word_.fetch_or(FUTEX_WAITERS) | FUTEX_WAITERS;
    const timespec timeout = to_timespec(seconds);
    if ((seen & FUTEX_OWNER_DIED) == 0 && !has_news()) syscall(SYS_futex, &word_, FUTEX_WAIT, seen, &timeout);
  }

  // Makes the calling thread the owner while it lives. A thread can own one bell, and no robust mutex meanwhile. The
  // kernel's list is in private memory, where the other side cannot spoil it.
  class Owner {
   public:
    explicit Owner(Doorbell& bell) : bell_(bell) {
      std::size_t bytes = 0;
      syscall(SYS_get_robust_list, 0, &earlier_, &bytes);
      list_.futex_offset = reinterpret_cast<long>(&bell.word_) - reinterpret_cast<long>(&entry_);
      syscall(SYS_set_robust_list, &list_, sizeof list_);
      bell.word_ |= static_cast<std::uint32_t>(syscall(SYS_gettid));
    }
    ~Owner() {
      bell_.word_ |= FUTEX_OWNER_DIED;
      bell_.ring();
      syscall(SYS_set_robust_list, earlier_, sizeof list_);
    }
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;

   private:
    Doorbell& bell_;
    robust_list entry_{&list_.list};
    robust_list_head list_{{&entry_}};
    robust_list_head* earlier_ = nullptr;
  };

 private:
  alignas(128) Futex word_{0};
};

}  // namespace liftblas
