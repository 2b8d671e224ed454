#include "lib/build/wildcards.h"

#include "formats/support/text.h"

#include <algorithm>

namespace meshc {
namespace {

bool has_wildcard(std::string_view name) {
    return name.find_first_of("*?") != std::string_view::npos;
}

/// Sorted. There are none if the folder cannot be read, or is a file.
std::vector<std::string> names_matching(const Path& folder, std::string_view pattern) {
    std::vector<std::string> names;
    try {
        for (const os::FolderEntry& entry : os::list_folder(folder / ".")) {
            const std::string name = to_text(entry.name);
            const bool is_hidden = entry.is_protected || (name.starts_with('.') && !pattern.starts_with('.'));
            if (!is_hidden && matches_wildcards(os::comparable_name(pattern), os::comparable_name(name)))
                names.push_back(name);
        }
    } catch (const std::system_error&) {
        return {};
    }
    std::sort(names.begin(), names.end());
    return names;
}

} // namespace

bool is_wildcard_pattern(const Path& path) {
    const std::vector<std::string> names = parts_of(path).names;
    return std::any_of(names.begin(), names.end(), has_wildcard) && !is_present(path);
}

std::vector<Path> expand_wildcards(const Path& path) {
    if (!is_wildcard_pattern(path))
        return {path};
    const PathParts pattern = parts_of(path);
    std::vector<Path> matches{to_path(pattern.root)};
    for (const std::string& name : pattern.names) {
        std::vector<Path> deeper;
        for (const Path& folder : matches)
            for (const std::string& match : has_wildcard(name) ? names_matching(folder, name) : std::vector{name})
                deeper.push_back(folder / to_path(match));
        matches = std::move(deeper);
    }
    const bool wants_folders = !path.has_filename();
    std::erase_if(matches, [&](const Path& match) { return wants_folders ? !is_folder(match) : !is_present(match); });
    if (matches.empty())
        return {path};
    return matches;
}

} // namespace meshc
