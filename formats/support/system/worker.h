// Child processes that answer requests, so that a crash, a hang or a runaway allocation costs one answer.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace meshc::os {

using Serve = std::string (*)(std::string_view request);

/// Where there is no `fork`, a worker is this program started again. So `main` calls this first: in such a worker
/// it serves, and never returns.
void serve_if_worker(std::span<const std::string> arguments, Serve serve);

/// Lets this process allocate no more than this; past it, allocations fail.
void limit_memory(std::uint64_t bytes);

#ifdef _WIN32
/// Whether `operator new` may allocate this many more bytes. The system's own limit is not enough: Wine ignores it,
/// and on Windows a stack that cannot grow is a crash.
bool is_within_memory_limit(std::size_t bytes);
#endif

class Worker {
public:
    /// No other thread may be running. Throws std::system_error.
    explicit Worker(Serve serve);
    /// Ends the process at once. So does the end of this one.
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    void send(std::string_view request);

    /// Waits for the answer. Nothing means that the process has ended.
    std::optional<std::string> receive();
    /// The signal or exit status that ended the process, as words for a message.
    std::string ending();

    /// The index of a worker whose `receive` is ready, or nothing once `timeout` has passed.
    static std::optional<std::size_t> wait_for_any(std::span<Worker* const> workers, std::chrono::milliseconds timeout);

private:
    struct Process;
    std::unique_ptr<Process> process_;
};

} // namespace meshc::os
