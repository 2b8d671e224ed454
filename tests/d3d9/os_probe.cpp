// Uses the compiler's Windows calls, which need none of its libraries, and prints what comes of them.
//
//     os_probe copy FROM TO | time FILE | decode FILE ENCODING | ask REQUEST...
#include "formats/support/system/os.h"
#include "formats/support/system/worker.h"

#include <windows.h>

#include <cstdio>

namespace {

using namespace meshc;

std::filesystem::path path_of(const std::string& utf8) {
    return std::u8string(utf8.begin(), utf8.end());
}

std::string contents_of(const std::string& file) {
    const auto size = static_cast<std::size_t>(std::filesystem::file_size(path_of(file)));
    return {os::map_file(path_of(file), size).get(), size};
}

std::string serve(std::string_view request) {
    os::limit_memory(1 << 30);
    if (request == "crash")
        TerminateProcess(GetCurrentProcess(), STATUS_ACCESS_VIOLATION);
    if (request == "hang")
        Sleep(INFINITE);
    return request == "much" ? std::string(1 << 20, 'm') : "got " + std::string(request);
}

/// A worker that hangs runs beside the one that is asked.
void ask(std::span<const std::string> requests) {
    os::Worker hanging(serve), worker(serve);
    hanging.send("hang");
    os::Worker* const both[] = {&hanging, &worker};
    for (const std::string& request : requests) {
        worker.send(request);
        if (os::Worker::wait_for_any(both, std::chrono::seconds(60)) != 1U)
            return;
        const std::optional<std::string> answer = worker.receive();
        std::puts((answer ? *answer : worker.ending()).c_str());
    }
    std::puts(os::Worker::wait_for_any({both, 1}, {}) ? "ready" : "still hanging");
}

} // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> words = os::start_program(argc, argv);
    os::serve_if_worker(words, serve);
    if (words.at(1) == "copy")
        os::replace_file(path_of(words.at(3)), contents_of(words.at(2)));
    else if (words.at(1) == "time")
        std::puts(std::to_string(os::write_time(path_of(words.at(2))).time_since_epoch() / std::chrono::milliseconds(1))
                      .c_str());
    else if (words.at(1) == "ask")
        ask(std::span(words).subspan(2));
    else if (!os::knows_encoding(words.at(3)))
        std::puts("unknown encoding");
    else
        std::puts(os::decode_text(contents_of(words.at(2)), words.at(3)).value_or("not text").c_str());
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}
