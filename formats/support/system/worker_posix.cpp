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
#include <csignal>
#include <cstring>
#include <system_error>
#include <vector>

namespace meshc::os {
namespace {

/// Repeats a `send` or a `recv` until all the bytes have gone through. False if the other end has closed.
template <class Byte, class Call>
bool transfer(int socket, Byte* bytes, std::size_t size, const Call& call) {
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = call(socket, bytes + done, size - done, MSG_NOSIGNAL);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count < 0 ? 0 : static_cast<std::size_t>(count);
    }
    return true;
}

void send_message(int socket, std::string_view message) {
    const std::string bytes = framed(message);
    transfer(socket, bytes.data(), bytes.size(), send);
}

std::optional<std::string> receive_message(int socket) {
    return read_framed([&](char* bytes, std::size_t size) { return transfer(socket, bytes, size, recv); });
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
    pid_t id;
    int socket;

    /// Gives the status that it ended with.
    int end() {
        int status = 0;
        if (id > 0) {
            kill(id, SIGKILL);
            while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
            }
        }
        id = 0;
        return status;
    }
};

Worker::Worker(Serve serve) {
    std::array<int, 2> sockets{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data()) != 0)
        throw std::system_error(errno, std::generic_category());
    const pid_t id = fork();
    const int fault = errno;
    close(sockets[id == 0 ? 0 : 1]);
    if (id == 0)
        serve_forever(sockets[1], serve);
    if (id < 0) {
        close(sockets[0]);
        throw std::system_error(fault, std::generic_category());
    }
    process_ = std::make_unique<Process>(Process{id, sockets[0]});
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
    return WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit status " + std::to_string(WEXITSTATUS(status));
}

std::optional<std::size_t> Worker::wait_for_any(std::span<Worker* const> workers, std::chrono::milliseconds timeout) {
    std::vector<pollfd> sockets;
    for (const Worker* worker : workers)
        sockets.push_back({worker->process_->socket, POLLIN, 0});
    poll(sockets.data(), sockets.size(), static_cast<int>(timeout.count()));
    for (std::size_t place = 0; place < sockets.size(); ++place)
        if (sockets[place].revents != 0)
            return place;
    return std::nullopt;
}

} // namespace meshc::os
