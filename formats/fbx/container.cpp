#include "formats/fbx/container.h"

#include "formats/support/base64.h"
#include "formats/support/diagnostics.h"
#include "formats/support/signature.h"
#include "formats/support/text.h"

namespace meshc::fbx {
namespace {

constexpr std::string_view header_name = "FBXHeaderExtension";

std::variant<BinaryForm, TextForm> open_form(std::string_view bytes) {
    if (BinaryForm::has_signature(bytes))
        return BinaryForm(bytes);
    reject_misnamed_file(bytes, ".fbx");
    if (bytes.empty())
        throw Error("not-fbx", "the file is empty", 1);
    const std::string_view text = without_byte_order_mark(bytes);
    if (!text.starts_with("; FBX") && text.find(header_name) == std::string_view::npos)
        throw Error("not-fbx", "this is not an FBX file: it has neither the binary nor the text form's header", 1);
    return TextForm(text);
}

void check_version(std::int64_t version) {
    constexpr std::int64_t oldest = 6100;
    constexpr std::int64_t next_generation = 8000;
    if (version < oldest || version >= next_generation)
        throw Error("fbx-version", fmt::format("the file has version {}, and meshc reads 6100 to 7700; export it as "
                                               "FBX 2006 or later, up to FBX 2020",
                                               version));
}

} // namespace

Container::Container(FileContents file) : file_(std::move(file)), form_(open_form(file_.bytes)) {
    if (const auto* binary = std::get_if<BinaryForm>(&form_)) {
        version_ = binary->version();
        check_version(version_); // First, since the version decides how records are laid out.
        root_ = binary->read_records();
        return;
    }
    root_ = std::get<TextForm>(form_).read_records();
    const Record* const header = root_.child(header_name);
    if (header == nullptr || header->child("FBXVersion") == nullptr)
        throw Error("fbx-version", "the file states no FBXVersion; it is cut short, or older than FBX 2006", 1);
    version_ = value(*header, "FBXVersion").integer;
    check_version(version_);
}

Values Container::values(const Record& record) const {
    return std::visit([&](const auto& form) { return form.values(record); }, form_);
}

Value Container::value(const Record& parent, std::string_view child) const {
    const Record* const record = parent.child(child);
    if (record == nullptr)
        return {};
    const Values all = values(*record);
    return all.empty() ? Value() : all[0];
}

std::string Container::unescape(std::string_view string) const {
    if (is_binary())
        return std::string(string);
    constexpr std::array<std::pair<std::string_view, char>, 3> escapes = {
        {{"&quot;", '"'}, {"&cr;", '\r'}, {"&lf;", '\n'}}};
    std::string plain;
    while (!string.empty()) {
        const auto is_next = [&](const auto& escape) { return string.starts_with(escape.first); };
        const auto* const escape = std::find_if(escapes.data(), escapes.data() + escapes.size(), is_next);
        const bool is_escaped = escape != escapes.data() + escapes.size();
        plain += is_escaped ? escape->second : string[0];
        string.remove_prefix(is_escaped ? escape->first.size() : 1);
    }
    return plain;
}

FileContents Container::embedded_file(const Record& content) const {
    const Values pieces = values(content);
    if (is_binary() && pieces.size() == 1)
        return {file_.owner, pieces[0].bytes};
    Bytes joined;
    for (const Value& piece : pieces) {
        if (is_binary()) {
            append(joined, piece.bytes);
            continue;
        }
        const std::optional<Bytes> decoded = decode_base64(piece.bytes); // Each piece may have its own padding.
        if (!decoded)
            return {};
        append(joined, *decoded);
    }
    return to_contents(std::move(joined));
}

void Container::fail(const Record& record, const char* code, std::string_view message) const {
    if (const auto* binary = std::get_if<BinaryForm>(&form_))
        binary->fail(record.name, code, message);
    std::get<TextForm>(form_).fail(record.name, code, message);
}

} // namespace meshc::fbx
