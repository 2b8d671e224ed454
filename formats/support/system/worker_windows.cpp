// Windows cannot wait on several anonymous pipes at once, so each request has a thread that waits for its answer.
#include "formats/support/system/worker.h"

#include "formats/support/system/framing.h"
#include "formats/support/system/os.h"
#include "formats/support/system/windows_calls.h"

#include <psapi.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

namespace meshc::os {
namespace {

std::mutex answers_mutex;
std::condition_variable answer_arrived;

/// Asking what memory is in use takes a call to the system, so a thread asks once for each of these that it allocates.
constexpr std::size_t memory_check_bytes = std::size_t{256} << 10;

/// What the job object allows past the limit: room for stacks to grow, and for the answer that reports the failure.
constexpr std::uint64_t spare_memory_bytes = std::uint64_t{16} << 20;

std::atomic<std::uint64_t> memory_ceiling = 0; ///< For `committed_bytes`; 0 for none.

std::uint64_t committed_bytes() {
    PROCESS_MEMORY_COUNTERS counters{};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters.PagefileUsage;
}

void send_message(HANDLE pipe, std::string_view message) {
    const std::string bytes = framed(message);
    transfer_all(pipe, bytes.data(), bytes.size(), WriteFile);
}

std::optional<std::string> receive_message(HANDLE pipe) {
    return read_framed([&](char* bytes, std::size_t size) { return transfer_all(pipe, bytes, size, ReadFile); });
}

/// Lets a child inherit the handle, and returns its value as a command-line argument.
std::wstring inheritable_argument(const Handle& handle) {
    SetHandleInformation(handle.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return std::to_wstring(HandleToLong(handle.get()));
}

} // namespace

void serve_if_worker(std::span<const std::string> arguments, Serve serve) {
    // A worker is started as `meshc --worker REQUESTS ANSWERS`, with the handles of its pipes.
    if (arguments.size() != 4 || arguments[1] != "--worker")
        return;
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX); // A crash must not wait for a click.
    const HANDLE requests = LongToHandle(std::stol(arguments[2]));
    const HANDLE answers = LongToHandle(std::stol(arguments[3]));
    while (const std::optional<std::string> request = receive_message(requests))
        send_message(answers, serve(*request));
    ExitProcess(0);
}

void limit_memory(std::uint64_t bytes) {
    static const std::uint64_t bytes_at_start = committed_bytes();
    memory_ceiling = bytes_at_start + bytes;

    // The job object also stops libraries that call `malloc`.
    static const Handle job = own(CreateJobObjectW(nullptr, nullptr));
    const std::uint64_t job_bytes = std::min<std::uint64_t>(memory_ceiling + spare_memory_bytes, SIZE_MAX);
    limit_job(job.get(), JOB_OBJECT_LIMIT_PROCESS_MEMORY, static_cast<SIZE_T>(job_bytes));
    AssignProcessToJobObject(job.get(), GetCurrentProcess());
}

bool is_within_memory_limit(std::size_t bytes) {
    const std::uint64_t ceiling = memory_ceiling.load(std::memory_order_relaxed);
    if (ceiling == 0)
        return true;
    thread_local std::size_t unchecked_bytes = 0;
    unchecked_bytes += std::min(bytes, memory_check_bytes);
    if (unchecked_bytes < memory_check_bytes)
        return true;
    unchecked_bytes = 0;
    return bytes <= ceiling && committed_bytes() <= ceiling - bytes;
}

struct Worker::Process {
    ChildProcess child;
    Handle requests;
    Handle answers;
    std::optional<std::string> answer{};
    bool is_ready = false;
    std::jthread listener{};
};

Worker::Worker(Serve /*serve*/) {
    Pipe requests = make_pipe();
    Pipe answers = make_pipe();
    const std::wstring handles = inheritable_argument(requests.reader) + L" " + inheritable_argument(answers.writer);
    process_ = std::make_unique<Process>(Process{.child = start_child(program_path(), L"meshc --worker " + handles),
                                                 .requests = std::move(requests.writer),
                                                 .answers = std::move(answers.reader)});
}

// It waits, so that the worker holds no file and no console afterwards.
Worker::~Worker() {
    TerminateProcess(process_->child.process.get(), 1);
    WaitForSingleObject(process_->child.process.get(), INFINITE);
}

void Worker::send(std::string_view request) {
    send_message(process_->requests.get(), request);
    process_->is_ready = false;
    process_->listener = std::jthread([&process = *process_] {
        process.answer = receive_message(process.answers.get());
        const std::scoped_lock lock(answers_mutex);
        process.is_ready = true;
        answer_arrived.notify_all();
    });
}

std::optional<std::string> Worker::receive() {
    process_->listener.join();
    return std::move(process_->answer);
}

std::string Worker::ending() {
    DWORD status = 0;
    WaitForSingleObject(process_->child.process.get(), INFINITE);
    GetExitCodeProcess(process_->child.process.get(), &status);
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "exit status 0x%lX", status);
    return text.data();
}

std::optional<std::size_t> Worker::wait_for_any(std::span<Worker* const> workers, std::chrono::milliseconds timeout) {
    const auto find_ready = [&]() -> std::optional<std::size_t> {
        for (std::size_t index = 0; index < workers.size(); ++index)
            if (workers[index]->process_->is_ready)
                return index;
        return std::nullopt;
    };
    std::unique_lock lock(answers_mutex);
    answer_arrived.wait_for(lock, timeout, [&] { return find_ready().has_value(); });
    return find_ready();
}

} // namespace meshc::os
