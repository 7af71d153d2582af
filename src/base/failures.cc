#include "base/failures.h"

#include <cxxabi.h>

#include <filesystem>
#include <new>
#include <system_error>

namespace skep {

Error CurrentError() {
  constexpr const char* kReport = "Please report this, with the statement.";
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::kLimitExceeded, "the statement ran out of memory"};
  } catch (const std::filesystem::filesystem_error& error) {
    return {ErrorCode::kIo, error.what()};
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::resource_unavailable_try_again) {
      return {ErrorCode::kLimitExceeded, "cannot start a thread",
              "Lower skep.threads, or raise the limit with ulimit -u."};
    }
    return {ErrorCode::kInternal, std::string("the statement failed: ") + error.what(), kReport};
  } catch (const std::exception& error) {
    return {ErrorCode::kInternal, std::string("the statement failed: ") + error.what(), kReport};
  } catch (const abi::__forced_unwind&) {
    throw;  // The thread is being ended, which must not be stopped.
  } catch (...) {
    return {ErrorCode::kInternal, "the statement failed with an exception of an unknown type",
            kReport};
  }
}

}  // namespace skep
