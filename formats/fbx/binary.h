#pragma once

#include "formats/fbx/record.h"

#include <bit>

namespace meshc::fbx {

/// The binary container, in either byte order.
class BinaryForm {
public:
    static bool has_signature(std::string_view file);

    /// Reads the header of a file that has the signature.
    explicit BinaryForm(std::string_view file);

    std::uint32_t version() const { return version_; }

    /// A record with no name, whose children are the file's. Checks every size, and throws an Error for a wrong one.
    Record read_records() const;

    /// Throws an Error if one is an array.
    Values values(const Record& record) const;

    /// For `double`, `std::int32_t` and `std::int64_t`. Throws an Error if a value is a string.
    template <class Number>
    Array<Number> numbers(const Record& record) const;

    /// `place` is part of the file.
    [[noreturn]] void fail(std::string_view place, const char* code, std::string_view message) const;

private:
    class RecordReader;
    struct StoredValue;

    StoredValue take_value(std::string_view& data) const;
    void inflate_array(const StoredValue& value, void* elements) const;
    template <class Number>
    void append_numbers(const StoredValue& value, Array<Number>& numbers) const;

    std::string_view file_;
    std::endian order_ = std::endian::little;
    std::uint32_t version_ = 0;
};

} // namespace meshc::fbx
