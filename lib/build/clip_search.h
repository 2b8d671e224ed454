// Turns the patterns of `--clips` into files. That happens before a job runs, so the files are part of its settings,
// and a cache sees one that has started to match.
#pragma once

#include "formats/support/diagnostics.h"
#include "lib/build/discover.h"
#include "lib/compile/settings.h"

#include <map>

namespace meshc {

/// Lists each folder once, so it must not outlive one run.
class ClipSearch {
public:
    /// The files that one pattern stands for, in the order of their names.
    struct Matches {
        std::vector<Path> files;
        std::vector<std::string> keys; ///< The `comparable_path` of each.
    };

    /// A path with `{model}` is tried from the model's folder and then from its own, and any other in the opposite
    /// order. Wildcards take only the kinds of file that meshc reads. A plain path that is missing gives itself. The
    /// result lives as long as the search.
    const Matches& find(const ClipFiles& pattern, const Path& model);

    /// Puts the files in place of the patterns: each once, and not the model itself.
    void resolve(const Path& model, std::vector<ClipFiles>& patterns);

    /// A message about `file` for each pattern that `resolve` has met, and that matched for no model.
    std::vector<Diagnostic> unmatched_patterns(const std::string& file) const;

private:
    using Listing = std::multimap<std::string, std::string>; ///< Names, by their form for comparing.

    const Listing& list_files(const Path& folder);
    std::vector<Path> expand(const Path& pattern);
    const Matches& matches_of(const Path& pattern, bool must_exist);

    std::map<std::string, Listing> listings_;
    std::map<std::pair<std::string, bool>, Matches> matches_;
    std::map<std::string, bool> has_matched_; ///< By pattern, as written.
};

/// For where no folder can be listed: only replaces `{model}`, and counts such a path from the model's folder. Throws
/// a UsageError for a wildcard.
void resolve_clips_without_disk(const Path& model, std::vector<ClipFiles>& patterns);

/// Removes the models that are only clip files of others. `patterns` has the patterns of each model. Models that are
/// each other's clip files, and no other's, all stay.
void remove_clip_files(std::span<const std::vector<ClipFiles>> patterns, ClipSearch& search,
                       std::vector<FoundModel>& models);

} // namespace meshc
