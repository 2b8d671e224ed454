#include "lib/build/clip_search.h"

#include "formats/support/system/folder_index.h"
#include "formats/support/text.h"
#include "lib/build/wildcards.h"
#include "lib/compile/importers.h"
#include "lib/compile/override_images.h"

#include <algorithm>
#include <set>

namespace meshc {
namespace {

constexpr const char* wildcard_signs = "*?";

bool has_model_placeholder(const std::string& pattern) {
    return pattern.find(model_placeholder) != std::string::npos;
}

bool has_wildcard_sign(const std::string& pattern) {
    return pattern.find_first_of(wildcard_signs) != std::string::npos;
}

std::string name_for_comparing(std::string_view name) {
    return to_lower(os::comparable_name(name));
}

/// Unlike `looks_like_model`, it takes the formats that hold only motion, such as BVH.
bool has_importer(const std::string& lower_name) {
    for (const Importer& importer : importers())
        for (const std::string& extension : importer.extensions)
            if (lower_name.ends_with(extension))
                return true;
    return false;
}

/// With forward slashes, since a settings file serves every system.
Path path_for_model(const ClipFiles& pattern, const Path& model) {
    std::string text = to_text(pattern.path);
    std::replace(text.begin(), text.end(), '\\', '/');
    return to_path(with_model_name(text, model));
}

Path counted_from(const Path& folder, const Path& path) {
    return is_absolute_path(path) ? path : folder / path;
}

using MatchSet = std::set<const ClipSearch::Matches*>;

/// By model: whether it is a clip file of another. Many models may share one long list, so each list is read once.
std::vector<bool> find_claimed_models(std::span<const MatchSet> lists, std::span<const std::string> model_keys) {
    std::map<const ClipSearch::Matches*, std::size_t> user_counts;
    for (const MatchSet& own_lists : lists)
        for (const ClipSearch::Matches* list : own_lists)
            ++user_counts[list];
    std::map<std::string, MatchSet> lists_by_file;
    for (const auto& [list, count] : user_counts)
        for (const std::string& key : list->keys)
            lists_by_file[key].insert(list);

    std::vector<bool> is_claimed(lists.size());
    for (std::size_t model = 0; model < lists.size(); ++model)
        for (const ClipSearch::Matches* list : lists_by_file[model_keys[model]])
            if (user_counts[list] > lists[model].count(list))
                is_claimed[model] = true;
    return is_claimed;
}

} // namespace

const ClipSearch::Listing& ClipSearch::list_files(const Path& folder) {
    const auto [entry, is_new] = listings_.try_emplace(to_text(folder));
    Listing& listing = entry->second;
    if (!is_new)
        return listing;
    try {
        for (const os::FolderEntry& file : os::list_folder(folder / "."))
            if (!file.is_folder && !is_hidden_entry(file))
                listing.emplace(name_for_comparing(to_text(file.name)), to_text(file.name));
    } catch (const std::system_error&) {
        listing.clear(); // There is no such folder, so nothing matches.
    }
    return listing;
}

std::vector<Path> ClipSearch::expand(const Path& pattern) {
    if (is_file(pattern))
        return {in_case_on_disk(pattern)};
    const std::string name = name_for_comparing(to_text(pattern.filename()));
    const std::string prefix = name.substr(0, name.find_first_of(wildcard_signs));
    std::vector<Path> files;
    for (const Path& folder : expand_wildcards(pattern.parent_path())) {
        const Listing& listing = list_files(folder);
        std::set<std::string> names;
        for (auto file = listing.lower_bound(prefix); file != listing.end() && file->first.starts_with(prefix); ++file)
            if (matches_wildcards(name, file->first) && has_importer(file->first))
                names.insert(file->second);
        for (const std::string& match : names)
            files.push_back(folder / to_path(match));
    }
    return files;
}

const ClipSearch::Matches& ClipSearch::matches_of(const Path& pattern, bool must_exist) {
    const auto [entry, is_new] = matches_.try_emplace({to_text(pattern), must_exist});
    Matches& matches = entry->second;
    if (is_new) {
        matches.files = must_exist ? expand(pattern) : std::vector{pattern};
        for (const Path& file : matches.files)
            matches.keys.push_back(comparable_path(plain_absolute(file)));
    }
    return matches;
}

const ClipSearch::Matches& ClipSearch::find(const ClipFiles& pattern, const Path& model) {
    const std::string written = to_text(pattern.path);
    const Path path = path_for_model(pattern, model);
    std::array places = {counted_from(pattern.folder, path), counted_from(model.parent_path(), path)};
    if (has_model_placeholder(written))
        std::swap(places[0], places[1]);
    for (const Path& place : places)
        if (const Matches& matches = matches_of(place, true); !matches.files.empty())
            return matches;
    return matches_of(places[0], has_model_placeholder(written) || has_wildcard_sign(written));
}

void ClipSearch::resolve(const Path& model, std::vector<ClipFiles>& patterns) {
    if (patterns.empty())
        return;
    const std::string model_key = comparable_path(plain_absolute(model));
    std::set<std::string> seen;
    std::vector<ClipFiles> files;
    for (const ClipFiles& pattern : patterns) {
        bool& has_matched = has_matched_[to_text(pattern.path)];
        const Matches& matches = find(pattern, model);
        for (std::size_t match = 0; match < matches.files.size(); ++match) {
            if (matches.keys[match] == model_key)
                continue;
            has_matched = true;
            if (seen.insert(matches.keys[match]).second)
                files.push_back({matches.files[match]});
        }
    }
    patterns = std::move(files);
}

std::vector<Diagnostic> ClipSearch::unmatched_patterns(const std::string& file) const {
    std::vector<Diagnostic> messages;
    for (const auto& [pattern, has_matched] : has_matched_) {
        if (has_matched)
            continue;
        // One settings file serves characters and props, which may be built one at a time.
        const Severity severity = has_model_placeholder(pattern) ? Severity::note : Severity::warning;
        messages.push_back(
            {severity, file, 0, fmt::format("--clips {}: no other model file matches", pattern), "no-clip-files"});
    }
    return messages;
}

void resolve_clips_without_disk(const Path& model, std::vector<ClipFiles>& patterns) {
    for (ClipFiles& pattern : patterns) {
        const std::string written = to_text(pattern.path);
        if (has_wildcard_sign(written))
            throw UsageError("bad-option",
                             fmt::format("--clips {}: wildcards need the disk; name each of the files", written));
        const Path folder = has_model_placeholder(written) ? model.parent_path() : pattern.folder;
        pattern = {counted_from(folder, path_for_model(pattern, model))};
    }
}

void remove_clip_files(std::span<const std::vector<ClipFiles>> patterns, ClipSearch& search,
                       std::vector<FoundModel>& models) {
    MESHC_ASSERT(patterns.size() == models.size());
    if (std::all_of(patterns.begin(), patterns.end(), [](const auto& own) { return own.empty(); }))
        return;
    std::vector<MatchSet> lists(models.size());
    std::vector<std::string> keys;
    for (std::size_t model = 0; model < models.size(); ++model) {
        keys.push_back(comparable_path(plain_absolute(models[model].path)));
        for (const ClipFiles& pattern : patterns[model])
            lists[model].insert(&search.find(pattern, models[model].path));
    }

    // Only the claim of a model that is sure to be built counts.
    const std::vector<bool> is_contested = find_claimed_models(lists, keys);
    for (std::size_t model = 0; model < models.size(); ++model)
        if (is_contested[model])
            lists[model].clear();
    const std::vector<bool> is_clip_file = find_claimed_models(lists, keys);

    std::vector<FoundModel> kept;
    for (std::size_t model = 0; model < models.size(); ++model)
        if (!is_clip_file[model])
            kept.push_back(std::move(models[model]));
    models = std::move(kept);
}

} // namespace meshc
