#include "lib/inspect/diff.h"

#include "formats/packing/pack_file.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/parallel.h"
#include "lib/inspect/compare_geometry.h"
#include "lib/inspect/outline.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace meshc {
namespace {

using Lines = std::vector<std::string>;

const std::string& pairing_name(const Fact& fact) {
    return fact.name;
}

const std::string& pairing_name(const Subject& subject) {
    return subject.title;
}

const std::string& pairing_name(const std::string& path) {
    return path;
}

/// Calls `compare` on each two items that have the same name. For an item with no partner, adds a line that starts
/// with `prefix`.
template <class Item, class Compare>
void pair_by_name(const std::vector<Item>& first, const std::vector<Item>& second, const std::string& prefix,
                  Lines& lines, const Compare& compare) {
    std::multimap<std::string_view, const Item*> unpaired;
    for (const Item& item : second)
        unpaired.emplace(pairing_name(item), &item);

    for (const Item& item : first) {
        const std::string& name = pairing_name(item);
        const auto partner = unpaired.lower_bound(name); // Items that share a name pair up in order.
        if (partner == unpaired.end() || partner->first != name) {
            lines.push_back(fmt::format("{}{} is only in the first", prefix, name));
            continue;
        }
        compare(item, *partner->second);
        unpaired.erase(partner);
    }
    for (const auto& [name, item] : unpaired)
        lines.push_back(fmt::format("{}{} is only in the second", prefix, name));
}

/// Empty if the facts agree.
std::string describe_difference(const Fact& a, const Fact& b, float tolerance) {
    if (!a.compared)
        return {};
    if (a.text != b.text)
        return fmt::format("{} was {}, and is {}", a.name, a.text, b.text);
    if (a.numbers.size() != b.numbers.size())
        return fmt::format("{} had {}, and has {}", a.name, counted(a.numbers.size(), "number"), b.numbers.size());

    float max_error = 0;
    for (std::size_t at = 0; at < a.numbers.size(); ++at)
        max_error = std::max(max_error, std::abs(a.numbers[at] - b.numbers[at]));
    if (max_error > tolerance)
        return fmt::format("{} differs by {:.6g}", a.name, max_error);
    return {};
}

/// Leaves out the default facts that `others` lacks.
std::vector<Fact> facts_to_pair(const std::vector<Fact>& facts, const std::vector<Fact>& others) {
    std::set<std::string_view> other_names;
    for (const Fact& other : others)
        other_names.insert(other.name);
    std::vector<Fact> kept;
    for (const Fact& fact : facts)
        if (!fact.is_default || other_names.contains(fact.name))
            kept.push_back(fact);
    return kept;
}

void compare_facts(const std::vector<Fact>& first, const std::vector<Fact>& second, const std::string& prefix,
                   float tolerance, Lines& lines) {
    const std::vector<Fact> from_first = facts_to_pair(first, second);
    const std::vector<Fact> from_second = facts_to_pair(second, first);
    pair_by_name(from_first, from_second, prefix, lines, [&](const Fact& a, const Fact& b) {
        const std::string difference = describe_difference(a, b, tolerance);
        if (!difference.empty())
            lines.push_back(prefix + difference);
    });
}

void compare_parts(PartContents a, PartContents b, const std::string& prefix, float tolerance, Lines& lines) {
    compare_facts(a.joints, b.joints, prefix, tolerance, lines);
    for (const std::string& line : compare_geometry(std::move(a.geometry), std::move(b.geometry), tolerance))
        lines.push_back(prefix + line);
}

/// `parents` is the titles of the enclosing subjects, each followed by a comma.
void compare_subjects(const std::vector<Subject>& first, const std::vector<Subject>& second, const std::string& parents,
                      float tolerance, Lines& lines) {
    pair_by_name(first, second, parents, lines, [&](const Subject& a, const Subject& b) {
        const std::string path = parents + a.title;
        compare_facts(a.facts, b.facts, path + ": ", tolerance, lines);
        if (a.decode && b.decode)
            compare_parts(a.decode(), b.decode(), path + ": ", tolerance, lines);
        compare_subjects(a.children, b.children, path + ", ", tolerance, lines);
    });
}

/// Sorted, and relative to the folder.
std::vector<std::string> pack_paths(const Path& folder) {
    const std::set<std::string> paths = pack::files_under(folder);
    return {paths.begin(), paths.end()};
}

Lines diff_files(const Path& a, const Path& b, float tolerance) {
    try {
        const pack::PackFile first = pack::open_file(a);
        const pack::PackFile second = pack::open_file(b);
        if (first.contents.bytes == second.contents.bytes)
            return {};
        return diff_packs(first, second, tolerance);
    } catch (const Error& error) {
        return {error.file + " cannot be compared: " + error.what()};
    }
}

} // namespace

Lines diff_packs(const pack::Pack& a, const pack::Pack& b, float tolerance) {
    const std::vector<Subject> first = outline_of(a, tolerance);
    std::vector<Subject> second = outline_of(b, tolerance);
    if (a.models.size() == 1 && b.models.size() == 1)
        second.back().title = first.back().title; // Models come last in an outline.

    Lines lines;
    compare_subjects(first, second, "", tolerance, lines);
    return lines;
}

Lines diff_folders(const Path& a, const Path& b, float tolerance) {
    const std::vector<std::string> first = pack_paths(a);
    const std::vector<std::string> second = pack_paths(b);
    if (first.empty() && second.empty())
        throw Error("no-packs", "neither folder has a .meshpack file, so nothing was compared", 0, to_text(a));

    Lines lines;
    std::vector<std::string> common_paths;
    pair_by_name(first, second, "", lines,
                 [&](const std::string& path, const std::string& /*same*/) { common_paths.push_back(path); });

    std::vector<Lines> differences(common_paths.size());
    parallel_tasks(common_paths.size(), [&](Index file) {
        const Path relative = to_path(common_paths[file]);
        differences[file] = diff_files(a / relative, b / relative, tolerance);
    });
    for (std::size_t file = 0; file < common_paths.size(); ++file)
        for (const std::string& line : differences[file])
            lines.push_back(common_paths[file] + ": " + line);
    return lines;
}

} // namespace meshc
