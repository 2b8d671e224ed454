#include "formats/support/system/worker.h"

#include "formats/support/system/framing.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <vector>

namespace meshc::os {
namespace {

/// Repeats a `send` or a `recv` until all the bytes have gone through. False if the other end has closed.
template <class Byte, class Call>
bool transfer_all(int socket, Byte* bytes, std::size_t size, const Call& call) {
    std::size_t done = 0;
    while (done < size) {
        const ssize_t count = call(socket, bytes + done, size - done, MSG_NOSIGNAL);
        const bool was_interrupted = count < 0 && errno == EINTR;
        if (was_interrupted)
            continue;
        if (count <= 0)
            return false;
        done += static_cast<std::size_t>(count);
    }
    return true;
}

/// A failure shows at the next `receive_message`.
void send_message(int socket, std::string_view message) {
    const std::string bytes = framed(message);
    transfer_all(socket, bytes.data(), bytes.size(), send);
}

std::optional<std::string> receive_message(int socket) {
    return read_framed([&](char* bytes, std::size_t size) { return transfer_all(socket, bytes, size, recv); });
}

/// Returns the status that the child ended with.
int wait_for_exit(pid_t id) {
    int status = 0;
    while (waitpid(id, &status, 0) < 0)
        if (errno != EINTR)
            break;
    return status;
}

[[noreturn]] void serve_forever(int socket, Serve serve) noexcept {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    const rlimit no_core_file{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_file);
    while (const std::optional<std::string> request = receive_message(socket))
        send_message(socket, serve(*request));
    _exit(0);
}

} // namespace

void serve_if_worker(std::span<const std::string> /*arguments*/, Serve /*serve*/) {}

void limit_memory([[maybe_unused]] std::uint64_t bytes) {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) // Their shadow memory would count.
    // Unlike a limit on address space, this leaves out mapped files and what malloc only reserves.
    rlimit limit{};
    getrlimit(RLIMIT_DATA, &limit);
    limit.rlim_cur = std::min<rlim_t>(bytes, limit.rlim_max);
    setrlimit(RLIMIT_DATA, &limit);
#endif
}

struct Worker::Process {
    pid_t id; ///< 0 once it has been ended.
    int socket;

    /// Kills the process, and returns the status that it ended with. Returns 0 if called again.
    int end() {
        if (id == 0)
            return 0;
        kill(id, SIGKILL);
        const int status = wait_for_exit(id);
        id = 0;
        return status;
    }
};

Worker::Worker(Serve serve) {
    std::array<int, 2> sockets{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data()) != 0)
        throw std::system_error(errno, std::generic_category());
    const int parent_socket = sockets[0];
    const int child_socket = sockets[1];

    const pid_t id = fork();
    const int fork_error = errno;
    if (id == 0) {
        close(parent_socket);
        serve_forever(child_socket, serve);
    }
    close(child_socket);
    if (id < 0) {
        close(parent_socket);
        throw std::system_error(fork_error, std::generic_category());
    }
    process_ = std::make_unique<Process>(Process{.id = id, .socket = parent_socket});
}

Worker::~Worker() {
    process_->end();
    close(process_->socket);
}

void Worker::send(std::string_view request) {
    send_message(process_->socket, request);
}

std::optional<std::string> Worker::receive() {
    return receive_message(process_->socket);
}

std::string Worker::ending() {
    const int status = process_->end();
    if (WIFSIGNALED(status))
        return strsignal(WTERMSIG(status));
    return "exit status " + std::to_string(WEXITSTATUS(status));
}

std::optional<std::size_t> Worker::wait_for_any(std::span<Worker* const> workers, std::chrono::milliseconds timeout) {
    std::vector<pollfd> sockets;
    for (const Worker* worker : workers)
        sockets.push_back({.fd = worker->process_->socket, .events = POLLIN, .revents = 0});
    poll(sockets.data(), sockets.size(), static_cast<int>(timeout.count()));
    for (std::size_t index = 0; index < sockets.size(); ++index)
        if (sockets[index].revents != 0)
            return index;
    return std::nullopt;
}

} // namespace meshc::os
