#pragma once

#include "formats/fbx/binary.h"
#include "formats/fbx/text.h"
#include "formats/support/system/files.h"

#include <variant>

namespace meshc::fbx {

/// A file's records, in whichever form it has them. Several threads may read values at once.
class Container {
public:
    /// Throws an Error if the file is malformed, or of a version that is not read.
    explicit Container(FileContents file);

    const Record& root() const { return root_; }
    std::int64_t version() const { return version_; }
    bool is_binary() const { return std::holds_alternative<BinaryForm>(form_); }

    /// Version 6100 has no ids, and keeps meshes inside models and curves inside takes.
    bool is_version_6() const { return version_ < 7000; }

    Values values(const Record& record) const;

    /// The first value of a child record. Without one, it is an empty string whose number is 0.
    Value value(const Record& parent, std::string_view child) const;

    /// The numbers of a child record, whether they are an array or single values. Empty if there is no such record.
    template <class Number>
    Array<Number> numbers(const Record& parent, std::string_view child) const {
        const Record* const record = parent.child(child);
        if (record == nullptr)
            return {};
        return std::visit([&](const auto& form) { return form.template numbers<Number>(*record); }, form_);
    }

    /// A string's bytes, without the text form's escapes.
    std::string unescape(std::string_view string) const;

    /// The file that a `Content` record embeds. It is empty if there is none, or if its base64 is damaged.
    FileContents embedded_file(const Record& content) const;

    /// Throws an Error that gives the record's line, or its offset in a binary file.
    [[noreturn]] void fail(const Record& record, const char* code, std::string_view message) const;

private:
    FileContents file_;
    std::variant<BinaryForm, TextForm> form_;
    Record root_;
    std::int64_t version_ = 0;
};

} // namespace meshc::fbx
