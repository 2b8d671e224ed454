#include "formats/support/byte_reader.h"
#include "formats/support/diagnostics.h"
#include "formats/x/scanner.h"

namespace meshc::x {
namespace {

/// The 16-bit codes that start the records of the binary form.
enum class Record : std::uint16_t {
    padding = 0,
    name = 1,
    string = 2,
    integer = 3,
    guid = 5,
    integer_list = 6,
    float_list = 7,
    open_brace = 10,
    close_brace = 11,
    first_punctuation = 12,
    last_punctuation = 20,
    template_keyword = 31,
    first_type_keyword = 40,
    last_type_keyword = 52,
};

constexpr std::size_t guid_size = 16;

/// Separators, and the parts of templates. None has any data.
bool is_ignored(Record record) {
    const bool is_punctuation = record >= Record::first_punctuation && record <= Record::last_punctuation;
    const bool is_type_keyword = record >= Record::first_type_keyword && record <= Record::last_type_keyword;
    return is_punctuation || is_type_keyword || record == Record::padding;
}

class BinaryScanner final : public Scanner {
public:
    BinaryScanner(std::string_view body, bool has_doubles)
        : reader_(body), body_size_(body.size()), has_doubles_(has_doubles) {}

    double read_number() override {
        if (numbers_left_ == 0) {
            const Token token = read_token();
            if (token.kind != Token::Kind::numbers)
                fail_expecting("a number", token);
        }
        --numbers_left_;
        if (!is_float_list_)
            return reader_.read<std::uint32_t>();
        return has_doubles_ ? reader_.read<double>() : reader_.read<float>();
    }

    std::uint32_t line() const override { return 0; }

private:
    /// Numbers that nobody has asked for are one token.
    Token next_token() override {
        if (numbers_left_ == 0) {
            const Token token = read_token();
            if (token.kind != Token::Kind::numbers)
                return token;
        }
        reader_.take(numbers_left_ * number_size());
        numbers_left_ = 0;
        return {Token::Kind::numbers};
    }

    std::uint64_t max_numbers_left() const override { return reader_.rest().size() / sizeof(std::uint32_t); }

    std::string place() const override {
        return fmt::format(" (at byte {} after the header)", with_commas(body_size_ - reader_.rest().size()));
    }

    /// Leaves a list, which is never an empty one, open.
    Token read_token() {
        while (!reader_.rest().empty()) {
            need(sizeof(Record));
            const auto record = reader_.read<Record>();
            switch (record) {
            case Record::name: return {Token::Kind::word, read_bytes(read_length())};
            case Record::string: return {Token::Kind::string, read_bytes(read_length())};
            case Record::open_brace: return {Token::Kind::open_brace, "{"};
            case Record::close_brace: return {Token::Kind::close_brace, "}"};
            case Record::template_keyword: return {Token::Kind::word, "template"};
            case Record::guid: read_bytes(guid_size); break;
            case Record::integer: open_list(1, false); break;
            case Record::integer_list: open_list(read_length(), false); break;
            case Record::float_list: open_list(read_length(), true); break;
            default:
                if (!is_ignored(record))
                    fail("x-syntax", fmt::format("{} is not a token of the binary form; the file is damaged",
                                                 static_cast<int>(record)));
            }
            if (numbers_left_ > 0)
                return {Token::Kind::numbers};
        }
        return {Token::Kind::end};
    }

    void open_list(std::uint32_t length, bool is_float_list) {
        is_float_list_ = is_float_list;
        need(std::uint64_t{length} * number_size());
        numbers_left_ = length;
    }

    std::size_t number_size() const { return is_float_list_ && has_doubles_ ? sizeof(double) : sizeof(std::uint32_t); }

    std::uint32_t read_length() {
        need(sizeof(std::uint32_t));
        return reader_.read<std::uint32_t>();
    }

    std::string_view read_bytes(std::size_t size) {
        need(size);
        return reader_.take(size);
    }

    void need(std::uint64_t size) const {
        if (!reader_.has(size))
            fail_cut_short();
    }

    ByteReader reader_;
    std::size_t body_size_;
    bool has_doubles_;
    std::size_t numbers_left_ = 0; ///< Of the open list.
    bool is_float_list_ = false;
};

} // namespace

std::unique_ptr<Scanner> make_binary_scanner(std::string_view body, bool has_doubles) {
    return std::make_unique<BinaryScanner>(body, has_doubles);
}

} // namespace meshc::x
