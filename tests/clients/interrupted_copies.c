// A time-out jumps out of a transposition again and again, beside a thread that would take a blocked signal. Fails if a
// handler runs on that thread, if anything writes to the abandoned result, or if a later copy is wrong.
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

void dcopy_(const int* n, const double* x, const int* incx, double* y, const int* incy);

enum { order = 2048, rounds = 40 };
static double from[order][order], to[order][order];
static sigjmp_buf timed_out;
static pthread_t caller;

static void jump(int signal) {
  if (!pthread_equal(pthread_self(), caller)) _exit(signal);
  siglongjmp(timed_out, 1);
}

static void* idle(void* unused) {
  pause();
  return unused;
}

static void transpose(void) {
  const int n = order, one = 1;
  for (int i = 0; i < n; ++i) dcopy_(&n, &from[0][i], &n, to[i], &one);
}

static int count_ones(void) {
  int count = 0;
  for (int i = 0; i < order * order; ++i) count += to[i / order][i % order] == 1;
  return count;
}

int main(void) {
  caller = pthread_self();
  pthread_t other = 0;
  pthread_create(&other, NULL, idle, NULL);
  signal(SIGALRM, jump);
  for (int i = 0; i < order * order; ++i) from[i / order][i % order] = 1;
  transpose();
  for (volatile int round = 0; round < rounds; ++round) {
    memset(to, 0, sizeof to);
    if (sigsetjmp(timed_out, 1) == 0) {
      setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 4000 + 50 * round}, NULL);
      for (;;) transpose();
    }
    const int at_once = count_ones();
    if (count_ones() != at_once) return 1;
  }
  transpose();
  return count_ones() == order * order ? 0 : 2;
}
