#include "lib/compile/animation/clip_names.h"

#include "formats/support/text.h"

#include <algorithm>
#include <set>

namespace meshc {
namespace {

/// What tools call a take that the artist has not named, as `take_word` gives it.
constexpr std::string_view default_take_words =
    "action anim animation animationset animset animstack armatureaction cdanimationtake cinemadmain clip "
    "combinedanim default defaultaction defaulttake global main mixamocom motion scene take takedefault unnamed "
    "unrealtake untitled";

/// In lower case, without digits and punctuation.
std::string take_word(std::string_view name) {
    constexpr std::string_view ignored = "0123456789 _.-:";
    std::string word = to_lower(name);
    std::erase_if(word, [&](char letter) { return ignored.find(letter) != std::string_view::npos; });
    return word;
}

/// Blender puts the object before a take's name, and the layer after it: `Armature|mixamo.com|Layer0`.
bool is_default_take_name(std::string_view name) {
    std::string word;
    for (const std::string_view part : split(name, "|")) {
        std::string part_word = take_word(part);
        if (part_word != "layer" && part_word != "baselayer")
            word = std::move(part_word);
    }
    const std::vector<std::string_view> defaults = split(default_take_words, " ");
    return word.empty() || std::find(defaults.begin(), defaults.end(), word) != defaults.end();
}

/// `attack` for `hero@attack.fbx` and for `attack.fbx`.
std::string clip_name_of_file(const Path& file) {
    const std::string stem = to_valid_utf8(to_text(file.stem()));
    const std::string after_model = stem.substr(stem.find('@') + 1);
    return after_model.empty() ? stem : after_model;
}

/// `name_counts` are over all the model's clips. `takes` are those of one file.
void name_after_file(const Path& file, const std::map<std::string, Index>& name_counts, std::span<Clip> takes) {
    const std::string base = clip_name_of_file(file);
    const auto is_unnamed = [](const Clip& take) { return is_default_take_name(take.name); };
    const bool has_several_unnamed = std::count_if(takes.begin(), takes.end(), is_unnamed) > 1;
    Index unnamed_count = 0;
    for (Clip& take : takes) {
        if (is_unnamed(take)) {
            ++unnamed_count;
            take.name = has_several_unnamed ? fmt::format("{}_{}", base, unnamed_count) : base;
        } else if (name_counts.at(take.name) > 1) {
            take.name = takes.size() > 1 ? fmt::format("{}_{}", base, take.name) : base;
        }
    }
}

/// The first clip of a name keeps it.
void number_repeated_names(std::vector<Clip>& clips, Diagnostics& diagnostics) {
    std::set<std::string> taken;
    for (const Clip& clip : clips)
        taken.insert(clip.name);
    std::map<std::string, Index> last_numbers;
    for (Clip& clip : clips) {
        const auto [last_number, is_first] = last_numbers.try_emplace(clip.name, 1);
        if (is_first)
            continue;
        std::string name = clip.name;
        while (!taken.insert(name).second)
            name = fmt::format("{}_{}", clip.name, ++last_number->second);
        diagnostics.note("clip-renamed",
                         fmt::format(R"(two clips are called "{}", so the later is now "{}"; --clip can rename it)",
                                     clip.name, name));
        clip.name = std::move(name);
    }
}

} // namespace

void name_added_clips(std::span<const AddedClips> files, std::vector<Clip>& clips, Diagnostics& diagnostics) {
    std::map<std::string, Index> name_counts;
    for (const Clip& clip : clips)
        ++name_counts[clip.name];
    for (const AddedClips& added : files)
        name_after_file(added.file, name_counts, std::span(clips).subspan(added.first, added.count));
    number_repeated_names(clips, diagnostics);
}

} // namespace meshc
