// Opens a pack in place. Standard C++17, with no exceptions and no allocation.
#pragma once

#include "formats/pack/records.h"
#include "formats/pack/table.h"

#include <string_view>

namespace meshc::pack {

/// A validated view of a pack's bytes: every index and range in every record may be used without a bounds check.
/// `pack.parts[level.parts]` gives the records of a range.
struct Pack : Sections<Table> {
    Header header{};
    Table<unsigned char> data;

    /// A name, as a NUL-terminated UTF-8 string.
    const char* text(Name name) const { return &strings[name]; }

    /// The contents of a vertex buffer, an index buffer or an embedded texture: `record.size` bytes.
    template <class Record>
    const unsigned char* bytes(const Record& record) const {
        return &data[record.offset];
    }

    /// The index of the first model with this name, or `none`.
    std::uint32_t find_model(std::string_view name) const;

    /// Where the model keeps this attribute, or null if it does not.
    const Attribute* find_attribute(const Model& model, Semantic semantic, std::uint32_t set = 0) const;

    /// The element that holds the attribute in this declaration, or null.
    const Element* find_element(const Declaration& declaration, const Attribute& attribute) const;

    /// The material's first texture in this role, or null.
    const TextureSlot* find_slot(const Material& material, TextureRole role) const;

    /// How to filter the texture that `find_slot` gives. Linear if there is none.
    Filter filter_of(const Material& material, TextureRole role) const;

    /// What the material's emissive map is multiplied by. The product is added to the lit and textured colour.
    Float3 emissive_map_factor(std::uint32_t material) const;

    /// How large a change from level 0 a viewer outside the model sees, in model units. `level` counts from the
    /// model's first. In a pack that stores no visible errors, it is the level's `error`.
    float visible_error(const Model& model, std::uint32_t level) const;

    /// The material that this one is a copy of, in another blend class; otherwise `material` itself.
    std::uint32_t original_material(std::uint32_t material) const;

    /// The subset that a material's parts belong to. In a model built with --keep-materials, it is the material's
    /// number in the source file, in a bundle too. Otherwise it is `original_material`.
    std::uint32_t subset_of(std::uint32_t material) const;
};

enum class Fault {
    none,
    misaligned, ///< The caller's memory does not start at a multiple of `memory_alignment`.
    not_a_pack,
    too_new, ///< A later major version, or a required section that this reader does not know.
    truncated,
    damaged,    ///< The checksum does not match.
    invalid,    ///< A record breaks a rule of the format.
    compressed, ///< It must go through `unpack` first, which is in <meshc/unpack.h>.
    too_large,  ///< Only from `unpack`: the plain pack needs more memory than it may have.
};

struct [[nodiscard]] Status {
    Fault fault = Fault::none;
    std::array<char, 160> message{}; ///< NUL-terminated ASCII; empty when there is no fault.

    bool ok() const { return fault == Fault::none; }
};

/// The alignment that `open` needs of the caller's memory. Anything from malloc or new has it.
inline constexpr std::size_t memory_alignment = 4;

/// Validates a whole file and points `pack` into it, or leaves `pack` empty. The bytes must outlive the view.
Status open(const void* bytes, std::size_t size, Pack& pack);

/// Whether the bytes start as a compressed pack does. It checks nothing more.
bool is_compressed(const void* bytes, std::size_t size);

} // namespace meshc::pack
