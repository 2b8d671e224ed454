#pragma once

#include "formats/fbx/record.h"

namespace meshc::fbx {

/// The text container, which Autodesk calls ASCII. Its members are those of `BinaryForm`.
class TextForm {
public:
    explicit TextForm(std::string_view text) : text_(text) {}

    Record read_records() const;
    Values values(const Record& record) const;
    template <class Number>
    Array<Number> numbers(const Record& record) const;
    [[noreturn]] void fail(std::string_view place, const char* code, std::string_view message) const;

private:
    class RecordReader;

    Value take_value(std::string_view& data) const;

    std::string_view text_;
};

} // namespace meshc::fbx
