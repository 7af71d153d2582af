// The values that a query's aggregates gather for their groups: in memory up to a budget, and on
// disk beyond it. DuckDB's own list() could not spill, since its states point into memory.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <deque>
#include <memory>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "fs/spill_file.h"
#include "functions/summarizer.h"

namespace skep {

// Each thread appends to a log of its own. A group's values lie there in segments, each of which
// begins with a link to the one before. Nothing is freed until the query ends.
class ValueLog {
 public:
  struct [[gnu::packed]] Link {
    std::uint64_t address = 0;  // The number of a log, and an offset in it.
    std::uint32_t size = 0;     // Of the segment's values. 0 for no segment.
  };

  // One group. It may be moved as bytes, and spilled.
  struct Chain {
    Link last;
    std::uint32_t capacity = 0;  // Of the last segment.
    std::uint64_t bytes = 0;
    std::uint64_t first_address = 0;  // Tells it from other groups.
  };

  // For one thread.
  class Writer {
   public:
    Writer(ValueLog& owner, std::uint64_t first_address)
        : owner_(owner), start_(first_address), end_(first_address) {}

    // Returns the address of the value in its run.
    std::uint64_t Append(Chain& chain, const ValueForm& form, std::string_view value) {
      const std::size_t prefix = form.width() == 0 ? sizeof(ValueForm::Size) : 0;
      const std::size_t size = prefix + value.size();
      if (chain.last.size + size > chain.capacity || !Holds(chain.last.address)) [[unlikely]] {
        AddSegment(chain, size);
      }
      const std::uint64_t address = chain.last.address + sizeof(Link) + chain.last.size;
      if (prefix > 0) {
        const auto narrow = static_cast<ValueForm::Size>(value.size());
        std::memcpy(At(address), &narrow, sizeof narrow);
      }
      CopyText(At(address) + prefix, value);
      chain.last.size += size;
      chain.bytes += size;
      return address;
    }

    void Prefetch(const Chain& chain) const {
      if (Holds(chain.last.address)) {
        __builtin_prefetch(At(chain.last.address + sizeof(Link) + chain.last.size));
      }
    }

    // Leaves out most of the values that the group already has.
    void AppendUnlessRecent(Chain& chain, const ValueForm& form, std::string_view value);
    // Puts the values of `later` after the chain's own.
    void Join(Chain& chain, const Chain& later);

    // These two are for one value that is no part of a chain. The first reuses its place if it can.
    void Replace(std::uint64_t& address, std::uint32_t& capacity, std::string_view value);
    // From any thread's log. Valid until this one or the scratch changes.
    std::string_view Read(std::uint64_t address, std::size_t size, std::string& scratch) const;

   private:
    friend class ValueLog;

    struct Recent {
      std::uint64_t group = 0;
      std::uint64_t address = 0;
    };

    bool Holds(std::uint64_t address) const { return address - start_ < end_ - start_; }
    char* At(std::uint64_t address) const { return memory_.get() + (address - start_); }
    bool IsSmall(const Chain& chain) const;
    void AddSegment(Chain& chain, std::size_t size);
    std::uint64_t Allocate(std::size_t size);

    ValueLog& owner_;
    const std::thread::id thread_ = std::this_thread::get_id();
    // These two change only under the owner's mutex. What comes before `start_` is in the file.
    std::unique_ptr<char, decltype(&std::free)> memory_{nullptr, &std::free};
    std::uint64_t start_;
    std::uint64_t end_;
    std::size_t capacity_ = 0;
    SpillFile file_;
    std::vector<Recent> recent_;
  };

  // Reads groups that no longer grow. While it lives, writers that need room wait.
  class Reader final : public GroupValues {
   public:
    explicit Reader(ValueLog& log) : log_(log), lock_(log.mutex_) {}

    void Prefetch(Link last) const;
    void Open(Link last);

    std::size_t bytes() const override { return bytes_; }
    std::size_t budget() const override { return log_.thread_budget_; }
    void ForEachRun(const std::function<void(std::string_view)>& visit) const override;

   private:
    struct Segment {
      Link link;
      const char* values;  // Null if they have to be read.
    };

    const char* Find(std::uint64_t address, std::size_t size);

    const ValueLog& log_;
    const std::shared_lock<std::shared_mutex> lock_;
    std::vector<Segment> segments_;  // From the last to the first.
    std::vector<Link> unvisited_;
    std::size_t bytes_ = 0;
    std::vector<char> fetched_;  // Segments that were read with their links. It never moves.
    mutable std::string run_;
  };

  explicit ValueLog(std::size_t thread_budget) : thread_budget_(thread_budget) {}

  Writer& WriterOfThisThread();

 private:
  // These two need the mutex, which may be shared.
  const Writer& WriterOf(std::uint64_t address) const;
  void Read(std::uint64_t address, std::span<char> buffer) const;

  const std::size_t thread_budget_;
  std::shared_mutex mutex_;
  std::deque<Writer> writers_;
};

}  // namespace skep
