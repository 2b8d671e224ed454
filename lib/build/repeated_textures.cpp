#include "lib/build/repeated_textures.h"

#include "lib/inspect/table.h"

namespace meshc {
namespace {

// Less than either is not worth a note.
constexpr std::size_t min_copies = 3;
constexpr std::uint64_t min_saved_bytes = 1 << 16;

struct Copies {
    const EmbeddedTexture* first = nullptr;
    std::size_t count = 0;

    std::uint64_t spare_bytes() const { return (count - 1) * first->bytes; }
};

} // namespace

std::optional<std::string> describe_repeated_textures(std::span<const JobResult> results) {
    std::map<std::uint64_t, Copies> by_identity;
    for (const JobResult& result : results) {
        for (const EmbeddedTexture& texture : result.embedded_textures) {
            Copies& copies = by_identity.try_emplace(texture.identity, Copies{&texture}).first->second;
            ++copies.count;
        }
    }

    std::uint64_t saved_bytes = 0;
    const Copies* worst = nullptr;
    for (const auto& [identity, copies] : by_identity) {
        saved_bytes += copies.spare_bytes();
        if (copies.count >= min_copies && (worst == nullptr || copies.spare_bytes() > worst->spare_bytes()))
            worst = &copies;
    }
    if (worst == nullptr || saved_bytes < min_saved_bytes)
        return std::nullopt;
    return fmt::format(
        "{} packs embed \"{}\"; --textures external stores each texture once, and would save {} bytes ({})",
        with_commas(worst->count), worst->first->name, with_commas(saved_bytes), format_size(saved_bytes));
}

} // namespace meshc
