#include "cli/meshview/errors.h"
#include "cli/meshview/live_build.h"
#include "cli/meshview/options.h"
#include "cli/meshview/screenshot.h"
#include "cli/meshview/viewer.h"
#include "cli/meshview/window.h"
#include "formats/support/system/console.h"
#include "formats/support/system/disk.h"
#include "formats/support/system/os.h"
#include "formats/support/system/windows_calls.h"

#include <array>
#include <exception>
#include <optional>
#include <string>

namespace meshc::view {
namespace {

constexpr int exit_done = 0;
constexpr int exit_failed = 1;
constexpr int exit_usage = 2;

/// A pack may have any name. A file with a pack's extension counts as one even if it is damaged or missing.
bool is_pack(const std::filesystem::path& path) {
    if (_wcsicmp(path.extension().c_str(), L".meshpack") == 0)
        return true;
    if (os::status_of(path).kind != os::FileKind::file)
        return false;
    constexpr std::string_view magic = "MESHPACK";
    std::array<unsigned char, magic.size()> start{};
    os::InputFile(path).read_at(0, start.data(), start.size());
    return std::equal(start.begin(), start.end(), magic.begin());
}

void show(const Options& options) {
    std::optional<LiveBuild> build;
    if (!is_pack(options.file)) {
        build.emplace(options.file, options.build_options);
        build->wait_for_first_build();
    } else if (!options.build_options.empty()) {
        throw UsageError("the options after -- are for a model, and this is a pack");
    }

    HWND window = create_window(options.file.filename().wstring() + L" - meshview", options.size);
    const runtime::ComPtr<IDirect3DDevice9> device = create_device(window, options.size);
    Viewer viewer(*device, options, build ? &*build : nullptr);
    viewer.draw(/*with_text=*/false); // A pack that cannot be drawn is reported before a window appears.
    if (options.screenshot.empty())
        run_window(window, *device, viewer);
    else
        save_screenshot(*device, options.screenshot);
}

void report_error(const std::string& subject, const std::string& message) {
    os::write(os::Stream::error, {{subject}, {": "}, {"error", os::Color::red}, {": "}, {message}, {"\n"}});
}

int run() {
    std::string subject = "meshview";
    try {
        const std::vector<std::string> words = os::start_program(0, nullptr); // Windows keeps the command line.
        const Options options = parse_options(std::span(words).subspan(1));
        subject = os::from_utf16(options.file.native());
        if (options.help)
            os::write(os::Stream::output, {{help_text}});
        else
            show(options);
        return exit_done;
    } catch (const UsageError& error) {
        report_error("meshview", error.what() + std::string("; see meshview --help"));
        return exit_usage;
    } catch (const std::exception& error) {
        report_error(subject, error.what());
        return exit_failed;
    }
}

} // namespace
} // namespace meshc::view

int wmain(int count, wchar_t** /*arguments*/) {
    const int status = meshc::view::run();
    const bool may_come_from_explorer = count <= 2;
    if (status != meshc::view::exit_done && may_come_from_explorer)
        meshc::os::wait_before_console_closes();
    return status;
}
