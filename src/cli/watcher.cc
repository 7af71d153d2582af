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

#include "fs/file_descriptor.h"

namespace skep::cli {
namespace {

constexpr int kTickMilliseconds = 100;
constexpr std::chrono::milliseconds kProgressDelay(500);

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
  return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

int OpenEventDescriptor() {
  return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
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

Watcher::Event::Event(int descriptor) : descriptor_(descriptor) {
  if (descriptor_ < 0) {
    ThrowIoError("watch for", "Ctrl-C");
  }
}

Watcher::Event::~Event() {
  close(descriptor_);
}

void Watcher::Event::Raise() const {
  eventfd_write(descriptor_, 1);
}

bool Watcher::Event::Take() const {
  signalfd_siginfo record{};  // Room for an eventfd's counter too.
  return read(descriptor_, &record, sizeof record) > 0;
}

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
  wake_.Raise();
  thread_.join();
}

void Watcher::ForgetInterrupt() {
  const std::scoped_lock lock(mutex_);
  interrupted_ = false;
  interrupt_.Take();
}

bool Watcher::WaitForInput(int descriptor) const {
  std::array<pollfd, 2> sources = {{{descriptor, POLLIN}, {interrupt_.descriptor(), POLLIN}}};
  while (poll(sources.data(), sources.size(), -1) < 0 && errno == EINTR) {
  }
  return !interrupted_;
}

void Watcher::OnInterrupt() {
  if (interrupted_.exchange(true) && can_give_up_) {
    // As safe as any crash: the next process to open the warehouse cleans up.
    _exit(kInterruptedStatus);
  }
  interrupt_.Raise();
}

void Watcher::Run() {
  std::array<pollfd, 2> sources = {{{signal_.descriptor(), POLLIN}, {wake_.descriptor(), POLLIN}}};
  bool ticking = false;
  while (true) {
    poll(sources.data(), sources.size(), ticking ? kTickMilliseconds : -1);
    wake_.Take();
    const std::scoped_lock lock(mutex_);
    if (stopping_) {
      return;
    }
    if (signal_.Take()) {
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
    watcher_.wake_.Raise();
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
