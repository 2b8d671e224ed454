// Opens a pack in place. Standard C++17, with no exceptions and no allocation.
#pragma once

#include "formats/pack/records.h"

#include <string_view>

namespace meshc::pack {

/// A view of records that may be longer than `T`, as those of a later minor version are.
template <class T>
class Table {
public:
    using value_type = T;

    class Iterator {
    public:
        Iterator(const unsigned char* at, std::size_t stride) : at_(at), stride_(stride) {}
        const T& operator*() const { return *reinterpret_cast<const T*>(at_); }
        bool operator!=(const Iterator& other) const { return at_ != other.at_; }
        Iterator& operator++() {
            at_ += stride_;
            return *this;
        }

    private:
        const unsigned char* at_;
        std::size_t stride_;
    };

    Table() = default;
    Table(const unsigned char* first, std::uint32_t count, std::size_t stride)
        : first_(first), count_(count), stride_(stride) {}

    std::uint32_t size() const { return count_; }
    bool empty() const { return count_ == 0; }
    /// Whether it points at a section, even an empty one.
    bool is_set() const { return first_ != nullptr; }
    bool holds(Range range) const { return range.first <= count_ && range.count <= count_ - range.first; }
    Iterator begin() const { return {first_, stride_}; }
    Iterator end() const { return {first_ + count_ * stride_, stride_}; }
    const T& operator[](std::uint32_t index) const { return *reinterpret_cast<const T*>(first_ + index * stride_); }
    Table operator[](Range range) const { return {first_ + range.first * stride_, range.count, stride_}; }

private:
    const unsigned char* first_ = nullptr;
    std::uint32_t count_ = 0;
    std::size_t stride_ = sizeof(T);
};

/// A checked view of a pack's bytes: every reference in every record may be followed without a test.
/// `pack.parts[level.parts]` gives the records of a range.
struct Pack : Sections<Table> {
    Header header{};
    Table<unsigned char> data;

    const char* text(Name name) const { return &strings[name]; }

    /// The contents of a vertex buffer, an index buffer or an embedded texture: `record.size` bytes.
    template <class Record>
    const unsigned char* bytes(const Record& record) const {
        return &data[record.offset];
    }

    /// The number of the first model with this name, or `none`.
    std::uint32_t find_model(std::string_view name) const;

    /// Where the model keeps this attribute, or null if it does not.
    const Attribute* find_attribute(const Model& model, Semantic semantic, std::uint32_t set = 0) const;

    /// The element that holds the attribute in this declaration, or null.
    const Element* find_element(const Declaration& declaration, const Attribute& attribute) const;

    /// The material's first texture in this role, or null.
    const TextureSlot* find_slot(const Material& material, TextureRole role) const;
};

enum class Fault {
    none,
    misaligned, ///< The caller's memory does not start at a multiple of `memory_alignment`.
    not_a_pack,
    too_new, ///< A later major version, or a required section that this reader does not know.
    truncated,
    damaged, ///< The checksum does not match.
    invalid, ///< A record breaks a rule of the format.
};

struct [[nodiscard]] Status {
    Fault fault = Fault::none;
    std::array<char, 160> message{}; ///< NUL-terminated ASCII; empty when there is no fault.

    bool ok() const { return fault == Fault::none; }
};

/// What `open` asks of the caller's memory. Anything from malloc or new has it.
inline constexpr std::size_t memory_alignment = 4;

/// Checks all of a pack and points `pack` into it, or leaves `pack` empty. The bytes must outlive the view.
Status open(const void* bytes, std::size_t size, Pack& pack);

} // namespace meshc::pack
