#include "lib/inspect/diff.h"

#include "formats/packing/pack_file.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/parallel.h"
#include "formats/support/text.h"
#include "lib/inspect/compare_geometry.h"
#include "lib/inspect/outline.h"

#include <map>

namespace meshc {
namespace {

using Lines = std::vector<std::string>;

/// Calls `compare` on the items with one name, and adds a line for each that has no partner.
template <class Item, class Compare>
void pair_up(const std::vector<Item>& a, const std::vector<Item>& b, std::string Item::*name, const std::string& where,
             Lines& lines, const Compare& compare) {
    std::multimap<std::string_view, const Item*> unpaired;
    for (const Item& item : b)
        unpaired.emplace(item.*name, &item);
    for (const Item& item : a) {
        const auto partner = unpaired.lower_bound(item.*name);
        if (partner == unpaired.end() || partner->first != item.*name) {
            lines.push_back(where + item.*name + " is only in the first");
            continue;
        }
        compare(item, *partner->second);
        unpaired.erase(partner);
    }
    for (const auto& [title, item] : unpaired)
        lines.push_back(where + item->*name + " is only in the second");
}

std::optional<std::string> compare_facts(const Fact& a, const Fact& b, float tolerance) {
    if (a.text != b.text)
        return fmt::format("{} was {}, and is {}", a.name, a.text, b.text);
    if (a.numbers.size() != b.numbers.size())
        return fmt::format("{} had {}, and has {}", a.name, counted(a.numbers.size(), "number"), b.numbers.size());
    float gap = 0;
    for (std::size_t at = 0; at < a.numbers.size(); ++at)
        gap = std::max(gap, std::abs(a.numbers[at] - b.numbers[at]));
    return gap > tolerance ? std::optional(fmt::format("{} differs by {:.6g}", a.name, gap)) : std::nullopt;
}

void compare_subjects(const std::vector<Subject>& first, const std::vector<Subject>& second, const std::string& parents,
                      float tolerance, Lines& lines) {
    pair_up(first, second, &Subject::title, parents, lines, [&](const Subject& a, const Subject& b) {
        const std::string where = parents + a.title + ": ";
        pair_up(a.facts, b.facts, &Fact::name, where, lines, [&](const Fact& x, const Fact& y) {
            if (const std::optional<std::string> line = compare_facts(x, y, tolerance); line && x.compared)
                lines.push_back(where + *line);
        });
        if (a.geometry && b.geometry)
            for (const std::string& line : compare_geometry(a.geometry(), b.geometry(), tolerance))
                lines.push_back(where + line);
        compare_subjects(a.children, b.children, parents + a.title + ", ", tolerance, lines);
    });
}

struct PackName {
    std::string path;
};

std::vector<PackName> pack_names(const Path& folder) {
    std::vector<PackName> names;
    for (const std::string& path : pack::files_under(folder))
        names.push_back({path});
    return names;
}

Lines diff_files(const Path& a, const Path& b, float tolerance) {
    try {
        const pack::PackFile first = pack::open_file(a), second = pack::open_file(b);
        return first.contents.bytes == second.contents.bytes ? Lines{} : diff_packs(first, second, tolerance);
    } catch (const Error& error) {
        return {error.file + " cannot be compared: " + error.what()};
    }
}

} // namespace

Lines diff_packs(const pack::Pack& a, const pack::Pack& b, float tolerance) {
    const std::vector<Subject> first = outline_of(a);
    std::vector<Subject> second = outline_of(b);
    if (a.models.size() == 1 && b.models.size() == 1)
        second.back().title = first.back().title;
    Lines lines;
    compare_subjects(first, second, "", tolerance, lines);
    return lines;
}

Lines diff_folders(const Path& a, const Path& b, float tolerance) {
    const std::vector<PackName> first = pack_names(a), second = pack_names(b);
    if (first.empty() && second.empty())
        throw Error("no-packs", "neither folder has a .meshpack file, so nothing was compared", 0, to_text(a));
    Lines lines, shared;
    pair_up(first, second, &PackName::path, "", lines,
            [&](const PackName& name, const PackName&) { shared.push_back(name.path); });
    std::vector<Lines> differences(shared.size());
    parallel_tasks(shared.size(), [&](Index at) {
        differences[at] = diff_files(a / to_path(shared[at]), b / to_path(shared[at]), tolerance);
    });
    for (std::size_t at = 0; at < shared.size(); ++at)
        for (const std::string& line : differences[at])
            lines.push_back(shared[at] + ": " + line);
    return lines;
}

} // namespace meshc
