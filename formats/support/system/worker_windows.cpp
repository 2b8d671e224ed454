// Windows cannot wait on several anonymous pipes at once, so each request has a thread that waits for its answer.
#include "formats/support/system/worker.h"

#include "formats/support/system/framing.h"
#include "formats/support/system/os.h"
#include "formats/support/system/windows_handle.h"

#include <array>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

namespace meshc::os {
namespace {

std::mutex answers_mutex;
std::condition_variable answer_arrived;

void send_message(HANDLE pipe, std::string_view message) {
    const std::string bytes = framed(message);
    transfer_all(pipe, bytes.data(), bytes.size(), WriteFile);
}

std::optional<std::string> receive_message(HANDLE pipe) {
    return read_framed([&](char* bytes, std::size_t size) { return transfer_all(pipe, bytes, size, ReadFile); });
}

struct Pipe {
    Handle reader;
    Handle writer;
};

Pipe make_pipe() {
    HANDLE reader = nullptr;
    HANDLE writer = nullptr;
    if (!CreatePipe(&reader, &writer, nullptr, 0))
        throw_last_error();
    return {own(reader), own(writer)};
}

/// Lets a child inherit the handle, and returns its value as a command-line argument.
std::wstring inheritable_argument(const Handle& handle) {
    SetHandleInformation(handle.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return std::to_wstring(HandleToLong(handle.get()));
}

/// Starts this program again as a worker, with its ends of the two pipes.
Handle start_worker_process(const Handle& requests, const Handle& answers) {
    std::wstring command = L"meshc --worker " + inheritable_argument(requests) + L" " + inheritable_argument(answers);
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    PROCESS_INFORMATION started{};
    const BOOL inherit_handles = TRUE;
    const std::filesystem::path program = program_path();
    if (!CreateProcessW(program.c_str(), command.data(), nullptr, nullptr, inherit_handles, 0, nullptr, nullptr,
                        &startup, &started))
        throw_last_error();
    CloseHandle(started.hThread);
    return own(started.hProcess);
}

void limit_job(HANDLE job, DWORD flags, std::uint64_t memory) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = flags;
    limits.ProcessMemoryLimit = static_cast<SIZE_T>(std::min<std::uint64_t>(memory, SIZE_MAX));
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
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
    static const Handle job = own(CreateJobObjectW(nullptr, nullptr));
    limit_job(job.get(), JOB_OBJECT_LIMIT_PROCESS_MEMORY, bytes);
    AssignProcessToJobObject(job.get(), GetCurrentProcess());
}

struct Worker::Process {
    Handle job; ///< Closing it ends the process, even if this one is killed.
    Handle process;
    Handle requests;
    Handle answers;
    std::optional<std::string> answer{};
    bool is_ready = false;
    std::jthread listener{};
};

Worker::Worker(Serve /*serve*/) {
    Pipe requests = make_pipe();
    Pipe answers = make_pipe();
    Handle job = own(CreateJobObjectW(nullptr, nullptr));
    limit_job(job.get(), JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, 0);
    Handle process = start_worker_process(requests.reader, answers.writer);
    AssignProcessToJobObject(job.get(), process.get());
    process_ = std::make_unique<Process>(Process{.job = std::move(job),
                                                 .process = std::move(process),
                                                 .requests = std::move(requests.writer),
                                                 .answers = std::move(answers.reader)});
}

Worker::~Worker() {
    TerminateProcess(process_->process.get(), 1);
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
    WaitForSingleObject(process_->process.get(), INFINITE);
    GetExitCodeProcess(process_->process.get(), &status);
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
