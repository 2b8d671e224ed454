#include "lib/build/discover.h"

#include "formats/support/text.h"
#include "lib/compile/importers.h"

#include <algorithm>

namespace meshc {
namespace {

namespace fs = std::filesystem;

/// So that `./assets/` and `assets` give the same messages, and share a cache.
Path without_dots(const Path& path) {
    Path plain;
    for (const Path& name : path)
        if (name != "." && !name.empty())
            plain /= name;
    return plain;
}

/// A path a line. Windows's "Copy as path" puts quotes round each.
void read_list(const Path& list, std::vector<Path>& paths) {
    const FileContents contents = read_file(list);
    if (contents.bytes.find('\0') != std::string_view::npos)
        throw Error("bad-list", "a list of models is UTF-8 text, a path a line; save it as UTF-8", 0, to_text(list));
    for (std::string_view line : split(without_byte_order_mark(contents.bytes), "\r\n")) {
        line = unquoted(trim(line));
        if (!line.empty() && !line.starts_with('#'))
            paths.push_back(without_dots(to_path(line)));
    }
}

Path common_prefix(const Path& a, const Path& b) {
    const auto end = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first;
    Path prefix;
    for (auto name = a.begin(); name != end; ++name)
        prefix /= *name;
    return prefix;
}

/// The deepest folder that holds all the paths. Empty if they are on different drives.
Path common_folder(const std::vector<Path>& paths) {
    std::optional<Path> common;
    for (const Path& path : paths) {
        const Path folder = plain_absolute(is_folder(path / ".") ? path : path.parent_path());
        common = common ? common_prefix(*common, folder) : folder;
    }
    return common.value_or(Path());
}

Path relative_to(const Path& root, const Path& path) {
    if (root.empty())
        return plain_absolute(path).relative_path();
    return without_dots(plain_absolute(path).lexically_relative(root));
}

void sort_without_repeats(std::vector<FoundModel>& models) {
    const auto is_before = [](const FoundModel& a, const FoundModel& b) {
        return a.relative.native() < b.relative.native();
    };
    const auto is_same = [](const FoundModel& a, const FoundModel& b) { return a.relative == b.relative; };
    std::stable_sort(models.begin(), models.end(), is_before);
    models.erase(std::unique(models.begin(), models.end(), is_same), models.end());
}

class Search {
public:
    Search(const RunOptions& options, Discovery& discovery) : options_(options), discovery_(discovery) {}

    void add_file(const Path& path, const Path& relative) {
        const bool is_wanted = options_.match.empty() || matches(options_.match, path, relative);
        if (is_wanted && !matches(options_.ignore, path, relative))
            discovery_.models.push_back({path, relative});
    }

    void add_folder(const Path& folder, const Path& relative) {
        std::error_code error;
        const Path real = fs::canonical(folder / ".", error);
        if (std::find(ancestors_.begin(), ancestors_.end(), real) != ancestors_.end()) {
            complain(Severity::warning, folder,
                     "this symbolic link leads back to a folder that holds it, so it is passed over", "link-loop");
            return;
        }
        ancestors_.push_back(real);
        for (fs::directory_iterator entry(folder / ".", error), end; entry != end; entry.increment(error))
            add_entry(*entry, folder / entry->path().filename(), relative / entry->path().filename());
        ancestors_.pop_back();
        if (error)
            complain(Severity::error, folder, "cannot read the folder: " + error.message(), "cannot-read");
    }

private:
    static bool matches(const std::vector<std::string>& globs, const Path& path, const Path& relative) {
        // A glob with folders may be written from the current folder, as a shell would complete it.
        const auto as_typed = [&](const std::string& glob) {
            return split(glob, "/").size() > 1 && matches_glob(glob, to_text(path));
        };
        return !globs.empty() &&
               (matches_any_glob(globs, to_text(relative)) || std::any_of(globs.begin(), globs.end(), as_typed));
    }

    void add_entry(const fs::directory_entry& entry, const Path& path, const Path& relative) {
        // Version control, editors and macOS keep copies and shadows of files under such names.
        const std::string name = to_text(path.filename());
        if (name.starts_with('.') || name == "__MACOSX")
            return;
        std::error_code ignored;
        if (!entry.is_directory(ignored)) {
            if (looks_like_model(path))
                add_file(path, relative);
            return;
        }
        const bool is_output = fs::equivalent(path, to_path(options_.output), ignored);
        if (!is_output && !matches(options_.ignore, path, relative))
            add_folder(path, relative);
    }

    void complain(Severity severity, const Path& folder, std::string message, const char* code) {
        discovery_.problems.push_back({severity, to_text(folder), 0, std::move(message), code});
    }

    const RunOptions& options_;
    Discovery& discovery_;
    std::vector<Path> ancestors_;
};

} // namespace

Discovery discover(const std::vector<std::string>& operands, const RunOptions& options) {
    Discovery discovery;
    std::vector<Path> paths;
    for (const std::string& operand : operands) {
        if (operand.starts_with('@')) {
            discovery.lists.push_back(operand.substr(1));
            read_list(to_path(discovery.lists.back()), paths);
        } else {
            paths.push_back(without_dots(to_path(operand)));
        }
    }

    const Path root = common_folder(paths);
    Search search(options, discovery);
    for (const Path& path : paths) {
        const Path relative = relative_to(root, path);
        if (!is_folder(path / ".")) {
            search.add_file(path, relative);
            continue;
        }
        search.add_folder(path, relative);
        if (discovery.first_folder.empty())
            discovery.first_folder = path / ".";
    }

    sort_without_repeats(discovery.models);
    return discovery;
}

} // namespace meshc
