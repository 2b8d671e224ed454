#include "lib/build/texture_hints.h"

#include "formats/support/system/side_files.h"
#include "lib/compile/textures/image_messages.h"

namespace meshc {
namespace {

/// Nobody asked for this search, and a model may lie at the top of a whole drive.
constexpr std::size_t max_hint_entries = 100'000;

} // namespace

std::size_t TextureHints::add_to(std::vector<Diagnostic>& diagnostics) {
    if (!input_folder_)
        return 0;
    const Path& root = *input_folder_;
    std::size_t hint_count = 0;
    for (Diagnostic& diagnostic : diagnostics) {
        const std::string& written = diagnostic.missing_file;
        if (written.empty())
            continue;
        const FileTree& tree = tree_ ? *tree_ : tree_.emplace(root, max_hint_entries);
        const Path model_folder = to_path(diagnostic.file).parent_path();
        const TreeMatch match = best_match(written, model_folder, root, tree.files_named(last_name_of(written)));
        if (match.file.empty())
            continue;
        const std::string file = to_text(without_dots(root / to_path(match.file)));
        replace_texture_advice(diagnostic,
                               fmt::format("there is {}, which {} would find", file, texture_tree_flag(root)));
        ++hint_count;
    }
    return hint_count;
}

std::string texture_tree_flag(const Path& root) {
    const std::string folder = to_text(root);
    const bool needs_quotes = folder.find_first_of(" &()';") != std::string::npos;
    return "--texture-tree " + (needs_quotes ? '"' + folder + '"' : folder);
}

} // namespace meshc
