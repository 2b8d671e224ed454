#include "formats/support/system/side_files.h"

#include "formats/support/text.h"

#include <algorithm>

namespace meshc {
namespace {

/// No folder tree is deeper, and each tail costs a look at the disk.
constexpr std::size_t most_tail_names = 16;

/// Also true of `C:name` and `file://host/name`.
bool is_absolute(std::string_view path) {
    return path.starts_with('/') || path.starts_with('\\') || (path.size() > 1 && path[1] == ':') ||
           path.find(":/") != std::string_view::npos;
}

/// Without a drive or a scheme, and with `..` only at the start.
std::vector<std::string> names_in(std::string_view path) {
    std::vector<std::string> names;
    for (const std::string_view name : split(is_absolute(path) ? path.substr(path.rfind(':') + 1) : path, "/\\")) {
        if (name == ".." && !names.empty() && names.back() != "..")
            names.pop_back();
        else if (name != ".")
            names.emplace_back(name);
    }
    return names;
}

/// Longest first.
std::vector<std::string> tails_of(std::string_view written) {
    const std::vector<std::string> names = names_in(written);
    std::vector<std::string> tails;
    for (std::size_t first = 0; first < names.size(); ++first)
        if ((first == 0 && !is_absolute(written)) || (names[first] != ".." && names.size() - first <= most_tail_names))
            tails.push_back(join({names.begin() + static_cast<std::ptrdiff_t>(first), names.end()}, "/"));
    return tails;
}

/// As many of the last names of `found` as `tail` has.
std::string respelled(const std::string& tail, const Path& found) {
    const std::string text = to_text(found);
    return to_valid_utf8(text.substr(text.size() - std::min(tail.size(), text.size())));
}

} // namespace

void SideFiles::add_archived(const std::string& name, std::function<FileContents()> read) {
    archived_.emplace(to_lower(name), std::move(read));
}

std::optional<SideFiles::Found> SideFiles::open(std::string_view written) {
    const std::vector<std::string> tails = tails_of(written);
    for (const std::string& tail : tails)
        if (const auto entry = archived_.find(to_lower(tail)); entry != archived_.end())
            return Found{tail, entry->second()};
    for (const std::string& tail : tails)
        for (const Path& folder : folders_)
            if (const std::optional<Path> found = files_.find(folder / to_path(tail)))
                return Found{respelled(tail, *found), files_.read(*found), *found};
    return std::nullopt;
}

std::string portable_name(std::string_view written) {
    const std::vector<std::string> names = names_in(written);
    return is_absolute(written) && !names.empty() ? names.back() : join(names, "/");
}

} // namespace meshc
