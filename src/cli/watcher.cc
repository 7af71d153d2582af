#include "cli/watcher.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <optional>
#include <string>

#include <fmt/format.h>

namespace skep::cli {
namespace {

constexpr int kTickMilliseconds = 100;
constexpr std::chrono::milliseconds kProgressDelay(500);

int RequireOpened(int descriptor) {
  if (descriptor < 0) {
    ThrowIoError("watch for", "Ctrl-C");
  }
  return descriptor;
}

int OpenSignalDescriptor() {
  sigset_t signals;
  sigemptyset(&signals);
  // A shell has its background jobs ignore Ctrl-C, and they should go on doing so.
  struct sigaction inherited{};
  sigaction(SIGINT, nullptr, &inherited);
  if (inherited.sa_handler != SIG_IGN) {
    sigaddset(&signals, SIGINT);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return RequireOpened(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
}

int OpenEventDescriptor() {
  return RequireOpened(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
}

// Reads an eventfd or a signalfd, and returns whether it had been raised.
bool TakeEvent(const FileDescriptor& source) {
  signalfd_siginfo record{};  // Room for an eventfd's counter too.
  return read(source.get(), &record, sizeof record) > 0;
}

std::string ProgressLine(std::optional<double> share, std::chrono::duration<double> elapsed) {
  constexpr int kBarWidth = 30;
  std::string line = fmt::format("Running, {:.1f} s", elapsed.count());
  if (share && *share >= 0) {
    const double done = std::min(*share, 1.0);
    const std::string bar(static_cast<std::size_t>(done * kBarWidth), '=');
    line = fmt::format("[{:{}}] {:3}%, {:.1f} s", bar, kBarWidth, static_cast<int>(done * 100),
                       elapsed.count());
  }
  // A line that wrapped could not be erased.
  return line.substr(0, TerminalWidth(STDERR_FILENO) - 1);
}

}  // namespace

Watcher::Watcher(Console& console, bool can_give_up)
    : console_(console),
      can_give_up_(can_give_up),
      signal_(OpenSignalDescriptor()),
      wake_(OpenEventDescriptor()),
      interrupt_(OpenEventDescriptor()),
      thread_(&Watcher::Run, this) {}

Watcher::~Watcher() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  eventfd_write(wake_.get(), 1);
  thread_.join();
}

void Watcher::ForgetInterrupt() {
  const std::scoped_lock lock(mutex_);
  interrupted_ = false;
  TakeEvent(interrupt_);
}

bool Watcher::WaitForInput(int descriptor) const {
  std::array<pollfd, 2> sources = {{{descriptor, POLLIN}, {interrupt_.get(), POLLIN}}};
  while (poll(sources.data(), sources.size(), -1) < 0 && errno == EINTR) {
  }
  return !interrupted_;
}

void Watcher::OnInterrupt() {
  if (interrupted_.exchange(true) && can_give_up_) {
    // As safe as any crash: the next process to open the warehouse cleans up.
    _exit(kInterruptedStatus);
  }
  eventfd_write(interrupt_.get(), 1);
}

void Watcher::Run() {
  std::array<pollfd, 2> sources = {{{signal_.get(), POLLIN}, {wake_.get(), POLLIN}}};
  bool ticking = false;
  while (true) {
    poll(sources.data(), sources.size(), ticking ? kTickMilliseconds : -1);
    TakeEvent(wake_);
    const std::scoped_lock lock(mutex_);
    if (stopping_) {
      return;
    }
    if (TakeEvent(signal_)) {
      OnInterrupt();
    }
    ticking = session_ != nullptr && (interrupted_ || show_progress_);
    if (!ticking) {
      continue;
    }
    const auto elapsed = std::chrono::steady_clock::now() - started_;
    if (interrupted_) {
      // On every tick, since the first may come just before the session starts on the statement.
      session_->Cancel();
    } else if (elapsed >= kProgressDelay) {
      console_.ShowStatus(ProgressLine(session_->Progress(), elapsed));
    }
  }
}

Watcher::Statement::Statement(Watcher& watcher, StatementRunner& session, bool show_progress)
    : watcher_(watcher) {
  const std::scoped_lock lock(watcher_.mutex_);
  watcher_.session_ = &session;
  watcher_.show_progress_ = show_progress;
  watcher_.started_ = std::chrono::steady_clock::now();
  if (show_progress || watcher_.interrupted_) {
    eventfd_write(watcher_.wake_.get(), 1);
  }
}

Watcher::Statement::~Statement() {
  HideProgress();
  const std::scoped_lock lock(watcher_.mutex_);
  watcher_.session_ = nullptr;
}

void Watcher::Statement::HideProgress() {
  const std::scoped_lock lock(watcher_.mutex_);
  watcher_.show_progress_ = false;
  watcher_.console_.ClearStatus();
}

}  // namespace skep::cli
