// Finding a pack's records as a user names them.
#pragma once

#include "formats/pack/reader.h"

#include <string>
#include <vector>

namespace meshc::pack {

/// The name of the part's node, or else of the model.
const char* part_name(const Pack& pack, const Model& model, const Part& part);

/// Linear in a pack with no samplers.
Filter slot_filter(const Pack& pack, std::uint32_t slot);

/// The material's number in its source file, which only a split material records; otherwise `none`.
std::uint32_t source_number(const Pack& pack, std::uint32_t material);

/// The earlier material that this one is a copy of, in another blend class; otherwise `none`.
std::uint32_t split_from(const Pack& pack, std::uint32_t material);

/// Throws a UsageError if the model has no such level.
const Level& level_of(const Pack& pack, const Model& model, std::uint32_t level);

/// Throws a UsageError that says which `names` the option could have been given instead of `wanted`.
[[noreturn]] void reject_name(std::string_view option, std::string_view wanted, const std::vector<std::string>& names);

/// The record that `wanted` names, or else numbers from 0; null if there is none.
template <class Record>
const Record* find_record(const Pack& pack, const Table<Record>& records, std::string_view wanted) {
    for (const Record& record : records)
        if (wanted == pack.text(record.name))
            return &record;
    for (std::uint32_t index = 0; index < records.size(); ++index)
        if (wanted == std::to_string(index))
            return &records[index];
    return nullptr;
}

template <class Record>
std::vector<std::string> names_of(const Pack& pack, const Table<Record>& records) {
    std::vector<std::string> names;
    for (const Record& record : records)
        names.emplace_back(pack.text(record.name));
    return names;
}

/// For each model, its clip of this name or number, or null. Throws a UsageError if no model has one.
std::vector<const Clip*> clips_named(const Pack& pack, std::string_view wanted);

} // namespace meshc::pack
