#include "formats/support/system/folder_index.h"

#include "formats/support/text.h"

#include <algorithm>
#include <deque>
#include <set>

namespace meshc {
namespace {

/// In byte order. There are none if the folder cannot be read.
std::vector<os::FolderEntry> sorted_entries(const Path& folder) {
    try {
        std::vector<os::FolderEntry> entries = os::list_folder(folder / ".");
        std::sort(entries.begin(), entries.end(),
                  [](const os::FolderEntry& a, const os::FolderEntry& b) { return a.name < b.name; });
        return entries;
    } catch (const std::system_error&) {
        return {};
    }
}

/// The folders of a tree that are still to be listed, as paths from its root. Links come last, so that a folder is
/// known by its own name if it has one in the tree.
class FolderQueue {
public:
    explicit FolderQueue(const Path& root) : root_(root), folders_{Path()} {
        for (const Path& folder : folders_above(root))
            if (const std::optional<os::FileId> id = os::id_of(folder / "."))
                seen_.insert(*id);
        if (const std::optional<os::FileId> id = os::id_of(root / "."))
            seen_.erase(*id); // A link may make it one of those above.
    }

    void add(const Path& folder, bool is_link) { (is_link ? links_ : folders_).push_back(folder); }

    std::optional<Path> next() {
        while (!folders_.empty() || !links_.empty()) {
            const bool is_link = folders_.empty();
            std::deque<Path>& queue = is_link ? links_ : folders_;
            Path folder = std::move(queue.front());
            queue.pop_front();
            // Where the file system cannot tell folders apart, any link might be a loop.
            const std::optional<os::FileId> id = os::id_of(root_ / folder / ".");
            const bool is_new = id ? seen_.insert(*id).second : !is_link;
            if (is_new)
                return folder;
        }
        return std::nullopt;
    }

private:
    Path root_;
    std::deque<Path> folders_;
    std::deque<Path> links_;
    std::set<os::FileId> seen_;
};

} // namespace

bool is_hidden_entry(const os::FolderEntry& entry) {
    const std::string name = to_text(entry.name);
    return name.starts_with('.') || name == "__MACOSX" || entry.is_protected;
}

FileTree::FileTree(const Path& root, std::size_t max_entries) {
    FolderQueue queue(root);
    std::size_t entry_count = 0;
    while (entry_count < max_entries) {
        const std::optional<Path> folder = queue.next();
        if (!folder)
            break;
        for (const os::FolderEntry& entry : sorted_entries(root / *folder)) {
            ++entry_count;
            if (is_hidden_entry(entry))
                continue;
            const Path path = *folder / entry.name;
            if (entry.is_folder)
                queue.add(path, entry.is_link);
            else if (!entry.is_link || is_file(root / path))
                files_[to_lower(to_text(entry.name))].push_back(to_text(path));
        }
    }
    for (auto& [name, paths] : files_)
        std::sort(paths.begin(), paths.end());
}

std::span<const std::string> FileTree::files_named(std::string_view name) const {
    const auto found = files_.find(to_lower(name));
    if (found == files_.end())
        return {};
    return found->second;
}

std::optional<Path> FolderIndex::find_in_any_case(const Path& path) {
    Path found = os::paths_ignore_case ? in_case_on_disk(path) : spelled_as_on_disk(path);
    if (found.empty() || !is_file(found))
        return std::nullopt;
    return found;
}

const FileTree& FolderIndex::tree(const Path& root) {
    const std::scoped_lock lock(mutex_);
    return trees_.try_emplace(comparable_path(root), root).first->second;
}

/// Empty if there is no such file or folder.
Path FolderIndex::spelled_as_on_disk(const Path& path) {
    if (!path.has_relative_path() || is_present(path))
        return path;
    const Path given_folder = path.parent_path();
    const Path folder = spelled_as_on_disk(given_folder);
    if (folder.empty() && !given_folder.empty())
        return {};
    if (folder != given_folder && is_present(folder / path.filename()))
        return folder / path.filename();
    const Listing& names = listing(folder);
    const auto name = names.find(to_lower(to_text(path.filename())));
    return name == names.end() ? Path() : folder / name->second;
}

/// Of several names that differ only in case, it has the first in byte order.
const FolderIndex::Listing& FolderIndex::listing(const Path& folder) {
    const std::scoped_lock lock(mutex_);
    const auto [known, is_new] = listings_.try_emplace(to_text(folder));
    if (is_new) {
        for (const os::FolderEntry& entry : sorted_entries(folder))
            known->second.try_emplace(to_lower(to_text(entry.name)), entry.name);
    }
    return known->second;
}

} // namespace meshc
