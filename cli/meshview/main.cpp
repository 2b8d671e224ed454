#include "cli/meshview/errors.h"
#include "cli/meshview/options.h"
#include "cli/meshview/screenshot.h"
#include "cli/meshview/viewer.h"
#include "cli/meshview/window.h"

#include <cstdio>
#include <exception>
#include <string>

namespace meshc::view {
namespace {

constexpr int exit_done = 0;
constexpr int exit_failed = 1;
constexpr int exit_usage = 2;

void show(const Options& options) {
    HWND window = create_window(options.pack.filename().wstring() + L" - meshview", options.size);
    const runtime::ComPtr<IDirect3DDevice9> device = create_device(window, options.size);
    Viewer viewer(*device, options);
    viewer.draw(/*with_text=*/false); // A pack that cannot be drawn is reported before a window appears.
    if (options.screenshot.empty())
        run_window(window, *device, viewer);
    else
        save_screenshot(*device, options.screenshot);
}

} // namespace
} // namespace meshc::view

int wmain(int count, wchar_t** arguments) {
    using namespace meshc::view;
    SetConsoleOutputCP(CP_UTF8);
    std::string subject = "meshview"; // What an error message starts with.
    try {
        const Options options = parse_options({arguments + 1, arguments + count});
        subject = to_utf8(options.pack);
        if (options.help)
            std::fputs(help_text, stdout);
        else
            show(options);
        return exit_done;
    } catch (const UsageError& error) {
        std::fprintf(stderr, "meshview: error: %s; see meshview --help\n", error.what());
        return exit_usage;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s: error: %s\n", subject.c_str(), error.what());
        return exit_failed;
    }
}
